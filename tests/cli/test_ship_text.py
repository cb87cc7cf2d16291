"""`whdfs ship`: charsets, interceptors and converters."""

import base64
import json
import socket
from datetime import UTC, datetime

import pytest

from support.shipper import append


def test_bytes_pass_unchanged(shipper):
    data = b"\xef\xbb\xbfone\r\n\n" + bytes(range(256)) + b"\n"
    append(shipper.log, data)

    shipper.once()

    assert shipper.stored() == data


@pytest.mark.parametrize(
    ("charset", "encoding", "text"),
    [
        ("GBK", "gbk", "日志上"),
        ("GB18030", "gb18030", "日志😀"),
        ("Shift_JIS", "shift_jis", "ログ表"),
        ("Latin-1", "latin-1", "café"),
        ("UTF-16", "utf-16", "上\u0a05\u0100😀"),  # with bytes 0x0A that end no line
        ("UTF-16", "utf-16-be", "\u0100\u0a05"),
        ("IBM037", "cp037", "mainframe"),
    ],
)
def test_a_charset_with_a_character_cut_between_runs(shipper, charset, encoding, text):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    data = f"{mark}{text}\r\n{text}\r\n".encode(encoding)
    cut = len(f"{mark}{text}\r\n".encode(encoding)) + 1

    append(shipper.log, data[:cut])
    assert "have no line end" in shipper.once("--charset", charset).err
    append(shipper.log, data[cut:])
    assert shipper.once("--charset", charset).err == ""

    assert list(shipper.files().values()) == [f"{text}\r\n".encode()] * 2


def test_shift_jis_is_that_of_windows(shipper):
    append(shipper.log, "C:\\表~①\n".encode("cp932"))

    shipper.once("--charset", "Shift_JIS")

    assert shipper.stored().decode() == "C:\\表~①\n"


@pytest.mark.parametrize(
    ("encoding", "wrong"),
    [("UTF-8", "GBK"), ("UTF-16", "GBK"), ("UTF-16", "UTF-32"), ("UTF-32", "UTF-16")],
)
def test_a_mark_that_contradicts_the_charset(shipper, encoding, wrong):
    append(shipper.log, "日志\n".encode(encoding.replace("-8", "-8-sig")))

    assert f"--charset {encoding}" in shipper.once("--charset", wrong, status=1).err
    shipper.once("--charset", encoding)

    assert shipper.stored().decode() == "日志\n"


def test_invalid_bytes_are_replaced_and_counted(shipper):
    append(shipper.log, b"a\xffb\n\xc8\xd5\xc8\nc\n")

    result = shipper.once("--charset", "GBK")

    assert shipper.stored().decode() == "a\ufffdb\n日\ufffd\nc\n"
    assert "replaced 2 invalid" in result.err
    assert shipper.status()["replaced"] == 2


TRACE = b"1 INFO a\n2 ERROR b\r\n  at x\r\n  at INFO\r\n3 INFO c\n"


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["--include", "INFO", "--exclude", "c$"], b"1 INFO a\n  at INFO\r\n"),
        (["--replace", r"(\d) \w+", "<$1>", "--include", "<2> b$"], b"<2> b\r\n"),
        (["--include", "<2>", "--replace", r"(\d) \w+", "<$1>"], b""),
        (["--multiline", r"^\d", "--include", "ERROR"], b"2 ERROR b\r\n  at x\r\n  at INFO\r\n"),
        (
            ["--exclude", "INFO", "--multiline", r"^\d", "--replace", r"\s+", "_"],
            b"2_ERROR_b_at_x\r\n",
        ),
    ],
)
def test_interceptors_run_in_order(shipper, options, expected):
    append(shipper.log, TRACE)

    shipper.once(*options)
    shipper.once()

    assert shipper.stored() == expected


def test_a_pattern_sees_characters_and_stray_bytes(shipper):
    append(shipper.log, "é=x\n".encode() + b"a=\xe9secret\n")

    shipper.once("--replace", "^(.)=.*", "$1")

    assert shipper.stored() == "é\na\n".encode()


def test_a_record_of_several_lines_waits_for_its_writer(shipper):
    shipper.options = ["--multiline", r"^\d", "--roll-size", 5, "--settle", "1h"]
    with shipper.log.open("ab", buffering=0) as writer:
        writer.write(b"1\n a\n2\n b\n")
        shipper.once()
        writer.write(b" c\n")

    shipper.once()

    assert list(shipper.files().values()) == [b"1\n a\n", b"2\n b\n c\n"]


def test_a_running_shipper_ends_a_record_once_the_file_is_quiet(shipper):
    append(shipper.log, b"1\n a\n")

    shipper.start("--multiline", r"^\d", "--settle", "50ms")

    shipper.await_stored(b"1\n a\n")


def test_jsonl(shipper):
    append(shipper.log, b'\xef\xbb\xbf1 "a"\r\n\tb\r\n2 \xff\n')

    shipper.once("--format", "jsonl", "--multiline", r"^\d")

    ((name, data),) = shipper.files().items()
    first, second = map(json.loads, data.splitlines())
    assert name.endswith(".jsonl")
    age = datetime.now(UTC) - datetime.strptime(first.pop("time"), "%Y-%m-%dT%H:%M:%S.%f%z")
    assert abs(age.total_seconds()) < 600
    where = {"host": socket.gethostname(), "file": str(shipper.log)}
    assert first == where | {"offset": 0, "message": '1 "a"\n\tb'}
    assert (second["offset"], second["message"]) == (14, "2 \ufffd")
    assert base64.b64decode(second["message_base64"]) == b"2 \xff"


def test_fields(shipper):
    append(shipper.log, b'1,"x, ""y""",z\r\n2\n3,,a,b\n"4"5,",\n')

    shipper.once("--fields", "a,b,c")

    assert [list(json.loads(line).items()) for line in shipper.stored().splitlines()] == [
        list(zip("abc", values, strict=True))
        for values in [("1", 'x, "y"', "z"), ("2", None, None), ("3", "", "a,b"), ('"4"5', '"', "")]
    ]


def test_fields_join_the_wrapper(shipper):
    append(shipper.log, b"noon\thello\n")

    shipper.once("--fields", "time,text", "--delimiter", "tab", "--format", "jsonl")

    record = json.loads(shipper.stored(), object_pairs_hook=list)
    assert record[2:] == [("offset", 0), ("time", "noon"), ("text", "hello")]
