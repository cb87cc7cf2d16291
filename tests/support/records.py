"""Input for the rolling writer, and a way to drive it commit by commit."""

import json
import random

from .client import HdfsError


def records(count, size):
    piece = 1 << 20
    source = random.Random(count)
    total = count * size
    return b"".join(source.randbytes(min(piece, total - at)) for at in range(0, total, piece))


def lines(count):
    return "".join(f"line {n}\n" for n in range(count)).encode()


def stored(hdfs, directory):
    """The visible files of a directory, joined in name order."""
    while True:
        names = sorted(name for name in hdfs.list(directory) if not name.startswith("."))
        try:
            return b"".join(hdfs.read(f"{directory}/{name}") for name in names)
        except HdfsError:
            if set(names) <= set(hdfs.list(directory)):  # else a running writer has renamed one
                raise


class Feeder:
    """A running `whdfs write` that flushes at once."""

    def __init__(self, whdfs, *args):
        self.whdfs = whdfs
        self.process = whdfs.start("write", "--flush", "0", "--notify", "-", *args)

    def send(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def commit(self, data):
        """Send, and wait for the next notice."""
        self.send(data)
        line = self.process.stdout.readline()
        assert line, self.process.stderr.read()
        return json.loads(line)

    def finish(self, status=0):
        return self.whdfs.finish(self.process, status=status)
