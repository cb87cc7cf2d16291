"""Listings, and commands that touch many names."""

import http.client
import itertools
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import PurePosixPath
from urllib.parse import urlsplit

import peers
from harness import BARE, Bench, Command, Contender, Race
from peers import HADOOP_SHELL

SMALL, BIG, FAN_OUT, OPERANDS = 20, 100_000, 10, 300
CONNECTIONS = 4

# HdfsCLI's own program cannot list, so this is the least that its users would write.
HDFSCLI = """
import sys, hdfs
url, user, path, deep = sys.argv[1:]
client = hdfs.InsecureClient(url, user=user)
if deep:
    entries = (e for _, dirs, files in client.walk(path, status=True) for e in dirs + files)
else:
    entries = client.list(path, status=True)
sys.stdout.writelines(f"{name} {status['length']}\\n" for name, status in entries)
"""


def make_directories(bench: Bench, paths: Sequence[str]) -> None:
    """An entry of a listing costs the same whatever its type, and directories are quick to make."""

    def make(share: Iterable[str]) -> None:
        with closing(http.client.HTTPConnection(urlsplit(bench.url).netloc)) as connection:
            for path in share:
                connection.request("PUT", bench.request_url(path, "MKDIRS").removeprefix(bench.url))
                if b"true" not in connection.getresponse().read():
                    sys.exit(f"bench: cannot make {path}")

    with ThreadPoolExecutor(CONNECTIONS) as pool:
        list(pool.map(make, (paths[i::CONNECTIONS] for i in range(CONNECTIONS))))


def bench_output(bench: Bench, *words: str) -> str:
    return subprocess.check_output([bench.whdfs, *words], text=True)


def expect_lines(bench: Bench, count: int) -> Callable[[], None]:
    def check() -> None:
        found = len(re.findall(r'entry-\d+( \d+)?/? *$|"entry-', bench.output.read_text(), re.M))
        if found != count:
            sys.exit(f"bench: {found} entries were printed instead of {count}")

    return check


def shells(
    bench: Bench, words: Callable[[], Sequence[str]], check: Callable[[], None]
) -> list[Contender]:
    """The clients that take Hadoop's own flags. Paths among the words are absolute."""

    def over_webhdfs() -> Command:
        return [*HADOOP_SHELL, *(bench.over_webhdfs(w) if w[0] == "/" else w for w in words())]

    def native() -> Command:
        name, *rest = words()
        paths = (f"hdfs://{bench.rpc}{w}" if w[0] == "/" else w for w in rest)
        flags = ["--skip-trash"] * (name == "-rm")  # it fails where the trash is off
        return [peers.python_program("hdfs-native", "hdfsn"), name[1:], *flags, *paths]

    return [
        Contender("whdfs", lambda: [bench.whdfs, "dfs", *words()], check),
        Contender("hdfs-native", native, check, env=bench.no_config),
        Contender("Hadoop", lambda: [*HADOOP_SHELL, *words()], check),
        Contender("Hadoop over WebHDFS", over_webhdfs, check),
    ]


def listing_race(bench: Bench, title: str, top: str, leaves: Sequence[str], count: int) -> Race:
    is_deep = count > len(leaves)
    flags = ["-R"] * is_deep
    check = expect_lines(bench, count)

    def hdfscli() -> Command:
        return [peers.python("hdfs"), "-c", HDFSCLI, bench.url, bench.user, top, "R" * is_deep]

    def rclone() -> Command:
        best = ["--checkers=64", "--config=/dev/null"]
        return [peers.rclone(), "lsf", *best, *flags, bench.over_rclone(top)]

    contenders = [
        *shells(bench, lambda: ["-ls", *flags, top], check),
        Contender("HdfsCLI", hdfscli, check),
        Contender("rclone", rclone, check),
        Contender("colinmarc", lambda: [peers.colinmarc(), "ls", "-l", *flags, top], check),
    ]
    if is_deep:
        below = {
            str(up)
            for leaf in leaves
            for up in PurePosixPath(leaf).parents
            if up.is_relative_to(top)
        }
        urls = [bench.request_url(path, "LISTSTATUS") for path in sorted({*below, *leaves})]
        contenders.append(Contender(BARE, lambda: peers.bare(*urls), check, is_yardstick=True))
    else:
        curl = ["curl", "-sS", bench.request_url(top, "LISTSTATUS")]
        contenders.append(Contender("curl", lambda: curl, check, is_yardstick=True))
    return Race(title, contenders, lambda: make_directories(bench, leaves))


def flat_race(bench: Bench, count: int) -> Race:
    top = f"{bench.root}/flat{count}"
    leaves = [f"{top}/entry-{i:06}" for i in range(count)]
    return listing_race(bench, f"-ls, {count:,} entries", top, leaves, count)


def tree_races(bench: Bench) -> Iterator[Race]:
    top, tops = f"{bench.root}/tree", bench.scaled(FAN_OUT)
    numbers = itertools.product(range(tops), range(FAN_OUT), range(FAN_OUT))
    leaves = [top + "".join(f"/entry-{n}" for n in path) for path in numbers]
    count = tops * (1 + FAN_OUT + FAN_OUT**2)

    def set_up() -> None:
        make_directories(bench, leaves)

    def chmod() -> list[str]:
        bench.run("chmod", "-R", "755", top)
        return ["-chmod", "-R", "775", top]

    def colinmarc_chmod() -> Command:
        return [peers.colinmarc(), "chmod", *chmod()[1:]]

    def check_modes() -> None:
        # hdfs-native leaves out the directory itself.
        if set(bench_output(bench, "stat", "-R", "%a", top).split()[1:]) != {"775"}:
            sys.exit("bench: a mode was not changed")

    yield listing_race(bench, f"-ls -R, {count + 1:,} directories", top, leaves, count)
    yield Race(
        f"-ls of a pattern, {tops * FAN_OUT} directories",
        shells(bench, lambda: ["-ls", f"{top}/*/*"], expect_lines(bench, len(leaves))),
        set_up,
    )
    yield Race(
        f"-chmod -R, {count + 1:,} directories",
        [*shells(bench, chmod, check_modes), Contender("colinmarc", colinmarc_chmod, check_modes)],
        set_up,
    )


def operand_races(bench: Bench) -> Iterator[Race]:
    top, count = f"{bench.root}/out", bench.scaled(OPERANDS)
    paths = [f"{top}/entry-{i}" for i in range(count)]

    def expect_entries(expected: int) -> Callable[[], None]:
        def check() -> None:
            if len(bench_output(bench, "ls", "-C", top).split()) != expected:
                sys.exit(f"bench: {top} does not hold {expected} entries")

        return check

    def mkdir() -> list[str]:
        bench.empty_remote()
        return ["-mkdir", *paths]

    def remove() -> list[str]:
        make_directories(bench, paths)
        return ["-rm", "-r", *paths]

    def race(title: str, words: Callable[[], list[str]], check: Callable[[], None]) -> Race:
        def colinmarc() -> Command:
            name, *rest = words()
            return [peers.colinmarc(), name[1:], *rest]

        contenders = [*shells(bench, words, check), Contender("colinmarc", colinmarc, check)]
        return Race(f"{title}, {count} paths", contenders, lambda: make_directories(bench, paths))

    yield race("-mkdir", mkdir, expect_entries(count))
    yield race("-du", lambda: ["-du", top], expect_lines(bench, count))
    yield race("-rm -r", remove, expect_entries(0))


def races(bench: Bench) -> Iterator[Race]:
    yield flat_race(bench, SMALL)
    yield from tree_races(bench)
    yield flat_race(bench, bench.scaled(BIG))
    yield from operand_races(bench)
