"""Access control lists."""

import pytest

DEFAULTS = [
    "default:user::rwx",
    "default:user:bob:rwx",
    "default:group::r-x",
    "default:mask::rwx",
    "default:other::r-x",
]


def acl(hdfs, path):
    status = hdfs.call("GETACLSTATUS", path)["AclStatus"]
    assert hdfs.stat(path).get("aclBit", False) == bool(status["entries"])
    return status["permission"], status["entries"]


def test_the_mask_lives_in_the_group_bits(hdfs, root):
    path = hdfs.write(f"{root}/f")
    named = ["user:alice:--x", "user:bob:rw-", "group::r--", "group:staff:r-x"]
    for op, spec, expected in (
        ("MODIFYACLENTRIES", "user:bob:rw-,group:staff:r-x,user:alice:--x", ("674", named)),
        ("MODIFYACLENTRIES", "mask::r--", ("644", named)),
        ("REMOVEACLENTRIES", "user:nobody:", ("644", named)),
        ("MODIFYACLENTRIES", "user::rwx", ("774", named)),
        ("REMOVEACLENTRIES", "user:bob:,user:alice:,group:staff:", ("744", ["group::r--"])),
        (
            "SETACL",
            "user::rw-,user:bob:rwx,group::---,other::---",
            ("670", ["user:bob:rwx", "group::---"]),
        ),
        ("REMOVEACL", None, ("600", [])),
    ):
        hdfs.call(op, path, aclspec=spec)
        assert acl(hdfs, path) == expected, spec


def test_each_scope_is_set_and_removed_alone(hdfs, root):
    hdfs.call("MODIFYACLENTRIES", root, aclspec="user:alice:r--")
    hdfs.call("SETACL", root, aclspec="default:user:bob:rwx")
    assert acl(hdfs, root) == ("755", ["user:alice:r--", "group::r-x", *DEFAULTS])
    hdfs.call("REMOVEDEFAULTACL", root)
    assert acl(hdfs, root) == ("755", ["user:alice:r--", "group::r-x"])


@pytest.mark.parametrize(
    ("op", "spec", "message"),
    [
        ("REMOVEACLENTRIES", "mask::", "mask is required and cannot be deleted"),
        ("REMOVEACLENTRIES", "user::", "the user, group and other entries are required"),
        ("SETACL", "user:bob:rwx", "the user, group and other entries are required"),
        ("MODIFYACLENTRIES", "user:a:rwx,user:a:r--", "multiple entries with same scope, type *"),
        ("MODIFYACLENTRIES", "default:user:a:rwx", "only directories may have a default ACL"),
        ("MODIFYACLENTRIES", "other:a:rwx", "this entry type must not have a name: other:a:rwx"),
        ("MODIFYACLENTRIES", ",".join(f"user:u{i}:r--" for i in range(28)), "ACL has 33 access *"),
    ],
)
def test_invalid_acls(hdfs, root, fails, op, spec, message):
    path = hdfs.write(f"{root}/f")
    hdfs.call("MODIFYACLENTRIES", path, aclspec="user:bob:r--")
    with fails(403, "AclException", f"Invalid ACL: {message}. Path: *"):
        hdfs.call(op, path, aclspec=spec)
    assert acl(hdfs, path) == ("644", ["user:bob:r--", "group::r--"])


@pytest.mark.parametrize(
    ("op", "spec", "exception", "message"),
    [
        ("SETACL", "user:a:rwz", "IllegalArgumentException", "* does not belong to the domain *"),
        ("SETACL", "user:a:", "HadoopIllegalArgumentException", "Invalid <aclSpec> : user:a:"),
        ("SETACL", "user:a:wr-", "HadoopIllegalArgumentException", "Invalid permission in *"),
        ("REMOVEACLENTRIES", "user:a:r--", "HadoopIllegalArgumentException", "Invalid <aclSpec> *"),
    ],
)
def test_malformed_specs(hdfs, root, fails, op, spec, exception, message):
    with fails(400, exception, message):
        hdfs.call(op, root, aclspec=spec)


def test_new_inodes_inherit_the_default_acl(hdfs, root):
    hdfs.call("MODIFYACLENTRIES", root, aclspec="default:user:bob:rwx")
    access = ["user:bob:rwx", "group::r-x"]
    assert acl(hdfs, hdfs.write(f"{root}/a", permission="600")) == ("600", access)
    unmasked = hdfs.write(f"{root}/b", permission="644", unmaskedpermission="666")
    assert acl(hdfs, unmasked) == ("664", access)
    hdfs.mkdir(f"{root}/c/d", permission="755", unmaskedpermission="777")
    assert acl(hdfs, f"{root}/c") == acl(hdfs, f"{root}/c/d") == ("775", access + DEFAULTS)


def test_unmaskedpermission_needs_a_default_acl(hdfs, root):
    path = hdfs.write(f"{root}/f", permission="640", unmaskedpermission="666")
    assert acl(hdfs, path) == ("640", [])


def test_entries_grant_and_deny(hdfs, root):
    path = hdfs.write(f"{root}/f", permission="604")
    hdfs.call("MODIFYACLENTRIES", path, aclspec="user:alice:-wx,group:staff:rwx,mask::rw-")

    def granted(user):
        request = hdfs.as_user(user).request
        asked = ("r--", "-w-", "--x")
        return [a for a in asked if request("CHECKACCESS", path, fsaction=a).status == 200]

    assert [granted(user) for user in ("alice", "bob", "carol")] == [
        ["-w-"],
        ["r--", "-w-"],
        ["r--"],
    ]


def test_only_the_owner_changes_an_acl(alice, root, fails):
    with fails(403, "AccessControlException", "Permission denied. user=alice is not the owner *"):
        alice.call("REMOVEACL", root)
