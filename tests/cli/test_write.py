"""The rolling writer, on the mock and on Hadoop."""

import json
import re
import signal
import socket

import pytest

from support.records import Feeder, lines, records, stored
from support.waiting import eventually


def test_files_roll_before_a_record_would_cross_the_size(whdfs, hdfs, root):
    data = records(1000, 48)

    whdfs("write", "--record-size", 48, "--roll-size", "10000", root, stdin=data)

    assert [len(file) for file in hdfs.tree(root).values()] == [9984] * 4 + [8064]
    assert stored(hdfs, root) == data


def test_the_roll_size_is_the_block_size_by_default(whdfs, hdfs, root):
    whdfs("write", "-D", "dfs.blocksize=4096", "--record-size", 100, root, stdin=records(50, 100))

    assert [len(file) for file in hdfs.tree(root).values()] == [4000, 1000]


def test_lines_stay_whole_and_a_long_one_gets_its_own_file(whdfs, hdfs, root):
    whdfs("write", "--lines", "--roll-size", 8, root, stdin=b"one\r\ntwo\n\na long line\nend\n")

    assert list(hdfs.tree(root).values()) == [b"one\r\n", b"two\n\n", b"a long line\n", b"end\n"]


def test_notices_cover_every_byte_once(whdfs, hdfs, root):
    data = records(300, 10)
    options = ["--roll-size", 2000, "--buffer", 1000, "--type", "tick", "--notify", "-"]

    result = whdfs("write", "--record-size", 10, *options, root, stdin=data)

    notices = [json.loads(line) for line in result.out.splitlines()]
    first, second = (f"{root}/{name}" for name in hdfs.list(root))
    assert notices == [
        {
            "path": path,
            "offset": offset,
            "length": 500,
            "file_size": offset + 500,
            "record_size": 10,
            "count": 50,
            "type": "tick",
        }
        for path, offsets in ((first, range(0, 2000, 500)), (second, (0, 500)))
        for offset in offsets
    ]


def test_idle_records_become_readable(whdfs, hdfs, root):
    writer = Feeder(whdfs, "--lines", "--flush", "50ms", root)

    writer.commit(b"one\nha")
    assert stored(hdfs, root) == b"one\n"
    writer.commit(b"lf\n")
    assert list(hdfs.tree(root).values()) == [b"one\nhalf\n"]


def test_a_file_is_published_at_the_roll_time_without_more_input(whdfs, hdfs, root):
    writer = Feeder(whdfs, "--lines", "--publish-on-roll", "--roll-time", "200ms", root)

    notice = writer.commit(b"one\ntwo\n")

    assert (notice["offset"], notice["length"], notice["count"]) == (0, 8, 2)
    assert hdfs.tree(root) == {notice["path"].rpartition("/")[2]: b"one\ntwo\n"}
    assert writer.finish().out == ""


def test_an_unfinished_file_is_hidden(whdfs, hdfs, root):
    writer = Feeder(whdfs, "--lines", "--publish-on-roll", root)

    writer.send(b"one\n")
    eventually(lambda: [name for name in hdfs.list(root) if name.startswith(".2")])
    assert stored(hdfs, root) == b""

    writer.send(b"two\n")
    assert json.loads(writer.finish().out)["count"] == 2
    assert list(hdfs.tree(root).values()) == [b"one\ntwo\n"]


def test_sigterm_stores_what_has_arrived(whdfs, hdfs, root):
    process = whdfs.start("write", "--lines", "--flush", "1h", "--buffer", "1M", root)
    process.stdin.write(lines(200_000))  # more than a pipe holds, so it is reading by now
    process.stdin.flush()

    process.send_signal(signal.SIGTERM)

    assert process.wait() == 0
    assert stored(hdfs, root) == lines(200_000)


@pytest.mark.parametrize(
    ("framing", "data", "whole"),
    [(["--record-size", 4], b"aaaabbbbcc", b"aaaabbbb"), (["--lines"], b"a\nb", b"a\n")],
)
def test_a_partial_record_is_an_error_after_the_rest(whdfs, hdfs, root, framing, data, whole):
    assert "partial record" in whdfs("write", *framing, root, stdin=data, status=1).err
    assert stored(hdfs, root) == whole


def test_no_input_makes_no_file(whdfs, hdfs, root):
    whdfs("write", "--lines", f"{root}/new")

    assert hdfs.list(f"{root}/new") == []


def test_names_sort_in_writing_order_across_restarts(whdfs, hdfs, root):
    for run in range(3):
        whdfs("write", "--lines", "--name", "%{host}.log", root, stdin=f"{run}\n")

    assert stored(hdfs, root) == b"0\n1\n2\n"
    shape = re.escape(socket.gethostname()) + r"-\d{8}T\d{9}Z-000001-[0-9a-f]{12}\.log"
    assert all(re.fullmatch(shape, name) for name in hdfs.list(root))


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ([], 2, "--record-size or --lines"),
        (["--lines", "--record-size", "4"], 2, "not both"),
        (["--record-size", "0"], 2, "not a size"),
        (["--lines", "--roll-size", "big"], 2, "64M"),
        (["--lines", "--frob"], 2, "unknown option --frob"),
        (["--record-size", "100", "--roll-size", "10"], 1, "does not fit"),
        (["--lines", "--name", "%H:%M"], 1, "colon"),
        (["--lines", "--name", "a/b"], 1, "slash"),
        (["--lines", "--name", "_x"], 1, "readers skip"),
        (["--lines", "--name", "%Q"], 1, "unknown field"),
        (["--lines", "--notify", "none/file"], 1, "none/file"),
    ],
)
def test_bad_options_store_nothing(whdfs, hdfs, root, options, status, message):
    assert message in whdfs("write", *options, root, stdin=b"abc\n", status=status).err
    assert hdfs.list(root) == []


def test_utf16_is_refused(whdfs, hdfs, root):
    result = whdfs("write", "--lines", root, stdin="a\nb\n".encode("utf-16"), status=1)

    assert "UTF-16" in result.err
    assert hdfs.list(root) == []


def test_a_line_past_the_limit_is_refused_after_the_earlier_ones(whdfs, hdfs, root):
    data = b"short\n" + b"x" * 5000 + b"\n"

    result = whdfs("write", "-D", "whdfs.record.max-size=1K", "--lines", root, stdin=data, status=1)

    assert "whdfs.record.max-size" in result.err
    assert stored(hdfs, root) == b"short\n"


def test_a_denied_directory_fails_and_says_what_is_stored(whdfs, root):
    result = whdfs("write", "--lines", root, stdin="a\n", env={"HADOOP_USER_NAME": "bob"}, status=1)

    assert "Permission denied" in result.err
    assert "first 0 records" in result.err


@pytest.mark.parametrize(
    ("place", "replication"),
    [("root", 3), ("zone", 1), pytest.param("ec_dir", 1, marks=pytest.mark.ec)],
)
def test_a_file_grows_where_appends_or_checksums_fail(whdfs, hdfs, request, place, replication):
    directory = request.getfixturevalue(place)
    writer = Feeder(whdfs, "-D", f"dfs.replication={replication}", "--lines", directory)

    offsets = [writer.commit(line)["offset"] for line in (b"one\n", b"two\n", b"three\n")]

    assert writer.finish().err == ""
    assert offsets == [0, 4, 8]
    assert list(hdfs.tree(directory).values()) == [b"one\ntwo\nthree\n"]
    assert whdfs("read", "--lines", directory).stdout == b"one\ntwo\nthree\n"


def test_where_nothing_can_grow_each_flush_makes_a_file(whdfs, hdfs, zone):
    writer = Feeder(whdfs, "-D", "dfs.replication=3", "--lines", zone)

    for line in (b"one\n", b"two\n", b"three\n"):
        writer.commit(line)

    assert writer.finish().err.count("each flush makes a file") == 1
    assert list(hdfs.tree(zone).values()) == [b"one\n", b"two\n", b"three\n"]


def test_a_consumer_may_take_the_current_file(whdfs, hdfs, root):
    writer = Feeder(whdfs, "--lines", f"{root}/in")

    hdfs.rename(writer.commit(b"one\n")["path"], f"{root}/taken")
    writer.commit(b"two\n")

    writer.finish()
    assert (hdfs.read(f"{root}/taken"), stored(hdfs, f"{root}/in")) == (b"one\n", b"two\n")


@pytest.mark.cluster
def test_five_million_records_make_four_files(whdfs, hdfs, root):
    data = records(5_000_000, 48)

    whdfs("write", "--record-size", 48, "--roll-size", "64M", root, stdin=data)

    full = (64 << 20) // 48 * 48
    assert [file["length"] for file in hdfs.statuses(root)] == [full] * 3 + [len(data) - 3 * full]
    is_same = whdfs("read", "--record-size", 48, root).stdout == data
    assert is_same


def test_a_producer_that_is_stopped_too_may_finish(whdfs, hdfs, root):
    writer = Feeder(whdfs, "--lines", root)
    writer.commit(b"one\n")

    for number in (signal.SIGTERM, signal.SIGHUP):  # as systemd may send them
        writer.process.send_signal(number)
    writer.commit(b"two\n")
    writer.send(b"last\n")

    writer.finish()
    assert stored(hdfs, root) == b"one\ntwo\nlast\n"


def test_what_a_killed_writer_left_is_reported_and_kept(whdfs, hdfs, root):
    path = hdfs.write(f"{root}/.20200102T141828123Z-000001-3fa9c2d17b04", "one\n")
    hdfs.call("SETTIMES", path, modificationtime=1000)

    assert f"{path} seems to be left" in whdfs("write", "--lines", root).err
    assert hdfs.read(path) == b"one\n"


def test_a_full_buffer_leaves_no_sliver_for_another_commit(whdfs, root):
    options = ["--roll-size", "64K", "--buffer", "64K", "--flush", "1h", "--notify", "-"]

    result = whdfs("write", "--record-size", 48, *options, root, stdin=records(2730, 48))

    assert [json.loads(line)["count"] for line in result.out.splitlines()] == [682, 683] * 2
