"""Adding names to the tree."""

from ..errors import RemoteError, already_exists, io_error
from .inodes import Directory, Inode
from .namespace import Place
from .permissions import WRITE
from .quotas import check_room

_MAX_NAME_BYTES = 255
_MAX_PATH_LENGTH = 8000
_MAX_PATH_DEPTH = 1000
_OWNER_WRITE_EXECUTE = 0o300


def check_name(parent: Directory, name: str) -> None:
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


def add(parent: Directory, name: str, node: Inode) -> None:
    check_name(parent, name)
    check_room(parent.ancestors(), names=1)
    parent.attach(name, node)


def make_parents(place: Place, mode: int) -> Directory:
    """Make what is missing above the place, and return its parent."""
    parent = place.ancestor
    for name in place.missing[:-1]:
        parent = _add_directory(place, parent, name, mode | _OWNER_WRITE_EXECUTE)
    return parent


def make_directories(place: Place, mode: int) -> Directory:
    if isinstance(place.node, Directory):
        return place.node
    if place.node:
        raise already_exists(f"Path is not a directory: {place.path}")
    check_path_length("mkdirs", place.path)
    place.user.check(place.ancestor, WRITE)
    return _add_directory(place, make_parents(place, mode), place.missing[-1], mode)


def _add_directory(place: Place, parent: Directory, name: str, mode: int) -> Directory:
    directory = Directory(owner=place.user.name, group=parent.group, mode=mode)
    add(parent, name, directory)
    return directory
