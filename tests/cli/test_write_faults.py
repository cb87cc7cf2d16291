"""The rolling writer neither loses nor repeats a record."""

import pytest

from mock_namenode import faults
from mock_namenode.messages import Reply
from support.records import Feeder, records, stored
from support.sweep import FAULTS, each_request, mostly_long
from support.waiting import eventually

DATA = records(8, 8)
# Four commits of two records: three into one file, and one into the next.
SMALL = ["--record-size", 8, "--buffer", 32, "--roll-size", 48, "-D", "whdfs.lease.timeout=0.01"]


@pytest.mark.parametrize("first", ["request cut", "reply lost", "lease held", "bit flipped"])
@pytest.mark.parametrize(
    "second",
    mostly_long("reply lost", among=["refused", "reply lost", "request cut", "bit flipped"]),
)
def test_a_fault_at_any_request_of_the_recovery(whdfs, mock, hdfs, root, first, second):
    for n, fault in each_request(mock, second):
        trouble = mock.fault(*FAULTS[first](), role="datanode", op="APPEND")

        whdfs("write", *SMALL, f"{root}/{n}", stdin=DATA[:32])

        trouble.cancel()
        assert stored(hdfs, f"{root}/{n}") == DATA[:32], (n, fault.fired)


def test_an_append_cut_at_any_byte_sends_only_the_rest(whdfs, mock, hdfs, root):
    for at in range(17):
        mock.clear_requests()
        mock.fault(faults.cut_request(at), role="datanode", op="APPEND")

        whdfs("write", *SMALL, f"{root}/{at}", stdin=DATA[:32])

        assert list(hdfs.tree(f"{root}/{at}").values()) == [DATA[:32]]
        again = mock.requests(role="datanode", op="APPEND")[1:]
        assert sum(request.body_length for request in again) == 16 - at


def test_a_late_append_finds_nothing(whdfs, mock, hdfs, root):
    writer = Feeder(whdfs, "--lines", root)
    first = writer.commit(b"one\n")
    fault = mock.fault(faults.late(), role="datanode", op="APPEND")

    second = writer.commit(b"two\n")
    fault.release()

    writer.commit(b"three\n")
    assert second["path"] == first["path"] + "_r1"
    assert list(hdfs.tree(root).values()) == [b"one\ntwo\nthree\n"]


def test_appends_may_come_to_be_refused(whdfs, mock, hdfs, root):
    writer = Feeder(whdfs, "--lines", root)
    writer.commit(b"one\n")
    path = writer.commit(b"two\n")["path"]
    hdfs.call("SETREPLICATION", path, replication=3)
    mock.settings.replication, mock.settings.lease_soft_limit = 3, 60

    writer.commit(b"three\n")
    writer.commit(b"four\n")

    writer.finish()
    assert list(hdfs.tree(root).values()) == [b"one\ntwo\nthree\nfour\n"]


def test_a_server_without_append(whdfs, mock, hdfs, root):
    mock.settings.disabled_ops = {"APPEND"}

    whdfs("write", *SMALL, root, stdin=DATA)

    assert list(hdfs.tree(root).values()) == [DATA[:48], DATA[48:]]


@pytest.mark.parametrize(
    "trouble",
    [
        faults.refuse(),
        faults.exception("SafeModeException", "in safe mode"),
        faults.exception("IllegalArgumentException", "java.net.UnknownHostException: nn"),
        faults.respond(Reply.html(404, "Not Found")),
    ],
)
def test_an_outage_is_waited_out(whdfs, mock, hdfs, root, trouble):
    writer = Feeder(whdfs, "-D", "whdfs.retry.max-delay=2ms", "--lines", root)
    writer.commit(b"one\n")
    fault = mock.fault(trouble, times=None)

    writer.send(b"two\n")
    eventually(lambda: fault.fired > 30)
    fault.cancel()

    assert "trying again" in writer.finish().err
    assert stored(hdfs, root) == b"one\ntwo\n"


def test_a_dead_cluster_fails_before_any_input_is_taken(whdfs, mock, root, tmp_path):
    (tmp_path / "in").write_text("one\n")
    with mock.outage(), (tmp_path / "in").open() as source:
        result = whdfs.finish(whdfs.start("write", "--lines", root, stdin=source), None, status=1)
        assert source.read() == "one\n"
    assert "cannot connect" in result.err


def test_lasting_damage_fails_and_leaves_only_good_records(whdfs, mock, hdfs, root):
    mock.fault(faults.flip_request_bit(3), role="datanode", op="APPEND", times=None)

    result = whdfs("write", *SMALL, root, stdin=DATA, status=1)

    assert "only the first 2 records are known to be stored" in result.err
    assert stored(hdfs, root) == DATA[:16]


def test_another_programs_bytes_are_never_cut_off(whdfs, mock, hdfs, root):
    writer = Feeder(whdfs, "--lines", root)
    hdfs.append(writer.commit(b"one\n")["path"], b"foreign\n")

    writer.send(b"two\n")

    assert "somebody else" in writer.finish(status=1).err
    assert stored(hdfs, root).startswith(b"one\nforeign\n")


def test_a_late_truncate_finds_nothing(whdfs, mock, hdfs, root):
    writer = Feeder(whdfs, "--lines", root)
    writer.commit(b"one\n")
    mock.fault(faults.flip_request_bit(), role="datanode", op="APPEND")
    late = mock.fault(faults.late(), op="TRUNCATE")

    writer.commit(b"two\n")
    late.release()

    writer.commit(b"three\n")
    assert (late.fired, stored(hdfs, root)) == (1, b"one\ntwo\nthree\n")


def test_the_checksum_of_a_stale_replica_cuts_nothing(whdfs, mock, hdfs, root):
    writer = Feeder(whdfs, "--lines", root)
    stale = Reply.json(hdfs.call("GETFILECHECKSUM", writer.commit(b"one\n")["path"]))
    fault = mock.fault(faults.respond(stale), role="datanode", op="GETFILECHECKSUM")

    writer.commit(b"two\n")

    assert (fault.fired, mock.requests(op="TRUNCATE")) == (1, [])
    assert stored(hdfs, root) == b"one\ntwo\n"


def test_damaged_records_that_a_consumer_takes_away_are_sent_again(whdfs, mock, hdfs, root):
    writer = Feeder(whdfs, "--lines", f"{root}/in")
    path = writer.commit(b"one\n")["path"]
    mock.fault(faults.flip_request_bit(), role="datanode", op="APPEND")
    mock.fault(faults.before(lambda _: hdfs.rename(path, f"{root}/taken")), op="OPEN")

    writer.commit(b"two\n")

    assert stored(hdfs, f"{root}/in") == b"two\n"


def test_a_file_that_cannot_be_cut_is_replaced(whdfs, mock, hdfs, root):
    writer = Feeder(whdfs, "--lines", root)
    writer.commit(b"one\n")
    mock.fault(faults.flip_request_bit(), role="datanode", op="APPEND")
    mock.fault(faults.exception("AlreadyBeingCreatedException"), op="TRUNCATE", times=None)

    writer.commit(b"two\n")
    writer.commit(b"three\n")

    assert "a copy replaces it" in writer.finish().err
    assert stored(hdfs, root) == b"one\ntwo\nthree\n"


def test_a_consumer_may_take_the_directory_with_the_draft(whdfs, mock, hdfs, root):
    mock.fault(faults.before(lambda _: hdfs.rename(f"{root}/in", f"{root}/taken")), op="RENAME")

    whdfs("write", "--lines", f"{root}/in", stdin="one\n")

    assert (stored(hdfs, f"{root}/in"), stored(hdfs, f"{root}/taken")) == (b"one\n", b"")


def test_a_draft_that_an_outage_broke_is_removed_afterwards(whdfs, mock, hdfs, root):
    outage = faults.before(lambda _: mock.fault(faults.refuse(), times=40))
    mock.fault(outage, faults.cut_request(2), role="datanode", op="CREATE")

    whdfs("write", "-D", "whdfs.retry.max-delay=1ms", "--lines", root, stdin="one\n")

    assert list(hdfs.tree(root).values()) == [b"one\n"]
