"""Small transfers that go straight to a DataNode that the NameNode has just named."""

from collections import Counter
from pathlib import Path

import pytest

from mock_namenode import faults
from support.spool import local_tree, write_files
from support.waiting import eventually

FILES = {f"f{n:02}": b"%d" % n for n in range(40)}


@pytest.fixture(autouse=True)
def up(whdfs, tmp_path):
    whdfs.env["WHDFS_WORKERS"] = 1
    write_files(tmp_path / "up", FILES)
    return tmp_path / "up"


def redirects(mock):
    return sum(request.status == 307 for request in mock.requests(role="namenode"))


def change_redirects(mock, change):
    def rewrite(reply):
        if reply.status == 307:
            reply.headers["Location"] = change(reply.headers["Location"])
        return reply

    mock.fault(faults.rewrite(rewrite), role="namenode", times=None)


@pytest.mark.cluster
def test_awkward_names_arrive_as_they_are(whdfs, hdfs, root, up, tmp_path):
    files = FILES | {f"z{name}": name.encode() for name in [" ", "+", "%41", ";", "?#", "e\u0301"]}
    write_files(up, files)

    whdfs("put", up, root)
    whdfs("get", f"{root}/up", "down")

    assert hdfs.tree(f"{root}/up") == local_tree(tmp_path / "down") == files


@pytest.mark.mock(datanodes=3)
def test_the_namenode_is_asked_seldom_but_still_spreads_the_load(whdfs, mock, root, up):
    whdfs("put", up, root)

    assert 3 <= redirects(mock) <= 6
    assert len(Counter(r.port for r in mock.requests(role="datanode", op="CREATE"))) == 3


@pytest.mark.parametrize("size", [1, 300_000])
def test_the_checksums_connection_is_made_during_the_upload(whdfs, mock, root, up, size):
    def clients():
        rows = map(str.split, Path("/proc/net/tcp").read_text().splitlines())
        established = [f"0100007F:{mock.datanodes[0].port:04X}", "01"]
        return {int(row[1][-4:], 16) for row in rows if row[2:4] == established}

    (up / "f00").write_bytes(bytes(size))
    early = set()
    look = faults.before(lambda _: eventually(lambda: early.update(clients()) or len(early) > 1))
    mock.fault(look, role="datanode", op="CREATE")

    whdfs("put", up / "f00", root)

    assert {request.client_port for request in mock.requests(role="datanode")} == early


def test_a_transfer_does_not_tie_up_the_namenodes_connection(whdfs, mock, hdfs, root):
    hdfs.write(f"{root}/f", bytes(2000))
    mock.clear_requests()

    whdfs("tail", f"{root}/f")

    requests = mock.requests(role="namenode")
    assert [request.op for request in requests] == ["GETFILESTATUS", "OPEN", "GETFILESTATUS"]
    assert len({request.client_port for request in requests}) == 1


def test_cat_of_many_files_takes_them_too(whdfs, mock, root, up):
    whdfs("put", up, root)
    mock.clear_requests()

    assert whdfs("cat", f"{root}/up/*").stdout == b"".join(FILES.values())

    assert len(mock.requests(role="namenode", op="OPEN")) < len(FILES) * 3 / 4


def test_they_can_be_turned_off(whdfs, mock, root, up):
    whdfs("put", "-D", "whdfs.datanode.shortcuts=false", up, root)

    assert redirects(mock) == 2 * len(FILES)


def test_big_files_and_other_directories_ask_the_namenode(whdfs, mock, root, tmp_path):
    write_files(tmp_path / "mixed", {"a/f": b"1", "a/g": bytes(300_000), "b/f": b"2"})

    whdfs("put", "mixed", root)

    assert len(mock.requests(role="namenode", op="CREATE")) == 3


@pytest.mark.parametrize(
    "change",
    [
        lambda location: f"{location}&signature=1",
        lambda location: location.replace("/up/", "/jail/"),
    ],
    ids=["signed", "another path"],
)
def test_a_redirect_that_a_gateway_has_changed_serves_once(whdfs, mock, hdfs, root, change):
    files = FILES | {"a\xe9": b"first"}
    for name, data in files.items():
        hdfs.write(f"{root}/up/{name}", data)
        hdfs.write(f"{root}/jail/{name}", data)
    change_redirects(mock, change)
    mock.clear_requests()

    whdfs("get", f"{root}/up", "down")

    assert redirects(mock) == 2 * len(files)


@pytest.mark.mock(datanodes=2)
def test_a_dead_datanode_costs_no_attempt(whdfs, mock, hdfs, root, up):
    def kill_it(exchange):
        next(node for node in mock.datanodes if node.port == exchange.request.port).down()
        return exchange.proceed()

    whdfs("put", up, root)
    mock.fault(kill_it, role="datanode", op="OPEN", nth=3)

    whdfs("get", "-D", "whdfs.retry.attempts=2", f"{root}/up", "down")

    assert local_tree(up.with_name("down")) == FILES


@pytest.mark.mock(datanodes=3)
def test_a_datanode_that_damages_data_does_not_get_every_retry(whdfs, mock, hdfs, root, up):
    def damage(exchange):
        is_broken = exchange.request.port == mock.datanodes[0].port
        return faults.flip_request_bit()(exchange) if is_broken else exchange.proceed()

    fault = mock.fault(damage, role="datanode", op="CREATE", times=None)

    whdfs("put", up, root)

    assert mock.requests(role="datanode", op="CREATE")[0].port == mock.datanodes[0].port
    assert fault.fired > len(FILES)
    assert hdfs.tree(f"{root}/up") == FILES


def test_a_create_that_went_unanswered_is_not_sent_again(whdfs, mock, hdfs, root, up, monkeypatch):
    """With a gateway's token, an upload waits for the DataNode's consent."""

    def create_and_hang_up(exchange):
        hdfs.write(exchange.request.path, b"")
        return faults.refuse()(exchange)

    monkeypatch.setattr("mock_namenode.wire._CONTINUE", b"")
    up.with_name("token").write_text("secret")
    mock.fault(create_and_hang_up, role="datanode", op="CREATE", nth=2)

    whdfs("put", "-D", "whdfs.gateway.token-file=token", up / "f00", up / "f01", root)

    assert hdfs.read(f"{root}/f01") == b"1"


def test_a_refusal_is_told_in_the_namenodes_words(whdfs, mock, hdfs, root, up):
    whdfs("put", up, root)
    remove = faults.before(lambda _: hdfs.delete(f"{root}/up/f05"))
    mock.fault(remove, role="datanode", path=f"{root}/up/f05")

    whdfs("get", f"{root}/up", "down", status=1)

    assert mock.requests(role="namenode", path=f"{root}/up/f05")
    assert local_tree(up.with_name("down")).keys() == FILES.keys() - {"f05"}
