"""SPNEGO through the real GSSAPI, against the mock's stand-in for the server's side."""

import pytest

from mock_namenode import Reply, faults
from mock_namenode.security.login import challenge
from support.spool import write_files

pytestmark = pytest.mark.mock(kerberos=True)

REPLAY = Reply.html(403, "Request is a replay (34)")


def negotiations(mock):
    return [request for request in mock.requests() if "authorization" in request.headers]


def test_a_short_command_is_one_request(whdfs, ticket, mock, root):
    whdfs("test", "-d", root)

    (request,) = mock.requests()
    assert request.headers["authorization"].startswith("Negotiate YI")  # SPNEGO's DER, in base64


def test_a_server_that_ignores_the_ticket_goes_by_name(whdfs, ticket, mock, hdfs, root):
    mock.settings.kerberos = False
    hdfs.call("SETOWNER", root, owner="alice")

    whdfs("put", "-", f"{root}/a", stdin="x", env={"HADOOP_USER_NAME": "alice"})

    assert hdfs.stat(f"{root}/a")["owner"] == "alice"


def test_a_server_that_minds_the_name_gets_none(whdfs, ticket, mock, root):
    mock.fault(faults.exception("SecurityException", "Usernames not matched: name=a != expected=b"))

    whdfs("test", "-d", root)

    assert ["user.name" in request.params for request in mock.requests()] == [True, False]


def test_a_url_alone_costs_one_challenge(whdfs, ticket, mock, root):
    whdfs("test", "-d", root, env={"HADOOP_CONF_DIR": None, "WHDFS_URL": mock.url})

    assert [request.status for request in mock.requests()] == [401, 200]


def test_workers_share_the_cookie_and_a_token(whdfs, ticket, mock, hdfs, root, tmp_path):
    files = {f"f{n}": b"%d" % n for n in range(40)}
    write_files(tmp_path / "d", files)

    whdfs("-D", "whdfs.workers=2", "put", "d", root)

    assert hdfs.tree(f"{root}/d") == files
    assert len(negotiations(mock)) == 1
    assert len(mock.tokens.issued) <= 2
    assert not any("cookie" in request.headers for request in mock.requests(role="datanode"))


@pytest.mark.parametrize("has_config", [True, False])
def test_the_home_is_the_servers_name_for_us(whdfs, ticket, mock, hdfs, has_config):
    home = hdfs.mkdir(f"/user/{mock.settings.superuser}")
    env = {} if has_config else {"HADOOP_CONF_DIR": None, "WHDFS_URL": mock.url}

    whdfs("mkdir", "a", "b", env=env | {"HADOOP_USER_NAME": "carol"})

    assert hdfs.list(home) == ["a", "b"]


def test_a_proxy_user(whdfs, ticket, hdfs):
    hdfs.call("SETOWNER", hdfs.mkdir("/user/bob"), owner="bob")

    whdfs("put", "-", "a", stdin="x", env={"HADOOP_PROXY_USER": "bob"})

    assert hdfs.stat("/user/bob/a")["owner"] == "bob"


@pytest.mark.parametrize(("times", "status"), [(1, 0), (None, 1)])
def test_a_replay_refusal_gets_one_new_header(whdfs, ticket, mock, root, times, status):
    mock.fault(faults.respond(REPLAY), times=times)

    result = whdfs("stat", root, status=status)

    assert len({request.headers["authorization"] for request in negotiations(mock)}) == 2
    assert ("check this host's clock" in result.err) == bool(status)


@pytest.mark.httpfs
@pytest.mark.parametrize("source", ["-", "file"])
def test_a_cookie_that_ends_between_the_hops(whdfs, ticket, mock, hdfs, root, tmp_path, source):
    data = bytes(range(256)) * 4000
    (tmp_path / "file").write_bytes(data)
    forget = faults.before(lambda _: mock.httpfs.guard.forget_cookies())
    fault = mock.fault(forget, role="datanode", op="CREATE")

    whdfs("put", source, f"{root}/a", stdin=data if source == "-" else b"")

    assert fault.fired
    assert hdfs.tree(root) == {"a": data}


@pytest.mark.httpfs
@pytest.mark.parametrize("refusal", [challenge("Negotiate"), REPLAY], ids=["challenge", "replay"])
def test_a_pipe_survives_a_refusal_on_the_second_hop(whdfs, ticket, mock, hdfs, root, refusal):
    data = bytes(range(256)) * 4000
    fault = mock.fault(lambda _: refusal, role="datanode", op="CREATE")  # with the body unread

    whdfs("put", "-", f"{root}/a", stdin=data)

    assert fault.fired
    assert hdfs.tree(root) == {"a": data}


def test_a_challenge_on_the_second_hop_of_a_read(whdfs, ticket, mock, hdfs, root):
    hdfs.write(f"{root}/a", "x")
    mock.fault(faults.respond(challenge("Negotiate")), role="datanode", op="OPEN")

    assert whdfs("cat", f"{root}/a").out == "x"


def test_no_ticket_names_the_cure(whdfs, no_ticket):
    error = whdfs("ls", "/", status=1).err

    assert "no Kerberos ticket for HTTP/127.0.0.1" in error
    assert "run kinit" in error


def test_an_ended_ticket(whdfs, ticket):
    ticket(life=-3600)

    assert "run kinit" in whdfs("ls", "/", status=1).err


def test_a_missing_keytab(whdfs, ticket):
    error = whdfs("-D", "whdfs.kerberos.keytab=gone", "ls", "/", status=1).err

    assert "gone: No such file" in error


def test_a_secure_config_still_reaches_a_plain_cluster(whdfs, no_ticket, make_mock):
    plain = make_mock()

    whdfs("mkdir", f"{plain.url}/a")

    assert plain.hdfs.list("/") == ["a"]


def test_a_plain_cluster_gets_only_a_name(whdfs, ticket, make_mock):
    plain = make_mock()
    plain.hdfs.write(f"/user/{plain.settings.superuser}/a", "x")

    whdfs("cat", "a", env={"HADOOP_CONF_DIR": plain.conf_dir})

    assert not plain.requests(op="GETHOMEDIRECTORY")
    assert not any({"cookie", "authorization"} & r.headers.keys() for r in plain.requests())


@pytest.mark.mock(namenodes=["standby", "active"], tls=True)
def test_the_library_with_threads_and_forks(ticket, library_tests):
    library_tests()


@pytest.mark.parametrize("has_config", [True, False])
def test_threads_that_start_at_once_negotiate_once(ticket, mock, library_tests, has_config):
    env = {} if has_config else {"HADOOP_CONF_DIR": None, "WHDFS_URL": mock.url}

    library_tests("threads", "many*", **env)

    assert len(negotiations(mock)) == 1


def test_workers_negotiate_once_more_when_the_cookie_ends(whdfs, ticket, mock, hdfs, root):
    paths = [hdfs.mkdir(f"{root}/{n}") for n in range(30)]
    forget = faults.before(lambda _: mock.namenode.guard.forget_cookies())
    mock.fault(forget, op="SETTIMES", nth=5)

    whdfs("touch", *paths)

    # One more, if a worker set out just as another dropped the cookie.
    assert len(negotiations(mock)) in (2, 3)


@pytest.mark.mock(tls=True)
def test_a_child_is_not_stuck_on_the_locks_of_tls(ticket, library_tests):
    library_tests("threads", "forks*")
