"""-cat, -text, -head and -tail"""

import gzip
import signal

import pytest

from mock_namenode import faults
from support.waiting import eventually

DATA = bytes(range(256)) * 9


def test_cat_goes_on_after_failures(dfs):
    dfs.make({"a": DATA, "b": b"end", "d/": None, "empty": b""})
    result = dfs.run("-cat a d missing empty b", status=1)
    assert result.stdout == DATA + b"end"
    assert result.err == "cat: `d': Is a directory\ncat: `missing': No such file or directory\n"
    assert dfs.fails("-cat d/") == "cat: `d': Is a directory"
    assert dfs.fails("-cat missing") == "cat: `missing': No such file or directory"


def test_cat_fails_on_damaged_bytes_unless_told_not_to_check(dfs, mock):
    dfs.make({"f": DATA})
    mock.fault(faults.flip_reply_bit(5), role="datanode", op="OPEN", times=None)
    result = dfs.run("-cat f", status=1)
    assert "checksum" in result.err
    assert len(result.stdout) <= len(DATA)
    assert len(dfs.run("-cat -ignoreCrc f").stdout) == len(DATA)


def test_text(dfs):
    dfs.make({"a": gzip.compress(b"one\n"), "b": b"two\n"})
    assert dfs("-text a b") == ["one", "two"]
    assert dfs.fails("-text .") == "text: `.': Is a directory"


def test_head_and_tail_take_a_kilobyte_of_one_plain_name(dfs):
    dfs.make({"f": DATA, "f*": b"short", "empty": b""})
    for command, end in (("head", DATA[:1024]), ("tail", DATA[-1024:])):
        assert dfs.run(f"-{command} f").stdout == end
        assert dfs(f"-{command} f*") == ["short"]
        assert dfs(f"-{command} empty") == []
        assert dfs.fails(f"-{command} .") == f"{command}: `.': Is a directory"


def test_tail_follows_growth_and_a_new_file(dfs, whdfs, hdfs):
    dfs.make({"f": b"one\n", "next": b"a longer new file\n"})
    process = dfs.start("-tail -f -s 10 f")
    assert process.stdout.readline() == b"one\n"
    hdfs.append(f"{dfs.home}/f", b"two\n")
    assert process.stdout.readline() == b"two\n"
    dfs.call("RENAME", "next", destination=f"{dfs.home}/f", renameoptions="OVERWRITE")
    assert process.stdout.readline() == b"a longer new file\n"
    process.send_signal(signal.SIGTERM)
    result = whdfs.finish(process, status=-signal.SIGTERM)
    assert (result.out, result.err) == ("", "")


@pytest.mark.parametrize("change", ["replace", "close"])
def test_tail_follows_a_file_that_changes_in_mid_read(dfs, whdfs, mock, hdfs, change):
    """A writer's close moves the time after the length is final."""
    dfs.make({"f": b"one\n", "next": b""})
    process = dfs.start("-tail -f -s 10 f")
    assert process.stdout.readline() == b"one\n"

    def act(_):
        if change == "replace":
            dfs.call("RENAME", "next", destination=f"{dfs.home}/f", renameoptions="OVERWRITE")
        else:
            dfs.call("SETTIMES", "f", modificationtime=1)

    mock.fault(faults.after(act), role="datanode", op="OPEN").wait()
    mock.fault(faults.delay(0), role="datanode", op="OPEN").wait()
    hdfs.append(f"{dfs.home}/f", b"two\n")
    assert process.stdout.readline() == b"two\n"
    process.terminate()
    assert whdfs.finish(process, status=-signal.SIGTERM).err == ""


def test_head_and_tail_see_a_file_that_is_being_written(dfs, mock, hdfs):
    dfs.make({"f": b"one\n"})
    mock.fault(faults.hold(4), role="datanode", op="APPEND")
    with pytest.raises(OSError):
        hdfs.observed().append(f"{dfs.home}/f", b"two\nlost")
    assert dfs("-head f") == ["one", "two"]
    process = dfs.start("-tail -f -s 1 f")
    mock.clear_requests()
    eventually(lambda: len(mock.requests(role="datanode", op="OPEN")) > 3)
    process.terminate()
    assert dfs.program.finish(process, status=-signal.SIGTERM).out == "one\ntwo\n"


@pytest.mark.parametrize("command", ["-head", "-tail"])
def test_a_local_name_is_not_folded_across_a_link(dfs, tmp_path, command):
    (tmp_path / "real/sub").mkdir(parents=True)
    (tmp_path / "link").symlink_to("real/sub")
    (tmp_path / "real/x").write_text("meant")
    (tmp_path / "x").write_text("other")

    assert dfs.run(f"{command} file://{tmp_path}/link/../x").out == "meant"


def test_tail_passes_on_a_pipe_before_it_ends(dfs):
    process = dfs.start("-tail file:///dev/stdin")
    process.stdin.write(bytes(40_000))
    process.stdin.flush()

    assert process.stdout.read(1) == b"\0"
