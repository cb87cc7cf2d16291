"""`whdfs read --split` and `--output`."""

import gzip
import os
import re
import shutil
import subprocess
import sys

import pytest

from mock_namenode import faults
from support.program import BUILD, REPOSITORY

XML = "<d><r>1</r><!--<r>no</r>--><r><r>2</r></r><r><![CDATA[<r>]]></r></d>"
DELIMITER = "textinputformat.record.delimiter"


def shares(whdfs, count, *args):
    return [whdfs("read", *args, f"--split={i}/{count}").stdout for i in range(count)]


def names(whdfs, path):
    return [line.rpartition("/")[2] for line in whdfs("ls", "-C", path).out.split()]


@pytest.mark.parametrize(
    ("args", "data", "expected"),
    [
        (["--lines"], b"\xef\xbb\xbfa\r\n\r\nbc\rd\n\ne", "a\n\nbc\nd\n\ne\n"),
        (["--lines", "-D", f"{DELIMITER}=ab"], b"1aab2ababb", "1a\n2\n\nb\n"),
        (["--lines", "-D", f"{DELIMITER}=aba"], b"1ababababa2", "1\nb\nba2\n"),
        (["--lines", "--skip-bad", "-Dwhdfs.record.max-size=2"], b"a\nlonger\nb\n", "a\nb\n"),
        (["--record-size=3"], b"abcdefghi", "abcdefghi"),
        (["--xml=r", "--fields=."], XML.encode(), "1\n2\n<r>\n"),
        (["--xml=r", "--fields=."], "<r>é</r><r>2</r>".encode("utf-16"), "é\n2\n"),
        (["--lines"], gzip.compress(b"a\nb\n"), "a\nb\n"),
    ],
    ids=["lines", "delimiter", "overlapping", "long", "fixed", "xml", "utf-16", "gzip"],
)
def test_a_share_for_each_byte(whdfs, tmp_path, args, data, expected):
    (tmp_path / "a").write_bytes(data)

    assert b"".join(shares(whdfs, len(data) + 1, *args, f"file:{tmp_path}/a")).decode() == expected


def test_shares_are_even_across_files(whdfs, hdfs, root):
    lines = [b"%09d\n" % number for number in range(90_000)]
    hdfs.write(f"{root}/d/1", b"".join(lines[:70_000]))
    hdfs.write(f"{root}/d/2", b"".join(lines[70_000:80_000]))
    last = hdfs.write(f"{root}/3", b"".join(lines[80_000:]))

    assert shares(whdfs, 3, "--lines", f"{root}/d", last) == [
        b"".join(lines[at : at + 30_000]) for at in (0, 30_000, 60_000)
    ]


def test_a_big_file_comes_over_several_connections(whdfs, hdfs, root):
    data = b"".join(b"%09d\n" % number for number in range(900_000))
    path = hdfs.write(f"{root}/a", data)

    result = whdfs("read", "--lines", "--debug", "-Dwhdfs.streams=3", "-Dwhdfs.part-size=1M", path)

    assert result.stdout == data
    assert len(set(re.findall(r"offset=(\d+)", result.err))) > 1


def test_a_share_reads_nothing_unless_it_can_list_all(whdfs, hdfs, root):
    path = hdfs.write(f"{root}/a", "a\nb\n")

    assert whdfs("read", "--lines", "--split=0/2", path, f"{root}/none", status=1).out == ""


def test_bad_xml_ends_later_shares_or_is_counted_once(whdfs, hdfs, root):
    path = hdfs.write(f"{root}/a", "<d><r>&</r><r>1</r><r>2</r></d>")

    assert whdfs("read", "--xml=r", "--split=1/2", path, status=1).out == ""
    assert "skipped 1" in whdfs("read", "--xml=r", "--skip-bad", "--split=0/2", path).err
    second = whdfs("read", "--xml=r", "--skip-bad", "--split=1/2", path)
    assert (second.out, second.err) == ("<r>2</r>\n", "")


def test_output_is_a_part_for_each_file(whdfs, hdfs, root):
    hdfs.write(f"{root}/in/a", "a\r\n")
    hdfs.write(f"{root}/in/b", "b")

    assert whdfs("read", "--lines", "--output", f"{root}/new/out", f"{root}/in").out == ""

    assert names(whdfs, f"{root}/new") == ["out"]
    assert names(whdfs, f"{root}/new/out") == ["_SUCCESS", "part-m-00000", "part-m-00001"]
    assert [hdfs.read(f"{root}/new/out/part-m-0000{n}") for n in (0, 1)] == [b"a\n", b"b\n"]


def test_output_replaces_only_when_asked_and_only_on_success(whdfs, hdfs, root):
    old = hdfs.write(f"{root}/out/old", "<r/>")
    good, bad = hdfs.write(f"{root}/good", "<d/>"), hdfs.write(f"{root}/bad", "<r/><r>")
    command = ["read", "--xml=r", "--output", f"{root}/out"]

    assert "exists; --overwrite" in whdfs(*command, good, status=1).err
    assert "cut off" in whdfs(*command, "--overwrite", bad, status=1).err
    assert "overlaps" in whdfs(*command, "--overwrite", old, status=1).err
    assert "overlaps" in whdfs(*command, "--overwrite", f"{root}/o*", status=1).err
    assert "overlaps" in whdfs(*command, "--overwrite", root, status=1).err
    assert names(whdfs, f"{root}/out") == ["old"]
    whdfs(*command, "--overwrite", good)
    assert names(whdfs, f"{root}/out") == ["_SUCCESS", "part-m-00000"]
    assert names(whdfs, root) == ["bad", "good", "out"]


def test_output_is_replaced_by_a_user_who_can_have_no_trash(whdfs, mock, hdfs, root):
    hdfs.write(f"{root}/out/old", "x")
    mock.fault(faults.exception("AccessControlException"), path="*/.Trash*", times=None)
    command = ["read", "--lines", "--overwrite", "-D", "fs.trash.interval=9"]

    whdfs(*command, "--output", f"{root}/out", hdfs.write(f"{root}/in", "a\n"))

    assert hdfs.tree(f"{root}/out") == {"_SUCCESS": b"", "part-m-00000": b"a\n"}


def test_replaced_output_goes_to_the_trash(whdfs, hdfs, root):
    hdfs.write(f"{root}/out/old", "precious")
    trash = ["-D", "fs.trash.interval=9"]
    command = ["read", "--lines", "--overwrite", *trash, hdfs.write(f"{root}/in", "a\n")]

    whdfs(*command, "--output", f"{root}/out")
    whdfs(*command, "--output", f"{root}/fresh")

    place = hdfs.call("GETTRASHROOT", root)["Path"]
    assert list(hdfs.tree(f"{place}/Current{root}").values()) == [b"precious"]
    assert (
        names(whdfs, f"{root}/out") == names(whdfs, f"{root}/fresh") == ["_SUCCESS", "part-m-00000"]
    )


def test_the_last_share_adds_success(whdfs, hdfs, root):
    command = ["read", "--lines", "--output", f"{root}/out", hdfs.write(f"{root}/a", "a\nb\n")]

    whdfs(*command, "--split=1/2")
    assert names(whdfs, f"{root}/out") == ["_shares-2", "part-m-00001"]
    assert "already" in whdfs(*command, "--split=1/2", status=1).err
    assert "not being filled by 3" in whdfs(*command, "--split=0/3", status=1).err
    whdfs(*command, "--split=0/2")
    assert names(whdfs, f"{root}/out") == ["_SUCCESS", "part-m-00000", "part-m-00001"]
    assert whdfs("cat", f"{root}/out/part*").out == "a\nb\n"


def example(word, root):
    """The manual's example that has this word."""
    blocks = re.findall(r"```\w+\n(.*?)```", (REPOSITORY / "docs/read.md").read_text(), re.DOTALL)
    return next(block for block in blocks if word in block).replace("/data", root)


@pytest.fixture
def pages(whdfs, hdfs, root):
    """Stores pages.xml, and gives a runner of commands that find whdfs and the cluster."""
    body = "".join(
        f"<page><id>{n}</id><!-- <page> --><title>t &amp; {n}</title></page>" for n in range(50_000)
    )
    hdfs.write(f"{root}/pages.xml", f"<pages>{body}</pages>")
    env = {name: str(value) for name, value in whdfs.env.items() if value is not None}
    env["PATH"] = f"{BUILD}{os.pathsep}{env['PATH']}"

    def run(*command):
        return subprocess.check_output(command, env=env, cwd=whdfs.cwd, text=True)

    return run


PAGE_ROWS = "".join(f"{n}\tt & {n}\n" for n in range(50_000))


@pytest.mark.long
@pytest.mark.skipif(not shutil.which("parallel"), reason="needs GNU parallel")
def test_the_examples_for_gnu_parallel(whdfs, root, pages):
    assert pages("bash", "-ec", example("parallel", root)) == PAGE_ROWS
    assert whdfs("cat", f"{root}/titles/part*").out == PAGE_ROWS
    assert names(whdfs, f"{root}/titles") == ["_SUCCESS", *(f"part-m-0000{n}" for n in range(8))]


@pytest.mark.long
def test_the_example_for_spark(whdfs, root, pages):
    python = os.environ.get("PYSPARK_PYTHON", sys.executable)
    if subprocess.run([python, "-c", "import pyspark"], capture_output=True).returncode:
        pytest.skip("set PYSPARK_PYTHON to an interpreter that has PySpark")
    script = example("pyspark", root) + "print(*rows.collect(), sep='\\n')"
    variables = [f"PYSPARK_PYTHON={python}", "SPARK_LOCAL_IP=127.0.0.1"]

    assert pages("env", *variables, python, "-c", script) == "50000\n" + PAGE_ROWS
