"""`upload --watch`, `write` and `ship` at once on a real HA cluster, while everything is killed.

There are two of each. One is killed at random and started again; the other lives through it all,
and its memory and descriptors must stay flat. `./dev soak` runs this.
"""

import json
import os
import random
import threading
import time
from contextlib import suppress
from pathlib import Path

import pytest

from support.ha import HaCluster
from support.records import stored
from support.shipper import Shipper, append, assert_same_lines
from support.spool import Spool, write_files

SECONDS = float(os.environ.get("WHDFS_SOAK_MINUTES", "30")) * 60
COPIES = ["-D", "dfs.replication=2"]
MOST_GROWTH_KB, MOST_NEW_DESCRIPTORS = 2048, 8

pytestmark = [pytest.mark.cluster, pytest.mark.ha, pytest.mark.long]


class Daemon:
    def __init__(self, whdfs, cluster, home, target):
        self.whdfs, self.cluster, self.home, self.target = whdfs, cluster, home, target
        self.fed = []
        self.kills = 0
        home.mkdir()
        self.set_up()
        self.start()

    def start(self):
        with (self.home / "log").open("a") as log:
            self.process = self.whdfs.start(*self.command(), *COPIES, stderr=log)

    def assert_running(self):
        assert self.process.poll() is None, (self.home / "log").read_text()[-2000:]

    def kill_and_restart(self):
        self.assert_running()
        self.process.kill()
        self.whdfs.finish(self.process, status=None)
        self.kills += 1
        self.start()

    def stop(self):
        self.assert_running()
        self.process.terminate()
        self.whdfs.finish(self.process, status=None)

    def usage(self):
        """Private memory in KiB, and descriptors."""
        proc = Path("/proc", str(self.process.pid))
        status = dict(line.split(":", 1) for line in (proc / "status").read_text().splitlines())
        return int(status["RssAnon"].split()[0]), len(os.listdir(proc / "fd"))


class Uploader(Daemon):
    def set_up(self):
        self.spool = Spool(self.whdfs, None, self.home / "spool", self.target)

    def command(self):
        pace = ["--watch", "--interval=3s", "--settle=0", "--keep=0"]
        return ["upload", "-s", self.spool.source, "-o", self.target, *pace]

    def feed(self, data):
        name = str(len(self.fed))
        write_files(self.home, {name: data})
        (self.home / name).rename(self.spool.source / name)
        self.fed.append(data)

    def check(self):
        self.stop()
        self.spool.hdfs = self.cluster.hdfs
        self.spool.run("--settle=0", "--keep=0")
        self.spool.assert_drained()
        found = [(int(n), data) for batch in self.spool.batches() for n, data in batch.items()]
        assert sorted(found) == list(enumerate(self.fed))


class Writer(Daemon):
    """Its producer does as the manual says: after a kill, it sends what no notice announced."""

    def set_up(self):
        self.notices = self.home / "notices"
        self.notices.touch()

    def command(self):
        return ["write", "--lines", "--roll-size=2M", "--notify", self.notices, self.target]

    def start(self):
        super().start()
        os.set_blocking(self.process.stdin.fileno(), False)
        announced = sum(json.loads(n)["length"] for n in self.notices.read_text().splitlines())
        self.unsent = b"".join(self.fed)[announced:]

    def feed(self, data):
        self.fed.append(data)
        self.unsent += data
        with suppress(BlockingIOError, BrokenPipeError):
            self.unsent = self.unsent[os.write(self.process.stdin.fileno(), self.unsent) :]

    def assert_running(self):
        # A writer that finds no cluster at its start gives up, and takes no input.
        if not self.kills:
            super().assert_running()

    def check(self):
        if self.process.poll() is not None:
            self.kill_and_restart()
        os.set_blocking(self.process.stdin.fileno(), True)
        self.whdfs.finish(self.process, stdin=self.unsent)
        expected = b"".join(self.fed)
        assert self.whdfs("read", "--lines", "--notices", self.notices).stdout == expected
        assert self.kills or stored(self.cluster.hdfs, self.target) == expected


class LogShipper(Daemon):
    options = ("--roll-time=5s",)

    def set_up(self):
        self.shipper = Shipper(self.whdfs, None, self.home, self.target)
        self.shipper.options = self.options

    def command(self):
        return self.shipper.command()

    def feed(self, data):
        append(self.shipper.log, data)
        self.fed.append(data)
        if len(self.fed) % 100 == 0:
            self.shipper.log.rename(f"{self.shipper.log}.{len(self.fed)}")
            # As logrotate would. Until then the shipper keeps each open.
            Path(f"{self.shipper.log}.{len(self.fed) - 500}").unlink(missing_ok=True)

    def check(self):
        self.stop()
        self.shipper.hdfs = self.cluster.hdfs
        self.shipper.once(*COPIES)
        assert_same_lines(self.shipper.stored(), b"".join(self.fed))


class AppendingShipper(LogShipper):
    options = ("--append", "--roll-time=2m")


def make_trouble(cluster, chance, stopping, troubles):
    def kill_a_datanode():
        name = f"dn{chance.randint(1, 3)}"
        cluster.lab("kill", name)
        stopping.wait(chance.uniform(1, 15))
        cluster.lab("run", name)

    kinds = {
        "failover": cluster.fail_over,
        "NameNode killed": lambda: cluster.fail_over(by_kill=True),
        "DataNode killed": kill_a_datanode,
    }
    while not stopping.wait(chance.uniform(20, 40)):
        name = list(kinds)[len(troubles) % len(kinds)]
        kinds[name]()
        troubles.append(name)


def assert_flat(name, samples):
    """The first sixth is for warming up."""
    sixth = len(samples) // 6
    early, late = (
        [sorted(values)[len(values) // 2] for values in zip(*part, strict=True)]
        for part in (samples[sixth : 2 * sixth], samples[-sixth:])
    )
    print(f"{name}: {early[0]} to {late[0]} KiB, {early[1]} to {late[1]} descriptors")
    assert late[0] - early[0] <= MOST_GROWTH_KB, name
    assert late[1] - early[1] <= MOST_NEW_DESCRIPTORS, name


@pytest.mark.timeout(SECONDS + 900)
def test_soak(whdfs, root, tmp_path):
    cluster, chance = HaCluster(), random.Random(1)
    steady, victims = (
        [
            kind(whdfs, cluster, tmp_path / name, f"{root}/{name}")
            for kind in (Uploader, Writer, LogShipper, AppendingShipper)
            for name in [f"{role}-{kind.__name__}"]
        ]
        for role in ("steady", "killed")
    )
    stopping, troubles, samples = threading.Event(), [], []
    trouble = threading.Thread(
        target=make_trouble, args=(cluster, random.Random(2), stopping, troubles)
    )
    trouble.start()
    deadline, count = time.monotonic() + SECONDS, 0
    try:
        while time.monotonic() < deadline:
            numbers = range(count, count := count + chance.randint(1, 60))
            for daemon in steady + victims:
                daemon.feed(b"".join(b"%d %s\n" % (n, b"x" * (n % 997)) for n in numbers))
            for daemon in steady:
                daemon.assert_running()
            samples.append([daemon.usage() for daemon in steady])
            time.sleep(chance.uniform(0, 1.5))
            if chance.random() < 0.3:
                chance.choice(victims).kill_and_restart()
    finally:
        stopping.set()
        trouble.join()
        cluster.restore()
    cluster.await_datanodes()

    print(f"\n{count} lines, {sum(map(len, steady[0].fed))} bytes for each daemon")
    print({name: troubles.count(name) for name in troubles}, [d.kills for d in victims], "kills")
    assert len(set(troubles)) == 3
    for daemon in steady + victims:
        daemon.check()
    for daemon, its_samples in zip(steady, zip(*samples, strict=True), strict=True):
        assert_flat(daemon.home.name, its_samples)
