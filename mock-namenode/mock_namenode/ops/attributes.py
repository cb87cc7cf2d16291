"""Changing what an inode says about itself."""

from ..call import LONG_MAX, Call
from ..errors import denied, illegal
from ..hdfs.inodes import NO_QUOTA, File
from ..hdfs.permissions import WRITE
from ..hdfs.quotas import check_room
from ..hdfs.writing import check_replication


def set_owner(call: Call) -> None:
    owner, group, user = call.text("owner"), call.text("group"), call.user
    if not owner and not group:
        raise illegal("Both owner and group are empty.")
    node = call.owned()
    if not user.is_super and owner not in ("", user.name):
        raise denied(f"User {user.name} is not a super user (non-super user cannot change owner).")
    if not user.is_super and group not in ("", *user.groups):
        raise denied(f"User {user.name} does not belong to {group}")
    node.owner, node.group = owner or node.owner, group or node.group


def set_permission(call: Call) -> None:
    call.owned().mode = call.mode("permission", 0o755)


def set_times(call: Call) -> None:
    mtime, atime = (
        call.number(name, -1, minimum=-1) for name in ("modificationtime", "accesstime")
    )
    node = call.resolve("write").existing("File/Directory {} does not exist.")
    call.user.check(node, WRITE)
    node.mtime = node.mtime if mtime == -1 else mtime
    node.atime = node.atime if atime == -1 else atime


def set_replication(call: Call) -> bool:
    replication = call.number("replication", call.settings.replication, minimum=1)
    check_replication(call.path, replication)
    file = call.resolve("write").node
    if file:
        call.user.check(file, WRITE)
    if not isinstance(file, File) or file.is_striped:
        return False
    check_room(file.ancestors(), space=max(replication - file.replication, 0) * file.length)
    file.replication = replication
    return True


def set_quota(call: Call) -> None:
    keep = LONG_MAX
    names = call.number("namespacequota", keep, minimum=NO_QUOTA)
    space = call.number("storagespacequota", keep, minimum=NO_QUOTA)
    call.user.check_super("setQuota")
    directory = call.resolve("write").directory()
    directory.name_quota = directory.name_quota if names == keep else names
    directory.space_quota = directory.space_quota if space == keep else space
