"""FileStatus, alone and in listings."""

from ..call import Call
from ..errors import RemoteError, not_found
from ..hdfs.inodes import DOT_SNAPSHOT, Directory, File, Inode
from ..hdfs.permissions import EXECUTE, READ
from ..hdfs.snapshots import not_snapshottable
from . import erasure

_SIGNED = bytes(byte ^ 0x80 for byte in range(256))


def find(call: Call, message: str) -> Inode:
    try:
        return call.resolve().existing(message)
    except RemoteError as error:
        if call.user.is_super and error.name == "AccessControlException":  # a path below a file
            raise not_found(message.format(call.path)) from error
        raise


def get_file_status(call: Call) -> object:
    return {"FileStatus": _status(find(call, "File does not exist: {}"), "")}


def list_status(call: Call) -> object:
    return _statuses(_entries(call, ""))


def list_status_batch(call: Call) -> object:
    entries = _entries(call, call.text("startafter"))
    page = entries[: call.settings.ls_limit]
    return {
        "DirectoryListing": {
            "partialListing": _statuses(page),
            "remainingEntries": len(entries) - len(page),
        }
    }


def _order(name: str) -> bytes:
    """Java compares names as signed bytes."""
    return name.encode().translate(_SIGNED)


def _entries(call: Call, after: str) -> list[tuple[str, Inode]]:
    place = call.resolve()
    if place.missing == [DOT_SNAPSHOT]:
        raise not_snapshottable(place.ancestor.path)
    node = place.existing("File {} does not exist.")
    if not isinstance(node, Directory):
        return [("", node)]
    call.user.check(node, READ | EXECUTE)
    start = _order(after)
    keyed = sorted((_order(name), name) for name in node.children)
    return [(name, node.children[name]) for key, name in keyed if key > start]


def _statuses(entries: list[tuple[str, Inode]]) -> object:
    return {"FileStatuses": {"FileStatus": [_status(node, name) for name, node in entries]}}


def _status(node: Inode, suffix: str) -> dict[str, object]:
    file = node if isinstance(node, File) else None
    status: dict[str, object] = {
        "accessTime": node.atime,
        "blockSize": file.block_size if file else 0,
        "childrenNum": len(node.children) if isinstance(node, Directory) else 0,
        "fileId": node.id,
        "group": node.group,
        "length": file.reported_length if file else 0,
        "modificationTime": node.mtime,
        "owner": node.owner,
        "pathSuffix": suffix,
        "permission": f"{node.mode:o}",
        "replication": file.replication if file else 0,
        "storagePolicy": 0,
        "type": "FILE" if file else "DIRECTORY",
    }
    if node.zone:
        status["encBit"] = True
    if node.acl or node.default_acl:
        status["aclBit"] = True
    if isinstance(node, Directory) and node.snapshots:
        status["snapshotEnabled"] = True
    return status | (erasure.STATUS_FIELDS if erasure.is_striped(node) else {})
