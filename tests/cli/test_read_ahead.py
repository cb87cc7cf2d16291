"""The next small files are opened while one is read."""

import resource
import threading

import pytest

from mock_namenode import faults
from support.waiting import eventually

FILES = {f"f{n:02}": b"%02d\n" % n for n in range(40)}
MODES = {"once": [], "state": ["--state", "state"], "split": ["--split", "0/1"]}


@pytest.fixture
def tree(hdfs, root):
    for name, data in FILES.items():
        hdfs.write(f"{root}/{name}", data)
    return root


def opened(mock):
    return sorted(r.path.rpartition("/")[2] for r in mock.requests(role="datanode", op="OPEN"))


@pytest.mark.parametrize("mode", MODES.values(), ids=MODES)
def test_files_are_opened_together_and_once_each(whdfs, mock, tree, mode):
    together = threading.Barrier(3, timeout=10)
    mock.fault(faults.before(lambda _: together.wait()), role="datanode", op="OPEN", times=3)

    assert whdfs("read", "--lines", *mode, tree).stdout == b"".join(FILES.values())

    assert not together.broken
    assert opened(mock) == list(FILES)


def test_a_share_opens_no_file_of_another(whdfs, mock, tree):
    assert whdfs("read", "--lines", "--split", "1/4", tree).out.split() == [
        str(n) for n in range(10, 20)
    ]
    assert opened(mock) == list(FILES)[10:20]


def test_a_second_run_opens_only_what_is_new(whdfs, mock, hdfs, tree):
    whdfs("read", "--lines", "--state", "state", tree)
    hdfs.append(f"{tree}/f05", b"more\n")
    hdfs.write(f"{tree}/g", b"new\n")
    mock.clear_requests()

    assert whdfs("read", "--lines", "--state", "state", tree).out == "more\nnew\n"
    assert opened(mock) == ["f05", "g"]


def test_nothing_is_opened_past_a_large_file(whdfs, mock, hdfs, tree):
    hdfs.write(f"{tree}/f05", b"large\n" * 1_000_000)
    early = []
    look = faults.before(lambda _: early.extend(opened(mock)))
    mock.fault(faults.delay(0.2), look, role="datanode", op="OPEN", path=f"{tree}/f05")

    whdfs("read", "--lines", tree)

    assert set(early) - {"f05"} == set(list(FILES)[:5])


@pytest.mark.parametrize(
    ("fault", "op", "words"),
    [
        (faults.flip_reply_bit(), "OPEN", "checksum"),
        (faults.exception("AccessControlException", "not yours"), "GETFILECHECKSUM", "not yours"),
    ],
)
def test_a_failure_is_told_of_its_own_file(whdfs, mock, tree, fault, op, words):
    mock.fault(fault, role="datanode", op=op, path=f"{tree}/f05", times=None)

    result = whdfs("read", "--lines", tree, status=1)

    (message,) = result.err.splitlines()
    assert f"{tree}/f05" in message
    assert words in message
    assert result.stdout.endswith(b"".join(list(FILES.values())[6:]))


def test_a_stream_that_broke_while_it_waited_is_resumed(whdfs, mock, tree):
    cut = mock.fault(faults.cut_reply(1), role="datanode", op="OPEN", path=f"{tree}/f05")

    assert whdfs("read", "--lines", tree).stdout == b"".join(FILES.values())
    assert cut.fired


@pytest.mark.parametrize("is_verified", [True, False])
@pytest.mark.parametrize("change", ["replace", "cut", "delete"])
def test_a_last_line_is_not_lost_if_its_file_changes(whdfs, mock, hdfs, root, change, is_verified):
    path = f"{root}/b"
    hdfs.write(f"{root}/a", "first\n")
    hdfs.write(path, "one\ntwo")

    def meddle(_):
        eventually(
            lambda: any(r.status for r in mock.requests(role="datanode", op="OPEN", path=path))
        )
        if change == "cut":
            hdfs.call("TRUNCATE", path, newlength=0)
        else:
            hdfs.delete(path)
        if change == "replace":
            hdfs.write(path, "another, longer file")

    mock.fault(faults.before(meddle), role="datanode", op="OPEN", path=f"{root}/a")

    result = whdfs("read", "--lines", root, env={"WHDFS_VERIFY": is_verified}, status=None)

    # Unverified, it may have been open, and that line a part of one.
    expected = (0, "first\none\ntwo\n") if is_verified else (1, "first\none\n")
    assert (result.status, result.out) == expected


@pytest.mark.parametrize("command", ["read --lines", "cat", "text"])
def test_nobody_waits_for_files_that_are_not_wanted(whdfs, mock, hdfs, tree, command):
    hdfs.write(f"{tree}/f00", b"line\n" * 500_000)
    stuck = mock.fault(faults.delay(3600), role="datanode", path=f"{tree}/f02", times=None)
    process = whdfs.start(*command.split(), f"{tree}/*")
    stuck.wait()

    process.stdout.close()

    process.wait(timeout=30)
    assert not process.stderr.read()


def test_a_follower_that_is_held_up_leaves_later_files_alone(whdfs, mock, tree):
    missing = faults.exception("IOException", "Could not obtain block")
    fault = mock.fault(missing, role="datanode", op="OPEN", path=f"{tree}/f00", times=None)
    options = ["--follow", "--poll", "1ms", "-D", "whdfs.retry.attempts=1"]
    process = whdfs.start("read", "--lines", *options, tree)
    eventually(lambda: fault.fired > 20)

    assert opened(mock).count("f01") <= 1

    fault.cancel()
    assert [process.stdout.readline() for _ in FILES] == list(FILES.values())


@pytest.mark.parametrize("line", ["read --lines {}", "cat {}/*", "get {} down", "cp {} {}-copy"])
def test_few_descriptors_are_enough(whdfs, mock, tree, line):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    mock.fault(faults.delay(0.002), role="datanode", times=None)
    words = ["-D", "whdfs.retry.attempts=1", *line.replace("{}", tree).split()]

    assert not whdfs.finish(whdfs.start(*words, preexec_fn=limit)).err
