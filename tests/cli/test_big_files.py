"""Uploads in parts, downloads in ranges, and going on with both. Here 1 KB counts as big."""

import hashlib
import os
import random
import re
import signal
import struct
import time

import pytest

from mock_namenode import faults
from support.spool import backdate, local_tree
from support.sweep import each_request, mostly_long, run_killed

BLOCK = 1024
DATA = random.Random(1).randbytes(2 * BLOCK + 700)
OTHER = random.Random(2).randbytes(len(DATA))
ONE_STREAM = {"WHDFS_STREAMS": 1}
PUT = ["put", "-D", f"dfs.blocksize={BLOCK}"]


@pytest.fixture(autouse=True)
def local(whdfs, tmp_path):
    """Its parts stand for big ones, which take no shortcuts."""
    whdfs.env |= {"WHDFS_PART_SIZE": BLOCK, "WHDFS_DATANODE_SHORTCUTS": "false"}
    (tmp_path / "a").write_bytes(DATA)
    return tmp_path / "a"


@pytest.fixture
def stored(hdfs, root):
    return hdfs.write(f"{root}/a", DATA, blocksize=2 * BLOCK)


@pytest.fixture
def down(tmp_path):
    (tmp_path / "down").mkdir()
    return tmp_path / "down"


def fingerprint(text):
    return hashlib.md5(text.encode()).hexdigest()[:16]


def blocks(hdfs, path):
    found = hdfs.call("GET_BLOCK_LOCATIONS", path)["LocatedBlocks"]["locatedBlocks"]
    return [block["block"]["numBytes"] for block in found]


def sent_offsets(mock):
    """Of the parts; the empty file that they are joined onto adds a 0."""
    creates = mock.requests(role="datanode", op="CREATE")
    return sorted(int(request.path.split("-")[-2]) for request in creates)


def asked_offsets(mock):
    return sorted(int(r.params.get("offset", 0)) for r in mock.requests(role="namenode", op="OPEN"))


def kill_put(whdfs, mock, root, number=signal.SIGKILL):
    """Leaves the first two parts."""

    def start():
        return whdfs.start(*PUT, "a", root, env=ONE_STREAM)

    assert run_killed(mock, start, number=number, role="datanode", op="CREATE", nth=3)
    mock.clear_requests()


def kill_get(whdfs, mock, stored, down, number=signal.SIGKILL):
    """Leaves the first two ranges."""

    def start():
        return whdfs.start("get", stored, down, env=ONE_STREAM)

    assert run_killed(mock, start, number=number, role="datanode", op="OPEN", nth=3)
    mock.clear_requests()


@pytest.mark.parametrize(("size", "part"), [(2 * BLOCK, 1), (7 * BLOCK + 1, BLOCK + 1)])
def test_parts_give_the_layout_and_checksum_of_a_plain_upload(whdfs, hdfs, root, local, size, part):
    data = random.Random(size).randbytes(size)
    local.write_bytes(data)
    plain = hdfs.write(f"{root}/plain", data, blocksize=BLOCK)

    result = whdfs(*PUT, "--debug", "a", root, env={"WHDFS_PART_SIZE": part})

    assert "op=CONCAT" in result.err
    assert hdfs.tree(root) == {"a": data, "plain": data}
    assert hdfs.list(root) == ["a", "plain"]
    assert blocks(hdfs, f"{root}/a") == blocks(hdfs, plain)
    assert hdfs.checksum(f"{root}/a") == hdfs.checksum(plain)
    for key in ("blockSize", "replication", "permission", "owner", "group"):
        assert hdfs.stat(f"{root}/a")[key] == hdfs.stat(plain)[key]
    hdfs.append(f"{root}/a", b"more")
    assert hdfs.read(f"{root}/a") == data + b"more"


def test_parts_inherit_a_default_acl_as_a_plain_upload_does(whdfs, hdfs, root):
    hdfs.call("MODIFYACLENTRIES", root, aclspec="default:user:bob:rw-")

    whdfs(*PUT, "a", root)
    whdfs(*PUT, "a", f"{root}/plain", env={"WHDFS_PART_SIZE": "1G"})

    assert hdfs.call("GETACLSTATUS", f"{root}/a") == hdfs.call("GETACLSTATUS", f"{root}/plain")


def test_many_parts_are_joined_in_short_requests(whdfs, hdfs, root, local):
    local.write_bytes(DATA * 8)
    deep = hdfs.mkdir(f"{root}/{'%' * 200}")

    log = whdfs(*PUT, "--debug", "a", deep).err

    urls = re.findall(r"\S+op=CONCAT\S+", log)
    assert len(urls) > 1
    assert max(map(len, urls)) < 8000
    assert hdfs.tree(deep) == {"a": DATA * 8}


@pytest.mark.parametrize("place", ["zone", "comma", pytest.param("ec_dir", marks=pytest.mark.ec)])
def test_where_parts_cannot_be_joined_none_is_sent(whdfs, hdfs, root, local, request, place):
    directory = hdfs.mkdir(f"{root}/a,b") if place == "comma" else request.getfixturevalue(place)
    local.write_bytes(DATA * 500)

    log = whdfs("put", "-D", "dfs.blocksize=1m", "--debug", "a", directory).err
    whdfs("get", f"{directory}/a", "b", env={"WHDFS_PART_SIZE": "512K"})

    assert "tmp-v1-" not in log
    assert hdfs.tree(directory) == {"a": DATA * 500}
    assert local.with_name("b").read_bytes() == DATA * 500


def test_a_refused_concat_leads_to_one_piece(whdfs, mock, hdfs, root):
    mock.settings.disabled_ops = {"CONCAT"}

    whdfs(*PUT, "a", root)

    assert hdfs.list(root) == ["a"]
    assert hdfs.read(f"{root}/a") == DATA


def test_parts_joined_out_of_order_are_not_published(whdfs, mock, hdfs, root):
    def reverse(request):
        request.params["sources"] = ",".join(reversed(request.params["sources"].split(",")))

    mock.fault(faults.before(reverse), op="CONCAT")

    whdfs(*PUT, "a", root)

    assert hdfs.tree(root) == {"a": DATA}


def test_a_quota_of_names_that_fits_one_file_is_enough(whdfs, hdfs, root):
    hdfs.call("SETQUOTA", root, namespacequota=3)

    whdfs(*PUT, "a", root)

    assert hdfs.tree(root) == {"a": DATA}


def test_a_directory_that_a_stranger_made_is_not_used(whdfs, hdfs, root):
    trap = hdfs.mkdir(f"{root}/.whdfs-tmp-v1-{fingerprint(f'{hdfs.user}/a')}", permission=777)
    hdfs.call("SETOWNER", trap, owner="mallory")

    log = whdfs(*PUT, "--debug", "a", root).err

    assert f"{trap}?op=GETFILESTATUS" in log
    assert f"{trap}/" not in log
    assert hdfs.tree(root) == {"a": DATA}


@pytest.mark.parametrize("block_size", [BLOCK, 2 * BLOCK])
def test_cp_checks_its_source_whatever_the_blocks(whdfs, mock, hdfs, root, stored, block_size):
    mock.fault(faults.flip_reply_bit(7), role="datanode", op="OPEN")

    whdfs("cp", "-D", f"dfs.blocksize={block_size}", stored, f"{root}/b")

    assert hdfs.tree(root) == {"a": DATA, "b": DATA}
    assert bool(mock.requests(op="CONCAT")) == (block_size == 2 * BLOCK)


@pytest.mark.parametrize("name", mostly_long("reply cut"))
def test_reading_ahead_survives_a_fault_at_any_request(whdfs, mock, stored, name):
    whdfs.env |= {"WHDFS_STREAMS": 2, "WHDFS_PART_SIZE": 2 * BLOCK}
    for n, _ in each_request(mock, name):
        assert whdfs("cat", stored).stdout == DATA, n
    assert {BLOCK + 1, 2 * BLOCK + 2} <= set(asked_offsets(mock))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_second_put_sends_only_what_is_missing(whdfs, mock, hdfs, root, number):
    kill_put(whdfs, mock, root, number)
    assert sorted(hdfs.tree(root).values()) == sorted([DATA[:BLOCK], DATA[BLOCK : 2 * BLOCK]])

    whdfs(*PUT, "a", root)

    assert sent_offsets(mock) == [0, 2 * BLOCK]
    assert hdfs.list(root) == ["a"]
    assert hdfs.read(f"{root}/a") == DATA


@pytest.mark.parametrize(
    "outage", [faults.refuse(), faults.bad_gateway(), faults.exception("IOException")]
)
def test_an_outage_keeps_the_finished_parts(whdfs, mock, hdfs, root, outage):
    fault = mock.fault(outage, role="datanode", op="CREATE", nth=3, times=None)
    whdfs(*PUT, "a", root, env=ONE_STREAM | {"WHDFS_RETRY_ATTEMPTS": 1}, status=1)
    fault.cancel()
    mock.clear_requests()

    whdfs(*PUT, "a", root)

    assert sent_offsets(mock) == [0, 2 * BLOCK]
    assert hdfs.tree(root) == {"a": DATA}


def test_a_second_upload_sends_only_what_is_missing(spool, mock, hdfs, root):
    options = ["-D", f"dfs.blocksize={BLOCK}", "-D", "whdfs.streams=1"]
    spool.add({"a": DATA})
    assert spool.run_killed(mock, *options, role="datanode", op="CREATE", nth=3)
    mock.clear_requests()

    spool.run(*options)

    assert sent_offsets(mock) == [0, 2 * BLOCK]
    assert spool.batches() == [{"a": DATA}]
    assert list(hdfs.tree(root).values()) == [DATA]


def test_an_interrupt_before_any_part_is_done_leaves_nothing(whdfs, mock, hdfs, root, down):
    def put():
        return whdfs.start(*PUT, "a", root, env=ONE_STREAM)

    def get():
        return whdfs.start("get", hdfs.write(f"{root}/b", DATA), down, env=ONE_STREAM)

    assert run_killed(mock, put, True, signal.SIGINT, role="datanode", op="CREATE")
    assert hdfs.list(root) == []
    assert run_killed(mock, get, False, signal.SIGINT, role="datanode", op="OPEN")
    assert local_tree(down) == {}


@pytest.mark.parametrize("verify", ["true", "false"])
@pytest.mark.parametrize("keeps_time", [False, True])
def test_parts_of_a_changed_source_are_not_used(whdfs, mock, hdfs, root, local, keeps_time, verify):
    kill_put(whdfs, mock, root)
    before = local.stat()
    local.write_bytes(OTHER)
    os.utime(local, ns=(0, before.st_mtime_ns + (0 if keeps_time else 10**9)))

    whdfs(*PUT, "a", root, env={"WHDFS_VERIFY": verify})

    assert hdfs.list(root) == ["a"]
    assert hdfs.read(f"{root}/a") == OTHER


def test_a_source_rewritten_between_parts_is_sent_again(whdfs, mock, hdfs, root, local):
    def rewrite(_):
        local.write_bytes(OTHER)
        backdate(local, 100)

    mock.fault(faults.after(rewrite), role="datanode", op="CREATE", nth=2)

    whdfs(*PUT, "a", root, env=ONE_STREAM)

    assert hdfs.tree(root) == {"a": OTHER}


@pytest.mark.parametrize("rival_data", [DATA, OTHER], ids=["same", "other"])
@pytest.mark.parametrize(
    "where",
    [
        {"role": "datanode", "op": "CREATE", "nth": 2},
        {"op": "CONCAT"},
        {"role": "namenode", "op": "GETFILECHECKSUM", "nth": 4},
        {"op": "RENAME"},
    ],
    ids=lambda where: where["op"],
)
def test_of_two_racing_puts_the_later_wins_whole(whdfs, mock, hdfs, root, local, where, rival_data):
    source = local if rival_data == DATA else local.with_name("rival")
    if source != local:
        source.write_bytes(rival_data)
    seen = []

    def race(_):
        seen.append(whdfs(*PUT, "-f", source, f"{root}/a", status=None).status)
        seen.append(hdfs.read(f"{root}/a"))

    mock.fault(faults.before(race), **where)

    whdfs(*PUT, "-f", "a", root, env=ONE_STREAM)

    assert seen == [0, rival_data]
    assert hdfs.list(root) == ["a"]
    assert hdfs.read(f"{root}/a") == DATA


@pytest.mark.parametrize("flags", [[], ["-f"]])
def test_puts_and_gets_that_start_together(whdfs, hdfs, root, local, down, flags):
    local.write_bytes(DATA * 3)

    for command in ([*PUT, *flags, "a", root], ["get", *flags, f"{root}/a", down]):
        runs = [whdfs.start(*command) for _ in range(3)]
        results = [whdfs.finish(run, status=None) for run in runs]

        failures = [result.err for result in results if result.status]
        assert len(failures) == (0 if flags else 2), failures
        assert all("File exists" in failure for failure in failures), failures
    assert hdfs.list(root) == ["a"]
    assert local_tree(down) == {"a": DATA * 3}


def test_parts_in_the_first_format_are_used_however_old(whdfs, hdfs, root, local):
    source = local.stat()
    key = fingerprint(f"{source.st_ino} {len(DATA)} {source.st_mtime_ns // 10**6} {BLOCK} 1 0")
    parts = f"{root}/.whdfs-tmp-v1-{fingerprint(f'{hdfs.user}/a')}"
    hdfs.write(f"{parts}/{key}-0-0123456789abcdef", DATA[: 2 * BLOCK], blocksize=BLOCK)
    hdfs.write(f"{parts}/{key}-2048-0123456789abcdef", DATA[2 * BLOCK : -1], blocksize=BLOCK)
    hdfs.write(f"{root}/.whdfs-tmp-v1-0000000000000000/part", "of another target")
    for name in hdfs.list(root):
        hdfs.call("SETTIMES", f"{root}/{name}", modificationtime=int(time.time() - 2e5) * 1000)

    log = whdfs(*PUT, "-D", "dfs.replication=1", "--debug", "a", root).err

    assert re.search(f"sources={parts}/{key}-0-0123456789abcdef,[^,]+&", log)
    assert hdfs.list(root) == ["a"]
    assert hdfs.read(f"{root}/a") == DATA


def leave_ranges(hdfs, stored, down, content, filled, range_size=2000):
    status = hdfs.stat(stored)
    key = fingerprint(f"{status['fileId']} {len(DATA)} {status['modificationTime']} 644 {stored}")
    table = struct.pack(f">{len(filled) + 1}q", range_size, *filled)
    partial = down / f".whdfs-tmp-v1-{fingerprint(f'{os.geteuid()}/a')}"
    partial.write_bytes(content + b"whdfs-ranges 1\n\0" + bytes.fromhex(key) + table)
    return partial


def test_ranges_in_the_first_format_are_used_however_old(whdfs, hdfs, stored, down):
    content = DATA[:1500].ljust(2000) + DATA[2000:2100].ljust(len(DATA) - 2000)
    backdate(leave_ranges(hdfs, stored, down, content, [1500, 100]), 2e5)

    log = whdfs("get", "--debug", stored, down).err

    assert set(re.findall(r"op=OPEN\S*&offset=(\d+)", log)) == {"1500", "2100"}
    assert local_tree(down) == {"a": DATA}


@pytest.mark.parametrize("flags", [[], ["-ignoreCrc"]])
@pytest.mark.parametrize(
    ("filled", "range_size"),
    [
        ([2000, 748], 2000),
        ([2001, 0], 2000),
        ([-1, 0], 2000),
        ([5], 2000),
        ([], 0),
        ([9], 2**63 - 1),
    ],
)
def test_a_table_that_lies_does_no_harm(whdfs, hdfs, stored, down, flags, filled, range_size):
    leave_ranges(hdfs, stored, down, OTHER, filled, range_size)

    whdfs("get", *flags, stored, down)

    assert local_tree(down) == {"a": DATA}


def test_a_link_under_the_hidden_name_is_not_followed(whdfs, hdfs, stored, down, local):
    partial = leave_ranges(hdfs, stored, down, OTHER, [0, 0])
    victim = partial.rename(local.with_name("victim"))
    before = victim.read_bytes()

    for link in (os.symlink, os.link):
        link(victim, partial)
        whdfs("get", "-f", stored, down)
        partial.unlink()

        assert local_tree(down) == {"a": DATA}
        assert victim.read_bytes() == before


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_second_get_asks_only_for_what_is_missing(whdfs, mock, stored, down, number):
    kill_get(whdfs, mock, stored, down, number)

    whdfs("get", stored, down)

    assert asked_offsets(mock) == [2 * BLOCK]
    assert local_tree(down) == {"a": DATA}


def test_ranges_of_a_changed_source_are_not_used(whdfs, mock, hdfs, stored, down):
    kill_get(whdfs, mock, stored, down)
    hdfs.write(stored, OTHER)

    whdfs("get", stored, down)

    assert asked_offsets(mock) == [0, BLOCK, 2 * BLOCK]
    assert local_tree(down) == {"a": OTHER}


def test_ranges_of_two_files_are_never_mixed(whdfs, mock, hdfs, stored, down):
    mock.fault(faults.after(lambda _: hdfs.write(stored, OTHER)), role="namenode", op="OPEN", nth=2)

    whdfs("get", "-ignoreCrc", stored, down, env=ONE_STREAM)

    assert local_tree(down) == {"a": OTHER}


def test_damage_in_a_range_is_noticed(whdfs, mock, stored, down):
    mock.fault(faults.flip_reply_bit(7), role="datanode", op="OPEN", times=None)

    assert "mismatch" in whdfs("get", stored, down, status=1).err
    assert "mismatch" in whdfs("cat", stored, env={"WHDFS_STREAMS": 2}, status=1).err
    assert local_tree(down) == {}


def test_reading_ahead_goes_round_its_rings(whdfs, hdfs, root):
    data = random.Random(3).randbytes((9 << 20) + 5)
    path = hdfs.write(f"{root}/a", data)

    assert whdfs("cat", path, env={"WHDFS_STREAMS": 7, "WHDFS_PART_SIZE": "5M"}).stdout == data


@pytest.mark.parametrize(
    "command",
    [
        ["dfs", "-put", "--bwlimit", "10", "a", "{root}"],
        ["put", "--bwlimit=10", "-", "{root}/b"],
        ["dfs", "--bwlimit", "10", "-appendToFile", "a", "{root}/a"],
        ["get", "--bwlimit", "10", "{root}/a", "b"],
        ["cat", "--bwlimit", "10", "{root}/a"],
        ["write", "--bwlimit", "10", "--record-size", "4", "{root}"],
    ],
    ids=" ".join,
)
def test_bwlimit_holds_a_transfer_back(whdfs, mock, hdfs, root, local, command):
    """At this rate it would take minutes; without the limit it would be over before the rival."""
    stored = hdfs.write(f"{root}/a", DATA)
    words = [word.format(root=f"{root}/to" if "-put" in command else root) for word in command]
    reached = mock.fault(faults.before(lambda _: None), role="datanode")
    with local.open("rb") as stdin:
        limited = whdfs.start(*words, stdin=stdin)
    reached.wait()

    for _ in range(2):
        whdfs("put", "-f", "a", f"{stored}-rival")

    assert limited.poll() is None


def test_bwlimit_changes_no_bytes_and_refuses_nonsense(whdfs, hdfs, root):
    whdfs(*PUT, "--bwlimit", "40K", "a", root)

    assert whdfs("cat", "--bwlimit", "40K", f"{root}/a").stdout == DATA
    assert "whdfs.bwlimit" in whdfs("cat", "--bwlimit", "fast", f"{root}/a", status=1).err
