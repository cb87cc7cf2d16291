"""What a workload is made of, and how it is timed.

An area is a module here, listed in run.py, with `races(bench: Bench) -> Iterator[Race]`. Each race
is run on every link before the next is asked for, so it may use what the one before left behind.
"""

import getpass
import hashlib
import os
import random
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from peers import LAB
from slow_link import Link

type Command = Sequence[str | Path]

# Names of yardsticks.
BARE, SYNCED = "bare requests", "rclone, then sync"

# A peer that takes this long, and this many times as long as the best peer, runs only once.
HOPELESS_SECONDS, HOPELESS_FACTOR = 3.0, 2.0
# So does any peer that takes this long.
TEDIOUS_SECONDS = 8.0
# A race whose first round is this short gets more rounds, as noise weighs more.
BRIEF_SECONDS, BRIEF_ROUNDS = 0.25, 15


@dataclass
class Contender:
    name: str  # ours start with "whdfs"
    prepare: Callable[[], Command]  # not timed; runs before each round
    check: Callable[[], None] = lambda: None  # after the first round; its output is bench.output
    stdin: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    is_yardstick: bool = False  # shown, but never the best peer
    # For a time that the program measures itself: gets its output, and gives seconds.
    own_time: Callable[[str], float] | None = None

    @property
    def is_peer(self) -> bool:
        return not self.name.startswith("whdfs") and not self.is_yardstick


@dataclass
class Race:
    title: str
    contenders: Sequence[Contender]
    set_up: Callable[[], object] = lambda: None  # once, and only if the race is chosen
    is_loopback_only: bool = False


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    servers_seconds: float  # the CPU of all else on the machine, with the relay


@dataclass
class Bench:
    whdfs: str  # the program under test
    build: Path  # where the libraries are
    work: Path  # a local directory
    root: str  # a directory in HDFS
    scale: float

    def __post_init__(self) -> None:
        self.url = os.environ["WHDFS_TEST_CLUSTER"]  # "http://host:port"
        self.rpc = os.environ["LAB_RPC"]  # "host:port"
        self.user = getpass.getuser()
        self.output = self.work / "output"
        # hdfs-native cannot read the key provider in the lab's config.
        self.no_config = {"HADOOP_CONF_DIR": str(self.work)}

    def scaled(self, amount: int) -> int:
        return max(1, round(amount * self.scale))

    def run(self, *arguments: str | Path) -> None:
        """Runs whdfs, untimed."""
        subprocess.run([self.whdfs, *arguments], check=True, stdout=subprocess.DEVNULL)

    def empty_remote(self, name: str = "out") -> str:
        path = f"{self.root}/{name}"
        self.run("rm", "-r", "-f", "-skipTrash", path)
        self.run("mkdir", "-p", path)
        return path

    def empty_local(self, name: str = "out") -> Path:
        path = self.work / name
        shutil.rmtree(path, ignore_errors=True)
        path.mkdir()
        return path

    def over_webhdfs(self, path: str) -> str:
        return self.url.replace("http", "webhdfs", 1) + path

    def over_rclone(self, path: str) -> str:
        return f":hdfs,namenode='{self.rpc}',username={self.user}:{path}"

    def request_url(self, path: str, op: str) -> str:
        return f"{self.url}/webhdfs/v1{path}?op={op}&user.name={self.user}"


class SecondCluster:
    """Its ports are above those of three DataNodes, and among those that a slow link relays."""

    def __init__(self, bench: Bench, flavour: str, **settings: str) -> None:
        port = int(bench.rpc.rpartition(":")[2]) + 20
        scheme = "https" if flavour == "secure" else "http"
        self.bench, self.flavour, self.home = bench, flavour, bench.work / f"{flavour}-cluster"
        self.rpc, self.conf_dir = f"localhost:{port}", str(self.home / "conf")
        self.url, self.httpfs_url = (f"{scheme}://localhost:{port + n}" for n in (1, 4))
        self.env = settings | {
            "LAB_DIR": str(self.home),
            "LAB_PORT": str(port),
            "HADOOP_CONF_DIR": self.conf_dir,
            "KRB5_CONFIG": f"{self.conf_dir}/krb5.conf",
            "KRB5CCNAME": f"{self.home}/{bench.user}.ccache",
        }

    def _call(self, *command: str | Path) -> None:
        subprocess.run(command, env=os.environ | self.env, check=True, stdout=subprocess.DEVNULL)

    def start(self) -> None:
        self._call(LAB, "start", self.flavour)

    def run(self, *arguments: str | Path) -> None:
        """Runs whdfs, untimed."""
        self._call(self.bench.whdfs, *arguments)

    def __enter__(self) -> SecondCluster:
        return self

    def __exit__(self, *_: object) -> None:
        if self.home.exists():
            self._call(LAB, "stop")


def fill(path: Path, size: int) -> Path:
    """Random bytes that depend on the file's name."""
    source = random.Random(path.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for at in range(0, size, 1 << 20):
            file.write(source.randbytes(min(1 << 20, size - at)))
    return path


def digest(*command: str | Path) -> str:
    total = hashlib.sha256()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        assert process.stdout
        while piece := process.stdout.read(1 << 20):
            total.update(piece)
    return total.hexdigest()


def expect_same(command: Command, files: Iterable[Path]) -> None:
    if digest(*command) != digest("cat", *files):
        sys.exit(f"bench: wrong bytes from {command}")


def machine_cpu_seconds() -> float:
    with open("/proc/stat") as stat:
        user, nice, system, _, _, irq, softirq = map(int, stat.readline().split()[1:8])
    return (user + nice + system + irq + softirq) / os.sysconf("SC_CLK_TCK")


def measure(bench: Bench, contender: Contender, link: Link, keep_output: bool) -> Usage:
    """GNU time finds the peak memory, because a child of Python starts large."""
    report = bench.work / "usage"
    command = ["/usr/bin/time", "-o", report, "-f", "%M", *contender.prepare()]
    output = bench.output if keep_output or contender.own_time else Path(os.devnull)
    os.sync()  # or one contender pays for writing out another's data
    with open(contender.stdin or os.devnull) as stdin, output.open("w") as stdout, link.far_end():
        busy, start = machine_cpu_seconds(), perf_counter()
        process = subprocess.Popen(
            command, stdin=stdin, stdout=stdout, env={**os.environ, **contender.env}
        )
        _, process.returncode, used = os.wait4(process.pid, 0)
        seconds, busy = perf_counter() - start, machine_cpu_seconds() - busy
    if process.returncode:
        sys.exit(f"bench: {contender.name} failed: {command[5:15]}")
    if contender.own_time:
        seconds = contender.own_time(output.read_text())
    cpu = used.ru_utime + used.ru_stime
    return Usage(seconds, cpu, int(report.read_text()) * 1024 / 1e6, max(busy - cpu, 0))


def run_race(bench: Bench, contenders: Sequence[Contender], link: Link, rounds: int) -> list[Usage]:
    """The medians. Contenders take turns, after a round that warms up and checks the results."""
    first = []
    for contender in contenders:
        first.append(measure(bench, contender, link, keep_output=True))
        contender.check()
    pairs = list(zip(contenders, first, strict=True))
    best = min((usage.seconds for contender, usage in pairs if contender.is_peer), default=0)
    hopeless = min(max(HOPELESS_SECONDS, best * HOPELESS_FACTOR), TEDIOUS_SECONDS)
    is_brief = rounds > 0 and min(usage.seconds for usage in first) < BRIEF_SECONDS
    runs: list[list[Usage]] = [[] for _ in contenders]
    for number in range(max(rounds, BRIEF_ROUNDS) if is_brief else rounds):
        for (contender, usage), results in zip(pairs, runs, strict=True):
            if contender.is_peer and usage.seconds > hopeless:
                continue
            if number < rounds or usage.seconds < 2 * BRIEF_SECONDS:
                results.append(measure(bench, contender, link, keep_output=False))
    return [
        Usage(*map(statistics.median, zip(*results, strict=True))) if results else usage
        for usage, results in zip(first, runs, strict=True)
    ]
