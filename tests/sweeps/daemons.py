"""Scenarios that keep a journal. Between runs a consumer takes what they have stored."""

import math
import re
import shutil
import signal
import time
from pathlib import Path

from support.shipper import append, lines
from support.spool import STAMP, Spool, local_tree, other_disk, under

from .scenario import Scenario


def catches_sigterm(process):
    """Not while it starts, when an earlier run's state may already say that all is done."""
    mask = re.search(r"SigCgt:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(mask[1], 16) >> (signal.SIGTERM - 1) & 1


class Daemon(Scenario):
    is_repeatable = keeps_journal = True

    def set_up(self):
        self.output = f"{self.remote}/out"
        self.taken = []

    def delivered(self):
        return sorted(self.taken + list(self.visible("/out").items()))

    def consume(self, names):
        files = self.visible("/out").items()
        for name in names:
            self.taken += [file for file in files if f"{file[0]}/".startswith(f"{name}/")]
            self.hdfs.delete(f"{self.output}/{name}")

    def check_litter(self, fault, status):
        assert fault.may_arrive_late or self.remote_litter() == []


class Upload(Daemon):
    files = {"a": b"0123456789", "d/b": b"abcdefghij"}
    theirs = {}
    options = ()
    is_batch_split = False

    def set_up(self):
        super().set_up()
        self.spool = Spool(None, self.hdfs, self.local / "spool", self.output, self.pending())
        self.add_files()
        for name, data in self.theirs.items():
            self.mock.write(f"{self.output}/{name}", data)

    def pending(self):
        return None

    def add_files(self):
        self.spool.add(self.files)

    def command(self):
        places = ["-s", self.spool.source, "-o", self.output, *self.spool.options]
        return ["upload", *places, "--keep", 0, *self.options]

    def ours(self):
        """Without their stamps."""
        delivered = [file for file in self.delivered() if file not in self.theirs.items()]
        return sorted((re.sub(r"^\d{14}/|_\d{14}", "", name), data) for name, data in delivered)

    def check_safe(self):
        ours = self.ours()
        assert len(ours) == len(set(ours)), "a file is doubled"
        assert set(ours) <= self.files.items(), "a file is not whole"
        on_disk = [data for disk in self.disks() for data in local_tree(disk).values()]
        assert all(file in ours or file[1] in on_disk for file in self.files.items()), "lost"
        self.check_theirs()

    def check_theirs(self):
        assert self.theirs.items() <= self.visible("/out").items()

    def check_done(self):
        assert dict(self.ours()) == self.files

    def between_runs(self):
        names = {name.partition("/")[0] for name in self.visible("/out")}
        self.consume(names - {name.partition("/")[0] for name in self.theirs})
        for failed in self.spool.pending.glob("failed_*"):
            self.spool.add(local_tree(failed))
            shutil.rmtree(failed)

    def has_succeeded(self, result):
        """A file that cannot be read leaves its batch, and the user has to move it back."""
        self.is_batch_split |= "set aside as" in result.err
        return super().has_succeeded(result)

    def check_litter(self, fault, status):
        super().check_litter(fault, status)
        assert self.spool.left() == {}
        assert self.spool.entries() == []
        assert list(self.spool.source.glob(".whdfs-claim*")) == []


class UploadFlat(Upload):
    theirs = {"a": b"somebody else's"}
    options = ("--flat",)


class UploadBetweenDisks(Upload):
    def pending(self):
        return self.cleanup.enter_context(other_disk(self.local))

    def disks(self):
        return [self.local, self.spool.pending]


class UploadUnderTakenStamp(Upload):
    theirs = {f"{STAMP}/a": b"somebody else's"}

    def add_files(self):
        self.spool.leave_task(self.files, None)

    def check_safe(self):
        super().check_safe()
        assert self.is_batch_split or len(self.ours()) != 1, "half a batch is visible"


class UploadAfterJava(Upload):
    """That tool has left a short file."""

    theirs = {f"{STAMP}/a": b"0123"}

    def add_files(self):
        self.spool.leave_task(self.files)

    def check_theirs(self):
        assert f"{STAMP}/a" in self.visible("/out")

    def check_done(self):
        super().check_done()
        assert self.is_batch_split or dict(self.delivered()) == under(STAMP, self.files)


class Ship(Daemon):
    """Enough for two files."""

    data = lines(0, 4)

    def set_up(self):
        super().set_up()
        self.log = self.site.local / "app.log"  # the application's to sync
        self.log.write_bytes(self.data)
        self.mode = ["--once", "--roll-size", 24]

    def command(self):
        return ["ship", "--state", "state", "--to", self.output, *self.mode, self.log]

    def stored(self):
        return b"".join(data for _, data in self.delivered())

    def check_safe(self):
        assert self.data.startswith(self.stored()), "lines are doubled, damaged or out of order"
        assert len(self.stored()) % len(lines(0, 1)) == 0, "a file is not whole"

    def check_done(self):
        assert self.stored() == self.data

    def between_runs(self):
        self.consume(name for name in self.visible("/out") if "-open-" not in name)


class ShipAppending(Ship):
    """It makes a file, appends to it and is stopped. The rerun ships the rest."""

    retries = False  # a stop ends them
    patience = 0.3  # after a fault, which may make it wait for seconds

    def set_up(self):
        super().set_up()
        self.log.write_bytes(lines(0, 1))
        self.mode = ["--append", "--interval", "5ms"]
        self.deadlines = {}

    def drive(self, process, fault):
        if "--once" in self.mode or self.deadlines.get(process) == "stopped":
            return
        if fault.has_struck:
            self.deadlines.setdefault(process, time.monotonic() + self.patience)
        path = self.local / "state/streams"
        state = path.read_text() if path.exists() else ""
        if "\nopen " in state and self.log.read_bytes() != self.data:
            append(self.log, lines(1, 3))
        is_overdue = time.monotonic() > self.deadlines.get(process, math.inf)
        if (is_overdue or f"\ndone {len(self.data)} " in state) and catches_sigterm(process):
            self.deadlines[process] = "stopped"
            process.terminate()

    def has_succeeded(self, result):
        return "--once" in self.mode and super().has_succeeded(result)

    def check_safe(self):
        assert self.data.startswith(self.stored()), "lines are doubled, damaged or out of order"

    def rerun(self):
        append(self.log, self.data[self.log.stat().st_size :])
        self.mode = ["--once"]
        super().rerun()
