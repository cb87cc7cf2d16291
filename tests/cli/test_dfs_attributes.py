"""ACLs, extended attributes and snapshots"""

import pytest

from mock_namenode import faults
from support.shell import answer


def entries(dfs, name):
    return " ".join(line for line in dfs(f"-getfacl {name}") if line and line[0] != "#")


def test_getfacl_without_an_acl(dfs):
    dfs.make({"d/": None})
    dfs.call("SETOWNER", "d", owner="ann", group="staff")
    dfs.call("SETPERMISSION", "d", permission="1750")
    assert dfs.run("-getfacl d").out == (
        "# file: d\n# owner: ann\n# group: staff\n# flags: --T\n"
        "user::rwx\ngroup::r-x\nother::---\n\n"
    )


def test_acls(dfs):
    dfs.make({"d/f": b""})
    dfs("-setfacl -R -m USER:ann:rwx,default:group:etl:rw-,default:mask::r-- d")
    dfs("-chmod 640 d/f")
    access = "user::rwx user:ann:rwx group::r-x mask::rwx other::r-x"
    assert entries(dfs, "d") == access + (
        " default:user::rwx default:group::r-x\t#effective:r--"
        " default:group:etl:rw-\t#effective:r-- default:mask::r-- default:other::r-x"
    )
    assert entries(dfs, "d/f") == (
        "user::rw- user:ann:rwx\t#effective:r-- group::r-- mask::r-- other::---"
    )
    assert dfs("-ls d/f")[0].startswith("-rw-r-----+ ")
    dfs("-setfacl -k d")
    assert entries(dfs, "d") == access
    dfs("-setfacl -x user:ann d")
    assert entries(dfs, "d") == "user::rwx group::r-x mask::r-x other::r-x"
    dfs("-setfacl --set user::r--,group::---,group:g:r--,other::--- d/f")
    assert entries(dfs, "d/f") == "user::r-- group::--- group:g:r-- mask::r-- other::---"
    dfs("-setfacl -b d/f")
    assert entries(dfs, "d/f") == "user::r-- group::--- other::---"


def test_xattrs(dfs):
    dfs.make({"f": b""})
    for value in ("plain -v 'é &'", "quoted -v '\"0x\"'", "hex -v 0x00FF", "b64 -v 0sYWI", "none"):
        dfs(f"-setfattr f -n user.{value}")
    dfs("-setfattr -x USER.quoted f")
    assert dfs("-getfattr -n user.plain f") == ["# file: f", 'user.plain="é &"']
    assert dfs("-getfattr -n user.hex -e hex f")[1] == "user.hex=0x00ff"
    assert dfs("-getfattr -R -d -e BASE64 .")[2:] == [
        "user.plain=0sw6kgJg==",
        "user.b64=0sYWI=",
        "user.hex=0sAP8=",
        "user.none",
    ]
    assert "not found" in dfs.fails("-getfattr -n user.quoted f")


def test_cp_keeps_acls_and_xattrs(dfs):
    dfs.make({"d/f": b"1"})
    dfs("-setfacl -R -m user:ann:r--,default:user:bob:r-x d")
    dfs("-setfattr -n user.k -v v d/f")
    dfs("-cp -pax d kept")
    dfs("-cp -p d plain")
    assert [entries(dfs, name) for name in ("kept", "kept/f")] == [
        entries(dfs, name) for name in ("d", "d/f")
    ]
    assert dfs("-getfattr -d kept/f")[1:] == ['user.k="v"']
    assert dfs("-getfattr -d plain/f")[1:] == []
    assert "ann" not in entries(dfs, "plain/f")


def test_snapshots(dfs):
    dfs.make({"d/f": b"123"})
    dfs.call("ALLOWSNAPSHOT", "d")
    assert dfs("-createSnapshot d s") == [f"Created snapshot {dfs.home}/d/.snapshot/s"]
    dfs("-rm d/f")
    assert dfs("-renameSnapshot d s t") == [f"Renamed snapshot s to t under {dfs.uri}/d"]
    assert dfs("-cat 'd/.snapshot/*/f'") == ["123"]
    assert dfs("-du -s d") + dfs("-du -s -x d") == ["3  3  d", "0  0  d"]
    assert dfs("-count -x -s d")[0].split() == ["1", "0", "0", "3", "1", "0", "3", "d"]
    assert dfs("-deleteSnapshot d t") == [f"Deleted snapshot t under {dfs.uri}/d"]
    assert "does not exist" in dfs.fails("-deleteSnapshot d t")


@pytest.fixture
def snapshotted(dfs, mock):
    """The shell, with a snapshot s and an attribute user.a on its home directory."""
    dfs.call("ALLOWSNAPSHOT", "")
    dfs("-createSnapshot . s")
    dfs("-setfattr -n user.a .")
    mock.clear_requests()
    return dfs


def kept(dfs):
    return dfs.hdfs.list(f"{dfs.home}/.snapshot") + dfs("-getfattr -d .")[1:]


@pytest.mark.parametrize(("action", "sends"), [(faults.lose_reply, 1), (faults.refuse, 2)])
@pytest.mark.parametrize(
    ("line", "op", "said", "left"),
    [
        ("-createSnapshot . t", "CREATESNAPSHOT", "/.snapshot/t\n", "s t user.a"),
        ("-renameSnapshot . s t", "RENAMESNAPSHOT", "Renamed snapshot s to t", "t user.a"),
        ("-deleteSnapshot . s", "DELETESNAPSHOT", "Deleted snapshot s", "user.a"),
        ("-setfattr -x USER.a .", "REMOVEXATTR", "", "s"),
    ],
)
def test_a_change_is_sent_again_only_if_it_was_not_made(
    snapshotted, mock, line, op, said, left, action, sends
):
    mock.fault(action(), op=op)
    assert said in snapshotted.run(line).out
    assert len(mock.requests(op=op)) == sends
    assert kept(snapshotted) == left.split()


@pytest.mark.parametrize(
    ("line", "op", "message"),
    [
        ("-createSnapshot . s", "CREATESNAPSHOT", "already a snapshot"),
        ("-renameSnapshot . none s", "RENAMESNAPSHOT", "does not exist"),
        ("-deleteSnapshot . none", "DELETESNAPSHOT", "does not exist"),
        ("-setfattr -x user.none .", "REMOVEXATTR", "may or may not"),
    ],
)
def test_a_lost_refusal_is_no_success(snapshotted, mock, line, op, message):
    mock.fault(faults.lose_reply(), op=op)
    assert message in snapshotted.fails(line)
    assert kept(snapshotted) == ["s", "user.a"]


def test_a_snapshot_with_no_name_is_not_taken_twice(snapshotted, mock):
    mock.fault(faults.lose_reply(), op="CREATESNAPSHOT")
    assert "may or may not" in snapshotted.fails("-createSnapshot .")
    assert len(mock.requests(op="CREATESNAPSHOT")) == 1


def test_a_new_snapshot_under_the_old_name_is_not_deleted(snapshotted, mock):
    def take_another(_request):
        snapshotted.call("CREATESNAPSHOT", "", snapshotname="s")

    mock.fault(faults.lose_reply(), faults.after(take_another), op="DELETESNAPSHOT")
    assert "may or may not" in snapshotted.fails("-deleteSnapshot . s")
    assert kept(snapshotted) == ["s", "user.a"]


def test_setting_a_value_survives_a_lost_reply(dfs, mock):
    lost = [mock.fault(faults.lose_reply(), op=op) for op in ("MODIFYACLENTRIES", "SETXATTR")]
    dfs("-setfacl -m user:ann:r-- .")
    dfs("-setfattr -n user.a -v 1 .")
    assert [fault.fired for fault in lost] == [1, 1]
    assert "user:ann:r--" in dfs("-getfacl .")
    assert dfs("-getfattr -d .")[1:] == ['user.a="1"']


def test_an_acl_is_completed_from_the_mode(dfs, mock):
    dfs.make({"f": b""})
    status = dfs.stat("f") | {"aclBit": True, "permission": "640"}
    mock.fault(answer({"FileStatus": status}), op="GETFILESTATUS", times=None)
    mock.fault(answer({"AclStatus": {"entries": ["user:a:rwx", "group::r--"]}}), op="GETACLSTATUS")
    assert (
        entries(dfs, "f") == "user::rw- user:a:rwx\t#effective:r-- group::r-- mask::r-- other::---"
    )
    mock.fault(answer({"AclStatus": {"entries": ["x"]}}), op="GETACLSTATUS")
    assert "no valid ACL" in dfs.fails("-getfacl f")


def test_xattrs_are_read_as_bytes(dfs, mock):
    values = {"user.b": "0x00ff", "user.a": None, "user.c": "0x"}
    xattrs = [{"name": name, "value": value} for name, value in values.items()]
    mock.fault(answer({"XAttrs": xattrs}), op="GETXATTRS")
    assert dfs.run("-getfattr -d .").stdout == b'# file: .\nuser.b="\0\xff"\nuser.a\nuser.c\n'


@pytest.mark.parametrize("xattrs", [None, [{}], [{"name": "a", "value": "0x123"}], [7]])
def test_malformed_xattrs_are_an_error(dfs, mock, xattrs):
    mock.fault(answer({"XAttrs": xattrs}), op="GETXATTRS")
    assert "no valid" in dfs.fails("-getfattr -d .")


def test_wrong_usage(dfs):
    complaints = {
        "-setfacl -b -k .": "Specified flags contains both remove and modify flags",
        "-setfacl .": "Expected one of -b, -k, -m, -x or --set options",
        "-setfacl -m .": "Missing either <acl_spec> or <path>",
        "-setfacl -m , .": "Missing <acl_spec> entry",
        "-setfacl -m user:a .": "Invalid <aclSpec> : user:a",
        "-setfacl -m user:a:rw .": "Invalid permission in <aclSpec> : user:a:rw",
        "-setfacl -m who:a:rwx .": "Invalid type of acl in <aclSpec> :who:a:rwx",
        "-setfacl -x user:a:rwx .": "Invalid <aclSpec> : user:a:rwx",
        "-getfacl": "<path> is missing",
        "-getfattr .": "Must specify '-n name' or '-d' option.",
        "-getfattr -d -e rot13 .": "Invalid/unsupported encoding option specified: rot13",
        "-setfattr -n user.a a b": "Too many arguments.",
        "-setfattr -n user. .": "XAttr name cannot be empty.",
        "-renameSnapshot . a": "Incorrect number of arguments.",
    }
    assert {line: dfs.refuses(line).partition(": ")[2] for line in complaints} == complaints


@pytest.mark.parametrize("value", ["0x123", "0xzz", "0sY", "0sY!=="])
def test_a_malformed_value_is_not_stored(dfs, value):
    assert dfs.fails(f"-setfattr -n user.a -v {value} .").startswith("setfattr: The value is not")


def test_the_local_disk_has_none_of_these(dfs):
    for line in ("-setfacl -b .", "-getfattr -d .", "-createSnapshot ."):
        assert "local disk does not support" in dfs.fails(f"-fs file:/// {line}")
