"""Several NameNodes, and DataNodes that fail or cannot be reached by name."""

import itertools
import random

import pytest

from mock_namenode import faults
from support.records import Feeder, stored
from support.servers import write_site_file
from support.shipper import Shipper, append
from support.spool import Spool
from support.waiting import eventually

DATA = random.Random(5).randbytes(3000)
# Were any of these waited out, the test would time out.
PATIENT = [
    "-D",
    "dfs.webhdfs.socket.connect-timeout=1h",
    "-D",
    "dfs.webhdfs.socket.read-timeout=1h",
]
ONE_TRY = ["-D", "whdfs.retry.attempts=1", "-D", "whdfs.failover.timeout=0"]


def api_ports(mock):
    return {request.port for request in mock.requests(role="namenode") if request.op}


@pytest.mark.mock(namenodes=["standby", "observer", "active"])
@pytest.mark.parametrize("trouble", ["up", "down", "silent", "unreachable"])
def test_only_the_active_namenode_gets_requests(whdfs, mock, hdfs, root, trouble):
    getattr(mock.namenodes[0], trouble)()
    whdfs(*PATIENT, *ONE_TRY, "put", "-", f"{root}/a", stdin=DATA)
    assert hdfs.read(f"{root}/a") == DATA
    assert api_ports(mock) == {mock.namenodes[2].port}


@pytest.mark.mock(namenodes=["standby", "active"])
def test_workers_share_one_search_for_the_active_namenode(whdfs, mock, hdfs, root):
    paths = [hdfs.mkdir(f"{root}/{n}") for n in range(30)]
    mock.fault(faults.delay(0.05), path="/isActive", times=None)
    whdfs("stat", *paths)
    assert len(mock.requests(path="/isActive")) <= 4  # a slow run renews its answer once


@pytest.mark.mock(namenodes=["observer", "active"])
def test_an_observers_past_is_never_shown(whdfs, mock, hdfs, root):
    mock.namenodes[0].fall_behind()
    hdfs.write(f"{root}/new", DATA)
    assert whdfs("cat", f"{root}/new").stdout == DATA


@pytest.mark.mock(namenodes=["standby", "active"])
@pytest.mark.parametrize("form", ["http://{},http://{}", "webhdfs://{}, {}"])
def test_a_comma_list_needs_no_config(whdfs, mock, hdfs, root, form):
    hdfs.write(f"{root}/a", DATA)
    cluster = form.format(*(node.address for node in mock.namenodes))
    result = whdfs("-fs", cluster, "cat", f"{root}/a", env={"HADOOP_CONF_DIR": None})
    assert result.stdout == DATA


@pytest.mark.mock(namenodes=["standby", "active"])
def test_namenodes_that_do_not_tell_their_state_are_tried(whdfs, mock, hdfs, root):
    mock.fault(faults.respond(faults.Reply(404, b"<html>")), path="/isActive", times=None)
    whdfs(*ONE_TRY, "mkdir", f"{root}/made")
    assert hdfs.exists(f"{root}/made")


@pytest.mark.mock(namenodes=["standby", "active"])
def test_another_kind_of_server_in_the_list_is_passed_over(whdfs, mock, hdfs, root):
    not_found, late = faults.respond(faults.Reply(404, b"<html>")), faults.delay(0.05)

    def answer(exchange):
        return (not_found if exchange.request.port == mock.namenodes[0].port else late)(exchange)

    mock.fault(answer, times=None)
    whdfs(*ONE_TRY, "mkdir", f"{root}/made")
    assert hdfs.exists(f"{root}/made")


@pytest.mark.mock(namenodes=["observer", "standby", "active"], kerberos=True)
def test_a_token_alone_finds_the_active_namenode(whdfs, mock, hdfs, root, tmp_path):
    mock.namenodes[0].fall_behind()
    hdfs.write(f"{root}/new", DATA)
    mock.tokens.issue("alice", service="ha-hdfs:mock").write_file(tmp_path / "token")
    result = whdfs("cat", f"{root}/new", env={"HADOOP_TOKEN_FILE_LOCATION": tmp_path / "token"})
    assert result.stdout == DATA


@pytest.mark.mock(namenodes=2)
@pytest.mark.parametrize("moment", [faults.before, faults.after])
@pytest.mark.parametrize("old_one_dies", [False, True])
def test_a_failover_at_any_request_loses_nothing(whdfs, mock, hdfs, root, moment, old_one_dies):
    def fail_over(_):
        old = mock.namenode
        mock.failover()
        if old_one_dies:
            old.down()

    for n in itertools.count(1):
        hdfs.write(f"{root}/{n}/a", "old")
        fault = mock.fault(moment(fail_over), nth=n, path=f"{root}/*")

        whdfs("put", "-f", "-", f"{root}/{n}/a", stdin=DATA)
        whdfs("mv", f"{root}/{n}/a", f"{root}/{n}/b")

        fault.cancel()
        assert hdfs.tree(f"{root}/{n}") == {"b": DATA}, n
        for node in mock.namenodes:
            node.up()
        if not fault.fired:
            assert n > 4
            break


@pytest.mark.long
@pytest.mark.mock(namenodes=2)
@pytest.mark.parametrize("command", ["ship", "upload"])
def test_a_commit_is_settled_on_the_active_namenode(whdfs, mock, hdfs, root, tmp_path, command):
    """At each request in turn, the reply is lost and the NameNode turns into a stale observer."""

    def step_down(exchange):
        old = mock.namenode
        old.fall_behind()
        try:
            return faults.lose_reply()(exchange)
        finally:
            mock.failover(next(node for node in mock.namenodes if node is not old))
            old.state = "observer"

    for n in itertools.count(1):
        shipper = Shipper(whdfs, hdfs, tmp_path / str(n), f"{root}/{n}")
        spool = Spool(whdfs, hdfs, tmp_path / f"spool{n}", f"{root}/{n}")
        append(shipper.log, b"once\n")
        spool.add({"f": b"once\n"})
        run = shipper.once if command == "ship" else spool.run
        fault = mock.fault(step_down, nth=n, path=f"{root}/*")

        run(status=None)
        fault.cancel()
        run()

        assert [data for data in hdfs.tree(f"{root}/{n}").values() if data] == [b"once\n"], n
        if not fault.fired:
            assert n > 4
            break


@pytest.mark.mock(namenodes=["standby", "standby"])
def test_a_command_waits_for_a_failover(whdfs, mock, hdfs, root):
    process = whdfs.start("-D", "whdfs.retry.attempts=1", "mkdir", f"{root}/made")
    eventually(lambda: len(mock.requests()) > 10)
    mock.namenodes[1].state = "active"
    whdfs.finish(process)
    assert hdfs.exists(f"{root}/made")


@pytest.mark.mock(namenodes=["standby", "active"])
def test_a_failure_says_what_was_tried(whdfs, mock):
    standby, active = mock.namenodes
    active.down()
    error = whdfs("-D", "whdfs.failover.timeout=50ms", "ls", "/", status=1).err
    assert f"{standby.address} is a standby" in error
    assert f"cannot connect to {active.address}" in error
    assert "(tried 6 times)" in error
    assert "all its NameNodes" in whdfs("-fs", standby.url, "ls", "/", status=1).err


def test_nameservices_are_kept_apart(whdfs, make_mock, tmp_path):
    east, west = (make_mock(namenodes=["standby", "active"], nameservice=n) for n in ("e", "w"))
    site = east.hdfs_site() | west.hdfs_site() | {"dfs.nameservices": "e,w"}
    write_site_file(tmp_path / "both.xml", site)
    east.hdfs.write("/a", DATA)
    whdfs("-conf", "both.xml", "cp", "hdfs://e/a", "hdfs://w/b")
    assert west.hdfs.read("/b") == DATA
    assert not east.hdfs.exists("/b")


@pytest.mark.mock(namenodes=2)
def test_a_writer_follows_failovers(whdfs, mock, hdfs, root):
    writer = Feeder(whdfs, "--lines", root)
    for n in range(4):
        writer.commit(b"%d\n" % n)
        mock.failover()
    writer.finish()
    assert stored(hdfs, root) == b"0\n1\n2\n3\n"


@pytest.mark.parametrize("hosts", [["127.0.0.1", "127.0.0.2"], ["127.0.0.1", "127.0.0.1"]])
def test_a_failed_datanode_is_left_out(whdfs, make_mock, hosts):
    mock = make_mock(datanodes=hosts)
    names = [mock.hdfs.write(f"/{n}", DATA) for n in range(6)]
    broken = mock.datanodes[1]
    broken.down()
    # One request at a time: with the checksum's beside it, both could meet the DataNode at once.
    in_turn = ["-D", "whdfs.workers=1", "-D", "whdfs.verify=false"]
    whdfs.env["WHDFS_DATANODE_SHORTCUTS"] = "false"  # or it would stay with the first
    result = whdfs("--config", mock.conf_dir, "--debug", *in_turn, "cat", *names)
    assert result.stdout == DATA * len(names)
    assert result.err.count(broken.address) == 1


def test_a_failed_datanode_is_used_if_there_is_no_other(whdfs, mock, hdfs, root):
    hdfs.write(f"{root}/a", DATA)
    mock.fault(faults.cut_reply(5), role="datanode", op="OPEN")
    assert whdfs("-D", "whdfs.retry.attempts=2", "cat", f"{root}/a").stdout == DATA
    assert any("excludedatanodes" in request.params for request in mock.requests())


@pytest.mark.mock(datanode_host="dn-1.invalid")
@pytest.mark.parametrize(
    "mapping",
    ["dn-1.invalid=127.0.0.1", "other=x, DN-*.invalid:{port} = 127.0.0.1:{port},", "*=localhost"],
)
def test_datanode_names_can_be_mapped(whdfs, mock, root, mapping):
    env = {"WHDFS_DATANODE_MAP": mapping.format(port=mock.datanodes[0].port)}
    whdfs("put", "-", f"{root}/a", stdin=DATA, env=env)
    assert whdfs("cat", f"{root}/a", env=env).stdout == DATA


@pytest.mark.mock(datanode_host="127.0.0")
def test_a_map_can_complete_a_name(whdfs, mock, root):
    whdfs("put", "-", f"{root}/a", stdin=DATA, env={"WHDFS_DATANODE_MAP": "*=*.1"})


def test_an_unreachable_datanode_names_the_cure(whdfs, mock, hdfs, root):
    hdfs.write(f"{root}/a", DATA)
    mock.datanodes[0].down()
    assert "set whdfs.datanode.map" in whdfs("cat", f"{root}/a", status=1).err


@pytest.mark.parametrize("mapping", ["dn", "dn=", "=x", "a=b:0", "a=http://b", "a b=c"])
def test_a_bad_map_is_refused_at_once(whdfs, mapping):
    result = whdfs("ls", "/", env={"WHDFS_DATANODE_MAP": mapping}, status=None)
    assert result.status != 0
    assert "expected HOST[:PORT]=HOST[:PORT]" in result.err
