"""The ACL operations."""

from ..call import Call
from ..errors import hadoop_illegal
from ..hdfs import acl
from ..hdfs.acl import GROUP, MASK, OTHER, OWNER
from ..hdfs.inodes import STICKY, Acl, Inode
from ..hdfs.permissions import ACCESS_BY_LETTERS, to_letters

_KINDS = ("user", "group", "mask", "other")
_ENTRY = "(default:)?(user|group|mask|other):[A-Za-z0-9._-]*:([rwx-]{3})?"


def get_status(call: Call) -> object:
    node = call.resolve().existing("cannot find {}")
    return {
        "AclStatus": {
            "entries": _texts(node.acl, "") + _texts(node.default_acl, "default:"),
            "group": node.group,
            "owner": node.owner,
            "permission": f"{node.mode:o}",
            "stickyBit": bool(node.mode & STICKY),
        }
    }


def set_acl(call: Call) -> None:
    _add(call, keep_others=False)


def modify_entries(call: Call) -> None:
    _add(call, keep_others=True)


def remove_entries(call: Call) -> None:
    node, access_spec, default_spec = _parse(call, with_access=False)
    access = _without(node, acl.access_acl(node), access_spec)
    default = _without(node, node.default_acl, default_spec)
    acl.store(node, access, acl.completed(default, access))


def remove_default_acl(call: Call) -> None:
    call.owned().default_acl = {}


def remove_acl(call: Call) -> None:
    node = call.owned()
    access = acl.access_acl(node)
    acl.store(node, {key: access[key] for key in (OWNER, GROUP, OTHER)}, {})


def _add(call: Call, keep_others: bool) -> None:
    """A scope that the request does not mention stays as it is."""
    node, access_spec, default_spec = _parse(call, with_access=True)
    access, default = acl.access_acl(node), node.default_acl
    if access_spec:
        access = _masked((access if keep_others else {}) | access_spec, access_spec)
    if default_spec:
        default = acl.completed((default if keep_others else {}) | default_spec, access)
        default = _masked(default, default_spec)
    acl.store(node, access, default)


def _masked(entries: Acl, spec: Acl) -> Acl:
    return entries if MASK in spec else acl.with_new_mask(entries)


def _without(node: Inode, entries: Acl, spec: Acl) -> Acl:
    left = {key: access for key, access in entries.items() if key not in spec}
    if left == entries:
        return entries
    if MASK in spec and any(name for _, name in left):
        raise acl.invalid(node, "mask is required and cannot be deleted")
    return acl.with_new_mask(left)


def _parse(call: Call, with_access: bool) -> tuple[Inode, Acl, Acl]:
    call.required("aclspec")
    texts = call.matching("aclspec", f"^{_ENTRY}(,{_ENTRY})*$").split(",")
    node = call.owned()
    access: Acl = {}
    default: Acl = {}
    for text in texts:
        *is_default, kind, name, letters = text.split(":")
        if bool(letters) != with_access:
            raise hadoop_illegal(f"Invalid <aclSpec> : {text}")
        if letters and letters not in ACCESS_BY_LETTERS:
            raise hadoop_illegal(f"Invalid permission in <aclSpec> : {text}")
        if name and kind in ("mask", "other"):
            raise acl.invalid(node, f"this entry type must not have a name: {text}")
        entries = default if is_default else access
        if with_access and (kind, name) in entries:
            raise acl.invalid(node, "multiple entries with same scope, type and name")
        entries[kind, name] = ACCESS_BY_LETTERS.get(letters, 0)
    return node, access, default


def _texts(entries: Acl, prefix: str) -> list[str]:
    keys = sorted(entries, key=lambda key: (_KINDS.index(key[0]), key[1]))
    return [f"{prefix}{kind}:{name}:{to_letters(entries[kind, name])}" for kind, name in keys]
