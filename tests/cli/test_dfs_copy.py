"""-put, -get, -cp, -mv, -moveFromLocal, -appendToFile and -getmerge"""

import os
import signal
import struct
import zlib

import pytest

from mock_namenode import faults
from support.shell import local_tree, make_local
from support.waiting import eventually

TREE = {"d/a": b"1", "d/.hidden": b"2", "d/sub/b": b""}


def side_file(data):
    sums = (zlib.crc32(data[i : i + 512]) for i in range(0, len(data), 512))
    return b"crc\0" + b"".join(struct.pack(">I", number) for number in (512, *sums))


def test_put_goes_to_a_new_name_or_into_a_directory(dfs, tmp_path):
    make_local(tmp_path, {"d/a": b"1", "f": b"2"})
    dfs("-put f")
    dfs("-put d/ copy")
    dfs(f"-copyFromLocal -t 2 d/. file://{tmp_path}/f 'c*'")
    assert dfs.tree() == {"f": b"2", "copy/a": b"1", "copy/d/a": b"1", "copy/f": b"2"}


def test_put_refuses_an_unfit_destination(dfs, tmp_path):
    make_local(tmp_path, {"f": b"new", "d/a": b""})
    before = {"f": b"old", "x/d": b"", "x/f/inside": b""}
    dfs.make(before)
    complaints = {
        "f": "`f': File exists",
        "f f": "`f': File exists",
        "-f f x": "`x/f': File exists",
        "d x": "`x/d': Is not a directory",
        "f d f": "`f': Is not a directory",
        "f f/x": f"{dfs.home}/f (is not a directory)",
        "f d no": "`no': No such file or directory",
        "f no/f": f"`no/f': No such file or directory: `{dfs.uri}/no/f'",
        "f no/": f"`no/': No such file or directory: `{dfs.uri}/no'",
        "f '*'": "`*': Too many matches",
        "missing x": "`missing': No such file or directory",
        "- f": "`f': File exists",
    }
    assert {line: dfs.fails(f"-put {line}")[5:] for line in complaints} == complaints
    assert dfs.tree() == before


def test_a_missing_source_does_not_stop_the_others(dfs, tmp_path):
    make_local(tmp_path, {"a": b"1", "b": b"2"})
    dfs.fails("-put a missing b .")
    assert dfs.tree() == {"a": b"1", "b": b"2"}


def test_sources_of_one_name_take_turns(dfs, tmp_path):
    make_local(tmp_path, {"a/f": b"first" * 100_000, "b/f": b"second"})
    assert dfs.fails("-put a/f b/f .") == "put: `f': File exists"
    assert dfs.tree() == {"f": b"first" * 100_000}
    dfs("-put -f a/f b/f .")
    assert dfs.tree() == {"f": b"second"}


def test_local_names_are_plain_text(dfs, tmp_path):
    files = dict.fromkeys(["two words", "a%20b", "no#1?", "*"], b"1")
    make_local(tmp_path, files)
    dfs("-put 'two words' a%20b no#1? * .")
    dfs("-get a%20b 'c d%20#'")
    assert dfs.tree() == files
    assert (tmp_path / "c d%20#").read_bytes() == b"1"


def test_put_reads_stdin_and_pipes(dfs):
    dfs("-put - new/f", stdin=b"1")
    dfs("-put -f -l - new/f", stdin=b"2")
    dfs("-put - new", stdin=b"3")
    dfs("-put /dev/stdin piped", stdin=b"4")
    assert dfs.tree() == {"new/f": b"2", "new/-": b"3", "piped": b"4"}


def test_an_interrupted_put_leaves_the_old_file(dfs, whdfs, hdfs):
    dfs.make({"f": b"old"})
    process = dfs.start("-put -f - f")
    process.stdin.write(b"x" * 3_000_000)
    process.stdin.flush()
    eventually(lambda: len(hdfs.list(dfs.home)) == 2)
    process.send_signal(signal.SIGINT)
    process.wait()
    whdfs.finish(process, status=-signal.SIGINT)
    assert dfs.tree() == {"f": b"old"}


def test_p_keeps_times_and_mode_both_ways(dfs, tmp_path):
    make_local(tmp_path, {"d/f": b"1"})
    for name, mode in (("d/f", 0o640), ("d", 0o750)):
        (tmp_path / name).chmod(mode)
        os.utime(tmp_path / name, (1000, 2000))
    dfs("-put -p d kept")
    dfs("-get -p kept back")
    assert dfs("-stat '%a %Y' kept kept/f") == ["750 2000000", "640 2000000"]
    back = [(tmp_path / name).stat() for name in ("back", "back/f")]
    assert [(s.st_mode & 0o777, s.st_mtime) for s in back] == [(0o750, 2000), (0o640, 2000)]


def test_move_from_local(dfs, tmp_path):
    make_local(tmp_path, TREE | {"f": b"new", "taken/a": b"3"})
    dfs.make({"f": b"old", "taken/": None})
    assert sorted(dfs.run("-moveFromLocal d f taken .", status=1).err.splitlines()) == [
        "moveFromLocal: `f': File exists",
        "moveFromLocal: `taken': File exists",
    ]
    assert dfs.tree() == TREE | {"f": b"old"}
    assert sorted(os.listdir(tmp_path)) == ["f", "taken"]
    assert "not implemented" in dfs.fails("-moveToLocal f g")


def test_a_file_that_is_being_written_is_not_moved(dfs, tmp_path):
    with (tmp_path / "f").open("wb", buffering=0) as writer:
        writer.write(b"one")
        assert "open for writing" in dfs.fails("-moveFromLocal f .")
        writer.write(b"two")

    dfs("-moveFromLocal f .")

    assert dfs.tree() == {"f": b"onetwo"}


def test_get(dfs, tmp_path):
    dfs.make(TREE)
    dfs("-get d")
    assert dfs.fails("-get d/a d") == "get: `d/a': File exists"
    assert dfs.fails("-get 'd/*' no") == "get: `no': No such file or directory"
    dfs("-copyToLocal -f -ignoreCrc d/.hidden d/a")
    assert local_tree(tmp_path) == TREE | {"d/a": b"2"}


def test_get_and_getmerge_write_into_a_device(dfs, whdfs, tmp_path):
    dfs.make(TREE)
    assert dfs.run("-get -f d/a /dev/stdout").out == "1"
    with open(tmp_path / "log", "wb") as log:
        log.write(b"before ")
        log.flush()
        whdfs.finish(dfs.start("-getmerge d /dev/stdout", stdout=log))
    assert local_tree(tmp_path) == {"log": b"before 21"}
    assert dfs.fails("-getmerge d /dev/full").endswith("No space left on device")


def test_hadoops_local_checksum_files(dfs, tmp_path):
    data = bytes(range(256)) * 2051
    dfs.make({"d/f": data})
    dfs("-get -crc d")
    assert local_tree(tmp_path) == {"d/f": data, "d/.f.crc": side_file(data)}

    make_local(tmp_path, {"d/.notes.crc": b"the user's own"})
    dfs("-put d up")
    assert sorted(dfs.hdfs.list(f"{dfs.home}/up")) == [".notes.crc", "f"]

    dfs("-get -f up/.notes.crc d/f")
    assert not (tmp_path / "d/.f.crc").exists()

    make_local(tmp_path, {"d/.f.crc": side_file(b"the user's own")})
    dfs("-moveFromLocal d moved")
    assert os.listdir(tmp_path) == []


def test_cp(dfs):
    dfs.make({"d/a": b"1", "f": b"2"})
    dfs("-cp d copy")
    dfs("-cp -f f copy/a")
    assert dfs.fails("-cp d .") == f"cp: `d' to `{dfs.uri}/d': are identical"
    assert dfs.fails("-cp d d") == "cp: `d' to `d/d': is a subdirectory of itself"
    dfs("-cp -f -d f f")
    assert "/.reserved/raw" in dfs.fails("-cp f /.reserved/raw/f", status=None)
    assert dfs.refuses("-cp -pz f g") == "-cp: No attribute for z"
    assert dfs.tree() == {"d/a": b"1", "f": b"2", "copy/a": b"2"}


def test_cp_keeps_only_what_is_asked(dfs):
    dfs.make({"f": b"1"})
    dfs.call("SETOWNER", "f", owner="bob")
    dfs.call("SETPERMISSION", "f", permission="600")
    dfs.call("SETTIMES", "f", modificationtime=1000)
    for line in ("-p f all", "f owner -po", "-ptp f rest"):
        dfs(f"-cp {line}")
    kept = [dfs.stat(name) for name in ("all", "owner", "rest")]
    assert [
        (s["owner"] == "bob", s["permission"], s["modificationTime"] == 1000) for s in kept
    ] == [
        (True, "600", True),
        (True, "644", False),
        (False, "600", True),
    ]


def test_mv(dfs, tmp_path):
    dfs.make({"a": b"1", "b": b"2", "d/b": b"3"})
    assert dfs.fails("-mv a b") == "mv: `b': File exists"
    assert dfs.fails("-mv a .") == "mv: `a': File exists"
    assert dfs.fails("-mv d d") == "mv: `d' to `d/d': is a subdirectory of itself"
    assert dfs.fails(f"-mv a file:{tmp_path}") == "mv: `a': Does not match target filesystem"
    assert dfs.fails("-mv '[ab]' d") == "mv: `d/b': File exists"
    dfs(f"-mv d {dfs.uri}/e")
    assert dfs.tree() == {"b": b"2", "e/a": b"1", "e/b": b"3"}


def test_append_to_file(dfs, tmp_path):
    make_local(tmp_path, {"a": b"1", "b": b"2"})
    dfs("-appendToFile a b new/log")
    dfs("-appendToFile -n - new/log", stdin=b"3")
    assert dfs.tree() == {"new/log": b"123"}
    assert dfs.fails("-fs file:/// -appendToFile a a").endswith("are identical")


@pytest.mark.parametrize(
    ("sources", "message"),
    [
        ("", "missing destination argument"),
        ("a missing", "`missing': No such file or directory"),
        ("a .", "`.': Is a directory"),
        ("a -", "stdin (-) must be the sole input argument when present"),
    ],
)
def test_append_to_file_sends_nothing_if_a_source_is_bad(dfs, tmp_path, sources, message):
    make_local(tmp_path, {"a": b"1"})
    assert dfs.fails(f"-appendToFile {sources} log") == f"appendToFile: {message}"
    assert dfs.tree() == {}


def test_getmerge(dfs, tmp_path):
    dfs.make({"d/_SUCCESS": b"", "d/b": b"2", "d/a": b"1", "d/sub/skipped": b"x", "f": b"3"})
    make_local(tmp_path, {"real": b"old"})
    (tmp_path / "link").symlink_to("real")
    dfs("-getmerge d f link")
    dfs("-getmerge -nl d new/lines")
    dfs("-getmerge -nl -skip-empty-file d skipped")
    assert local_tree(tmp_path) == {
        "link": b"123",
        "real": b"123",
        "new/lines": b"\n1\n2\n",
        "skipped": b"1\n2\n",
    }
    assert dfs.fails("-getmerge d new") == "getmerge: `new': Is a directory"


def test_a_failed_getmerge_leaves_the_old_file(dfs, mock, tmp_path):
    dfs.make({"a": b"1", "b": b"2"})
    make_local(tmp_path, {"merged": b"old"})
    dfs.fails("-getmerge a 'no*match' merged")
    dfs.fails("-getmerge a missing merged")
    mock.fault(faults.exception("AccessControlException", "denied"), op="OPEN", path="*/b")
    assert dfs.fails("-getmerge a b merged") == "getmerge: denied"
    assert local_tree(tmp_path) == {"merged": b"old"}


def test_a_space_in_a_local_name_may_be_written_as_for_hadoop(dfs, tmp_path):
    make_local(tmp_path, {"a b c": b"1", "d e/old": b"2", "x y": b"3", "x%20y": b"4"})
    dfs("-put a%20b%20c x%20y .")
    assert dfs.tree() == {"a b c": b"1", "x%20y": b"4"}
    dfs("-get x%20y d%20e")
    dfs("-get x%20y d%20e/new")
    dfs("-get -f x%20y a%20b%20c")
    assert local_tree(tmp_path / "d e") == {"old": b"2", "x%20y": b"4", "new": b"4"}
    assert [(tmp_path / name).read_bytes() for name in ("a b c", "a%20b%20c")] == [b"1", b"4"]
    assert dfs.fails("-put no%20ne .") == "put: `no%20ne': No such file or directory"
