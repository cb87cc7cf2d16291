"""Adding names to the tree."""

from typing import NamedTuple

from ..errors import RemoteError, already_exists, hadoop_illegal, io_error
from . import acl
from .inodes import DOT_SNAPSHOT, STICKY, Directory, Inode
from .namespace import Place
from .permissions import WRITE
from .quotas import check_room

_MAX_NAME_BYTES = 255
_MAX_PATH_LENGTH = 8000
_MAX_PATH_DEPTH = 1000
_OWNER_WRITE_EXECUTE = 0o300


class Mode(NamedTuple):
    masked: int
    unmasked: int  # before the client's umask


def check_name(parent: Directory, name: str) -> None:
    if name == DOT_SNAPSHOT:
        raise hadoop_illegal(f'"{DOT_SNAPSHOT}" is a reserved name.')
    length = len(name.encode())
    if length > _MAX_NAME_BYTES:
        raise RemoteError(
            "FSLimitException$PathComponentTooLongException",
            f"The maximum path component name limit of {name} in directory {parent.path} "
            f"is exceeded: limit={_MAX_NAME_BYTES} length={length}",
        )


def check_path_length(op: str, path: str) -> None:
    if len(path) > _MAX_PATH_LENGTH or path.count("/") > _MAX_PATH_DEPTH:
        raise io_error(
            f"{op}: Pathname too long.  "
            f"Limit {_MAX_PATH_LENGTH} characters, {_MAX_PATH_DEPTH} levels."
        )


def add(parent: Directory, name: str, node: Inode, mode: Mode) -> None:
    check_name(parent, name)
    check_room(parent.ancestors(), names=1)
    acl.inherit(node, parent, mode.unmasked)
    parent.attach(name, node)


def make_parents(place: Place, mode: Mode) -> Directory:
    """Make what is missing above the place, and return its parent."""
    usable = Mode(*(bits & ~STICKY | _OWNER_WRITE_EXECUTE for bits in mode))
    parent = place.ancestor
    for name in place.missing[:-1]:
        parent = _add_directory(place, parent, name, usable)
    return parent


def make_directories(place: Place, mode: Mode) -> Directory:
    if isinstance(place.node, Directory):
        return place.node
    if place.node:
        raise already_exists(f"Path is not a directory: {place.path}")
    check_path_length("mkdirs", place.path)
    place.user.check(place.ancestor, WRITE)
    return _add_directory(place, make_parents(place, mode), place.missing[-1], mode)


def _add_directory(place: Place, parent: Directory, name: str, mode: Mode) -> Directory:
    directory = Directory(owner=place.user.name, group=parent.group, mode=mode.masked)
    add(parent, name, directory, mode)
    return directory
