"""Condenses what run.py printed into the table of docs/performance.md, and draws the chart.

Usage: summary.py [CHART.svg] < RESULTS
"""

import sys
from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import NamedTuple

from harness import BARE, SYNCED

YARDSTICKS = {"local disk", BARE, SYNCED}
CHARTED_LINK = "20 ms"
CHARTED = [
    "-ls, 20 entries",
    "-ls -R, 1,111 directories",
    "-ls, 100,000 entries",
    "-put, 300 x 16 KiB",
    "-get, 300 x 16 KiB",
    "-put, 1 GiB",
    "-get, 1 GiB",
]
LEFT, BAR, ROW = 200, 360, 44


class Result(NamedTuple):
    client: str
    seconds: float
    cpu_seconds: float
    megabytes: float
    servers_seconds: float


type Races = dict[str, dict[str, list[Result]]]  # by title, and then by link


def parse(lines: Iterable[str]) -> Races:
    races: Races = {}
    results: list[Result] = []
    for line in lines:
        cells = [cell.strip() for cell in line.split("|")[1:7]]
        if len(cells) == 6 and cells[2].endswith(" s"):
            if cells[0]:
                title, _, link = cells[0].rpartition("; ")
                results = races.setdefault(title, {})[link] = []
            results.append(Result(cells[1], *(float(cell.split()[0]) for cell in cells[2:])))
    return races


def best_peer(title: str, results: list[Result]) -> Result | None:
    left_out = YARDSTICKS | ({"curl"} if title.startswith("-ls") else set())
    peers = [r for r in results if not r.client.startswith("whdfs") and r.client not in left_out]
    return min(peers, key=lambda result: result.seconds, default=None)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.3g} s"


def print_table(races: Races) -> None:
    for title, links in races.items():
        first = next(iter(links.values()))
        for index, ours in enumerate(first):
            if not ours.client.startswith("whdfs"):
                continue
            cells = [f"{title}{ours.client.removeprefix('whdfs')}"]
            for results in links.values():
                seconds, peer = results[index].seconds, best_peer(title, results)
                cells.append(duration(seconds))
                cells.append(f"{peer.client} {duration(peer.seconds)}" if peer else "")
                cells.append(f"{peer.seconds / seconds:.1f}x" if peer else "")
            memory = max(results[index].megabytes for results in links.values())
            cells += [duration(ours.cpu_seconds), duration(ours.servers_seconds)]
            print("|", " | ".join(cells), f"| {memory:.0f} MB |")


def chart(races: Races) -> str:
    height = ROW * len(CHARTED) + 44
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="720" height="{height}"'
        ' font-family="sans-serif" font-size="13" fill="#24292f">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="10" y="22" font-weight="bold">Time beside the fastest other client,'
        f" {CHARTED_LINK} from the cluster. Shorter is better.</text>",
    ]
    for row, title in enumerate(CHARTED):
        results, top = races[title][CHARTED_LINK], 40 + row * ROW
        pair = [results[0], best_peer(title, results) or results[0]]
        parts.append(f'<text x="10" y="{top + 21}">{escape(title)}</text>')
        for y, result, colour in zip((top, top + 17), pair, ("#0969da", "#afb8c1"), strict=True):
            width = round(BAR * result.seconds / max(one.seconds for one in pair))
            label = escape(f"{result.client} {duration(result.seconds)}")
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{width}" height="15" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + width + 6}" y="{y + 12}">{label}</text>')
    return "\n".join([*parts, "</svg>\n"])


if __name__ == "__main__":
    found = parse(sys.stdin)
    print_table(found)
    for path in sys.argv[1:]:
        Path(path).write_text(chart(found))
