"""HDFS's file checksum: the MD5 of the MD5s of each block's CRCs."""

import hashlib
import struct
import zlib
from collections.abc import Callable

import google_crc32c

from .inodes import EC_CELL_SIZE, EC_DATA_BLOCKS, File

_CRCS: dict[str, Callable[[bytes], int]] = {"CRC32C": google_crc32c.value, "CRC32": zlib.crc32}

# Stands in for AES. A client has no key, so all it can tell is that the bytes differ.
_CIPHER = bytes(reversed(range(256)))


def of_file(file: File) -> dict[str, object]:
    digests = [_block_digest(file, bytes(block)) for block in file.blocks]
    chunk, crc_name = (file.bytes_per_checksum, file.checksum_type) if digests else (0, "CRC32")
    crcs_per_block = 0
    if len(digests) > 1:
        crcs_per_block = -(-min(len(file.blocks[0]), file.block_size) // chunk)
    value = struct.pack(">IQ", chunk, crcs_per_block) + _md5_of_digests(digests)
    return {
        "algorithm": f"MD5-of-{crcs_per_block}MD5-of-{chunk}{crc_name}",
        "bytes": _padded(value).hex(),
        "length": len(value),
    }


def _block_digest(file: File, block: bytes) -> bytes:
    if file.zone:
        block = block.translate(_CIPHER)
    if not file.is_striped:
        return _md5_of_crcs(file, block)
    cells = _pieces(block, EC_CELL_SIZE)
    stripes = (b"".join(cells[i::EC_DATA_BLOCKS]) for i in range(EC_DATA_BLOCKS))
    return _md5_of_digests([_md5_of_crcs(file, data) for data in stripes if data])


def _md5_of_crcs(file: File, data: bytes) -> bytes:
    crcs = list(map(_CRCS[file.checksum_type], _pieces(data, file.bytes_per_checksum)))
    return hashlib.md5(struct.pack(f">{len(crcs)}I", *crcs), usedforsecurity=False).digest()


def _md5_of_digests(digests: list[bytes]) -> bytes:
    return hashlib.md5(_padded(b"".join(digests)), usedforsecurity=False).digest()


def _pieces(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def _padded(data: bytes) -> bytes:
    """Hadoop uses the whole of a buffer that starts at 32 bytes and doubles."""
    return data.ljust(max(32, 1 << (len(data) - 1).bit_length()), b"\0")
