"""Snapshots."""

import pytest

FILES = {"d/f": b"abc", "g": b"de", "h": b"f"}
REFUSED = (403, "SnapshotException")


@pytest.fixture
def top(hdfs, root):
    """A directory of FILES with one snapshot, `a`."""
    top = f"{root}/top"
    for name, data in FILES.items():
        hdfs.write(f"{top}/{name}", data)
    hdfs.call("ALLOWSNAPSHOT", top)
    assert hdfs.call("CREATESNAPSHOT", top, snapshotname="a") == {"Path": f"{top}/.snapshot/a"}
    return top


def test_a_snapshot_keeps_the_old_tree(hdfs, top):
    hdfs.delete(f"{top}/d")
    hdfs.append(f"{top}/g", b"more")
    hdfs.call("SETPERMISSION", f"{top}/g", permission="600")
    assert hdfs.tree(f"{top}/.snapshot/a") == FILES
    assert hdfs.list(top) == ["g", "h"]
    old, new = hdfs.stat(f"{top}/.snapshot/a/g"), hdfs.stat(f"{top}/g")
    assert (old["fileId"], old["permission"]) == (new["fileId"], "644")
    assert hdfs.stat(top)["snapshotEnabled"]


def test_deleted_files_still_count(hdfs, top):
    hdfs.delete(f"{top}/d")
    summary = hdfs.call("GETCONTENTSUMMARY", top)["ContentSummary"]
    names = ("DirectoryCount", "FileCount", "Length", "SpaceConsumed")
    assert [summary[name[0].lower() + name[1:]] for name in names] == [2, 3, 6, 6]
    assert [summary[f"snapshot{name}"] for name in names] == [1, 1, 3, 3]


def test_rename_and_delete(hdfs, top, fails):
    unnamed = hdfs.call("CREATESNAPSHOT", top)["Path"].rpartition("/")[2]
    assert len(unnamed) == len("s20240101-120000.000")
    hdfs.call("RENAMESNAPSHOT", top, oldsnapshotname="a", snapshotname="b")
    hdfs.call("DELETESNAPSHOT", top, snapshotname=unnamed)
    assert hdfs.list(f"{top}/.snapshot") == ["b"]

    hdfs.call("DELETESNAPSHOT", top, snapshotname="b")
    hdfs.call("DISALLOWSNAPSHOT", top)
    assert not hdfs.exists(f"{top}/.snapshot")
    for op, path in (("CREATESNAPSHOT", top), ("LISTSTATUS", f"{top}/.snapshot")):
        with fails(*REFUSED, f"Directory is not a snapshottable directory: {top}"):
            hdfs.call(op, path)


@pytest.mark.parametrize(
    ("op", "path", "params", "message"),
    [
        ("CREATESNAPSHOT", "top", {"snapshotname": "a"}, 'Failed to add * the same name "a".'),
        ("DELETESNAPSHOT", "top", {"snapshotname": "z"}, "Cannot delete snapshot z from path *"),
        (
            "RENAMESNAPSHOT",
            "top",
            {"oldsnapshotname": "z", "snapshotname": "b"},
            "The snapshot z does not exist for directory */top",
        ),
        ("DISALLOWSNAPSHOT", "top", {}, "The directory */top has snapshot(s). Please redo *"),
        ("ALLOWSNAPSHOT", "top/d", {}, "Nested * the ancestor */top is already *"),
        ("ALLOWSNAPSHOT", "", {}, "Nested * the subdirectory */top is already *"),
        ("DELETE", "", {"recursive": True}, "The directory */top cannot be deleted since */top *"),
        ("RENAME", "top", {"destination": "/test/moved"}, "The directory * cannot be deleted *"),
    ],
)
def test_refusals(hdfs, root, top, fails, op, path, params, message):
    with fails(*REFUSED, message):
        hdfs.call(op, f"{root}/{path}", **params)


def test_a_file_in_a_snapshot_cannot_be_concatenated(hdfs, top, fails):
    with fails(*REFUSED, f"Concat: the source file {top}/h is in snapshot"):
        hdfs.call("CONCAT", f"{top}/g", sources=f"{top}/h")


def test_a_snapshot_is_read_only_and_its_name_reserved(hdfs, root, top, fails):
    for change in (hdfs.delete, hdfs.write):
        with fails(403, "SnapshotAccessControlException", "Modification on a read-only snapshot *"):
            change(f"{top}/.snapshot/a/g")
    with fails(400, "HadoopIllegalArgumentException", '".snapshot" is a reserved name.'):
        hdfs.mkdir(f"{root}/.snapshot")
    with fails(400, "InvalidPathException", "Invalid path name Invalid snapshot name: a/b"):
        hdfs.call("CREATESNAPSHOT", top, snapshotname="a/b")


def test_who_may_manage_snapshots(alice, top, fails):
    with fails(
        403, "AccessControlException", "* privilege is required for operation allowSnapshot"
    ):
        alice.call("ALLOWSNAPSHOT", top)
    with fails(403, "AccessControlException", "Permission denied. user=alice is not the owner *"):
        alice.call("CREATESNAPSHOT", top)
