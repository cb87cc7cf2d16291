"""Access control lists. As in POSIX, an inode's mode holds three of the entries."""

from ..errors import RemoteError
from .inodes import STICKY, Acl, Directory, Inode

OWNER, GROUP, MASK, OTHER = ("user", ""), ("group", ""), ("mask", ""), ("other", "")
_REQUIRED = (OWNER, GROUP, OTHER)
_MAX_ENTRIES = 32


def invalid(node: Inode, why: str) -> RemoteError:
    return RemoteError("AclException", f"Invalid ACL: {why}. Path: {node.path}")


def _keys_in_mode(extended: bool) -> dict[tuple[str, str], int]:
    return {OWNER: 6, MASK if extended else GROUP: 3, OTHER: 0}


def access_acl(node: Inode) -> Acl:
    shifts = _keys_in_mode(bool(node.acl))
    return node.acl | {key: node.mode >> shift & 7 for key, shift in shifts.items()}


def _set_access_acl(node: Inode, entries: Acl) -> None:
    shifts = _keys_in_mode(MASK in entries)
    node.mode = node.mode & STICKY | sum(entries[key] << shift for key, shift in shifts.items())
    node.acl = {key: access for key, access in entries.items() if key not in shifts}


def with_new_mask(entries: Acl) -> Acl:
    """The entries with a mask that hides nothing, if they have a mask or need one."""
    if MASK not in entries and not any(name for _, name in entries):
        return entries
    mask = 0
    for key, access in entries.items():
        if key not in (OWNER, MASK, OTHER):
            mask |= access
    return entries | {MASK: mask}


def store(node: Inode, access: Acl, default: Acl) -> None:
    for scope, entries in (("access", access), ("default", default)):
        if len(entries) > _MAX_ENTRIES:
            raise invalid(
                node,
                f"ACL has {len(entries)} {scope} entries, which exceeds maximum of {_MAX_ENTRIES}",
            )
    if not all(key in access for key in _REQUIRED):
        raise invalid(node, "the user, group and other entries are required")
    if default and not isinstance(node, Directory):
        raise invalid(node, "only directories may have a default ACL")
    _set_access_acl(node, access)
    node.default_acl = default


def completed(default: Acl, access: Acl) -> Acl:
    """A default ACL takes the required entries that it lacks from the access ACL."""
    return {key: access[key] for key in _REQUIRED if default and key in access} | default


def inherit(node: Inode, parent: Directory, unmasked_mode: int) -> None:
    """Under a default ACL, the mode without the client's umask limits what a new inode gets."""
    if not parent.default_acl:
        return
    entries = dict(parent.default_acl)
    for key, shift in _keys_in_mode(MASK in entries).items():
        entries[key] &= unmasked_mode >> shift
    _set_access_acl(node, entries)
    if isinstance(node, Directory):
        node.default_acl = dict(parent.default_acl)
