"""Moving bytes: many small files, one big file, one small file, and pipes."""

import filecmp
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import peers
from harness import BARE, SYNCED, Bench, Command, Contender, Race, SecondCluster, expect_same, fill

SMALL_FILES, SMALL_SIZE, BIG_SIZE = 300, 16 << 10, 1 << 30
THREADS = "32"

HDFSCLI = """
import sys, hdfs
url, user, method, remote, local = sys.argv[1:]
getattr(hdfs.InsecureClient(url, user), method)(remote, local, n_threads=32, chunk_size=1 << 20)
"""
RCLONE_FLAGS = ["--config=/dev/null", "--transfers", THREADS, "--no-check-dest"]


@dataclass
class Sample:
    """A local file or directory, and a copy in HDFS. Both are made when a race needs them."""

    bench: Bench
    name: str
    size: int
    count: int = 0  # of the files in a directory

    def __post_init__(self) -> None:
        self.local = self.bench.work / self.name
        self.remote = f"{self.bench.root}/{self.name}"
        self.files = [self.local / f"{i:05}" for i in range(self.count)] or [self.local]

    def make(self) -> None:
        if not self.local.exists():
            for file in self.files:
                fill(file, self.size)
            self.bench.run("put", self.local, self.remote)


@dataclass
class Cluster:
    url: str
    rpc: str
    conf_dir: str


def usual_cluster(bench: Bench) -> Cluster:
    return Cluster(bench.url, bench.rpc, os.environ["HADOOP_CONF_DIR"])


def hdfscli(bench: Bench, url: str, method: str, remote: str, local: Path) -> Command:
    return [peers.python("hdfs"), "-c", HDFSCLI, url, bench.user, method, remote, local]


def hdfs_native(*words: str | Path) -> Command:
    return [peers.python_program("hdfs-native", "hdfsn"), *words]


def contender(
    bench: Bench, name: str, prepare: Callable[[], Command], check: Callable[[], None], conf: str
) -> Contender:
    env = bench.no_config if name == "hdfs-native" else {"HADOOP_CONF_DIR": conf}
    return Contender(name, prepare, check, env=env, is_yardstick=name in (SYNCED, BARE))


def uploaders(sample: Sample, cluster: Cluster) -> list[Contender]:
    bench, local = sample.bench, sample.local
    out = f"{bench.root}/out"
    to = f"{out}/{sample.name}"
    there = ["--config", cluster.conf_dir]
    over_webhdfs = cluster.url.replace("http", "webhdfs", 1) + to
    over_rclone = f":hdfs,namenode='{cluster.rpc}',username={bench.user}:{to}"
    create = f"{cluster.url}/webhdfs/v1{to}?op=CREATE&user.name={bench.user}"
    hadoop: Command = [
        *peers.HADOOP_SHELL,
        "-fs",
        f"hdfs://{cluster.rpc}",
        "-put",
        "-t",
        THREADS,
        local,
    ]

    def native() -> Command:
        """It takes files, and no directory."""
        if sample.count:
            bench.run("mkdir", *there, to)
        return hdfs_native("put", "-t", THREADS, *sample.files, f"hdfs://{cluster.rpc}{to}")

    commands: dict[str, Callable[[], Command]] = {
        "whdfs": lambda: [bench.whdfs, "put", local, to],
        "Hadoop": lambda: [*hadoop, to],
        "Hadoop over WebHDFS": lambda: [*hadoop, over_webhdfs],
        "colinmarc": lambda: [peers.colinmarc(), "put", local, to],
        "hdfs-native": native,
        "HdfsCLI": lambda: hdfscli(bench, cluster.url, "upload", to, local),
        "rclone": lambda: [peers.rclone(), "copyto", *RCLONE_FLAGS, local, over_rclone],
    }
    if sample.count:
        pairs = [w for f in sample.files for w in ("-T", f, create.replace("?", f"/{f.name}?"))]
        commands[BARE] = lambda: peers.bare("-H", "Expect:", *pairs)
    else:
        commands["curl"] = lambda: ["curl", "-fsSL", "-T", local, create]

    def prepare(command: Callable[[], Command]) -> Callable[[], Command]:
        def emptied() -> Command:
            bench.run("rm", *there, "-r", "-f", "-skipTrash", out)
            bench.run("mkdir", *there, "-p", out)
            return command()

        return emptied

    def check() -> None:
        expect_same([bench.whdfs, "cat", *there, f"{to}/*" if sample.count else to], sample.files)

    return [contender(bench, n, prepare(c), check, cluster.conf_dir) for n, c in commands.items()]


def downloaders(sample: Sample) -> list[Contender]:
    bench, remote = sample.bench, sample.remote
    to = bench.work / "out" / sample.name
    matches = f"hdfs://{bench.rpc}{remote}{'/*' if sample.count else ''}"
    hadoop = [*peers.HADOOP_SHELL, "-get", "-t", THREADS]
    rclone: Command = [
        "copyto",
        *RCLONE_FLAGS,
        "--multi-thread-streams=4",
        bench.over_rclone(remote),
        to,
    ]
    commands: dict[str, Callable[[], Command]] = {
        "whdfs": lambda: [bench.whdfs, "get", remote, to],
        "whdfs -ignoreCrc": lambda: [bench.whdfs, "get", "-ignoreCrc", remote, to],
        "Hadoop": lambda: [*hadoop, remote, to],
        "Hadoop over WebHDFS": lambda: [*hadoop, bench.over_webhdfs(remote), to],
        "colinmarc": lambda: [peers.colinmarc(), "get", remote, to],
        "hdfs-native": lambda: hdfs_native("get", "-t", THREADS, matches, to.parent),
        "HdfsCLI": lambda: hdfscli(bench, bench.url, "download", remote, to),
        "rclone": lambda: [peers.rclone(), *rclone],
    }
    if sample.count:
        urls = (bench.request_url(f"{remote}/{file.name}", "OPEN") for file in sample.files)
        commands[BARE] = partial(peers.bare, "--output-dir", to.parent, "--remote-name-all", *urls)
    else:
        commands["curl"] = lambda: ["curl", "-fsSL", "-o", to, bench.request_url(remote, "OPEN")]
        # Of all these, only whdfs forces a download to disk.
        commands[SYNCED] = lambda: ["sh", "-c", '"$@" && sync "$0"', to, *commands["rclone"]()]

    def prepare(command: Callable[[], Command]) -> Callable[[], Command]:
        def emptied() -> Command:
            bench.empty_local()
            return command()

        return emptied

    def check() -> None:
        copies = {file.name: file for file in (bench.work / "out").rglob("*") if file.is_file()}
        for file in sample.files:
            if file.name not in copies or not filecmp.cmp(file, copies[file.name], shallow=False):
                sys.exit(f"bench: the download of {file} is missing or wrong")

    conf_dir = usual_cluster(bench).conf_dir
    return [contender(bench, n, prepare(c), check, conf_dir) for n, c in commands.items()]


def printers(sample: Sample) -> list[Contender]:
    bench = sample.bench
    paths = [f"{sample.remote}/{file.name}" for file in sample.files if sample.count]
    paths = paths or [sample.remote]
    commands: dict[str, Callable[[], Command]] = {
        "whdfs": lambda: [bench.whdfs, "cat", *paths],
        "Hadoop": lambda: [*peers.HADOOP_SHELL, "-cat", *paths],
        "colinmarc": lambda: [peers.colinmarc(), "cat", *paths],
        "hdfs-native": lambda: hdfs_native("cat", *(f"hdfs://{bench.rpc}{p}" for p in paths)),
        "curl": lambda: ["curl", "-fsSL", *(bench.request_url(path, "OPEN") for path in paths)],
    }
    if sample.count:
        as_records = ["read", "--record-size", str(sample.size), sample.remote]
        commands["whdfs as -text"] = lambda: [bench.whdfs, "text", *paths]
        commands["whdfs as read"] = lambda: [bench.whdfs, *as_records]

    def check() -> None:
        expect_same(["cat", bench.output], sample.files)

    conf_dir = usual_cluster(bench).conf_dir
    return [contender(bench, name, command, check, conf_dir) for name, command in commands.items()]


def pipe_race(sample: Sample) -> Race:
    bench = sample.bench
    to = f"{bench.root}/out/piped"

    def piped(name: str, command: Callable[[], Command]) -> Contender:
        def prepare() -> Command:
            bench.empty_remote()
            return ["sh", "-c", 'cat "$0" | "$@"', sample.local, *command()]

        return Contender(name, prepare, lambda: expect_same([bench.whdfs, "cat", to], sample.files))

    contenders = [
        piped("whdfs", lambda: [bench.whdfs, "put", "-", to]),
        piped("Hadoop", lambda: [*peers.HADOOP_SHELL, "-put", "-", to]),
        piped("colinmarc", lambda: [peers.colinmarc(), "put", "-", to]),
        piped("rclone", lambda: [peers.rclone(), "rcat", RCLONE_FLAGS[0], bench.over_rclone(to)]),
    ]
    return Race("-put, 1 GiB from a pipe", contenders, sample.make)


def copy_race(title: str, sample: Sample) -> Race:
    bench = sample.bench
    to = f"{bench.root}/out/copy"

    def copier(name: str, command: Callable[[], Command]) -> Contender:
        def prepare() -> Command:
            bench.empty_remote()
            return command()

        copies = f"{to}/*" if sample.count else to
        return Contender(
            name, prepare, lambda: expect_same([bench.whdfs, "cat", copies], sample.files)
        )

    both = [bench.over_rclone(sample.remote), bench.over_rclone(to)]
    contenders = [
        copier("whdfs", lambda: [bench.whdfs, "cp", sample.remote, to]),
        copier("Hadoop", lambda: [*peers.HADOOP_SHELL, "-cp", "-t", THREADS, sample.remote, to]),
        copier("rclone", lambda: [peers.rclone(), "copyto", *RCLONE_FLAGS, *both]),
    ]
    return Race(title, contenders, sample.make)


def stock_race(sample: Sample, stock: SecondCluster) -> Race:
    """There, closing a file often sleeps 400 ms."""

    def set_up() -> None:
        sample.make()
        stock.start()

    contenders = uploaders(sample, Cluster(stock.url, stock.rpc, stock.conf_dir))
    return Race("-put, 300 x 16 KiB, stock server settings", contenders, set_up)


def races(bench: Bench) -> Iterator[Race]:
    many = Sample(bench, "many", SMALL_SIZE, bench.scaled(SMALL_FILES))
    samples = {
        "300 x 16 KiB": many,
        "1 GiB": Sample(bench, "big", bench.scaled(BIG_SIZE)),
        "one 16 KiB file": Sample(bench, "small", SMALL_SIZE),
    }
    for title, sample in samples.items():
        yield Race(f"-put, {title}", uploaders(sample, usual_cluster(bench)), sample.make)
        yield Race(f"-get, {title}", downloaders(sample), sample.make)
        yield Race(f"-cat, {title}", printers(sample), sample.make)
        yield copy_race(f"-cp, {title}", sample)
    yield pipe_race(samples["1 GiB"])
    with SecondCluster(bench, "plain", LAB_STOCK="1") as stock:
        yield stock_race(many, stock)
