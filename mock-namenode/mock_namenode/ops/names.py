"""MKDIRS, DELETE and RENAME."""

import posixpath
import re

from ..call import Call
from ..errors import RemoteError, already_exists, io_error, not_found
from ..hdfs import snapshots, tree
from ..hdfs.inodes import Directory, Inode
from ..hdfs.namespace import Place
from ..hdfs.permissions import WRITE
from ..hdfs.quotas import check_room, usage


def mkdirs(call: Call) -> bool:
    tree.make_directories(call.resolve("create"), call.creation_mode(0o755))
    return True


def delete(call: Call) -> bool:
    recursive = call.flag("recursive", False)
    node = call.resolve("write").node
    if not node:
        return False
    call.user.check_delete(node)
    if isinstance(node, Directory) and node.children and not recursive:
        raise RemoteError(
            "PathIsNotEmptyDirectoryException",
            f"`{call.path} is non empty': Directory is not empty",
        )
    if not node.parent:
        return False
    snapshots.check_removable(node)
    node.detach()
    return True


def rename(call: Call) -> bool | None:
    options = call.options("renameoptions", "Options.Rename", ("NONE", "OVERWRITE", "TO_TRASH"))
    source, target = call.resolve("write"), call.resolve("create", _destination(call))
    if not options:
        return _plain_rename(call, source, target)

    if source.node and "TO_TRASH" in options:
        call.user.check_delete(source.node)
    _check_access(source, target)
    _move(_check_rename(source, target, "OVERWRITE" in options), target)
    return None


def _destination(call: Call) -> str:
    path = call.required("destination")
    if not path.startswith("/"):
        raise call.invalid(
            "destination",
            f'Invalid parameter value: destination = "{path}" is not an absolute path.',
        )
    return posixpath.normpath(re.sub("/+", "/", path))


def _plain_rename(call: Call, source: Place, target: Place) -> bool:
    """The old form: it moves into a directory, and keeps most reasons to itself."""
    if isinstance(target.node, Directory) and source.path != "/":
        target = call.resolve(
            "create", posixpath.join(target.path, posixpath.basename(source.path))
        )
    _check_access(source, target)
    if source.node and source.node.parent and source.path == target.path:
        return True
    try:
        node = _check_rename(source, target, overwrite=False)
    except RemoteError:
        return False
    _move(node, target)
    return True


def _check_access(source: Place, target: Place) -> None:
    if source.node:
        source.user.check_unlink(source.node)
    target.user.check(target.ancestor, WRITE)


def _check_rename(source: Place, target: Place, overwrite: bool) -> Inode:
    node, old = source.existing("rename source {} is not found."), target.node
    if source.path == "/":
        raise io_error("rename source cannot be the root")
    if source.path == target.path:
        raise already_exists(f"The source {source.path} and destination {target.path} are the same")
    if target.path.startswith(f"{source.path}/"):
        raise io_error(
            f"Rename destination {target.path} is a directory or file under source {source.path}"
        )
    if target.path == "/":
        raise io_error("rename destination cannot be the root")
    if old and type(old) is not type(node):
        raise io_error(
            f"Source {source.path} and destination {target.path} must both be directories"
        )
    if old and not overwrite:
        raise already_exists(f"rename destination {target.path} already exists")
    if isinstance(old, Directory) and old.children:
        raise io_error(f"rename destination directory is not empty: {target.path}")
    if len(target.missing) > 1:
        raise not_found(f"rename destination parent {target.path} not found.")
    return node


def _check_zones(node: Inode, parent: Directory) -> None:
    here, there = node.parent and node.parent.zone, parent.zone
    if here is there:
        return
    if here and there:
        raise io_error(
            f"{node.path} can't be moved from encryption zone {here.path} "
            f"to encryption zone {there.path}."
        )
    raise io_error(f"{node.path} can't be moved {'from' if here else 'into'} an encryption zone.")


def _move(node: Inode, target: Place) -> None:
    parent, name = target.ancestor, posixpath.basename(target.path)
    snapshots.check_removable(node)
    _check_zones(node, parent)
    tree.check_path_length("rename", target.path)
    tree.check_name(parent, name)

    moved = usage(node)
    names, space = moved.names, moved.space
    if target.node:
        freed = usage(target.node)
        names, space = names - freed.names, space - freed.space
    already_counted = set(node.ancestors())
    check_room((up for up in parent.ancestors() if up not in already_counted), names, space)

    if target.node:
        target.node.detach()
    node.detach()
    parent.attach(name, node)
