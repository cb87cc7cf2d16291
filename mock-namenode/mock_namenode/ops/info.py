"""Questions about a subtree or the whole cluster."""

from ..call import LONG_MAX, Call
from ..hdfs.inodes import EC_POLICY, NO_QUOTA, Directory, File, Inode
from ..hdfs.permissions import EXECUTE, READ
from ..hdfs.quotas import Usage, usage


def content_summary(call: Call) -> object:
    node, used = _measure(call)
    if isinstance(node, File | Directory) and node.is_striped:
        policy = EC_POLICY
    else:
        policy = "Replicated" if isinstance(node, File) else ""
    return {
        "ContentSummary": {
            "directoryCount": used.directories,
            "ecPolicy": policy,
            "fileCount": used.files,
            "length": used.length,
            **_quotas(node, used),
        }
    }


def server_defaults(call: Call) -> object:
    settings = call.settings
    return {
        "FsServerDefaults": {
            "blockSize": settings.block_size,
            "bytesPerChecksum": settings.bytes_per_checksum,
            "checksumType": {"CRC32": 1, "CRC32C": 2}[settings.checksum_type],
            "defaultStoragePolicyId": 7,
            "encryptDataTransfer": False,
            "fileBufferSize": 4096,
            "keyProviderUri": "",
            "replication": settings.replication,
            "trashInterval": settings.trash_interval,
            "writePacketSize": 65536,
        }
    }


def home_directory(call: Call) -> object:
    return {"Path": f"/user/{call.user.name}"}


def _measure(call: Call) -> tuple[Inode, Usage]:
    top = call.resolve().existing()
    for node in top.walk():
        if isinstance(node, Directory):
            call.user.check(node, READ | EXECUTE)
    return top, usage(top)


def _quotas(node: Inode, used: Usage) -> dict[str, object]:
    names, space = NO_QUOTA, NO_QUOTA
    if isinstance(node, Directory):
        names, space = node.name_quota, node.space_quota
    if not node.parent and names == NO_QUOTA:
        names = LONG_MAX
    return {"quota": names, "spaceConsumed": used.space, "spaceQuota": space, "typeQuota": {}}
