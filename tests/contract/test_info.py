"""Usage, access checks, policies, homes and trash."""

import posixpath


def test_quota_usage(hdfs, root):
    hdfs.write(f"{root}/d/f", b"abc")
    hdfs.call("SETQUOTA", root, namespacequota=10)
    hdfs.call("SETQUOTA", root, storagespacequota=1 << 30)
    assert hdfs.call("GETQUOTAUSAGE", root)["QuotaUsage"] == {
        "fileAndDirectoryCount": 3,
        "quota": 10,
        "spaceConsumed": 3,
        "spaceQuota": 1 << 30,
        "typeQuota": {},
    }
    hdfs.call("SETQUOTA", root, namespacequota=-1)
    assert hdfs.call("GETQUOTAUSAGE", root)["QuotaUsage"]["quota"] == -1
    assert hdfs.call("GETQUOTAUSAGE", "/")["QuotaUsage"]["quota"] == 2**63 - 1


def test_only_the_superuser_sets_quotas(alice, root, fails):
    with fails(403, "AccessControlException", "* privilege is required for operation setQuota"):
        alice.call("SETQUOTA", root, namespacequota=10)


def test_capacity(hdfs):
    status = hdfs.call("GETSTATUS", "/")["FsStatus"]
    assert 0 < status["used"] + status["remaining"] <= status["capacity"]


def test_check_access(alice, root, fails):
    assert alice.call("CHECKACCESS", root, fsaction="r-x") is None
    with fails(
        403, "AccessControlException", "Permission denied: user=alice, access=READ_WRITE, *"
    ):
        alice.call("CHECKACCESS", root, fsaction="rw-")
    with fails(404, "FileNotFoundException", f"Path not found: {root}/gone"):
        alice.call("CHECKACCESS", f"{root}/gone", fsaction="r--")


def test_an_erasure_coding_policy_is_inherited(hdfs, root, fails):
    below = hdfs.mkdir(f"{root}/d")
    assert hdfs.request("GETECPOLICY", below).body == b"null"
    hdfs.call("SETECPOLICY", root, ecpolicy="XOR-2-1-1024k")
    policy = hdfs.call("GETECPOLICY", below)
    assert (policy["name"], policy["schema"]["numDataUnits"]) == ("XOR-2-1-1024k", 2)
    assert hdfs.stat(below)["ecPolicyObj"]["cellSize"] == policy["cellSize"] == 1 << 20
    with fails(403, "NoECPolicySetException", "No erasure coding policy explicitly set on *"):
        hdfs.call("UNSETECPOLICY", below)
    hdfs.call("UNSETECPOLICY", root)
    assert "ecBit" not in hdfs.stat(below)


def test_home_and_trash_root(alice, root, zone):
    zone_root = posixpath.dirname(zone)
    assert alice.call("GETHOMEDIRECTORY", "/") == {"Path": "/user/alice"}
    assert [
        alice.call("GETTRASHROOT", path)["Path"] for path in (root, zone_root, f"{zone}/x")
    ] == [
        "/user/alice/.Trash",
        "/user/alice/.Trash",
        f"{zone_root}/.Trash/alice",
    ]


def test_trash_roots(hdfs, zone):
    zone_root, name = posixpath.split(zone)  # the name is unique, so it serves as a user's
    user = hdfs.as_user(name)
    assert user.call("GETTRASHROOTS", "/") == {"Paths": None}

    at_home = hdfs.mkdir(f"/user/{name}/.Trash")
    in_zone = hdfs.mkdir(f"{zone_root}/.Trash/{name}")
    [own] = user.call("GETTRASHROOTS", "/")["Paths"]  # only the superuser can find the zones
    assert (own["path"], own["isdir"]) == (at_home, True)
    everyone = hdfs.call("GETTRASHROOTS", "/", allusers=True)["Paths"]
    assert {at_home, in_zone} <= {status["path"] for status in everyone}
