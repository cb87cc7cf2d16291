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


@pytest.mark.parametrize(
    "line", ["-createSnapshot . s", "-deleteSnapshot . s", "-setfattr -x user.a ."]
)
def test_a_change_whose_reply_is_lost_is_not_sent_again(dfs, mock, line):
    mock.fault(faults.lose_reply(), nth=2)
    assert "may or may not" in dfs.fails(line)
    assert len(mock.requests()) == 2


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
