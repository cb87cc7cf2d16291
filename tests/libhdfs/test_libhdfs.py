"""libhdfs as C programs use it, and as the server sees it."""

import errno
import random
import socket
from contextlib import ExitStack, closing
from functools import reduce

import pytest

from mock_namenode import faults
from support.kerberos import LAB_CA
from support.program import BUILD, Program
from support.servers import write_site_file

EINTERNAL = 255
MIB = 1 << 20


@pytest.fixture
def client(whdfs, root, tmp_path):
    with ExitStack() as programs:

        def client(name):
            env = whdfs.env | {"WHDFS_TEST_ROOT": root}
            command = [BUILD / f"tests/libhdfs_{name}"]
            return programs.enter_context(closing(Program(command, env, tmp_path)))

        yield client


@pytest.fixture
def script(client, root):
    """Runs steps on ROOT/file, and gives each one's result, or minus its errno."""

    def script(*steps, host="default", port=0, env=None):
        result = client("script")(host, port, f"{root}/file", *steps, env=env)
        pairs = [map(int, line.split()) for line in result.out.splitlines()]
        return [-number or value for value, number in pairs]

    return script


@pytest.fixture
def paused(client, root):
    """Starts steps, and returns once the first has succeeded. Gives a way to run the rest."""

    def paused(first, *steps):
        program = client("script")
        arguments = ("default", 0, f"{root}/file", first, "pause", *steps)
        # The usual delay, which also bounds how long opening watches for the file.
        process = program.start(*arguments, env={"WHDFS_RETRY_DELAY": None})
        assert process.stdout.readline() == b"0 0\n"
        return lambda: program.finish(process, "\n").out.splitlines()[-1]

    return paused


@pytest.mark.parametrize("name", ["test_streams", "test_names"])
def test_c_api(client, name):
    assert "PASSED" in client(name)().err


@pytest.mark.parametrize("opening", ["create", "append"])
def test_an_open_file_holds_its_lease(paused, script, hdfs, root, opening):
    hdfs.write(f"{root}/file")
    finish = paused(opening, "write:first", "close")

    assert script("append") == [-EINTERNAL]

    assert finish() == "0 0"
    assert hdfs.tree(root) == {"file": b"first"}


@pytest.mark.parametrize("opening", ["create", "append"])
def test_an_open_file_can_be_renamed_and_changed(paused, hdfs, root, opening):
    hdfs.write(f"{root}/file")
    finish = paused(opening, "write:data", "close")

    hdfs.call("SETPERMISSION", f"{root}/file", permission="600")
    hdfs.rename(f"{root}/file", f"{root}/moved")

    assert finish() == "0 0"
    assert hdfs.tree(root) == {"moved": b"data"}
    assert hdfs.stat(f"{root}/moved")["permission"] == "600"


@pytest.mark.httpfs
def test_what_is_set_on_a_file_before_its_first_data_stays(paused, hdfs, root):
    """Through a gateway, opening leaves an empty, closed file."""
    finish = paused("create", "write:data", "close")

    hdfs.call("SETOWNER", f"{root}/file", group="audit")
    hdfs.call("SETPERMISSION", f"{root}/file", permission="660")

    assert finish() == "0 0"
    status = hdfs.stat(f"{root}/file")
    assert (status["group"], status["permission"], status["length"]) == ("audit", "660", 4)


def test_a_reader_never_gets_the_file_that_replaced_its_own(paused, hdfs, root):
    path = hdfs.write(f"{root}/file", bytes(5000))
    finish = paused("open", "read")

    hdfs.write(path, b"x" * 5000, overwrite="true")

    assert finish() == f"-1 {EINTERNAL}"


def test_every_kind_of_read_sees_what_a_writer_has_flushed(script, mock, hdfs, root):
    path = hdfs.write(f"{root}/file", "one ")
    mock.fault(faults.hold(4), role="datanode", op="APPEND")
    with pytest.raises(OSError):
        hdfs.observed().append(path, b"two lost")
    assert hdfs.stat(path)["length"] == 4

    assert script("open", "pread:0", "pread:5", "pread:8", "close") == [0, 4, 3, 0, 0]
    assert script("open", "fully:8", "fully:9", "close") == [0, 0, -EINTERNAL, 0]
    assert script("open", "seek:6", "read", "seek:9", "close") == [0, 0, 2, -EINTERNAL, 0]


def test_a_lost_lease_has_its_own_errno(script, mock):
    mock.fault(
        faults.exception("LeaseExpiredException", applied=True), role="datanode", op="CREATE"
    )

    assert -errno.ESTALE in script("create", "write:data", "close")


def test_closing_a_deleted_file_fails(paused, hdfs, root):
    finish = paused("create", "write:data", "close")

    hdfs.delete(f"{root}/file")

    assert finish().startswith("-1")


def test_a_full_quota_fails_the_close(script, hdfs, root):
    hdfs.call("SETQUOTA", root, storagespacequota=1)

    assert script("create", "write:data", "close")[-1] == -EINTERNAL


def test_a_plain_write_needs_no_append(script, mock, hdfs, root):
    mock.settings.replication = 3
    mock.fault(faults.delay(0.05), role="datanode", op="CREATE")  # outlasts the watch

    assert script("create", "write:data", "hflush", "close") == [0, 4, 0, 0]

    assert hdfs.tree(root) == {"file": b"data"}
    assert not mock.requests(op="APPEND")


@pytest.mark.parametrize(("size", "redirects"), [(10, 1), (100_000, 3)])
def test_only_small_files_vouch_for_the_next_ones_shortcut(script, mock, size, redirects):
    script(*["create", *[f"write:{'x' * size}"] * 3, "close"] * 3)

    assert len(mock.requests(role="namenode", op="CREATE")) == redirects


def test_safe_mode(script, mock):
    mock.settings.safe_mode = True

    assert script("create") == [-errno.EROFS]


def opens(mock):
    return len(mock.requests(role="datanode", op="OPEN"))


@pytest.mark.parametrize(
    ("steps", "requests"),
    [
        (["rest"], 1),
        (["seek:5000", "rest"], 2),
        ([f"pread:{3 * MIB - 8}", f"pread:{3 * MIB - 60_000}"], 1),
        ([f"pread:{at}" for at in range(0, 3 * MIB, 20_000)], 5),
        ([f"pread:{at}" for at in range(3 * MIB - 1, 0, -20_000)], 5),
        ([step for at in range(1, 3 * MIB, 20_000) for step in (f"seek:{at}", "read")], 5),
    ],
    ids=["in order", "after a seek", "a footer", "forwards", "backwards", "skipping"],
)
def test_nearby_reads_share_requests(script, mock, hdfs, root, steps, requests):
    hdfs.write(f"{root}/file", bytes(3 * MIB))

    assert min(script("open", *steps, "close")) == 0

    assert opens(mock) <= requests


def test_a_huge_pread_from_afar_comes_in_slices(script, mock, hdfs, root):
    data = random.Random(1).randbytes(9 * MIB + 1)
    expected = reduce(lambda total, byte: (total * 31 + byte) % 1000003, data[::1000], 0)
    hdfs.write(f"{root}/file", data)
    mock.fault(faults.delay(0.03), op="GETFILESTATUS")

    assert script("open", "all", "close") == [0, expected, 0]

    assert opens(mock) == 3


def test_the_first_bytes_of_many_blocks_wait_for_no_checksum(script, mock, hdfs, root):
    hdfs.write(f"{root}/file", bytes(MIB + 1), blocksize=MIB)

    assert script("open", "read", "close") == [0, 1000, 0]
    assert not mock.requests(op="GETFILECHECKSUM")

    mock.fault(faults.flip_reply_bit(7), role="datanode", op="OPEN")
    assert script("open", "read", "unbuffer", "rest", "close") == [0, 1000, 0, -EINTERNAL, 0]
    assert script("open", "read", "unbuffer", "rest", "close") == [0, 1000, 0, MIB - 999, 0]


def test_a_long_read_from_afar_is_fetched_ahead_and_verified(script, mock, hdfs, root):
    hdfs.write(f"{root}/file", random.Random(1).randbytes(9 * MIB), blocksize=MIB)
    env = {"WHDFS_STREAMS": 2, "WHDFS_PART_SIZE": "2m"}

    assert script("open", "rest", "close", env=env) == [0, 9 * MIB, 0]

    assert opens(mock) > 3
    assert mock.requests(op="GETFILECHECKSUM")


def test_damage_fails_a_reader_that_stops_at_the_length(script, mock, hdfs, root):
    hdfs.write(f"{root}/file", bytes(5000))
    mock.fault(faults.flip_reply_bit(7), role="datanode", op="OPEN")

    assert script("open", "rest", "read", "close") == [0, -EINTERNAL, -EINTERNAL, 0]


def test_a_failed_pread_is_not_cached(script, mock, hdfs, root):
    hdfs.write(f"{root}/file", "data")
    mock.fault(faults.exception("AccessControlException"), op="OPEN")

    assert script("open", "pread:0", "pread:0", "close") == [0, -errno.EACCES, 4, 0]


def test_the_config_knows_the_http_address_of_an_rpc_port(script, server):
    host, _, port = server.default_fs.partition("://")[2].partition(":")

    assert script("create", "close", host=host, port=port or 0) == [0, 0]
    assert script("open", "close", host=server.default_fs) == [0, 0]


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"])
def test_whdfs_url_serves_an_rpc_port_on_its_machine(script, server, host):
    env = {"HADOOP_CONF_DIR": None, "WHDFS_URL": server.url, "WHDFS_TLS_CA": LAB_CA}

    assert script("create", "close", host=host, port=9000, env=env) == [0, 0]


def test_whdfs_url_serves_the_default_cluster_that_it_overrides(script, server, tmp_path):
    write_site_file(tmp_path / "core-site.xml", {"fs.defaultFS": "hdfs://inside.invalid:8020"})
    env = {"HADOOP_CONF_DIR": tmp_path, "WHDFS_URL": server.url, "WHDFS_TLS_CA": LAB_CA}

    assert script("create", "close", host="inside.invalid", port=8020, env=env) == [0, 0]


@pytest.fixture
def quiet_host():
    """A loopback address of our own, and its standard ports, which refuse until they listen."""
    with ExitStack() as stack:
        ports = {}
        for last in range(77, 99):
            try:
                for port in (9870, 9871, 50070, 50470, 14000):
                    ports[port] = stack.enter_context(socket.socket())
                    ports[port].bind((f"127.0.0.{last}", port))
            except OSError:
                continue
            yield f"127.0.0.{last}", ports
            return
    pytest.skip("another program has one of Hadoop's standard ports")


def test_another_host_is_tried_on_its_standard_ports(client, mock, quiet_host):
    host, ports = quiet_host
    ports[50070].listen()
    ports[50070].settimeout(30)

    client("script").start(host, 8020, "/file", "open", env={"WHDFS_URL": mock.url})

    ports[50070].accept()[0].close()  # the knock
    with ports[50070].accept()[0] as connection:
        assert connection.recv(1000).startswith(b"GET /webhdfs/v1/file?op=GETFILESTATUS")
    assert not mock.requests()
