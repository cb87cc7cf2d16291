"""Owners, modes, times, replication and quotas."""

import pytest

DENIED = (403, "AccessControlException")


@pytest.fixture
def denied(hdfs, fails):
    def check(access, path, mode, user="alice"):
        inode = f'inode="{path}":{hdfs.user}:supergroup:{mode}'
        return fails(*DENIED, f"Permission denied: user={user}, access={access}, {inode}")

    return check


def test_changing_a_directory_needs_write_access(hdfs, alice, root, denied):
    path = hdfs.write(f"{root}/f", permission="666")
    for attempt in (
        lambda: alice.mkdir(f"{root}/a/b"),
        lambda: alice.write(f"{root}/g"),
        lambda: alice.write(path),
        lambda: alice.delete(path),
        lambda: alice.rename(path, f"{root}/g"),
    ):
        with denied("WRITE", root, "drwxr-xr-x"):
            attempt()
    assert alice.request("CREATE", f"{root}/g").status == 307


def test_file_access(hdfs, alice, root, denied):
    path = hdfs.write(f"{root}/f", b"x", permission="600")
    for op, access, params in (
        ("OPEN", "READ", {}),
        ("GETFILECHECKSUM", "READ", {}),
        ("GET_BLOCK_LOCATIONS", "READ", {}),
        ("TRUNCATE", "WRITE", {"newlength": 0}),
        ("SETTIMES", "WRITE", {"modificationtime": 1}),
        ("SETREPLICATION", "WRITE", {"replication": 2}),
    ):
        with denied(access, path, "-rw-------"):
            alice.call(op, path, **params)
    hdfs.call("SETPERMISSION", path, permission="644")
    with denied("WRITE", path, "-rw-r--r--"):
        alice.append(path, b"")


def test_directory_access(hdfs, alice, root, denied):
    private = hdfs.mkdir(f"{root}/d", permission="700")
    assert alice.exists(private)
    with denied("EXECUTE", private, "drwx------"):
        alice.stat(f"{private}/x")
    with denied("READ_EXECUTE", private, "drwx------"):
        alice.list(private)
    with denied("READ_EXECUTE", private, "drwx------"):
        alice.call("GETCONTENTSUMMARY", root)
    with denied("EXECUTE", private, "drwx------", user="dr.who"):
        hdfs.as_user(None).stat(f"{private}/x")


def test_the_group_gives_access_and_is_inherited(hdfs, alice, root, fails):
    hdfs.call("SETOWNER", root, group="staff")
    hdfs.call("SETPERMISSION", root, permission="770")
    status = hdfs.stat(alice.write(f"{root}/d/f"))
    assert (status["owner"], status["group"]) == ("alice", "staff")
    with fails(*DENIED, "Permission denied: user=carol, access=READ_EXECUTE, *"):
        hdfs.as_user("carol").list(root)


def test_the_sticky_bit(hdfs, alice, root, fails):
    hdfs.call("SETPERMISSION", root, permission="1777")
    path = alice.write(f"{root}/f")
    message = (
        f'Permission denied by sticky bit: user=bob, path="{path}":alice:supergroup:-rw-r--r--, '
        f'parent="{root}":{hdfs.user}:supergroup:drwxrwxrwt'
    )
    with fails(*DENIED, message):
        hdfs.as_user("bob").delete(path)
    assert alice.delete(path)


def test_delete_and_the_trash_check_the_subtree(hdfs, alice, root, denied):
    hdfs.call("SETPERMISSION", root, permission="777")
    hdfs.mkdir(f"{root}/d/e", permission="755")
    with denied("ALL", f"{root}/d", "drwxr-xr-x"):
        alice.delete(f"{root}/d")
    with denied("ALL", f"{root}/d", "drwxr-xr-x"):
        alice.call("RENAME", f"{root}/d", destination=f"{root}/t", renameoptions="TO_TRASH")
    alice.rename(f"{root}/d", f"{root}/t")


def test_who_may_change_owner_and_mode(hdfs, alice, root, fails):
    with fails(*DENIED, f"Permission denied. user=alice is not the owner of inode={root}"):
        alice.call("SETPERMISSION", root, permission="777")
    hdfs.call("SETOWNER", root, owner="alice")
    with fails(*DENIED, "User alice is not a super user (non-super user cannot change owner)."):
        alice.call("SETOWNER", root, owner="bob")
    with fails(*DENIED, "User alice does not belong to wheel"):
        alice.call("SETOWNER", root, group="wheel")
    alice.call("SETOWNER", root, owner="alice", group="staff")
    alice.call("SETPERMISSION", root, permission="0")
    status = hdfs.stat(root)
    assert (status["owner"], status["group"], status["permission"]) == ("alice", "staff", "0")


@pytest.mark.parametrize(
    ("op", "params", "message"),
    [
        ("SETOWNER", {}, "Both owner and group are empty."),
        (
            "SETPERMISSION",
            {"permission": "2755"},
            "*Invalid parameter range: permission = 2755 > *",
        ),
        ("SETPERMISSION", {"permission": "9"}, '*Failed to parse "9" as a radix-8 short integer.'),
        ("DELETE", {"recursive": "yes"}, '*Failed to parse "yes" to Boolean.'),
        ("GETFILESTATUS", {"user_name": "a b"}, '*Invalid value: "a b" does not belong to the *'),
    ],
)
def test_bad_parameters(hdfs, root, fails, op, params, message):
    with fails(400, "IllegalArgumentException", message):
        hdfs.call(op, root, **params)


@pytest.mark.parametrize(
    ("op", "params", "message"),
    [
        ("SETOWNER", {"owner": "bob"}, "Directory/File does not exist *"),
        ("SETPERMISSION", {}, "Directory/File does not exist *"),
        ("SETTIMES", {}, "File/Directory * does not exist."),
        ("GETCONTENTSUMMARY", {}, "File does not exist: *"),
        ("GET_BLOCK_LOCATIONS", {}, "File does not exist: *"),
        ("SETQUOTA", {"namespacequota": 5}, "Directory does not exist: *"),
    ],
)
def test_missing_paths(hdfs, root, fails, op, params, message):
    with fails(404, "FileNotFoundException", message):
        hdfs.call(op, f"{root}/gone", **params)


def test_times(hdfs, root):
    path = hdfs.write(f"{root}/f")
    hdfs.call("SETTIMES", path, modificationtime=1000, accesstime=2000)
    hdfs.call("SETTIMES", path, modificationtime=3000)
    status = hdfs.stat(path)
    assert (status["modificationTime"], status["accessTime"]) == (3000, 2000)

    hdfs.call("SETTIMES", root, modificationtime=1000)
    hdfs.append(path, b"x")
    assert hdfs.stat(path)["modificationTime"] > 3000
    assert hdfs.stat(root)["modificationTime"] == 1000
    hdfs.delete(path)
    assert hdfs.stat(root)["modificationTime"] > 1000


def test_replication_is_for_files(hdfs, root):
    path = hdfs.write(f"{root}/f", b"abc")
    answers = [hdfs.call("SETREPLICATION", p, replication=2) for p in (path, root, f"{root}/gone")]
    assert [answer["boolean"] for answer in answers] == [True, False, False]
    assert hdfs.stat(path)["replication"] == 2


def test_content_summary(hdfs, root):
    hdfs.write(f"{root}/d/f", b"abc", replication=2)
    hdfs.write(f"{root}/g", b"de")
    assert hdfs.call("GETCONTENTSUMMARY", root)["ContentSummary"] == {
        "directoryCount": 2,
        "ecPolicy": "",
        "fileCount": 2,
        "length": 5,
        "quota": -1,
        "snapshotDirectoryCount": 0,
        "snapshotFileCount": 0,
        "snapshotLength": 0,
        "snapshotSpaceConsumed": 0,
        "spaceConsumed": 8,
        "spaceQuota": -1,
        "typeQuota": {},
    }
    assert hdfs.call("GETCONTENTSUMMARY", f"{root}/g")["ContentSummary"]["ecPolicy"] == "Replicated"


def test_a_name_quota(hdfs, root, fails):
    limited = hdfs.mkdir(f"{root}/q")
    hdfs.call("SETQUOTA", limited, namespacequota=2)
    hdfs.write(f"{limited}/f")
    hdfs.rename(f"{limited}/f", f"{limited}/g")
    message = f"The NameSpace quota (*) of directory {limited} is exceeded: quota=2 file count=3"
    for attempt in (
        lambda: hdfs.mkdir(f"{limited}/d"),
        lambda: hdfs.write(f"{limited}/h"),
        lambda: hdfs.rename(hdfs.write(f"{root}/h"), f"{limited}/h"),
    ):
        with fails(403, "NSQuotaExceededException", message):
            attempt()


def test_a_space_quota_charges_a_whole_block_and_leaves_an_empty_file(hdfs, root, fails):
    hdfs.call("SETQUOTA", root, storagespacequota=1500)
    message = (
        f"The DiskSpace quota of {root} is exceeded: "
        "quota = 1500 B = 1.46 KB but diskspace consumed = 134217728 B = 128 MB"
    )
    with fails(403, "DSQuotaExceededException", message):
        hdfs.write(f"{root}/f", b"x")
    assert hdfs.tree(root) == {"f": b""}
    assert not hdfs.is_open(f"{root}/f")


def test_server_defaults(hdfs):
    defaults = hdfs.call("GETSERVERDEFAULTS", "/")["FsServerDefaults"]
    del defaults["keyProviderUri"]
    assert defaults == {
        "blockSize": 128 << 20,
        "bytesPerChecksum": 512,
        "checksumType": 2,
        "defaultStoragePolicyId": 7,
        "encryptDataTransfer": False,
        "fileBufferSize": 4096,
        "replication": 1,
        "trashInterval": 0,
        "writePacketSize": 65536,
    }


def test_only_the_superuser_may_act_as_another(hdfs, fails):
    assert hdfs.call("GETHOMEDIRECTORY", "/", doas="bob") == {"Path": "/user/bob"}
    with fails(403, "AuthorizationException", "User: alice is not allowed to impersonate bob"):
        hdfs.as_user("alice").call("GETHOMEDIRECTORY", "/", doas="bob")
