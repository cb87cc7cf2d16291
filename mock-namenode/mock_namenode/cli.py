"""The mock-namenode command."""

import argparse
import signal
import threading

from .cluster import MockCluster
from .settings import Settings


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="mock-namenode",
        description="Serve an in-memory HDFS over WebHDFS on loopback. Prints its URL when ready.",
    )
    for flag, default, meaning in (
        ("--port", 0, "the NameNode's HTTP port; 0 takes a free one"),
        ("--datanodes", 1, "how many DataNodes"),
        ("--block-size", Settings.block_size, "default block size, in bytes"),
        ("--min-block-size", Settings.min_block_size, "smallest block size allowed, in bytes"),
        ("--replication", Settings.replication, "default replication"),
    ):
        help_text = f"{meaning} (default: {default})"
        parser.add_argument(flag, type=int, default=default, metavar="N", help=help_text)
    return parser


def main() -> None:
    parser = _parser()
    options = vars(parser.parse_args())
    port, datanodes = options.pop("port"), options.pop("datanodes")

    finished = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: finished.set())
    try:
        cluster = MockCluster(Settings(**options), port=port, datanodes=datanodes)
    except (OSError, OverflowError) as error:
        parser.exit(1, f"mock-namenode: cannot listen on port {port}: {error}\n")
    with cluster:
        print(cluster.url, flush=True)
        finished.wait()
