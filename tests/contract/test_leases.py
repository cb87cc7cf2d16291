"""Files that are open for writing."""

import pytest

from support.waiting import eventually

LONG_MAX = 2**63 - 1
OWNED = "* because this file lease is currently owned by DFSClient_* on 127.0.0.1"


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


@pytest.mark.parametrize(
    ("op", "params"), [("APPEND", {}), ("CREATE", {}), ("TRUNCATE", {"newlength": LONG_MAX})]
)
def test_a_live_writer_keeps_others_out(hdfs, open_file, fails, op, params):
    with fails(403, "AlreadyBeingCreatedException", f"Failed to {op}_FILE {open_file} for {OWNED}"):
        hdfs.call(op, open_file, **params)


def test_an_open_file_has_no_checksum(hdfs, open_file, fails):
    message = f"Fail to get checksum, since file {open_file} is under construction."
    with fails(403, "IOException", message):
        hdfs.checksum(open_file)


def test_the_namenode_does_not_follow_the_open_block(hdfs, root, start_upload, fails):
    path = hdfs.write(f"{root}/f", b"ab")
    upload = start_upload("APPEND", path)
    upload.send(chunk(b"x" * 200_000))
    eventually(lambda: len(hdfs.read(path)) > 100_000)
    assert len(hdfs.read(path)) < 200_002
    assert hdfs.stat(path)["length"] == 2
    with fails(403, "IOException", "Offset=2 out of the range [0, 2)*"):
        hdfs.read(path, offset=2)

    assert b" 200 OK" in upload.finish(chunk(b""))
    assert hdfs.stat(path)["length"] == 200_002


def test_the_namenode_counts_finished_blocks(hdfs, root, start_upload):
    path = f"{root}/f"
    start_upload("CREATE", path, blocksize=1 << 20).send(chunk(b"x" * (3 << 19)))
    eventually(lambda: hdfs.exists(path) and hdfs.stat(path)["length"])
    located = hdfs.call("GET_BLOCK_LOCATIONS", path)["LocatedBlocks"]
    assert hdfs.stat(path)["length"] == located["fileLength"] == 1 << 20
    assert (located["isUnderConstruction"], located["isLastBlockComplete"]) == (True, False)


def test_a_writer_finishes_under_a_new_name(hdfs, root, start_upload):
    upload = start_upload("CREATE", f"{root}/f")
    eventually(lambda: hdfs.exists(f"{root}/f"))
    hdfs.rename(f"{root}/f", f"{root}/g")
    assert b" 201 Created" in upload.finish(chunk(b"abc") + chunk(b""))
    assert hdfs.tree(root) == {"g": b"abc"}


@pytest.mark.parametrize("ending", ["delete", "write"])
def test_a_delete_or_an_overwrite_ends_a_writer(hdfs, root, start_upload, ending):
    upload = start_upload("CREATE", f"{root}/f")
    eventually(lambda: hdfs.exists(f"{root}/f"))
    getattr(hdfs, ending)(f"{root}/f")
    replies = upload.finish(chunk(b"abc") + chunk(b""))
    assert b" 404 Not Found" in replies
    assert f"File does not exist: {root}/f (inode ".encode() in replies
    assert b"abc" not in hdfs.tree(root).values()


def test_an_append_with_no_spare_datanode_fails_and_keeps_the_lease(hdfs, root, fails, slow_leases):
    path = hdfs.write(f"{root}/f", b"ab", replication=3)
    with fails(403, "IOException", "Failed to replace a bad datanode on the existing pipeline *"):
        hdfs.append(path, b"")
    with fails(403, "AlreadyBeingCreatedException", OWNED):
        hdfs.append(path, b"c")
    assert hdfs.read(path) == b"ab"


def test_an_append_that_starts_a_block_needs_no_spare_datanode(hdfs, root):
    path = hdfs.write(f"{root}/f", replication=3)
    hdfs.append(path, b"ab")
    assert hdfs.read(path) == b"ab"
