"""The snapshot operations."""

from datetime import datetime

from ..call import Call
from ..errors import RemoteError
from ..hdfs.inodes import DOT_SNAPSHOT, Directory
from ..hdfs.snapshots import error, not_snapshottable, take


def allow(call: Call) -> None:
    call.user.check_super("allowSnapshot")
    directory = call.resolve("write").directory()
    if directory.snapshots:
        return
    for kin, nodes in (("ancestor", directory.ancestors()), ("subdirectory", directory.walk())):
        for node in nodes:
            if isinstance(node, Directory) and node.snapshots:
                raise error(
                    f"Nested snapshottable directories not allowed: path={call.path}, "
                    f"the {kin} {node.path} is already a snapshottable directory."
                )
    directory.snapshots = Directory(
        name=DOT_SNAPSHOT, parent=directory, id=-1, owner="", group="", mode=0o777, mtime=0
    )


def disallow(call: Call) -> None:
    call.user.check_super("disallowSnapshot")
    directory = call.resolve("write").directory()
    if directory.snapshots and directory.snapshots.children:
        raise error(
            f"The directory {call.path} has snapshot(s). "
            "Please redo the operation after removing all the snapshots."
        )
    directory.snapshots = None


def create(call: Call) -> object:
    directory, snapshots = _snapshottable(call)
    name = _checked(call.text("snapshotname") or f"s{datetime.now():%Y%m%d-%H%M%S.%f}"[:-3])
    if name in snapshots.children:
        raise error(
            f'Failed to add snapshot: there is already a snapshot with the same name "{name}".'
        )
    snapshots.attach(name, take(directory))
    return {"Path": snapshots.children[name].path}


def rename(call: Call) -> None:
    old, new = call.required("oldsnapshotname"), _checked(call.required("snapshotname"))
    _, snapshots = _snapshottable(call)
    if old == new:
        return
    snapshot = snapshots.children.get(old)
    if not snapshot:
        raise error(f"The snapshot {old} does not exist for directory {call.path}")
    if new in snapshots.children:
        raise error(f"The snapshot {new} already exists for directory {call.path}")
    snapshot.detach()
    snapshots.attach(new, snapshot)


def delete(call: Call) -> None:
    name = call.required("snapshotname")
    snapshot = _snapshottable(call)[1].children.get(name)
    if not snapshot:
        raise error(
            f"Cannot delete snapshot {name} from path {call.path}: the snapshot does not exist."
        )
    snapshot.detach()


def _snapshottable(call: Call) -> tuple[Directory, Directory]:
    """The directory, and its .snapshot."""
    call.owned()
    directory = call.resolve("write").directory()
    if not directory.snapshots:
        raise not_snapshottable(call.path)
    return directory, directory.snapshots


def _checked(name: str) -> str:
    if name in (".", "..", DOT_SNAPSHOT) or "/" in name or ":" in name:
        raise RemoteError(
            "InvalidPathException", f"Invalid path name Invalid snapshot name: {name}"
        )
    return name
