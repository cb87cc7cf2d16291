"""--status, --metrics, --json and the progress bar of `upload` and `write`."""

import json
import re

from mock_namenode import faults
from support.program import REPOSITORY
from support.spool import STAMP, local_tree
from support.terminal import Terminal
from support.waiting import eventually


def objects(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_a_watching_uploader(whdfs, mock, root, tmp_path):
    spool, metrics = tmp_path / "spool", tmp_path / "upload.prom"
    spool.mkdir()
    (spool / "a").write_text("12345")
    trouble = mock.fault(faults.exception("SafeModeException", "in safe mode"), times=None)
    options = ["--watch", "--settle", 0, "--interval", 0, "--metrics", metrics, "--json"]
    process = whdfs.start("upload", "-s", spool, "-o", root, *options)

    def status():
        return objects(whdfs("upload", "--status", "-s", spool, "--json"))

    eventually(lambda: status()[-1]["errors"])
    file, summary = status()
    assert (file["path"][-2:], file["lag"]) == ("/a", 5)
    assert (summary["running"], summary["lag_bytes"], summary["records"]) == (True, 5, 0)
    assert "safe mode" in summary["last_error"]

    trouble.cancel()
    stored = json.loads(process.stdout.readline())
    eventually(lambda: len(status()) == 1)
    process.terminate()
    whdfs.finish(process)

    assert (stored["event"], stored["files"], stored["bytes"]) == ("stored", 1, 5)
    assert status()[0].items() >= {"running": False, "lag_bytes": 0, "records": 1}.items()
    assert f'whdfs_upload_bytes_total{{path="{spool}"}} 5\n' in metrics.read_text()


def test_status_leaves_a_backlog_as_it_is(whdfs, spool):
    """A run would rename the second task, whose stamp the first one's list has."""
    spool.leave_task({"a": b"1"}, task="20200101000000", listed=STAMP)
    spool.leave_task({"b": b"23"}, None)
    before = local_tree(spool.source)

    *_, summary = objects(whdfs("upload", "--status", "-s", spool.source, "--json"))

    assert summary["lag_bytes"] == 3
    assert local_tree(spool.source) == before


def test_the_uploaders_unit(whdfs, hdfs, root, tmp_path):
    (tmp_path / "spool").mkdir()
    (tmp_path / "spool/a").write_text("12345")
    (tmp_path / "app.options").write_text(f"--source spool\n--output {root}\n--flat\n--settle 0\n")
    unit = (REPOSITORY / "packaging/systemd/whdfs-upload@.service").read_text()
    start, status = re.findall(r"whdfs (upload .*)", re.sub(r"/etc/\S+/\w*(%i)?", "app", unit))[
        ::-1
    ]

    process = whdfs.start(*start.split())
    eventually(lambda: hdfs.exists(f"{root}/a"))
    eventually(lambda: objects(whdfs(*status.split(), "--json"))[-1]["records"] == 1)
    process.terminate()
    whdfs.finish(process)


def test_upload_sums_up_on_a_terminal(whdfs, root, tmp_path):
    (tmp_path / "spool").mkdir()
    for name in "ab":
        (tmp_path / "spool" / name).write_text("12345")

    with Terminal() as terminal:
        command = ["upload", "-s", tmp_path / "spool", "-o", root, "--settle", 0]
        whdfs.finish(whdfs.start(*command, stdout=terminal.fd, stderr=terminal.fd))

        assert terminal.lines()[-1].startswith("Uploaded 2 files, 10 B")


def test_a_writers_counters_go_on_from_run_to_run(whdfs, root, tmp_path):
    state, metrics = tmp_path / "state", tmp_path / "write.prom"
    command = ["write", "--lines", "--json", "--state", state, "--metrics", metrics, root]

    (notice,) = objects(whdfs(*command, stdin="one\ntwo\n"))
    whdfs(*command, stdin="three\nhalf", status=1)

    (status,) = objects(whdfs("write", "--status", "--state", state, "--json"))
    assert (notice["length"], notice["count"]) == (8, 2)
    assert status.items() >= {"commits": 2, "records": 3, "bytes": 14, "lag_bytes": 0}.items()
    assert "partial record" in status["last_error"]
    assert f'whdfs_write_records_total{{path="{root}"}} 3\n' in metrics.read_text()


def test_a_writer_shows_its_lag(whdfs, root, tmp_path):
    command = ["write", "--lines", "--flush", "1h", "--state", tmp_path]
    process = whdfs.start(*command, root)
    process.stdin.write(b"one\n")
    process.stdin.flush()

    eventually(lambda: "lag_bytes    4\n" in whdfs(*command, "--status", status=None).out)

    assert "another command is using" in whdfs(*command, root, status=1).err
