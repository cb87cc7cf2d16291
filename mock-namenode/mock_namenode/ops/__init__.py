"""The NameNode's operations."""

from collections.abc import Callable
from typing import NamedTuple

from ..call import Call
from . import attributes, blocks, info, names, redirect, status


class Op(NamedTuple):
    method: str
    run: Callable[[Call], object]  # gives a Reply, a boolean, other JSON, or None for no body
    refusal: str = ""  # how safe mode refuses it; empty if it does not


OPS = {
    "OPEN": Op("GET", redirect.to_replica),
    "GETFILECHECKSUM": Op("GET", redirect.to_replica),
    "APPEND": Op("POST", redirect.to_replica),
    "CREATE": Op("PUT", redirect.to_datanode),
    "GETFILESTATUS": Op("GET", status.get_file_status),
    "LISTSTATUS": Op("GET", status.list_status),
    "LISTSTATUS_BATCH": Op("GET", status.list_status_batch),
    "GETCONTENTSUMMARY": Op("GET", info.content_summary),
    "GETSERVERDEFAULTS": Op("GET", info.server_defaults),
    "GETHOMEDIRECTORY": Op("GET", info.home_directory),
    "GET_BLOCK_LOCATIONS": Op("GET", blocks.located_blocks),
    "GETFILEBLOCKLOCATIONS": Op("GET", blocks.block_locations),
    "CONCAT": Op("POST", blocks.concat, "Cannot concat {}"),
    "TRUNCATE": Op("POST", blocks.truncate, "Cannot truncate for {}"),
    "MKDIRS": Op("PUT", names.mkdirs, "Cannot create directory {}"),
    "RENAME": Op("PUT", names.rename, "Cannot rename {}"),
    "DELETE": Op("DELETE", names.delete, "Cannot delete {}"),
    "SETOWNER": Op("PUT", attributes.set_owner, "Cannot set owner for {}"),
    "SETPERMISSION": Op("PUT", attributes.set_permission, "Cannot set permission for {}"),
    "SETTIMES": Op("PUT", attributes.set_times, "Cannot set times {}"),
    "SETREPLICATION": Op("PUT", attributes.set_replication, "Cannot set replication for {}"),
    "SETQUOTA": Op("PUT", attributes.set_quota, "Cannot set quota on {}"),
    "SETECPOLICY": Op("PUT", attributes.set_ec_policy, "Cannot set erasure coding policy on {}"),
}
