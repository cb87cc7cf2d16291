"""The kinds of fault, and where in a run each can strike."""

import errno
import signal
import subprocess
import threading
from collections import Counter
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from functools import partial

from mock_namenode import faults
from mock_namenode.messages import Reply
from support.sweep import FAULTS

from .disk import Disk
from .run import run

WRITES = {"create", "write", "truncate", "fsync", "close", "rename", "mkdir", "remove", "touch"}
READS = {"open", "read", "stat", "list"}
NEED_SPACE = {"create", "write", "mkdir"}
POWER_CUTS = [Disk.lose_all, Disk.lose_content, Disk.lose_all_but_removals]
OUTAGE_REQUESTS = 20


class Fault:
    """None at all. An instance serves one run."""

    must_be_survived = False  # without a second run
    may_arrive_late = False
    statuses = (0, 1)

    def __init__(self):
        self.env = {}
        self.started = Future()
        self.has_struck = False

    @contextmanager
    def armed(self, scenario):
        yield

    def on_step(self, call, subject):
        """Gives the errno for a local step, or 0."""
        return 0

    def after_run(self):
        """Gives whether the disk has changed since."""
        return False

    def release(self):
        """Let what was held up arrive."""

    def __str__(self):
        return "no fault"


class Survey(Fault):
    """Notes the steps of a run that nothing disturbs."""

    must_be_survived = True

    def __init__(self):
        super().__init__()
        self.env = {"SWEEP_ALLOCATION": "survey"}
        self.calls, self.allocations, self.requests = [], [], []

    @contextmanager
    def armed(self, scenario):
        self.scenario = scenario
        scenario.mock.clear_requests()
        yield
        seen = Counter()
        for request in scenario.mock.requests():
            seen[request.role, request.op] += 1
            where = {"role": request.role, "op": request.op, "nth": seen[request.role, request.op]}
            if where["nth"] not in scenario.repeats:
                self.requests.append((where, request))

    def on_step(self, call, subject):
        if call == "allocate":
            self.allocations.append(subject.split())
        else:
            self.calls.append(call)
        return 0

    def count(self, calls):
        return sum(call in calls for call in self.calls)


class Request(Fault):
    """`where` selects one request."""

    def __init__(self, name, actions, where):
        super().__init__()
        self.name, self.actions, self.where = name, actions, where
        self.must_be_survived = name in FAULTS
        self.may_arrive_late = name in ("late", "lease held")

    @contextmanager
    def armed(self, scenario):
        self.mock = scenario.mock
        served = threading.Event()

        def serve(exchange):
            self.has_struck = True
            self.on_strike()
            try:
                return exchange.proceed()
            finally:
                served.set()

        self.fault = self.mock.fault(serve, *self.actions(), **self.where)
        yield
        self.fault.cancel()
        assert not self.fault.fired or served.wait(10)

    def on_strike(self):
        pass

    def release(self):
        self.fault.release()

    def __str__(self):
        return "{}: {role} {op} {nth}".format(self.name, **self.where)


class Overtaken(Request):
    """The request arrives just after the one that repeats it."""

    def __init__(self, where):
        super().__init__("late", FAULTS["late"], where)
        self.name = "overtaken"

    def on_strike(self):
        self.mock.fault(faults.after(lambda _: self.release()), **self.where | {"nth": 1})


class Outage(Request):
    """The link breaks for longer than the retries last. The request arrives in the next run."""

    def __init__(self, where):
        super().__init__("outage", FAULTS["late"], where)
        self.may_arrive_late = True
        self.env = {"WHDFS_RETRY_ATTEMPTS": 2}

    def on_strike(self):
        self.outage = self.mock.fault(faults.refuse(), times=OUTAGE_REQUESTS)

    def after_run(self):
        if self.has_struck:
            self.outage.cancel()
            self.mock.fault(faults.before(lambda _: self.release()), nth=2)
        return False


class SignalAtRequest(Request):
    def __init__(self, number, fate, where):
        super().__init__(fate, FAULTS[fate], where)
        self.name, self.number = f"{number.name}, {fate}", number
        self.must_be_survived = False
        self.statuses = (0, 1, -number)

    def on_strike(self):
        self.started.result().send_signal(self.number)


class Call(Fault):
    """Strikes at the nth of these local calls."""

    def __init__(self, calls, n):
        super().__init__()
        self.calls, self.n, self.seen, self.step = calls, n, 0, "the end"

    def on_step(self, call, subject):
        self.seen += call in self.calls
        if self.seen != self.n or self.has_struck:
            return 0
        self.has_struck, self.step = True, f"{call} {self.n}, {subject}"
        return self.strike()


class DiskError(Call):
    def strike(self):
        return errno.EIO

    def __str__(self):
        return f"EIO: {self.step}"


class DiskFull(Call):
    def on_step(self, call, subject):
        super().on_step(call, subject)
        return errno.ENOSPC if self.has_struck and call in self.calls else 0

    def strike(self):
        pass

    def __str__(self):
        return f"disk full: {self.step}"


class KillAtCall(Call):
    statuses = (0, -signal.SIGKILL)

    def strike(self):
        self.started.result().kill()
        return errno.EIO

    def __str__(self):
        return f"SIGKILL: {self.step}"


class Recorded:
    """Another fault, with each fsync noted on the disk."""

    def __init__(self, fault, disk):
        self.fault, self.disk = fault, disk

    def __getattr__(self, name):
        return getattr(self.fault, name)

    def on_step(self, call, subject):
        error = self.fault.on_step(call, subject)
        if call == "fsync" and not error:
            with suppress(FileNotFoundError):  # it has been killed meanwhile
                self.disk.sync(subject)
        return error


class PowerCut(Recorded):
    """After a fault has ended the run, what was not synced is lost: also by an `earlier` run."""

    def __init__(self, loss, make_fault, make_earlier=None):
        super().__init__(make_fault(), None)
        self.loss, self.earlier = loss, make_earlier and make_earlier()

    @contextmanager
    def armed(self, scenario):
        self.disk = Disk(scenario.disks())
        if self.earlier:
            run(scenario, Recorded(self.earlier, self.disk))
        with self.fault.armed(scenario):
            yield

    def after_run(self):
        with closing(self.disk):
            self.loss(self.disk)
        return True

    def __str__(self):
        return "; ".join(map(str, filter(None, [self.earlier, self.fault, self.loss.__name__])))


class Allocation(Fault):
    statuses = (0, 1, 2, 255)  # the last two while it reads its arguments

    def __init__(self, name):
        super().__init__()
        self.env = {"SWEEP_ALLOCATION": name}
        self.frames = []

    def on_step(self, call, subject):
        if call == "allocate":
            self.has_struck, self.frames = True, subject.split()[1:]
        return 0

    def __str__(self):
        calls = [f"{int(frame, 16) - 1:x}" for frame in self.frames]
        lookup = ["addr2line", "-fe", self.started.result().args[0], *calls]
        names = subprocess.run(lookup, input="", capture_output=True, text=True).stdout.split("\n")
        return f"no memory: {' < '.join(names[:-1:2])}"


SPOILED_REQUESTS = FAULTS | {
    "reply's bit flipped": lambda: [faults.flip_reply_bit(7)],
    "reply ended early": lambda: [faults.end_reply(5)],
    "a login page": lambda: [faults.respond(Reply.html(200, "Please log in"))],
}
NEED_A_BODY = {"request cut", "datanode died", "lease held", "bit flipped"}
NEED_AN_EFFECT = {"reply lost", "late", "502 after applying"}


def has_effect(request):
    return request.method != "GET" and request.status != 307


def matters(name, request):
    """Otherwise the fault does nothing, or just what another does."""
    if name in NEED_A_BODY:
        return request.body_length > 0
    return name not in NEED_AN_EFFECT or has_effect(request)


def network(survey):
    for where, request in survey.requests:
        for name, actions in SPOILED_REQUESTS.items():
            if matters(name, request):
                yield partial(Request, name, actions, where)
        yield partial(Outage, where)
        if has_effect(request):
            yield partial(Overtaken, where)


def each_call(kind, calls, survey):
    return [partial(kind, calls, n + 1) for n in range(survey.count(calls))]


def disk(survey):
    yield from each_call(DiskError, WRITES, survey)
    yield from each_call(DiskError, READS, survey)
    yield from each_call(DiskFull, NEED_SPACE, survey)


def kill(survey):
    yield from each_call(KillAtCall, WRITES, survey)
    for where, request in survey.requests:
        yield partial(SignalAtRequest, signal.SIGINT, "reply lost", where)
        for fate in ("refused", "reply lost", "late", "request cut"):
            if matters(fate, request):
                yield partial(SignalAtRequest, signal.SIGKILL, fate, where)


def power(survey):
    """Between two writes the disk stays the same, so only changes in HDFS add moments."""
    if not survey.count(WRITES):
        return
    endings = [Fault, *each_call(KillAtCall, WRITES - {"write", "close"}, survey)]
    for where, request in survey.requests:
        if has_effect(request):
            endings.append(partial(SignalAtRequest, signal.SIGKILL, "reply lost", where))
    yield from (partial(PowerCut, loss, ending) for ending in endings for loss in POWER_CUTS)
    for failure in each_call(DiskError, {"fsync"}, survey):
        yield partial(PowerCut, Disk.lose_all_but_removals, failure)
    if survey.scenario.keeps_journal:
        first_rename = {"role": "namenode", "op": "RENAME", "nth": 1}
        at_commit = partial(SignalAtRequest, signal.SIGKILL, "reply lost", first_rename)
        for earlier in each_call(KillAtCall, {"fsync", "rename"}, survey):
            for ending in (at_commit, Fault):
                yield partial(PowerCut, Disk.lose_all, ending, earlier)


def memory(survey):
    """Enough of them that each call of ours sees one fail, however far below it."""
    covered = set()
    for name, *frames in survey.allocations:
        if not covered.issuperset(frames):
            covered.update(frames)
            yield partial(Allocation, name)


KINDS = {kind.__name__: kind for kind in (network, disk, kill, power, memory)}
