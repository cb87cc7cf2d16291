"""Opening a file for writing, and the HDFS client inside a DataNode that then fills it."""

import posixpath
import time
from contextlib import suppress
from typing import NamedTuple

from ..errors import RemoteError, already_exists, hadoop_illegal, io_error, not_found
from . import leases, tree
from .inodes import Directory, File, now_ms
from .leases import CLIENT_HOST
from .namespace import Namespace, Place
from .permissions import WRITE
from .quotas import block_space, check_room

MAX_REPLICATION = 512
_PACKET_SIZE = 126 * 512


class Layout(NamedTuple):
    block_size: int
    replication: int


class Writer:
    """Holds a file's lease. Readers see the data a whole packet at a time."""

    def __init__(self, fs: Namespace, file: File) -> None:
        self._fs = fs
        self._file = file
        self._path = file.path
        self._lease = fs.leases.grant(file)
        self._unsent = bytearray()
        self._failure: RemoteError | None = None
        # After CONCAT, the writer's idea of its place in a checksum chunk can be wrong.
        self._is_misaligned = sum(map(len, file.blocks[:-1])) % file.bytes_per_checksum != 0

    def write(self, data: bytes) -> None:
        self._unsent += data
        self._send(len(self._unsent) // _PACKET_SIZE * _PACKET_SIZE)

    def flush(self) -> None:
        self._send(len(self._unsent))

    def close(self) -> None:
        try:
            self.flush()
        finally:
            with self._fs.locked():
                if self._lease.lapsed_at is None:
                    leases.release(self._file)

    def close_quietly(self) -> None:
        with suppress(RemoteError):
            self.close()

    def abandon(self) -> None:
        self._lease.lapsed_at = time.monotonic()

    def fail_pipeline(self, message: str) -> RemoteError:
        self.abandon()
        self._failure = io_error(message)
        return self._failure

    def _send(self, count: int) -> None:
        with self._fs.locked():
            if self._failure:
                raise self._failure
            if self._file.is_deleted:
                raise not_found(
                    f"File does not exist: {self._path} (inode {self._file.id}) "
                    f"Holder {self._lease.holder} does not have any open files."
                )
            if self._is_misaligned:
                self._send_misaligned(count)
            else:
                self._store(count)

    def _send_misaligned(self, count: int) -> None:
        room = -self._lease.reported_length % self._file.bytes_per_checksum
        self._store(min(count, room))
        if count > room:
            names = ", ".join(node.name for node in self._fs.datanodes)
            raise self.fail_pipeline(f"All datanodes [{names}] are bad. Aborting...")

    def _store(self, count: int) -> None:
        blocks, capacity = self._file.blocks, self._file.block_capacity
        while count > 0:
            if not blocks or len(blocks[-1]) >= capacity:
                self._add_block()
            taken = min(count, capacity - len(blocks[-1]))
            blocks[-1] += self._unsent[:taken]
            del self._unsent[:taken]
            count -= taken

    def _add_block(self) -> None:
        file, limit = self._file, self._fs.settings.max_blocks_per_file
        if len(file.blocks) >= limit:
            raise io_error(
                "File has reached the limit on maximum number of blocks "
                f"(dfs.namenode.fs-limits.max-blocks-per-file): {limit} >= {limit}"
            )
        check_room(file.ancestors(), space=block_space(file, file.block_capacity))
        self._lease.reported_length = file.length
        file.blocks.append(bytearray())


def check_replication(path: str, replication: int) -> None:
    if replication > MAX_REPLICATION:
        raise io_error(
            f"Requested replication factor of {replication} exceeds maximum of "
            f"{MAX_REPLICATION} for {path}"
        )


def _check_layout(fs: Namespace, path: str, layout: Layout) -> None:
    settings = fs.settings
    check_replication(path, layout.replication)
    if layout.block_size < settings.min_block_size:
        raise io_error(
            f"Specified block size {layout.block_size} is less than configured minimum value "
            f"dfs.namenode.fs-limits.min-block-size={settings.min_block_size}"
        )


def _clear_the_way(fs: Namespace, place: Place, overwrite: bool) -> None:
    if isinstance(place.node, Directory):
        raise already_exists(f"{place.path} already exists as a directory")
    old = place.file() if place.node else None
    if old and overwrite:
        place.user.check(old, WRITE)
    place.user.check(place.ancestor, WRITE)
    if old and not overwrite:
        fs.leases.check_free(old, "CREATE_FILE")
        raise already_exists(f"{place.path} for client {CLIENT_HOST} already exists")


def create(
    fs: Namespace,
    place: Place,
    layout: Layout,
    mode: tree.Mode,
    *,
    overwrite: bool,
    create_parent: bool,
) -> Writer:
    tree.check_path_length("create", place.path)
    _clear_the_way(fs, place, overwrite)
    _check_layout(fs, place.path, layout)
    if len(place.missing) > 1 and not create_parent:
        raise not_found(f"Parent directory doesn't exist: {posixpath.dirname(place.path)}")

    if place.node:
        place.node.detach()
    parent = tree.make_parents(place, tree.Mode(place.ancestor.mode, place.ancestor.mode))
    file = File(
        owner=place.user.name,
        group=parent.group,
        mode=mode.masked,
        atime=now_ms(),
        block_size=layout.block_size,
        replication=1 if parent.is_striped else layout.replication,
        bytes_per_checksum=fs.settings.bytes_per_checksum,
        checksum_type=fs.settings.checksum_type,
        is_striped=parent.is_striped,
    )
    tree.add(parent, posixpath.basename(place.path), file, mode)
    writer = Writer(fs, file)
    if file.block_size % file.bytes_per_checksum:  # the client notices, after the NameNode's part
        writer.abandon()
        raise hadoop_illegal(
            f"Invalid values: dfs.bytes-per-checksum (={file.bytes_per_checksum}) "
            f"must divide block size (={file.block_size})."
        )
    return writer


def append(fs: Namespace, place: Place) -> Writer:
    file = place.existing(f"Failed to append to non-existent file {{}} for client {CLIENT_HOST}")
    if not isinstance(file, File):
        raise already_exists(
            f"Cannot append to directory {place.path}; already exists as a directory."
        )
    place.user.check(file, WRITE)
    if file.is_striped:
        raise RemoteError(
            "RemoteException",  # the DataNode cannot rebuild what the NameNode threw
            "Append on EC file without new block is not supported. "
            "Use NEW_BLOCK create flag while appending file.",
        )
    fs.leases.check_free(file, "APPEND_FILE")
    room = file.block_size - len(file.blocks[-1]) if file.blocks else 0
    check_room(file.ancestors(), space=block_space(file, room))

    writer = Writer(fs, file)
    if room and file.length % file.block_size == 0:
        raise writer.fail_pipeline(f"The last block for file {place.path} is full.")
    if room and file.replication >= 3 and len(fs.datanodes) < 3:
        raise writer.fail_pipeline(
            "Failed to replace a bad datanode on the existing pipeline due to no more good "
            "datanodes being available to try. The current failed datanode replacement policy is "
            "DEFAULT, and a client may configure this via "
            "'dfs.client.block.write.replace-datanode-on-failure.policy' in its configuration."
        )
    return writer
