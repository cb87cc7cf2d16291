"""Who may do what."""

from dataclasses import dataclass

from ..errors import denied
from .acl import GROUP
from .inodes import STICKY, Directory, Inode

READ, WRITE, EXECUTE = 4, 2, 1
SUPERGROUP = "supergroup"
_ACTIONS = (
    "NONE",
    "EXECUTE",
    "WRITE",
    "WRITE_EXECUTE",
    "READ",
    "READ_EXECUTE",
    "READ_WRITE",
    "ALL",
)


def to_letters(access: int) -> str:
    return "".join(letter if access & 4 >> i else "-" for i, letter in enumerate("rwx"))


ACCESS_BY_LETTERS = {to_letters(access): access for access in range(8)}


def _describe(node: Inode) -> str:
    letters = "".join(to_letters(node.mode >> shift) for shift in (6, 3, 0))
    if node.mode & STICKY:
        letters = letters[:-1] + ("t" if node.mode & EXECUTE else "T")
    kind = "d" if isinstance(node, Directory) else "-"
    return f'"{node.path}":{node.owner}:{node.group}:{kind}{letters}'


@dataclass(frozen=True)
class User:
    name: str
    groups: list[str]
    is_super: bool

    def may(self, node: Inode, access: int) -> bool:
        return self.is_super or any(given & access == access for given in self._grants(node))

    def _grants(self, node: Inode) -> list[int]:
        """The access bits of each entry that applies to this user; one of them must suffice."""
        if self.name == node.owner:
            return [node.mode >> 6]
        mask = node.mode >> 3 & 7
        if ("user", self.name) in node.acl:
            return [node.acl["user", self.name] & mask]
        grants = [
            given & mask
            for (kind, name), given in (node.acl or {GROUP: mask}).items()
            if kind == "group" and (name or node.group) in self.groups
        ]
        return grants or [node.mode]

    def check(self, node: Inode, access: int) -> None:
        if not self.may(node, access):
            raise denied(
                f"Permission denied: user={self.name}, access={_ACTIONS[access]}, "
                f"inode={_describe(node)}"
            )

    def check_owner(self, node: Inode) -> None:
        if not self.is_super and self.name != node.owner:
            raise denied(
                f"Permission denied. user={self.name} is not the owner of inode={node.path}"
            )

    def check_super(self, operation: str) -> None:
        if not self.is_super:
            raise denied(
                f"Access denied for user {self.name}. "
                f"Superuser privilege is required for operation {operation}"
            )

    def check_unlink(self, node: Inode) -> None:
        parent = node.parent
        if not parent:
            return
        self.check(parent, WRITE)
        if (
            parent.mode & STICKY
            and not self.is_super
            and self.name not in (node.owner, parent.owner)
        ):
            raise denied(
                f"Permission denied by sticky bit: user={self.name}, path={_describe(node)}, "
                f"parent={_describe(parent)}"
            )

    def check_delete(self, node: Inode) -> None:
        self.check_unlink(node)
        for below in node.walk():
            if isinstance(below, Directory) and below.children:
                self.check(below, READ | WRITE | EXECUTE)
