"""`whdfs upload` finishes what the Java tool, or an earlier release, left in PENDING."""

import os
import shutil

import pytest

from mock_namenode import faults
from support.client import HdfsError
from support.spool import STAMP, Spool, later, local_tree, under, write_files

FILES = {"whole": b"0123456789", "short": b"abcdefghij", "absent": b"ABCDEFGHIJ", "empty": b""}
NEXT = later(STAMP)


@pytest.fixture
def spool(whdfs, hdfs, root, tmp_path):
    return Spool(whdfs, hdfs, tmp_path / "spool", f"{root}/out", tmp_path / "pending")


def store(spool, files, stamp=STAMP):
    for name, data in files.items():
        spool.hdfs.write(f"{spool.output}/{stamp}/{name}", data)


@pytest.mark.parametrize("state", ["__COPY", "", None])
def test_a_task_that_never_reached_hdfs(spool, state):
    spool.leave_task(FILES, state)
    spool.add({"new": b"1"})

    spool.run()

    assert spool.batches() == [FILES, {"new": b"1"}]
    assert spool.names()[0] == STAMP
    assert (spool.pending / f"willDoing_{STAMP}__DONE").exists()
    spool.run("--keep", "0")
    spool.assert_drained()


@pytest.mark.parametrize("args", [[], ["--flat"]])
def test_a_half_uploaded_batch_is_finished_file_by_file(spool, hdfs, args):
    spool.leave_task(FILES)
    store(spool, {"whole": FILES["whole"], "short": b"abc"})
    before = hdfs.stat(f"{spool.output}/{STAMP}/whole")["fileId"]

    spool.run("--keep", "0", *args)

    assert spool.visible() == under(STAMP, FILES)
    assert hdfs.stat(f"{spool.output}/{STAMP}/whole")["fileId"] == before
    spool.assert_drained()


@pytest.mark.parametrize("begun", [{}, {"short": b""}, FILES])
def test_a_batch_that_was_barely_begun_or_all_but_done(spool, hdfs, begun):
    spool.leave_task(FILES)
    hdfs.mkdir(f"{spool.output}/{STAMP}")
    store(spool, begun)

    spool.run("--keep", "0")

    assert spool.visible() == under(STAMP, FILES)
    spool.assert_drained()


@pytest.mark.parametrize("length", [4, 10])
def test_a_file_that_was_left_open_is_replaced(spool, mock, hdfs, length):
    spool.leave_task(FILES)
    path = f"{spool.output}/{STAMP}/short"
    mock.fault(faults.hold(length), role="datanode")
    with pytest.raises((OSError, HdfsError)):
        hdfs.observed().write(path, FILES["short"] + b"...")
    assert hdfs.is_open(path)

    spool.run()

    assert spool.batches() == [FILES]
    assert not hdfs.is_open(path)


def test_other_content_in_a_half_uploaded_batch_is_not_overwritten(spool):
    spool.leave_task({"a": b"same", "b.gz": b"ours"})
    store(spool, {"a": b"same", "b.gz": b"them"})

    spool.run()

    assert spool.batches() == [{"a": b"same", "b.gz": b"them", f"b_{STAMP}.gz": b"ours"}]


@pytest.mark.parametrize(
    "theirs",
    [{"other": b"1"}, {"whole": b"9876543210"}, {"other": b"1", "short": b"", "empty": b""}],
)
def test_another_hosts_batch_under_the_same_stamp_is_left_alone(spool, theirs):
    spool.leave_task(FILES)
    store(spool, theirs)

    spool.run()

    assert spool.visible() == under(STAMP, theirs) | under(NEXT, FILES)


def test_a_file_under_the_same_stamp_is_left_alone(spool, hdfs):
    spool.leave_task(FILES)
    hdfs.write(f"{spool.output}/{STAMP}", b"1")

    spool.run()

    assert spool.visible() == {STAMP: b"1"} | under(NEXT, FILES)


def test_a_list_a_second_later_than_its_task(spool):
    spool.leave_task(FILES, listed=NEXT)
    store(spool, {"short": b"abc"}, NEXT)

    spool.run()
    spool.run("--keep", "0")

    assert spool.visible() == under(NEXT, FILES)
    spool.assert_drained()


def test_a_chain_of_late_lists(spool):
    for n, state in enumerate(["__DONE", "__COPY", "", None]):
        spool.leave_task({"a": b"%d" % n}, state, later(STAMP, n), later(STAMP, n + 1))

    spool.run()
    spool.run("--keep", "0")

    assert spool.visible() == {f"{later(STAMP, n + 1)}/a": b"%d" % n for n in (1, 2, 3)}
    assert spool.entries() == [f"task_{STAMP}", f"willDoing_{NEXT}__DONE"]


SAVED_AS = {
    "plain": str.encode,
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "spaces": lambda text: ("\n" + text.replace("\n", " \n\n ")).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "PENDING moved": lambda text: text.replace("/pending/", "/elsewhere/").encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_what_the_java_tool_finished_is_neither_purged_nor_resent(spool, form):
    done = spool.leave_task({"old": b"1"}, "__DONE", STAMP, NEXT)
    stuck = spool.leave_task(FILES, "__COPY", NEXT, later(NEXT))
    for path in (done, stuck):
        path.write_bytes(SAVED_AS[form](path.read_text()))
        os.utime(path, (0, 0))

    assert spool.run("--keep", "0").err == ""

    assert spool.visible() == under(later(NEXT), FILES)
    assert spool.entries() == [f"task_{STAMP}", done.name]
    assert local_tree(spool.pending / f"task_{STAMP}") == {"old": b"1"}


@pytest.mark.parametrize(("length", "status"), [(0, 0), (10, 0), (-3, 1)])
def test_a_list_that_was_cut_short_loses_no_file(spool, length, status):
    path = spool.leave_task(FILES, "")
    path.write_bytes(path.read_bytes()[:length])

    spool.run(status=status)

    assert spool.batches() == [FILES]


def test_a_listed_file_that_is_gone_is_reported(spool):
    spool.leave_task({"a": b"1", "b": b"2"})
    (spool.pending / f"task_{STAMP}/b").unlink()

    assert "lists b, which is gone" in spool.run(status=1).err

    assert spool.batches() == [{"a": b"1"}]


def test_a_list_with_no_task_is_reported_once(spool):
    spool.leave_task({"a": b"1"})
    shutil.rmtree(spool.pending / f"task_{STAMP}")

    assert "lists a, which is gone" in spool.run(status=1).err
    spool.run()

    assert spool.entries() == [f"willDoing_{STAMP}__LOST"]
    assert spool.names() == []


def test_a_file_that_the_java_tool_took_too_early_waits(spool):
    spool.leave_task({"a": b"half", "b": b"2"}, "")

    with (spool.pending / f"task_{STAMP}/a").open("ab") as writer:
        spool.run()
        spool.run("--settle", "0")
        assert spool.batches() == [{"b": b"2"}]
        writer.write(b" and half")
    spool.run("--settle", "0")

    assert spool.batches() == [{"b": b"2"}, {"a": b"half and half"}]


def test_strangers_in_pending_are_left_alone(spool):
    files = {"notes": b"1", "task_1/a": b"2", f"willDoing_{STAMP}.bak": b"3"}
    write_files(spool.pending, files)

    spool.run("--keep", "0")

    assert local_tree(spool.pending) == files | {".whdfs/lock": b""}
    assert spool.names() == []


# Every later release must finish a batch from this text. Never change it: add another.
JOURNAL_VERSION_1 = """\
whdfs-upload 1
phase 2 1\x20
placing 1 0\x20
keep 0 0\x20
moved 1 0\x20
postponed 0 0\x20
source 0 0 /var/spool/app
match 0 0 *.log
parent 0 0 {parent}
id 0 0 0123456789abcdef
file 5 1577934245123456789 sub/a%20b.log
end
"""


def leave_journal(spool, text):
    spool.leave_task({"sub/a b.log": b"hello"})
    os.utime(spool.pending / f"task_{STAMP}/sub/a b.log", ns=(0, 1577934245123456789))
    write_files(spool.pending, {f".whdfs/journal_{STAMP}": text.encode()})


@pytest.mark.parametrize("was_committed", [False, True])
def test_a_journal_of_version_1(spool, hdfs, root, was_committed):
    leave_journal(spool, JOURNAL_VERSION_1.format(parent=f"{root}/old"))
    stage = hdfs.mkdir(f"{root}/old/.tmp-0123456789abcdef")
    if not was_committed:
        hdfs.write(f"{stage}/{NEXT}/sub/a b.log", b"hello")

    result = spool.run("--keep", "0")

    assert (result.out, result.err) == (f"Stored 1 file, 5 bytes, in {root}/old/{NEXT}\n", "")
    assert hdfs.tree(root) == ({} if was_committed else {f"old/{NEXT}/sub/a b.log": b"hello"})
    assert not hdfs.exists(stage)
    spool.assert_drained()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("upload 1", "upload 2", "needs a newer whdfs"),
        ("end\n", "", "cut short"),
        ("phase 2", "phase 9", "line 2 is damaged"),
        ("sub/a", "../a", "line 11 is damaged"),
        ("id 0 0 0123456789abcdef\n", "", "incomplete"),
    ],
)
def test_a_journal_that_cannot_be_read_stops_only_its_batch(spool, root, old, new, message):
    leave_journal(spool, JOURNAL_VERSION_1.replace(old, new).format(parent=root))
    spool.add({"new": b"1"})

    assert message in spool.run("--keep", "0", status=1).err

    assert local_tree(spool.pending / f"task_{STAMP}") == {"sub/a b.log": b"hello"}
    assert spool.batches() == [{"new": b"1"}]
