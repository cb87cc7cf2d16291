"""Counting names and bytes, and refusing more than a directory is allowed."""

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ..errors import RemoteError
from . import snapshots
from .inodes import EC_CELL_SIZE, EC_DATA_BLOCKS, NO_QUOTA, Directory, File, Inode


@dataclass
class Usage:
    files: int = 0
    directories: int = 0
    length: int = 0
    space: int = 0

    @property
    def names(self) -> int:
        return self.files + self.directories


def block_space(file: File, length: int) -> int:
    """The disk space that a block takes with its replicas or parity."""
    if not file.is_striped:
        return length * file.replication
    stripes, rest = divmod(length, EC_CELL_SIZE * EC_DATA_BLOCKS)
    return length + stripes * EC_CELL_SIZE + min(rest, EC_CELL_SIZE)


def usage(top: Inode) -> Usage:
    """What counts against a quota: the tree, and what only its snapshots still hold."""
    return _add_up(itertools.chain(top.walk(), _only_in_snapshots(top)))


def snapshot_usage(top: Inode) -> Usage:
    return _add_up(_only_in_snapshots(top))


def _only_in_snapshots(top: Inode) -> Iterator[Inode]:
    nodes = list(top.walk())
    seen = {node.id for node in nodes}
    for node in nodes:
        for kept in snapshots.kept_by(node) if isinstance(node, Directory) else ():
            if kept.id not in seen:
                seen.add(kept.id)
                yield kept


def _add_up(nodes: Iterable[Inode]) -> Usage:
    total = Usage()
    for node in nodes:
        if not isinstance(node, File):
            total.directories += 1
            continue
        lengths = [len(block) for block in node.blocks]
        if node.lease and lengths:
            lengths[-1] = node.block_capacity  # an open block is charged in full
        total.files += 1
        total.length += node.reported_length
        total.space += sum(block_space(node, length) for length in lengths)
    return total


def check_room(directories: Iterable[Directory], names: int = 0, space: int = 0) -> None:
    for directory in directories:
        if names and directory.name_quota != NO_QUOTA:
            count = usage(directory).names + names
            if count > directory.name_quota:
                raise RemoteError(
                    "NSQuotaExceededException",
                    f"The NameSpace quota (directories and files) of directory {directory.path} "
                    f"is exceeded: quota={directory.name_quota} file count={count}",
                )
        if space and directory.space_quota != NO_QUOTA:
            consumed = usage(directory).space + space
            if consumed > directory.space_quota:
                raise RemoteError(
                    "DSQuotaExceededException",
                    f"The DiskSpace quota of {directory.path} is exceeded: "
                    f"quota = {_sized(directory.space_quota)} "
                    f"but diskspace consumed = {_sized(consumed)}",
                )


def _sized(count: int) -> str:
    power = max(count.bit_length() - 1, 0) // 10
    unit = 1024**power
    scaled = f"{count // unit}" if count % unit == 0 else f"{count / unit:.2f}"
    return f"{count} B = {scaled} {' KMGTPE'[power].strip()}B"
