"""A real broker, and a consumer of its topics."""

import fcntl
import os
import socket
import subprocess
from contextlib import contextmanager, suppress

from .program import REPOSITORY

LAB = REPOSITORY / "tests/cluster/kafka-lab"


def _two_free_ports():
    """Below those of outgoing connections, which could take one while the broker starts."""
    for port in range(20000, 30000, 2):
        with suppress(OSError):
            for one in (port, port + 1):
                socket.create_server(("127.0.0.1", one)).close()
            return port
    raise AssertionError("no port is free")


@contextmanager
def running_broker(directory):
    """Gives the address in WHDFS_TEST_KAFKA, or else that of a broker that it starts."""
    if address := os.environ.get("WHDFS_TEST_KAFKA"):
        yield address
        return
    env = os.environ | {"KAFKA_LAB_DIR": str(directory)}
    try:
        with LAB.open() as script:
            fcntl.flock(script, fcntl.LOCK_EX)  # the first start downloads the jars
            port = _two_free_ports()
            env["KAFKA_LAB_PORT"] = str(port)
            subprocess.run([LAB, "start"], env=env, check=True, stdout=subprocess.DEVNULL)
        yield f"127.0.0.1:{port}"
    finally:
        subprocess.run([LAB, "stop"], env=env, check=True)


def consume(address, topic, form="%s\n", isolation="read_committed", limit=0):
    command = ["kcat", "-b", address, "-C", "-t", topic, "-e", "-q", "-f", form]
    command += ["-X", f"isolation.level={isolation}", "-X", "fetch.wait.max.ms=10"]
    command += ["-c", str(limit)] if limit else []
    return subprocess.run(command, capture_output=True, timeout=60).stdout


@contextmanager
def produce(address, topic, *properties):
    """Gives a pipe for lines of "KEY VALUE". A transaction, if there is one, ends with it."""
    command = ["kcat", "-b", address, "-P", "-t", topic, "-K", " "]
    command += [word for one in properties for word in ("-X", one)]
    with subprocess.Popen(command, stdin=subprocess.PIPE) as kcat:
        yield kcat.stdin
    assert kcat.returncode == 0
