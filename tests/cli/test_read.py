"""The record reader."""

import gzip
import json
import select
import signal

import pytest

from mock_namenode import faults
from mock_namenode.messages import Reply
from support.records import Feeder, lines, records
from support.sweep import FAULTS, each_request

ROLLED = "20270102T141828123Z-000001-3fa9c2d17b04"


def notice(path, offset, length, record_size=0):
    fields = {"offset": offset, "length": length, "file_size": offset + length, "count": 1}
    return json.dumps({"path": path, **fields, "record_size": record_size, "type": ""})


def follow(whdfs, *args):
    return whdfs.start("read", "--follow", "--poll", "10ms", *args)


def stop(whdfs, process, status=0):
    process.send_signal(signal.SIGTERM)
    process.wait()
    return whdfs.finish(process, status=status)


def test_files_globs_and_trees_come_in_order(whdfs, hdfs, root):
    for name in (
        "d/b",
        "d/a/2",
        "d/a/1",
        "d/.h",
        "d/_SUCCESS",
        "d/_tmp/x",
        "d/.tmp-1/x",
        "z",
        ".y",
    ):
        hdfs.write(f"{root}/{name}", f"{name}\n")

    def read(*paths):
        return whdfs("read", "--lines", *(f"{root}/{path}" for path in paths)).out.split()

    assert read("z", "d") == ["z", "d/a/1", "d/a/2", "d/b"]
    assert read("d/*") == ["d/a/1", "d/a/2", "d/b"]
    assert read("d/*/*") == ["d/a/1", "d/a/2"]
    assert read(".y") == [".y"]


@pytest.mark.parametrize(
    "text", [b"a\n\nb\n", b"a\r\n\r\nb\r\n", b"a\r\rb\r", b"\xef\xbb\xbfa\n\nb\n", b"a\n\nb"]
)
def test_lines_follow_hadoops_rules(whdfs, hdfs, root, text):
    assert whdfs("read", "--lines", hdfs.write(f"{root}/a", text)).stdout == b"a\n\nb\n"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-32"])
def test_wide_text_is_refused(whdfs, hdfs, root, encoding):
    hdfs.write(f"{root}/a", "a\nb\n".encode(encoding))

    result = whdfs("read", "--lines", root, status=1)

    assert (result.out, "UTF-16" in result.err) == ("", True)


def test_records_larger_than_a_buffer(whdfs, hdfs, root):
    data = records(3, 700_000)

    assert whdfs("read", "--record-size", 700_000, hdfs.write(f"{root}/a", data)).stdout == data


def test_a_line_past_the_limit_is_refused(whdfs, hdfs, root):
    hdfs.write(f"{root}/a", b"ok\n" + b"x" * 600_000)

    result = whdfs("read", "-D", "whdfs.record.max-size=1K", "--lines", root, status=1)

    assert (result.out, "at byte 3" in result.err) == ("ok\n", True)


@pytest.mark.parametrize(
    ("framing", "name"), [(["--record-size", 4], "1"), (["--lines"], f"1-{ROLLED}.log")]
)
def test_half_a_record_is_reported_and_never_given(whdfs, hdfs, root, framing, name):
    hdfs.write(f"{root}/{name}", "one\ntw")
    hdfs.write(f"{root}/2", "end\n")

    result = whdfs("read", *framing, root, status=1)

    assert result.out == "one\nend\n"
    assert f"{name}: it ends with a partial record: 2 bytes at offset 4" in result.err


def test_a_missing_path_does_not_stop_the_others(whdfs, hdfs, root):
    result = whdfs("read", "--lines", f"{root}/none", hdfs.write(f"{root}/a", "a\n"), status=1)

    assert (result.out, "none: No such file" in result.err) == ("a\n", True)


def test_notices_give_exactly_what_they_announce(whdfs, hdfs, root):
    hdfs.write(f"{root}/{ROLLED}_r3.log", "one\ntwo\nsix\n")
    hdfs.write(f"{root}/fixed", "aabbcc")
    text = f"\ufeff{notice(f'{root}/{ROLLED}.log', 4, 4)} \r\n\n{notice(f'{root}/fixed', 2, 2, 2)}"

    assert whdfs("read", "--notices", "-", stdin=text).out == "two\nbb"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{broken", "line 1: the notice is not JSON"),
        (notice("{root}/a", 0, 99), "a notice announces 99"),
        (notice("{root}/a", 0, 3), "partial record"),
        (notice("{root}/a", 0, 4, 2), "another kind or size"),
        (notice("{root}/none", 0, 4), "does not exist"),
        ("\0{\0}", "UTF-16"),
    ],
)
def test_a_bad_notice_is_an_error(whdfs, hdfs, root, text, message):
    hdfs.write(f"{root}/a", "one\n")

    result = whdfs(
        "read", "--lines", "--notices", "-", stdin=text.replace("{root}", root), status=1
    )

    assert (result.out, message in result.err) == ("", True), result.err


def test_a_file_of_notices_is_followed_and_resumed(whdfs, root):
    command = ["--notices", "notices", "--state", "state"]
    whdfs("write", "--lines", "--notify", "notices", root, stdin="one\n")
    reader = follow(whdfs, *command)
    assert reader.stdout.readline() == b"one\n"
    whdfs("write", "--lines", "--notify", "notices", root, stdin="two\n")
    assert reader.stdout.readline() == b"two\n"
    stop(whdfs, reader)

    whdfs("write", "--lines", "--notify", "notices", root, stdin="three\n")

    assert whdfs("read", *command).out == "three\n"


def test_following_two_writers_across_rollovers(whdfs, root):
    reader = follow(whdfs, "--lines", f"{root}/later")
    writers = {name: Feeder(whdfs, "--lines", "--roll-size", 8, f"{root}/later") for name in "ab"}

    for n in range(5):
        for name, writer in writers.items():
            writer.commit(f"{name}{n}\n".encode())
            assert reader.stdout.readline() == f"{name}{n}\n".encode()

    assert stop(whdfs, reader).out == ""


def test_a_state_resumes_through_half_records_and_renames(whdfs, hdfs, root):
    def read():
        return whdfs("read", "--lines", "--state", "state", root).out

    hdfs.write(f"{root}/{ROLLED}", "one\ntw")
    hdfs.write(f"{root}/app.log", "a\n")
    assert read() == "one\na\n"
    assert read() == ""

    hdfs.delete(f"{root}/{ROLLED}")
    hdfs.write(f"{root}/{ROLLED}_r1", "one\ntwo\n")
    hdfs.append(f"{root}/app.log", b"b\n")
    hdfs.rename(f"{root}/app.log", f"{root}/app.1")
    hdfs.write(f"{root}/app.log", "c\n")
    assert read() == "two\nb\nc\n"


def test_a_state_file_of_version_1_opens(whdfs, hdfs, root, tmp_path):
    hdfs.write(f"{root}/a b-{ROLLED}_r2", "one\ntwo\n")
    (tmp_path / "state").write_text(
        f"whdfs-read 1\nrecord-size 0 0 \nfile 4 1798899508123 {root}/a%20b-{ROLLED}\nend\n"
    )

    assert whdfs("read", "--lines", "--state", "state", root).out == "two\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("my notes\n", "not a whdfs read file"),
        ("whdfs-read 2\nend\n", "newer whdfs"),
        ("whdfs-read 1\nfile 4 0 /a\n", "cut short"),
        ("whdfs-read 1\nfile x 0 /a\nend\n", "line 2 is damaged"),
        ("whdfs-read 1\nrecord-size 8 0 \nend\n", "another kind or size"),
    ],
)
def test_a_bad_state_file_is_refused_and_kept(whdfs, root, tmp_path, content, message):
    (tmp_path / "state").write_text(content)

    assert message in whdfs("read", "--lines", "--state", "state", root, status=1).err
    assert (tmp_path / "state").read_text() == content


def test_a_state_serves_one_reader(whdfs, hdfs, root):
    hdfs.write(f"{root}/a", "one\n")
    reader = follow(whdfs, "--lines", "--state", "state", root)
    reader.stdout.readline()

    assert "another reader" in whdfs("read", "--lines", "--state", "state", root, status=1).err


def test_the_state_does_not_run_ahead_of_a_full_disk(whdfs, hdfs, root):
    command = ["read", "--lines", "--state", "state", hdfs.write(f"{root}/a", lines(100_000))]

    with open("/dev/full", "wb") as full:
        assert "No space" in whdfs.finish(whdfs.start(*command, stdout=full), status=1).err

    assert whdfs(*command).stdout == lines(100_000)


def test_a_closed_pipe_ends_it_quietly(whdfs, hdfs, root):
    process = whdfs.start("read", "--lines", hdfs.write(f"{root}/a", lines(100_000)))

    process.stdout.close()

    assert (process.wait(), process.stderr.read()) == (0, b"")


def test_records_that_the_pipes_reader_never_took_come_again(whdfs, hdfs, root):
    command = ["read", "--lines", "--state", "state", hdfs.write(f"{root}/a", "a\nb\n")]
    process = whdfs.start(*command)

    select.select([process.stdout], [], [], 10)
    process.stdout.close()
    process.wait()

    assert whdfs(*command).out == "a\nb\n"
    assert whdfs(*command).out == ""


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_at_any_request(whdfs, mock, hdfs, root, name):
    hdfs.write(f"{root}/1", "first\nsecond\n")
    hdfs.write(f"{root}/2", "third\n")
    for n, _ in each_request(mock, name):
        assert whdfs("read", "--lines", root).out == "first\nsecond\nthird\n", n


def test_a_file_renamed_in_mid_read_is_found_again(whdfs, mock, hdfs, root):
    path = hdfs.write(f"{root}/{ROLLED}", "one\ntwo\n")
    rename = faults.after(lambda _: hdfs.rename(path, f"{path}_r1"))
    mock.fault(faults.cut_reply(6), rename, role="datanode", op="OPEN")

    assert whdfs("read", "--lines", root).out == "one\ntwo\n"


def test_an_open_file_gives_its_whole_records_only(whdfs, mock, hdfs, root):
    mock.fault(faults.hold(6), role="datanode", op="CREATE")
    with pytest.raises(ConnectionError):
        hdfs.observed().write(f"{root}/a", "one\ntwo\n")

    assert whdfs("read", "--lines", root).out == "one\n"


def test_an_open_compressed_file_may_end_in_half_a_member(whdfs, mock, hdfs, root):
    member = gzip.compress(b"one\n")
    mock.fault(faults.hold(len(member) + 5), role="datanode", op="CREATE")
    with pytest.raises(ConnectionError):
        hdfs.observed().write(f"{root}/a.gz", member * 2)

    assert whdfs("read", "--lines", root).out == "one\n"


@pytest.mark.parametrize("trouble", [faults.refuse(), faults.respond(Reply.html(404, "Not Found"))])
def test_a_follower_keeps_its_order_through_an_outage(whdfs, mock, hdfs, root, trouble):
    hdfs.write(f"{root}/1", "one\n")
    hdfs.write(f"{root}/2", "two\n")
    mock.fault(trouble, op="OPEN", path=f"{root}/1", times=20)

    reader = follow(whdfs, "--lines", root)

    assert [reader.stdout.readline() for _ in range(2)] == [b"one\n", b"two\n"]
    assert stop(whdfs, reader, status=None).err.count("\n") == 1


def test_damage_fails_the_read(whdfs, mock, hdfs, root):
    hdfs.write(f"{root}/a", "one\n")
    mock.fault(faults.flip_reply_bit(1), role="datanode", op="OPEN")

    assert "checksum mismatch" in whdfs("read", "--lines", root, status=1).err


def test_damaged_records_are_read_again_on_the_next_run(whdfs, mock, hdfs, root):
    command = ["read", "--lines", "--state", "state", hdfs.write(f"{root}/a", "one\n")]
    mock.fault(faults.flip_reply_bit(1), role="datanode", op="OPEN")

    whdfs(*command, status=1)

    assert whdfs(*command).out == "one\n"


@pytest.mark.parametrize("follows", [True, False])
def test_a_notice_that_fails_leaves_no_gap(whdfs, mock, hdfs, root, follows):
    path = hdfs.write(f"{root}/{ROLLED}", "a\nb\nc\n")
    text = "\n".join(notice(path, offset, 2) for offset in (0, 2, 4))
    command = ["read", "--notices", "-", "--state", "state", "--poll", "1ms"]
    mock.fault(faults.refuse(), op="OPEN", nth=3, times=7)

    first = whdfs(*command, *["--follow"] * follows, stdin=text, status=0 if follows else 1)

    assert first.out + whdfs(*command, stdin=text).out == "a\nb\nc\n"


def test_a_truncated_file_is_read_from_its_start(whdfs, hdfs, root):
    command = ["read", "--lines", "--state", "state", hdfs.write(f"{root}/a", "a long line\n")]
    whdfs(*command)
    hdfs.call("TRUNCATE", f"{root}/a", newlength=0)
    hdfs.append(f"{root}/a", b"new\n")

    result = whdfs(*command, status=1)

    assert (result.out, "truncated" in result.err) == ("new\n", True)
    assert whdfs(*command).out == ""


def test_a_rolled_file_may_start_with_any_bytes(whdfs, hdfs, root):
    hdfs.write(f"{root}/{ROLLED}", b"\xff\xfebinary\n")

    assert whdfs("read", "--lines", root).stdout == b"\xff\xfebinary\n"
