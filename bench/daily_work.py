"""Times an edge host's daily work on real Hadoop, beside Hadoop's own client and curl.

Run it with `./dev bench`. The contenders take turns, so that they meet the same conditions.
"""

import argparse
import getpass
import hashlib
import itertools
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

REPOSITORY = Path(__file__).resolve().parents[1]
WHDFS = str(REPOSITORY / "build/whdfs")
JAVA = [str(REPOSITORY / "tests/cluster/hdfs-lab"), "dfs"]
SPOOL = {"weibo_data_1": 313_000_000, "weibo_data_2": 45_000_000}
RECORDS, RECORD_SIZE = 5_000_000, 48
SMALL_FILES, SMALL_SIZE = 300, 16 << 10

Command = Sequence[str | Path]


@dataclass
class Contender:
    name: str
    prepare: Callable[[], Command]  # not timed
    stdin: Path | None = None
    check: Callable[[], None] = lambda: None


def measure(command: Command, stdin: Path | None, work: Path) -> tuple[float, float, float]:
    """Seconds, CPU seconds and peak megabytes. GNU time, because a fork of Python starts large."""
    report = work / "usage"
    with open(stdin or os.devnull, "rb") as source:
        start = perf_counter()
        subprocess.run(
            ["/usr/bin/time", "-o", report, "-f", "%U %S %M", *command],
            stdin=source,
            stdout=subprocess.DEVNULL,
            check=True,
        )
        seconds = perf_counter() - start
    user, system, kilobytes = map(float, report.read_text().split())
    return seconds, user + system, kilobytes * 1024 / 1e6


def race(title: str, contenders: Sequence[Contender], rounds: int, work: Path) -> None:
    results: dict[str, list[tuple[float, float, float]]] = {c.name: [] for c in contenders}
    for warm in range(rounds + 1):
        for contender in contenders:
            command = contender.prepare()
            os.sync()  # or one contender pays for writing out another's data
            result = measure(command, contender.stdin, work)
            if warm:
                results[contender.name].append(result)
            else:
                contender.check()
    for name, rows in results.items():
        seconds, cpu, memory = (statistics.median(column) for column in zip(*rows, strict=True))
        print(f"| {title} | {name} | {seconds:.3f} s | {cpu:.2f} s | {memory:.0f} MB |", flush=True)
        title = ""


def fill(path: Path, size: int) -> Path:
    source = random.Random(path.name)
    path.parent.mkdir(exist_ok=True)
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


def expect_same(command: Command, files: Sequence[Path]) -> None:
    if digest(*command) != digest("cat", *files):
        sys.exit(f"wrong bytes from {command}")


def empty_target(path: str = "/bench/out") -> str:
    subprocess.run([WHDFS, "rm", "-r", "-f", "-skipTrash", path], check=True, capture_output=True)
    subprocess.run([WHDFS, "mkdir", "-p", path], check=True)
    return path


def empty_dir(path: Path) -> Path:
    shutil.rmtree(path, ignore_errors=True)
    path.mkdir()
    return path


def curl_put(files: Sequence[Path], target: str) -> Command:
    url = f"{os.environ['WHDFS_TEST_CLUSTER']}/webhdfs/v1{target}"
    query = f"op=CREATE&user.name={getpass.getuser()}"
    pairs = (["-T", str(file), f"{url}/{file.name}?{query}"] for file in files)
    return [
        "curl",
        "-sSfLZ",
        "--no-progress-meter",
        "--parallel-immediate",
        *itertools.chain(*pairs),
    ]


def upload_races(work: Path) -> Iterator[tuple[str, list[Contender]]]:
    files = [fill(work / "data" / name, size) for name, size in SPOOL.items()]

    def upload() -> Command:
        spool = empty_dir(work / "spool")
        (spool / "1.txt").write_text("not ours\n")
        for file in files:
            os.link(file, spool / file.name)
            os.utime(file, (0, 0))
        return [WHDFS, "upload", "-s", spool, "-o", empty_target(), "--match", "weibo_data_*"]

    def check() -> None:
        expect_same([*JAVA, "-cat", "/bench/out/*/*"], files)
        if (work / "spool/1.txt").read_text() != "not ours\n":
            sys.exit("1.txt was touched")

    yield (
        "Upload 313 MB and 45 MB",
        [
            Contender("`whdfs upload`", upload, check=check),
            Contender("`hdfs dfs -put`", lambda: [*JAVA, "-put", *files, empty_target()]),
            Contender("curl, unverified", lambda: curl_put(files, empty_target())),
        ],
    )
    yield (
        "Download them",
        [
            Contender(
                "`whdfs get`",
                lambda: [WHDFS, "get", "/bench/out", empty_dir(work / "got")],
                check=lambda: expect_same(["cat", *sorted(work.glob("got/out/*"))], files),
            ),
            Contender(
                "`hdfs dfs -get`", lambda: [*JAVA, "-get", "/bench/out", empty_dir(work / "got")]
            ),
        ],
    )


def record_races(work: Path) -> Iterator[tuple[str, list[Contender]]]:
    data = fill(work / "records", RECORDS * RECORD_SIZE)
    framing = ["--record-size", str(RECORD_SIZE)]
    read = [WHDFS, "read", *framing, "/bench/records"]
    yield (
        "Write 5 million 48-byte records",
        [
            Contender(
                "`whdfs write`",
                lambda: [
                    WHDFS,
                    "write",
                    *framing,
                    "--roll-size",
                    "64M",
                    empty_target("/bench/records"),
                ],
                data,
                lambda: expect_same(read, [data]),
            ),
            Contender(
                "`hdfs dfs -put -`", lambda: [*JAVA, "-put", "-", empty_target() + "/a"], data
            ),
        ],
    )
    yield (
        "Read them",
        [
            Contender("`whdfs read`", lambda: read),
            Contender("`whdfs cat`", lambda: [WHDFS, "cat", "/bench/records/*"]),
            Contender("`hdfs dfs -cat`", lambda: [*JAVA, "-cat", "/bench/records/*"]),
        ],
    )


def small_races(work: Path) -> Iterator[tuple[str, list[Contender]]]:
    files = [fill(work / "small" / f"{n:03}", SMALL_SIZE) for n in range(SMALL_FILES)]
    yield (
        "Put 300 files of 16 KiB",
        [
            Contender(
                "`whdfs put`",
                lambda: [WHDFS, "put", work / "small", empty_target()],
                check=lambda: expect_same([*JAVA, "-cat", "/bench/out/small/*"], files),
            ),
            Contender(
                "`hdfs dfs -put -t 8`",
                lambda: [*JAVA, "-put", "-t", "8", work / "small", empty_target()],
            ),
        ],
    )
    yield (
        "List them",
        [
            Contender("`whdfs ls`", lambda: [WHDFS, "ls", "/bench/out/small"]),
            Contender("`hdfs dfs -ls`", lambda: [*JAVA, "-ls", "/bench/out/small"]),
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="timed rounds, after one to warm up")
    groups = {"upload": upload_races, "records": record_races, "small": small_races}
    parser.add_argument("--only", choices=groups, action="append", help="may be repeated")
    arguments = parser.parse_args()
    print("| Work | Client | Time | CPU | Peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for group in arguments.only or groups:
            for title, contenders in groups[group](work):
                race(title, contenders, arguments.rounds, work)


if __name__ == "__main__":
    main()
