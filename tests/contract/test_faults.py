"""Each fault does to the client and to the stored file what its name says."""

import http.client
import itertools
from concurrent.futures import ThreadPoolExecutor

import pytest

from mock_namenode import Reply, faults
from support.client import HdfsError
from support.waiting import eventually

DATA = b"0123456789"
UPLOAD = {"role": "datanode", "op": "CREATE"}
LONG_MAX = 2**63 - 1


@pytest.fixture
def client(mock, hdfs):
    return hdfs.observed()


def hangs_up():
    return pytest.raises(ConnectionError)


def try_to_close(hdfs, path):
    response = hdfs.request("TRUNCATE", path, newlength=LONG_MAX)
    return response.json["RemoteException"]["exception"]


@pytest.mark.parametrize(
    ("action", "left"),
    [
        (faults.refuse(), {}),
        (faults.lose_reply(), {"f": DATA}),
        (faults.cut_request(0), {"f": b""}),
        (faults.cut_request(4), {"f": b"0123"}),
        (faults.cut_request(99), {"f": DATA}),
    ],
)
def test_a_broken_upload_leaves_a_closed_file_or_none(mock, client, hdfs, action, left):
    mock.fault(action, **UPLOAD)
    with hangs_up():
        client.write("/f", DATA)
    assert hdfs.tree("/") == left
    assert not any(hdfs.is_open(f"/{name}") for name in left)


def test_cutting_a_request_with_no_body_loses_its_reply(mock, client, hdfs):
    mock.fault(faults.cut_request(3))
    with hangs_up():
        client.mkdir("/d")
    assert hdfs.exists("/d")


def test_an_abandoned_file_is_recovered_after_the_soft_limit(mock, client, hdfs):
    mock.settings.lease_soft_limit = mock.settings.recovery_time = 60
    mock.fault(faults.abandon(4), **UPLOAD)
    with hangs_up():
        client.write("/f", DATA)
    assert (hdfs.stat("/f")["length"], hdfs.read("/f")) == (0, b"0123")
    assert try_to_close(hdfs, "/f") == "AlreadyBeingCreatedException"

    mock.settings.lease_soft_limit = 0
    assert hdfs.is_open("/f")
    assert try_to_close(hdfs, "/f") == "RecoveryInProgressException"
    assert try_to_close(hdfs, "/f") == "RecoveryInProgressException"

    mock.settings.recovery_time = 0
    assert try_to_close(hdfs, "/f") == "HadoopIllegalArgumentException"
    assert hdfs.stat("/f")["length"] == 4


def test_a_held_lease_never_expires_and_follows_a_rename(mock, client, hdfs):
    mock.settings.lease_soft_limit = 0
    hdfs.write("/f", b"ab")
    fault = mock.fault(faults.hold(4), role="datanode", op="APPEND")
    with hangs_up():
        client.append("/f", DATA)
    hdfs.rename("/f", "/g")
    assert try_to_close(hdfs, "/g") == "AlreadyBeingCreatedException"
    assert (hdfs.stat("/g")["length"], hdfs.read("/g")) == (2, b"ab0123")

    fault.release()
    assert not hdfs.is_open("/g")
    assert hdfs.stat("/g")["length"] == 6


def test_a_late_request_lands_on_release(mock, client, hdfs):
    hdfs.write("/f", b"a")
    fault = mock.fault(faults.late(), role="datanode", op="APPEND")
    with hangs_up():
        client.append("/f", b"late")
    client.append("/f", b"b")
    fault.release()
    assert hdfs.read("/f") == b"ablate"


def test_a_cut_reply_is_shorter_than_announced(mock, client, hdfs):
    hdfs.write("/f", DATA)
    mock.fault(faults.cut_reply(4), role="datanode")
    with pytest.raises(http.client.IncompleteRead) as caught:
        client.read("/f")
    assert (caught.value.partial, caught.value.expected) == (b"0123", 6)


def test_a_flipped_upload_is_stored_damaged(mock, client, hdfs):
    mock.fault(faults.flip_request_bit(6), **UPLOAD)
    client.write("/f", iter([DATA[:5], DATA[5:]]))
    assert hdfs.read("/f") == b"0123457789"


def test_a_flipped_download_leaves_the_file_sound(mock, client, hdfs):
    hdfs.write("/f", DATA)
    mock.fault(faults.flip_reply_bit(0), role="datanode")
    assert [client.read("/f"), client.read("/f")] == [b"1123456789", DATA]


def test_a_delayed_request_waits(mock, client, hdfs):
    fault = mock.fault(faults.delay(3600))
    with ThreadPoolExecutor() as pool:
        made = pool.submit(client.mkdir, "/d")
        fault.wait()
        assert not hdfs.exists("/d")
        fault.cancel()
        assert hdfs.exists(made.result())


def test_any_exception_can_be_scripted(mock, client, hdfs):
    mock.fault(faults.exception("StandbyException", "not now"))
    with pytest.raises(HdfsError, match="403 StandbyException: not now") as caught:
        client.mkdir("/d")
    assert caught.value.java_class == "org.apache.hadoop.ipc.StandbyException"
    assert not hdfs.exists("/d")


@pytest.mark.parametrize("applied", [False, True])
def test_a_proxy_answers_in_html(mock, client, hdfs, applied):
    mock.fault(faults.bad_gateway(applied))
    response = client.request("MKDIRS", "/d")
    assert (response.status, response.headers["Content-Type"]) == (502, "text/html")
    assert hdfs.exists("/d") == applied


def test_any_reply_can_be_scripted(mock, client):
    mock.fault(faults.respond(Reply.json({"FileStatus": "odd"})))
    assert client.stat("/") == "odd"


def test_callbacks_run_on_either_side_of_the_change(mock, client, hdfs):
    seen = []

    def look(request):
        seen.append(hdfs.exists(request.path))

    mock.fault(faults.before(look), faults.after(look))
    client.mkdir("/d")
    assert seen == [False, True]


def test_faults_select_by_op_path_position_and_count(mock, client):
    fault = mock.fault(faults.bad_gateway(), op="MKDIRS", path="/a/*", nth=2, times=2)
    assert client.request("GETFILESTATUS", "/a/1").status == 404
    paths = ["/a/1", "/b/1", "/a/2/deep", "/a/3", "/a/4"]
    assert [client.request("MKDIRS", path).status for path in paths] == [200, 200, 502, 502, 200]
    assert fault.fired == 2


def test_a_sweep_reaches_every_request(mock, client):
    for n in itertools.count(1):
        fault = mock.fault(faults.refuse(), nth=n)
        try:
            client.read(client.write("/f", DATA))
            break
        except ConnectionError:
            assert fault.fired == 1
    assert n == 5


def test_an_outage_drops_and_refuses_connections_then_ends(mock, client, hdfs):
    def body():
        yield DATA
        eventually(lambda: [r for r in mock.requests(**UPLOAD) if r.body_length == len(DATA)])
        with mock.outage(), pytest.raises(ConnectionRefusedError):
            client.stat("/")
        yield DATA

    with hangs_up():
        client.write("/f", body())
    eventually(lambda: not hdfs.is_open("/f"))
    assert client.read("/f") == DATA


def test_the_log_holds_observed_requests_only(mock, client, hdfs):
    hdfs.mkdir("/d")
    client.write("/d/a b", DATA, blocksize=1024)
    assert [(r.role, r.method, r.op, r.path, r.body_length, r.status) for r in mock.requests()] == [
        ("namenode", "PUT", "CREATE", "/d/a b", 0, 307),
        ("datanode", "PUT", "CREATE", "/d/a b", 10, 201),
    ]
    [upload] = mock.requests(role="datanode")
    assert (upload.params["blocksize"], upload.headers["content-length"]) == ("1024", "10")
