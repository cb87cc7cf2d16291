"""Does to a real HA cluster what administrators and failing machines do."""

import os
import socket
import subprocess
from pathlib import Path
from urllib.error import HTTPError, URLError
from urllib.request import ProxyHandler, build_opener

from .client import Hdfs
from .servers import LAB_SCRIPT
from .waiting import eventually


def is_ha():
    lab = os.environ.get("LAB_DIR")
    return bool(lab) and "flavour=ha" in Path(lab, "settings").read_text()


class HaCluster:
    def __init__(self):
        host, _, port = os.environ["LAB_RPC"].partition(":")
        self.urls = {f"nn{n}": f"http://{host}:{int(port) + 2 * n - 1}" for n in (1, 2)}
        self.datanodes = [(host, int(port) + 11 + 3 * n) for n in range(3)]
        self.first_active = self.active

    def lab(self, *args):
        subprocess.run([LAB_SCRIPT, *args], check=True, capture_output=True)

    def status(self, name):
        try:
            return build_opener(ProxyHandler({})).open(f"{self.urls[name]}/isActive").status
        except HTTPError as error:
            return error.code
        except URLError, ConnectionError:
            return None

    @property
    def active(self):
        return next(name for name in self.urls if self.status(name) == 200)

    @property
    def other(self):
        return "nn1" if self.active == "nn2" else "nn2"

    @property
    def hdfs(self):
        return Hdfs(self.urls[self.active])

    def fail_over(self, by_kill=False):
        old, new = self.active, self.other
        eventually(lambda: self.status(new) == 405, timeout=90)
        if by_kill:
            self.lab("kill", old)
            self.lab("haadmin", "-transitionToActive", "--forceactive", new)
            self.lab("run", old)
        else:
            # A standby that has just started is refused until it has left safe mode.
            command = [LAB_SCRIPT, "haadmin", "-failover", old, new]
            eventually(lambda: subprocess.run(command, capture_output=True).returncode == 0, 120)

    def await_datanodes(self):
        """The NameNode sends clients to one that is still starting."""

        def listens(address):
            with socket.socket() as probe:
                return probe.connect_ex(address) == 0

        eventually(lambda: all(map(listens, self.datanodes)), timeout=90)

    def restore(self):
        if self.active != self.first_active:
            self.fail_over()
