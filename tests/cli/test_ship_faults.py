"""`whdfs ship` neither loses nor repeats a line, whatever dies and whenever."""

import itertools
import random
import shutil

import pytest

from mock_namenode import faults
from support.shipper import Shipper, append, assert_same_lines, kill_at_random, lines
from support.sweep import FAULTS
from support.waiting import eventually

QUICK = ["-D", "whdfs.lease.timeout=0.01", "-D", "whdfs.retry.max-delay=5ms"]
APPEND = ["--append", "--roll-time", "1h"]


@pytest.fixture
def fresh(whdfs, mock, hdfs, root, tmp_path):
    """Makes shippers that share nothing."""
    mock.settings.lease_soft_limit = mock.settings.recovery_time = 0.002
    numbers = itertools.count()

    def make():
        n = next(numbers)
        shipper = Shipper(whdfs, hdfs, tmp_path / str(n), f"{root}/{n}")
        shipper.options = QUICK
        return shipper

    return make


def start_appending(shipper):
    append(shipper.log, lines(0, 1))
    process = shipper.start(*APPEND)
    eventually(lambda: "\nopen " in read_state(shipper))
    return process


def read_state(shipper):
    state = shipper.state / "streams"
    return state.read_text() if state.exists() else ""


@pytest.mark.parametrize("op", ["CREATE", "RENAME"])
def test_a_backlog_goes_side_by_side_and_appears_in_order(fresh, mock, op):
    for n in (1, 2, 3):
        shipper = fresh()
        append(shipper.log, lines(0, 5))
        mock.fault(faults.exception("AccessControlException"), op=op, nth=n)

        shipper.once("--roll-size", 24, status=1)
        assert shipper.stored() in (b"", lines(0, 2), lines(0, 4))

        shipper.once("--roll-size", 24)
        assert list(shipper.files(hidden=True).values()) == [lines(0, 2), lines(2, 2), lines(4, 1)]


@pytest.mark.parametrize("loses_state", [False, pytest.param(True, marks=pytest.mark.long)])
@pytest.mark.parametrize("fate", ["reply lost", "request cut", "lease held", "bit flipped"])
def test_a_kill_during_an_append(fresh, mock, whdfs, fate, loses_state):
    shipper = fresh()
    process = start_appending(shipper)
    kill = faults.before(lambda _: process.kill())
    fault = mock.fault(kill, *FAULTS[fate](), role="datanode", op="APPEND")
    append(shipper.log, lines(1, 2))
    whdfs.finish(process, status=-9)
    if loses_state:
        shutil.rmtree(shipper.state)

    shipper.once()
    fault.release()

    assert b"".join(shipper.files(hidden=True).values()) == lines(0, 3)


def test_half_a_line_after_a_file_that_fails(shipper, mock):
    append(shipper.log, lines(0, 2) + b"half a line")
    mock.fault(faults.flip_request_bit(3), role="datanode", op="CREATE")

    shipper.once("--roll-size", 24)

    assert shipper.stored() == lines(0, 2)


def test_a_copy_of_the_state_sweeps_no_draft_of_the_original(fresh, mock):
    original, clone = fresh(), fresh()
    original.once()
    shutil.copytree(original.state, clone.state)
    clone.destination = original.destination
    append(original.log, lines(0, 2))
    mock.fault(faults.exception("AccessControlException"), op="RENAME")
    original.once(status=1)

    clone.once()
    original.once()

    assert original.stored() == lines(0, 2)


def test_datanodes_force_each_file_to_disk(shipper, mock):
    append(shipper.log, lines(0, 2))

    shipper.once()

    (create,) = mock.requests(role="datanode", op="CREATE")
    assert "SYNC_BLOCK" in create.params["createflag"]


def test_the_whole_directory_is_taken_away_before_the_commit(shipper, mock, hdfs, root):
    append(shipper.log, lines(0, 2))
    take = faults.before(lambda _: hdfs.rename(shipper.destination, f"{root}/taken"))
    mock.fault(take, op="RENAME")

    assert "are sent again" in shipper.once().err
    assert shipper.stored() == lines(0, 2)


def test_a_partition_is_taken_away_before_the_commit(shipper, mock, hdfs, root):
    shipper.destination = f"{root}/out/dt=%Y"
    append(shipper.log, lines(0, 2))
    take = faults.before(lambda _: hdfs.delete(f"{root}/out/{hdfs.list(f'{root}/out')[-1]}"))
    mock.fault(take, op="RENAME")

    assert shipper.once().err == ""
    assert shipper.stored() == lines(0, 2)


def test_a_truncation_during_the_upload(shipper, mock):
    append(shipper.log, lines(0, 50000))
    rewrite = faults.before(lambda _: shipper.log.write_bytes(lines(0, 50000, "next")))
    mock.fault(rewrite, role="namenode", op="CREATE")

    assert "at least 600000 bytes after offset 0 are lost" in shipper.once(status=1).err
    assert list(shipper.files().values()) == [lines(0, 50000, "next")]


def test_logs_that_are_destroyed_during_an_outage(shipper, mock):
    append(shipper.log, lines(0, 1))
    process = shipper.start(*QUICK)
    shipper.await_stored(lines(0, 1))
    outage = mock.fault(faults.exception("SafeModeException", "in safe mode"), times=None)

    append(shipper.log, lines(1, 1))
    shipper.await_reserve(24)
    shipper.log.write_bytes(lines(2, 3))
    shipper.await_reserve(36)
    outage.cancel()

    shipper.await_stored(lines(0, 5))
    shipper.stop(process)
    assert "safe mode" in shipper.status()["last_error"]


def test_once_fails_in_an_outage(shipper, mock):
    append(shipper.log, lines(0, 1))

    with mock.outage():
        assert "cannot connect" in shipper.once(*QUICK, status=1).err

    assert "cannot connect" in shipper.status()["last_error"]


def run_with_kills(shipper, kills, longest_life, options):
    taken = []
    written = kill_at_random(
        shipper, kills, longest_life, options, lambda: taken.extend(shipper.consume().items())
    )
    return written, taken


def check_whole(shipper, written, taken):
    shipper.once()
    taken.extend(shipper.consume().items())

    assert_same_lines(b"".join(data for _, data in taken), written)
    for _, files in itertools.groupby(sorted(taken), lambda file: file[0][:16]):
        stream = b"".join(data for _, data in files).splitlines()
        assert stream == sorted(stream)


@pytest.mark.parametrize("options", [["--roll-size", 2000], APPEND], ids=["files", "append"])
@pytest.mark.parametrize("kills", [10, pytest.param(200, marks=pytest.mark.long)])
def test_random_kills_with_rotation_and_faults(fresh, mock, kills, options):
    shipper, chance = fresh(), random.Random(1)
    names = [name for name in FAULTS if name != "late"] * 2 + ["late"]

    def sometimes(exchange):
        if chance.random() < 0.05:
            return FAULTS[chance.choice(names)]()[0](exchange)
        return exchange.proceed()

    trouble = mock.fault(sometimes, times=None)
    written, taken = run_with_kills(shipper, kills, 0.1 if kills < 100 else 0.4, options)
    trouble.cancel()
    trouble.release()

    check_whole(shipper, written, taken)


@pytest.mark.cluster
@pytest.mark.parametrize("options", [[], APPEND], ids=["files", "append"])
@pytest.mark.parametrize("kills", [5, pytest.param(30, marks=pytest.mark.long)])
def test_random_kills_on_hadoop(shipper, kills, options):
    check_whole(shipper, *run_with_kills(shipper, kills, 1.2, options))
