"""`whdfs ship` knows which file is which."""

import gzip
import os
import shutil
import time

import pytest

from support.shipper import append, assert_same_lines, copytruncate, lines
from support.waiting import eventually

GLOBS = ["app.log*", "app.log"]


@pytest.fixture
def old(shipper):
    """The name that the log is rotated to."""
    return shipper.logs / "app.log.1"


@pytest.mark.parametrize("glob", GLOBS)
def test_rename_while_stopped(shipper, old, glob):
    shipper.glob = glob
    append(shipper.log, lines(0, 2))
    shipper.once()
    append(shipper.log, lines(2, 2))
    shipper.log.rename(old)
    append(shipper.log, lines(5, 2))
    shipper.once()
    append(old, lines(4, 1))
    old.rename(f"{shipper.log}.2")

    assert shipper.once().err == ""
    assert_same_lines(shipper.stored(), lines(0, 7))


@pytest.mark.parametrize("glob", GLOBS)
def test_rename_while_running_with_late_writes(shipper, old, glob):
    shipper.glob = glob
    with shipper.log.open("ab", buffering=0) as writer:
        process = shipper.start("--settle", 0)
        writer.write(lines(0, 2) + b"li")
        shipper.await_stored(lines(0, 2))
        shipper.log.rename(old)
        append(shipper.log, lines(3, 1))
        shipper.await_stored(lines(0, 2) + lines(3, 1))
        writer.write(b"ne 000002\n")

    shipper.await_stored(lines(0, 4))
    assert shipper.stop(process).err == ""


@pytest.mark.parametrize("leave", [os.remove, lambda log: log.rename(log.parents[1] / "away")])
def test_a_file_that_is_held_open_is_read_to_its_end(shipper, leave):
    with shipper.log.open("ab", buffering=0) as writer:
        process = shipper.start()
        writer.write(lines(0, 1))
        shipper.await_stored(lines(0, 1))
        leave(shipper.log)
        writer.write(lines(1, 1))

        shipper.await_stored(lines(0, 2))
    assert "gap" not in shipper.stop(process).err


@pytest.mark.parametrize("glob", GLOBS)
@pytest.mark.parametrize("regrown", [0, 1, 9])
def test_copytruncate_while_stopped(shipper, old, glob, regrown):
    shipper.glob = glob
    append(shipper.log, lines(0, 3))
    shipper.once()
    append(shipper.log, lines(3, 2))
    copytruncate(shipper.log, old)
    append(shipper.log, lines(5, regrown))

    result = shipper.once()

    assert_same_lines(shipper.stored(), lines(0, 5 + regrown))
    assert f"possible gap in {shipper.log}: it was truncated" in result.err
    assert "after offset 60" in result.err


def test_a_copy_is_not_shipped_before_the_truncation(shipper, old):
    append(shipper.log, lines(0, 2))
    process = shipper.start()
    shipper.await_stored(lines(0, 2))
    shutil.copyfile(shipper.log, old)
    append(shipper.log, lines(2, 1))  # the copy lacks this one
    shipper.await_stored(lines(0, 3))

    shipper.log.write_bytes(lines(3, 1))
    shipper.await_stored(lines(0, 4))
    shipper.stop(process)
    shipper.once()

    assert_same_lines(shipper.stored(), lines(0, 4))


@pytest.mark.long
def test_a_copy_that_takes_long_to_reach_the_disk(shipper, old):
    append(shipper.log, lines(0, 2))
    shipper.once()
    with old.open("wb", buffering=0) as copy:  # as logrotate holds it during its fsync
        copy.write(lines(0, 2))
        eventually(lambda: time.time() - old.stat().st_ctime > 5.1)
        process = shipper.start()
        append(shipper.log, lines(2, 1))
        shipper.await_stored(lines(0, 3))
        shipper.log.write_bytes(lines(3, 1))
    shipper.stop(process)
    shipper.once()

    assert_same_lines(shipper.stored(), lines(0, 4))


def test_the_hole_after_copytruncate_is_left_out(shipper, old):
    with shipper.log.open("wb", buffering=0) as writer:  # without O_APPEND
        for n in range(3):
            writer.write(lines(n * 1000, 999))
            shipper.once()
            writer.write(lines(n * 1000 + 999, 1))
            copytruncate(shipper.log, f"{old}{n}")
    shipper.once()

    assert_same_lines(shipper.stored(), lines(0, 3000))


def test_lines_that_wait_outlive_their_file(shipper):
    append(shipper.log, lines(0, 1000))
    shipper.once()
    append(shipper.log, lines(1000, 2))
    process = shipper.start("--roll-time", "1h")
    shipper.await_reserve(12024)
    shipper.kill(process)
    shipper.log.write_bytes(lines(1002, 1))

    assert "after offset 12024 may be lost" in shipper.once().err
    assert_same_lines(shipper.stored(), lines(0, 1003))
    assert not list((shipper.state / "reserve").iterdir())


def test_half_a_line_at_the_end_of_a_full_reserve_is_not_shipped(shipper):
    append(shipper.log, lines(0, 3))
    process = shipper.start("--roll-time", "1h", "--reserve", "30")
    eventually(lambda: [f.stat().st_size for f in shipper.state.glob("reserve/*")] == [30])
    shipper.stop(process)
    shipper.log.unlink()

    result = shipper.once(status=None)

    assert shipper.stored() == lines(0, 2)
    assert "gap" in result.err


def test_a_damaged_reserve_is_a_gap_and_is_not_shipped(shipper):
    append(shipper.log, lines(0, 2))
    process = shipper.start("--roll-time", "1h")
    shipper.await_reserve(24)
    shipper.kill(process)
    (reserve,) = (shipper.state / "reserve").iterdir()
    reserve.write_bytes(lines(0, 1) + bytes(12))
    shipper.log.write_bytes(lines(2, 1))

    assert "at least 24 bytes after offset 0 are lost" in shipper.once(status=1).err
    assert shipper.stored() == lines(2, 1)


@pytest.mark.parametrize("destroy", [os.remove, lambda log: os.truncate(log, 0)])
def test_bytes_that_were_seen_and_destroyed_are_reported(shipper, destroy):
    append(shipper.log, lines(0, 1) + b"half")
    shipper.once()
    destroy(shipper.log)

    assert "at least 4 bytes after offset 12 are lost" in shipper.once(status=1).err
    assert "gap" not in shipper.once().err
    assert shipper.status().items() >= {"gaps": 1, "gap_bytes": 4}.items()


@pytest.mark.parametrize("head", [b"", lines(0, 400, "head")], ids=["other", "same first 4 KB"])
def test_a_new_file_with_the_old_name_and_inode(shipper, head):
    append(shipper.log, head + lines(0, 2))
    shipper.once()

    shipper.log.write_bytes(head + lines(2, 2))
    shipper.once()

    assert_same_lines(shipper.stored(), head * 2 + lines(0, 4))


def test_the_same_content_on_a_new_device_and_inode(shipper, tmp_path):
    append(shipper.log, lines(0, 2))
    shipper.once()
    state = shipper.state / "streams"
    state.write_text(state.read_text().replace(f"file {shipper.log.stat().st_dev} ", "file 1 "))
    shipper.logs = shutil.copytree(shipper.logs, tmp_path / "restored")
    shipper.log.unlink()
    append(shipper.logs / "app.log", lines(2, 1))

    assert shipper.once().err == ""
    assert shipper.stored() == lines(0, 3)


def test_a_file_that_comes_back(shipper, tmp_path):
    append(shipper.log, lines(0, 1))
    shipper.once()
    shipper.log.rename(tmp_path / "away")
    shipper.once()
    append((tmp_path / "away").rename(shipper.log), lines(1, 1))

    shipper.once()

    assert shipper.stored() == lines(0, 2)


def test_a_short_file_may_say_the_same_as_one_that_is_gone(shipper, tmp_path):
    append(shipper.log, b"OK\n")
    shipper.once()
    shipper.log.rename(tmp_path / "away")
    shipper.once()
    append(shipper.log, b"OK\n")

    shipper.once()

    assert shipper.stored() == b"OK\nOK\n"


def test_two_live_files_with_the_same_start(shipper):
    shipper.glob = "*.log"
    head = lines(0, 400, "head")
    for name in "ab":
        append(shipper.logs / f"{name}.log", head)
    shipper.once()
    for n, name in enumerate("ab"):
        append(shipper.logs / f"{name}.log", lines(n, 1))
    shipper.once()

    assert_same_lines(shipper.stored(), head * 2 + lines(0, 2))


def test_a_file_of_20_bytes_grows_and_is_rotated(shipper, old):
    banner = b"twenty bytes long..\n"
    append(shipper.log, banner)
    shipper.once()
    append(shipper.log, lines(0, 1))
    shipper.log.rename(old)
    append(shipper.log, banner + lines(1, 1))

    shipper.once()

    assert_same_lines(shipper.stored(), banner * 2 + lines(0, 2))


def test_a_power_cut_takes_bytes_that_were_seen_but_not_shipped(shipper):
    append(shipper.log, lines(0, 2) + b"half")
    shipper.once()
    os.truncate(shipper.log, 24)
    append(shipper.log, lines(2, 1))

    assert "4 bytes after offset 24 are lost" in shipper.once(status=1).err

    assert shipper.stored() == lines(0, 3)


def test_half_a_line_at_a_kill(shipper):
    append(shipper.log, lines(0, 1) + b"line 00")
    process = shipper.start()
    shipper.await_stored(lines(0, 1))
    shipper.kill(process)
    shipper.once()
    append(shipper.log, b"0001\n")

    shipper.once()

    assert list(shipper.files().values()) == [lines(0, 1), lines(1, 1)]


def test_a_last_line_that_never_gets_its_newline(shipper, old):
    shipper.options = ["--settle", 0]
    with shipper.log.open("ab", buffering=0) as writer:
        writer.write(b"one\nlast")
        shipper.log.rename(old)
        os.link(old, shipper.log)
        shipper.once()
        shipper.log.unlink()
        shipper.once()
        assert shipper.stored() == b"one\n"

    shipper.once()
    shipper.once()

    assert shipper.stored() == b"one\nlast\n"


def test_a_last_line_of_a_file_that_is_not_rotated(shipper):
    append(shipper.log, b"last")
    os.utime(shipper.log, (1e9, 1e9))

    shipper.once("--line-wait", "forever")
    assert shipper.stored() == b""
    shipper.once()
    assert shipper.stored() == b"last\n"


@pytest.mark.parametrize("options", [[], ["--include", "(a|l)+"]])
def test_a_line_of_1_mb(shipper, options):
    data = lines(0, 1) + b"a" * (1 << 20) + b"\n" + lines(1, 1)
    append(shipper.log, data)

    shipper.once(*options)

    assert shipper.stored() == data


def test_a_line_past_the_limit_holds_up_its_file_alone(shipper):
    append(shipper.log, lines(0, 1) + b"a" * 100 + b"\n")
    append(shipper.logs / "app.logger", lines(1, 1))

    result = shipper.once("-D", "whdfs.record.max-size=99", status=1)

    assert "at offset 12: the line is longer than whdfs.record.max-size" in result.err
    assert_same_lines(shipper.stored(), lines(0, 2))
    shipper.once("-D", "whdfs.record.max-size=100")
    assert len(shipper.stored()) == 125


def test_links_pipes_and_compressed_rotations(shipper):
    append(shipper.log, lines(0, 1))
    (shipper.logs / "app.log.link").symlink_to(shipper.log)
    os.mkfifo(shipper.logs / "app.log.pipe")
    (shipper.logs / "app.log.2.gz").write_bytes(gzip.compress(lines(0, 500)))

    assert "app.log.2.gz is compressed" in shipper.once().err
    assert shipper.once().err == ""
    assert shipper.stored() == lines(0, 1)


def test_a_link_that_moves_on_to_the_next_file(shipper):
    first, second = shipper.logs / "monday", shipper.logs / "tuesday"
    append(first, lines(0, 1))
    shipper.log.symlink_to(first)
    shipper.once()
    append(first, lines(1, 1))
    append(second, lines(3, 1))
    shipper.log.unlink()
    shipper.log.symlink_to(second)
    shipper.once()
    append(first, lines(2, 1))

    assert shipper.once().err == ""
    assert_same_lines(shipper.stored(), lines(0, 4))


def test_a_file_whose_pattern_is_taken_out_is_left_until_that_is_back(shipper):
    append(shipper.log, lines(0, 1))
    shipper.once()
    append(shipper.log, lines(1, 1))

    shipper.glob = "other.log"
    shipper.once()
    assert shipper.stored() == lines(0, 1)

    shipper.glob = "app.*"
    shipper.once()
    assert shipper.stored() == lines(0, 2)


def test_a_deleted_file_is_let_go(shipper):
    append(shipper.log, b"one\nlast")
    process = shipper.start()
    shipper.await_stored(b"one\n")

    shipper.log.unlink()

    shipper.await_stored(b"one\nlast\n")
    eventually(lambda: shipper.status()["files"] == {})
    assert shipper.stop(process).err == ""
