"""Work that runs side by side looks just as if it had run in order."""

import random
import signal
import threading

import pytest

from mock_namenode import faults
from mock_namenode.messages import Reply
from support.shell import ME

DIRECTORIES = ["a/b/c", "a/d", "e/b", "e/locked/in", "foreign/mine", "z"]
FILES = ["a/f", "a/b/f", "a/b/c/f", "e/f", "e/b/f", "e/locked/f", "foreign/mine/f", "g"]

LINES = [
    "-ls -R a missing e '*/b' g",
    "-du '*' missing",
    "-count e/locked a missing '*/*'",
    "-find . -name f",
    "-checksum g a '*/f' e/locked/f",
    "-getfacl -R .",
    "-chmod -R u+rwx,o-r .",
    "-chmod -R 600 a e",
    "-chmod -R u+x,g+X a a/b g g",
    "-chgrp -R staff .",
    "-setfacl -R -m user::r--,user:bob:r-- a",
    "-setrep 2 . a",
    "-mkdir n n/m x/y n/m/o a n",
    "-mkdir -p n/m/o g/x n a",
    "-touch -t 20200101:000000 a/f n n x/y foreign/new",
    "-rm -r a/b/f a a/f missing foreign/mine e g",
    "-rmdir e/locked a/d a/d z a/b",
    "-mv a/f e/f a/b e/b a z/f g z",
    "-truncate 1 g a/f e/f",
]


def make_tree(hdfs, home):
    alice = hdfs.as_user("alice")
    hdfs.call("SETOWNER", hdfs.mkdir(home), owner="alice")
    for name in DIRECTORIES:
        alice.mkdir(f"{home}/{name}")
    for name in FILES:
        alice.write(f"{home}/{name}", b"x" * (name == "g"), replication=1)
    hdfs.call("SETPERMISSION", f"{home}/e/locked", permission="0")
    hdfs.call("SETOWNER", f"{home}/foreign", owner="bob")


def describe(hdfs, path):
    fields = ("permission", "owner", "group", "replication", "length", "aclBit")
    return {
        status["pathSuffix"]: (
            [status.get(field) for field in fields],
            status["type"] == "DIRECTORY" and describe(hdfs, f"{path}/{status['pathSuffix']}"),
        )
        for status in hdfs.statuses(path)
    }


@pytest.mark.parametrize("line", LINES)
def test_output_and_end_state_are_those_of_a_run_in_order(dfs, hdfs, root, server, line):
    home, outcomes = f"{root}/alice", []
    delays = random.Random(line)
    for requests in (1, 64):
        if requests == 1 or not line.startswith(
            ("-ls", "-du", "-count", "-find", "-check", "-get")
        ):
            hdfs.delete(home)
            make_tree(hdfs, home)
        if requests > 1 and server.is_mock:
            server.fault(lambda x: faults.delay(delays.random() / 200)(x), times=None)
        result = dfs.run(line, user="alice", env={"WHDFS_REQUESTS": requests}, status=None)
        outcomes.append((result.status, result.out, result.err, describe(hdfs, home)))
    assert outcomes[1] == outcomes[0]


def test_a_tree_is_entered_once_its_mode_allows(dfs, hdfs, root):
    make_tree(hdfs, f"{root}/alice")
    dfs("-chmod -R 700 e", user="alice")
    assert hdfs.stat(f"{root}/alice/e/locked/in")["permission"] == "700"


def test_nothing_below_a_directory_that_failed_is_changed(dfs, hdfs, root):
    make_tree(hdfs, f"{root}/alice")
    assert len(dfs.run("-chmod -R 700 .", user="alice", status=1).err.splitlines()) == 1
    assert hdfs.stat(f"{root}/alice/foreign/mine")["permission"] == "755"
    assert hdfs.stat(f"{root}/alice/z")["permission"] == "700"


@pytest.mark.parametrize(
    ("line", "op"),
    [
        ("-ls -R", "LISTSTATUS_BATCH"),
        ("-ls -C a b c", "LISTSTATUS_BATCH"),
        ("-ls -d '*/f*'", "LISTSTATUS_BATCH"),
        ("-stat a b c", "GETFILESTATUS"),
        ("-du", "GETCONTENTSUMMARY"),
        ("-chmod -R 700 .", "SETPERMISSION"),
        ("-rm -r a b c", "DELETE"),
        ("-cat '?/f*'", "OPEN"),
        ("-text '?/f*'", "OPEN"),
        ("-mv '?/f*' .", "RENAME"),
    ],
)
def test_requests_are_in_flight_together(dfs, mock, line, op):
    dfs.make({f"{name}/f{name}": b"" for name in "abc"})
    together = threading.Barrier(3, timeout=10)
    path = f"{dfs.home}/?" + "/f?" * (op in ("RENAME", "OPEN"))
    fault = mock.fault(faults.before(lambda _: together.wait()), op=op, path=path, times=3)
    dfs(line)
    assert fault.fired == 3
    assert not together.broken


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("-ls -R d", 1),
        ("-du -s d", 1),
        ("-du d", 2),
        ("-count d", 1),
        ("-df", 1),
        ("-checksum d/f", 2),
        ("-head d/f", 3),
        ("-tail d/f", 3),
        ("-text d/f", 5),
        ("-test -r d", 1),
        ("-touch d/f", 1),
        ("-setfattr -n user.a d", 1),
        ("-getfattr -d d", 1),
        ("-setfacl -m user:bob:r-- d", 1),
        ("-rm -r -skipTrash d", 2),
        ("-mv d e", 3),
    ],
)
def test_a_sole_operand_is_not_looked_up_in_vain(dfs, mock, line, count):
    dfs.make({"d/f": b"1"})
    dfs(line)
    assert len(mock.requests()) == count


def test_each_policy_is_asked_for_once(dfs, mock, ec_dir):
    for name in "abc":
        mock.hdfs.write(f"{ec_dir}/{name}", b"")
    assert "".join(dfs(f"-ls -e {ec_dir}")).count(" XOR-2-1-1024k ") == 3
    assert len(mock.requests()) == 1 + 3


def test_an_uncertain_change_is_not_sent_again_by_the_longer_route(dfs, mock):
    dfs.make({"d/": None})
    mock.fault(faults.refuse(), op="DELETE")
    mock.fault(faults.exception("IOException"), op="GETFILESTATUS", nth=2)
    assert "may or may not" in dfs.fails("-rm -r -skipTrash d")
    assert len(mock.requests(op="DELETE")) == 1


def test_what_was_deleted_is_told_after_a_signal(dfs, whdfs, mock):
    dfs.make({"a": b"", "c/d": b""})
    stuck = mock.fault(faults.delay(30), faults.refuse(), op="DELETE", path="*/a")
    # c waits for c/d, so by then the client has had the reply for that.
    last = mock.fault(faults.delay(30), faults.refuse(), op="DELETE", path="*/c")
    process = dfs.start("-rm -r a c/d c")
    stuck.wait()
    last.wait()
    process.send_signal(signal.SIGINT)
    assert whdfs.finish(process, status=-signal.SIGINT).out == "Deleted c/d\n"


def test_big_directories_are_read_ahead_in_slices(dfs, mock):
    entry = '{"pathSuffix":"%05d","type":"FILE","length":0,"owner":"","group":"","permission":"0"}'
    entries = ",".join(entry % i for i in range(9000))
    page = f'{{"FileStatuses":{{"FileStatus":[{entries}]}},"remainingEntries":0}}'
    reply = Reply(200, page.encode())
    dfs.make({f"{name}/": None for name in "abcdefghijkl"})
    mock.fault(faults.respond(reply), path=f"*/{ME}/?", times=None)
    assert dfs("-ls -R -C") == [
        name + suffix
        for name in "abcdefghijkl"
        for suffix in ["", *map("/{:05}".format, range(9000))]
    ]
    assert len(mock.requests()) == 13
