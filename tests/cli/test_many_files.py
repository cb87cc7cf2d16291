"""Trees and runs of small files: staged directories, sliced listings, and their requests."""

import json
import signal

import pytest

from mock_namenode import faults
from support.spool import local_tree, under, write_files
from support.sweep import each_request, mostly_long, run_killed

FILES = {f"f{i:02}": bytes([i]) * (10 + i) for i in range(16)}


@pytest.fixture
def up(tmp_path):
    write_files(tmp_path / "up", FILES)
    return tmp_path / "up"


def ops(mock, **where):
    return sorted(request.op for request in mock.requests(**where))


def test_a_new_directory_appears_by_one_rename(whdfs, hdfs, root, up):
    write_files(up.with_name("top"), under("leaf", FILES) | {"beside": b"x"})
    (up.with_name("top") / "leaf").chmod(0o750)

    log = whdfs("put", "-p", "--debug", "top", root).err

    assert log.count("op=RENAME") == 2
    assert hdfs.tree(f"{root}/top") == local_tree(up.with_name("top"))
    assert hdfs.list(f"{root}/top") == ["beside", "leaf"]
    assert hdfs.stat(f"{root}/top/leaf")["permission"] == "750"
    modified_ms = (up.with_name("top") / "leaf/f00").stat().st_mtime_ns // 10**6
    assert hdfs.stat(f"{root}/top/leaf/f00")["modificationTime"] == modified_ms


@pytest.mark.parametrize("name", mostly_long())
@pytest.mark.timeout(900)
def test_staging_survives_a_fault_at_any_request(whdfs, mock, hdfs, root, up, name):
    for n, fault in each_request(mock, name):
        mock.fault(faults.before(lambda _, fault=fault: fault.release()), op="GETCONTENTSUMMARY")

        whdfs("put", up, hdfs.mkdir(f"{root}/{n}"))
        fault.release()

        assert hdfs.tree(f"{root}/{n}/up") == FILES, n
        assert name == "late" or hdfs.list(f"{root}/{n}") == ["up"], n


def test_a_late_request_cannot_spoil_a_staged_file(whdfs, mock, hdfs, root, up):
    late = mock.fault(faults.flip_request_bit(), faults.late(), role="datanode", path="*/f03")
    mock.fault(faults.before(lambda _: late.release()), op="RENAME")

    whdfs("put", up, root)

    assert hdfs.tree(root) == under("up", FILES)


def test_a_failed_file_stays_out_of_a_staged_directory(whdfs, mock, hdfs, root, up):
    late = mock.fault(faults.flip_request_bit(), faults.late(), role="datanode", path="*/f03")
    mock.fault(faults.before(lambda _: late.release()), op="RENAME")

    result = whdfs("put", "-D", "whdfs.retry.attempts=1", up, root, status=1)

    assert "f03" in result.err
    assert hdfs.list(root) == ["up"]
    assert hdfs.tree(f"{root}/up") == {name: FILES[name] for name in FILES if name != "f03"}


def test_a_file_that_has_left_the_stage_is_reported(whdfs, mock, hdfs, root, up):
    mock.fault(faults.before(lambda r: hdfs.delete(f"{r.path}/f03")), op="GETCONTENTSUMMARY")

    assert "f03" in whdfs("put", up, root, status=1).err
    assert len(hdfs.tree(root)) == len(FILES) - 1


def test_a_directory_made_meanwhile_is_merged_into(whdfs, mock, hdfs, root, up):
    mock.fault(faults.before(lambda _: hdfs.write(f"{root}/up/f03", "theirs")), op="RENAME")

    assert "f03': File exists" in whdfs("put", up, root, status=1).err
    assert hdfs.tree(root) == under("up", FILES | {"f03": b"theirs"})


def test_an_interrupt_removes_the_stage(whdfs, mock, hdfs, root, up):
    def start():
        return whdfs.start("put", up, root)

    assert run_killed(mock, start, True, signal.SIGINT, role="datanode", op="CREATE", nth=9)
    assert hdfs.list(root) == []


def test_a_tree_of_directories_goes_there_and_back(whdfs, hdfs, root, tmp_path):
    files = {f"{a}/{b}/f": f"{a}{b}".encode() for a in range(2) for b in range(35 - 33 * a)}
    write_files(tmp_path / "top", files)
    (tmp_path / "top/0/empty").mkdir()

    whdfs("put", "top", root)
    whdfs("get", f"{root}/top", "down")

    assert local_tree(tmp_path / "down") == files
    assert (tmp_path / "down/0/empty").is_dir()


def test_a_directory_of_several_slices_is_moved_whole(whdfs, tmp_path):
    files = {str(i): b"" for i in range(2048 + 1)}
    write_files(tmp_path / "wide", files, age=0)

    whdfs("moveFromLocal", "wide", f"file://{tmp_path}/moved")

    assert local_tree(tmp_path / "moved") == files
    assert not (tmp_path / "wide").exists()


@pytest.mark.long
def test_a_subdirectory_too_big_to_list_ahead_is_fetched_whole(whdfs, hdfs, root, tmp_path):
    files = {f"wide/{i}": b"" for i in range(2048 + 300)} | {"z/a": b"a"}
    for name, data in files.items():
        hdfs.write(f"{root}/{name}", data)

    whdfs("get", root, "down")

    assert local_tree(tmp_path / "down") == files


def test_files_opened_ahead_come_in_order(whdfs, hdfs, root, tmp_path):
    files = FILES | {"f07x": bytes(5 << 20)}
    files |= {f"g{name}": data for name, data in FILES.items()}
    for name, data in files.items():
        hdfs.write(f"{root}/{name}", data)
    joined = b"".join(files[name] for name in sorted(files))

    whdfs("getmerge", root, "merged")

    assert whdfs("cat", f"{root}/*").stdout == joined
    assert (tmp_path / "merged").read_bytes() == joined


def test_one_small_file_costs_few_requests(whdfs, mock, root, up):
    transfer = ["GETFILECHECKSUM", "GETFILESTATUS", "OPEN"]
    whdfs("put", up / "f00", root)
    assert ops(mock, role="namenode") == ["CREATE", "GETFILESTATUS", "LISTSTATUS_BATCH", "RENAME"]
    for command in ("get", "cat"):
        mock.clear_requests()
        whdfs(command, f"{root}/f00")
        assert ops(mock, role="namenode") == transfer


def test_json_tells_of_each_copy(whdfs, root, up):
    def events(*args, stdin=b""):
        return [json.loads(line) for line in whdfs(*args, stdin=stdin).out.splitlines()]

    def event(path, length, kind="file", name="copied"):
        return {"event": name, "path": path, "type": kind, "length": length}

    put = events("put", "--json", "up", root)

    assert len(put) == len(FILES) + 1
    assert event(f"{root}/up/f01", 11) | {"from": "up/f01"} in put
    assert put[-1] == event(f"{root}/up", 0, "directory") | {"from": "up"}
    assert events("put", "--json", "-", f"{root}/a", stdin="abc") == [event(f"{root}/a", 3)]
    assert events("appendToFile", "--json", "up/f00", f"{root}/a") == [
        event(f"{root}/a", 10, name="appended")
    ]
    assert events("getmerge", "--json", f"{root}/a", "merged") == [event("merged", 13)]


@pytest.mark.mock(tls=True)
def test_fewer_files_move_at_once_over_tls_whose_connections_take_memory(
    whdfs, mock, root, tmp_path
):
    write_files(tmp_path / "many", {f"f{n}": bytes(16384) for n in range(130)})
    in_hand, counts = set(), []

    def count(exchange):
        in_hand.add(id(exchange))
        counts.append(len(in_hand))
        try:
            return faults.delay(0.5)(exchange)
        finally:
            in_hand.remove(id(exchange))

    mock.fault(count, role="datanode", op="CREATE", times=None)

    whdfs("put", "many", root)

    assert 1 < max(counts) <= 32
