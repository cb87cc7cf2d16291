"""Extended attributes. Their order is not defined."""

import json

import pytest


def put(hdfs, path, name, value=None, flag="CREATE"):
    hdfs.call("SETXATTR", path, xattr_name=name, xattr_value=value, flag=flag)


def get(hdfs, path, names=None, encoding="hex"):
    xattrs = hdfs.call("GETXATTRS", path, xattr_name=names, encoding=encoding)["XAttrs"]
    return {xattr["name"]: xattr["value"] for xattr in xattrs}


@pytest.mark.parametrize("value", ["hi", '"hi"', "0x6869", "0saGk="])
def test_encodings(hdfs, root, value):
    put(hdfs, root, "USER.a", value)
    values = [get(hdfs, root, encoding=name)["user.a"] for name in ("text", "hex", "base64")]
    assert values == ['"hi"', "0x6869", "0saGk="]


def test_set_list_rename_and_remove(hdfs, root):
    path = hdfs.write(f"{root}/f")
    put(hdfs, path, "user.empty")
    put(hdfs, path, "user.a", "1")
    put(hdfs, path, "user.a", "2", flag="CREATE,REPLACE")
    hdfs.rename(path, moved := f"{root}/g")
    assert get(hdfs, moved) == {"user.empty": None, "user.a": "0x32"}
    assert get(hdfs, moved, ["user.a"]) == {"user.a": "0x32"}
    hdfs.call("REMOVEXATTR", moved, xattr_name="user.a")
    assert json.loads(hdfs.call("LISTXATTRS", moved)["XAttrNames"]) == ["user.empty"]


def test_flags_and_missing_names(hdfs, root, fails):
    put(hdfs, root, "user.a")
    with fails(403, "IOException", "XAttr: a already exists. The REPLACE flag must be specified."):
        put(hdfs, root, "user.a")
    with fails(403, "IOException", "XAttr: b does not exist. The CREATE flag must be specified."):
        put(hdfs, root, "user.b", flag="REPLACE")
    with fails(403, "XAttrNotFoundException", "At least one of the attributes provided was not *"):
        get(hdfs, root, ["user.a", "user.b"])
    with fails(403, "IOException", "No matching attributes found for remove operation"):
        hdfs.call("REMOVEXATTR", root, xattr_name="user.b")
    with fails(400, "IllegalArgumentException", "Required param encoding for op: GETXATTRS is *"):
        get(hdfs, root, encoding=None)


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("a", 0, "An XAttr name must be prefixed with user/trusted/security/system/raw, *"),
        ("user.", 0, "XAttr name cannot be empty."),
        ("user.a", 16384, "The XAttr is too big. * is 16384, but the total size is 16385"),
    ],
)
def test_bad_names_and_sizes(hdfs, root, fails, name, size, message):
    with fails(400, "HadoopIllegalArgumentException", message):
        put(hdfs, root, name, "x" * size)


def test_an_inode_holds_thirty_two(hdfs, root, fails):
    for number in range(32):
        put(hdfs, root, f"user.{number}")
    with fails(
        403, "IOException", "Cannot add additional XAttr to inode, would exceed limit of 32"
    ):
        put(hdfs, root, "user.more")


def test_who_may_see_and_change_them(hdfs, alice, root, fails):
    put(hdfs, root, "trusted.a")
    assert (get(hdfs, root), get(alice, root)) == ({"trusted.a": None}, {})
    with fails(403, "AccessControlException", "User doesn't have permission for xattr: trusted.a"):
        get(alice, root, ["trusted.a"])
    with fails(403, "AccessControlException", "Permission denied: user=alice, access=WRITE, *"):
        put(alice, root, "user.a")
    hdfs.call("SETPERMISSION", root, permission="1777")
    with fails(403, "AccessControlException", "Permission denied. user=alice is not the owner *"):
        put(alice, root, "user.a")
