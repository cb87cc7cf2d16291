"""Erasure-coding policies, of which there is one."""

from ..call import Call
from ..errors import RemoteError, hadoop_illegal, io_error
from ..hdfs.inodes import EC_CELL_SIZE, EC_DATA_BLOCKS, EC_POLICY, Directory, File, Inode
from ..hdfs.permissions import READ, WRITE
from ..messages import Reply

_SCHEMA = {"codecName": "xor", "numDataUnits": EC_DATA_BLOCKS, "numParityUnits": 1}
_POLICY = {"name": EC_POLICY, "id": 4, "cellSize": EC_CELL_SIZE, **_SCHEMA}
STATUS_FIELDS = {
    "ecBit": True,
    "ecPolicy": EC_POLICY,
    "ecPolicyObj": _POLICY | {"extraOptions": {}},
}


def is_striped(node: Inode) -> bool:
    return isinstance(node, File | Directory) and node.is_striped


def get_policy(call: Call) -> Reply:
    if not is_striped(_accessible(call, READ)):
        return Reply.json(None)
    schema = _SCHEMA | {"extraOptions": {}}
    return Reply.json(
        _POLICY | {"schema": schema, "replicationPolicy": False, "systemPolicy": True}
    )


def set_policy(call: Call) -> None:
    policy = call.required("ecpolicy")
    if policy != EC_POLICY:
        raise hadoop_illegal(
            f"Policy '{policy}' does not match any enabled erasure coding policies: [{EC_POLICY}]. "
            "An erasure coding policy can be enabled by enableErasureCodingPolicy API."
        )
    node = _accessible(call, WRITE)
    if not isinstance(node, Directory):
        raise io_error(f"Attempt to set an erasure coding policy for a file {call.path}")
    node.has_ec_policy = True


def unset_policy(call: Call) -> None:
    node = _accessible(call, WRITE)
    if not isinstance(node, Directory) or not node.has_ec_policy:
        raise RemoteError(
            "NoECPolicySetException", f"No erasure coding policy explicitly set on {call.path}"
        )
    node.has_ec_policy = False


def _accessible(call: Call, access: int) -> Inode:
    node = call.resolve("write" if access == WRITE else "read").existing("Path not found: {}")
    call.user.check(node, access)
    return node
