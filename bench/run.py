"""Times whdfs beside its peers on the running cluster, and prints a Markdown table.

`./dev bench` builds the program, starts Hadoop, and passes its arguments on to here.
"""

import argparse
import importlib
import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from harness import Bench, Contender, Race, Usage, fill, run_race
from peers import REPOSITORY
from slow_link import Link

AREAS = [
    "transfers",
    "daily_work",
    "libhdfs",
    "records",
    "listings",
    "sync",
    "ship",
    "library",
    "commands",
    "secured",
]
ON_REQUEST = ["scale"]
LAB_PORTS = 40
WARMING_ROUNDS = 15


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("areas", nargs="*", default=AREAS, metavar="AREA", help=", ".join(AREAS + ON_REQUEST))
    add("--races", default="", metavar="RE", help="only the races whose title matches")
    add("--clients", default="", metavar="RE", help="only the contenders whose name matches")
    add("--rtt", default="0,20", metavar="MS,MS", help="added round-trip times (default: 0,20)")
    add("--rounds", type=int, default=3, help="timed rounds, after one to warm up (default: 3)")
    add("--scale", type=float, default=1, help="shrinks or grows the workloads")
    add("--warm", action="store_true", help="the cluster needs no warming up")
    add("--program", type=Path, default=REPOSITORY / "dist/whdfs", help="default: dist/whdfs")
    return parser.parse_args()


def report(title: str, contenders: Sequence[Contender], results: Sequence[Usage]) -> None:
    pairs = list(zip(contenders, results, strict=True))
    best = min((usage.seconds for contender, usage in pairs if contender.is_peer), default=None)
    for contender, (seconds, cpu, megabytes, servers) in pairs:
        ratio = f"{best / seconds:.2f}x" if best and not contender.is_peer else ""
        figures = f"{seconds:.3f} s | {cpu:.3f} s | {megabytes:.1f} MB | {servers:.2f} s | {ratio}"
        print(f"| {title} | {contender.name} | {figures} |", flush=True)
        title = ""


def run(race: Race, bench: Bench, links: Sequence[Link], arguments: argparse.Namespace) -> None:
    contenders = [c for c in race.contenders if re.search(arguments.clients, c.name)]
    if not contenders or not re.search(arguments.races, race.title):
        return
    race.set_up()
    for link in links:
        if not (link.rtt_ms and race.is_loopback_only):
            where = f"{link.rtt_ms} ms" if link.rtt_ms else "loopback"
            results = run_race(bench, contenders, link, arguments.rounds)
            report(f"{race.title}; {where}", contenders, results)


def warm_up(program: str) -> None:
    """A JVM takes thousands of requests to reach the speed of one that has run for days."""
    with tempfile.TemporaryDirectory(prefix="whdfs-bench-") as name:
        bench = Bench(program, Path(), Path(name), f"/tmp/{Path(name).name}", 1)
        for n in range(300):
            fill(bench.work / "files" / str(n), 16 << 10)
        bench.run("mkdir", "-p", *(f"{bench.root}/tree/{n}" for n in range(1000)))
        for _ in range(WARMING_ROUNDS):
            bench.run("ls", "-R", f"{bench.root}/tree")
            bench.run("put", bench.work / "files", remote := bench.empty_remote())
            bench.run("get", remote, bench.empty_local())
        bench.run("rm", "-r", "-skipTrash", bench.root)


def main() -> None:
    arguments = parse_arguments()
    first_port = int(os.environ["LAB_RPC"].rpartition(":")[2])
    ports = range(first_port, first_port + LAB_PORTS)
    links = [Link(int(rtt), ports) for rtt in arguments.rtt.split(",")]
    program = str(arguments.program.resolve())
    if not arguments.warm:
        warm_up(program)
    print("| Work | Client | Time | CPU | Peak memory | Servers' CPU | Against the best peer |")
    print("|---|---|---|---|---|---|---|")
    for area in arguments.areas:
        with tempfile.TemporaryDirectory(prefix="whdfs-bench-") as name:
            work = Path(name)
            bench = Bench(program, REPOSITORY / "build", work, f"/tmp/{work.name}", arguments.scale)
            bench.run("mkdir", bench.root)
            try:
                for race in importlib.import_module(area).races(bench):
                    run(race, bench, links, arguments)
            finally:
                bench.run("rm", "-r", "-skipTrash", bench.root)


if __name__ == "__main__":
    main()
