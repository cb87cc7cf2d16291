"""-mkdir, -touch, -touchz, -truncate, -concat, -setrep, -chmod, -chown and -chgrp"""

import pytest

from support.shell import make_local


def test_mkdir(dfs):
    dfs.make({"f": b""})
    assert dfs.fails("-mkdir a/b") == f"mkdir: `{dfs.uri}/a': No such file or directory"
    dfs("-mkdir -p a/b")
    dfs("-mkdir -p a/b")
    dfs("-mkdir c/ c/d")
    assert dfs.fails("-mkdir a") == "mkdir: `a': File exists"
    assert dfs.fails("-mkdir -p f") == "mkdir: `f': Is not a directory"
    assert dfs.fails("-mkdir -p f/x") == f"mkdir: {dfs.home}/f (is not a directory)"
    assert dfs("-ls -R -C") == ["a", "a/b", "c", "c/d", "f"]


def test_mkdir_p_accepts_a_directory_in_safe_mode(dfs, mock):
    mock.settings.safe_mode = True
    dfs("-mkdir -p .")
    assert "safe mode" in dfs.fails("-mkdir -p new")


def test_touch(dfs):
    dfs("-touch -t 20200701:080000 a b", env={"TZ": "EST5EDT"})
    dfs("-touch -m a -t 20210101:000000")
    dfs("-touch -a -t 20210101:000000 b")
    dfs("-touch -c absent")
    assert dfs("-stat '%n|%x|%y' *") == [
        "a|2020-07-01 12:00:00|2021-01-01 00:00:00",
        "b|2021-01-01 00:00:00|2020-07-01 12:00:00",
    ]
    dfs("-touch a")
    assert dfs("-stat a") > ["2022"]


@pytest.mark.parametrize("stamp", ["noon", "20200230:000000", "20200101:000000x", "2020011:000000"])
def test_a_bad_stamp_makes_no_file(dfs, stamp):
    assert "Unable to parse" in dfs.refuses(f"-touch -t {stamp} f")
    assert dfs.tree() == {}


def test_touchz(dfs):
    dfs.make({"full": b"1", "empty": b""})
    dfs.call("SETTIMES", "empty", modificationtime=1000)
    before = dfs.stat("empty")
    dfs("-touchz new empty")
    assert dfs.stat("empty")["fileId"] == before["fileId"]
    assert dfs.stat("empty")["modificationTime"] > 1000
    assert dfs.fails("-touchz full") == "touchz: `full': Not a zero-length file"
    assert dfs.fails("-touchz .") == "touchz: `.': Is a directory"
    assert dfs.fails("-touchz no/f").endswith(f"No such file or directory: `{dfs.uri}/no/f'")
    assert dfs.tree() == {"full": b"1", "empty": b"", "new": b""}


def test_truncate(dfs):
    dfs.make({"a": b"12345", "b": b"12345", "c": b"12345"})
    assert dfs("-truncate 0 a") == ["Truncated a to length: 0"]
    assert dfs("-truncate 2 b")[0].startswith("Truncating b to length: 2. Wait for block recovery")
    assert dfs("-truncate -w 2 c") == ["Waiting for c ...", "Truncated c to length: 2"]
    assert dfs("-cat c") == ["12"]
    assert dfs.refuses("-truncate 9 c") == (
        "-truncate: Cannot truncate to a larger file size. Current size: 2, truncate size: 9."
    )
    assert dfs.refuses("-truncate 1k c").startswith("truncate: Illegal length")


def test_concat(dfs):
    dfs.make({"t": b"0", "a": b"1", "b": b"2", "c": b"3"})
    assert "less than 2" in dfs.fails("-concat t a")
    assert dfs.fails("-concat t a no") == f"concat: {dfs.uri}/no does not exist or is not file."
    assert dfs.fails("-concat 'no*' a b c") == "concat: `no*': No such file or directory"
    dfs("-concat t c '[ab]'")
    assert dfs.tree() == {"t": b"0312"}


def test_setrep(dfs):
    dfs.make({"d/a": b"1", "d/sub/b": b""})
    assert dfs("-setrep -w 1 d/a") == ["Replication 1 set: d/a", "Waiting for d/a ... done"]
    assert dfs("-setrep 2 d") == ["Replication 2 set: d/a", "Replication 2 set: d/sub/b"]
    assert dfs.stat("d/sub/b")["replication"] == 2
    assert dfs.refuses("-setrep 0 d") == "-setrep: replication must be >= 1"
    assert dfs.refuses("-setrep 65537 d").startswith("setrep: Illegal replication")


def test_setrep_waits_for_replicas(dfs):
    dfs.make({"f": b"1"})
    process = dfs.start("-setrep -w 9 f")
    expected = b"Replication 9 set: f\nWaiting for f ...."
    assert process.stdout.read(len(expected)) == expected
    assert process.poll() is None


def test_chmod_modes(dfs):
    dfs.make({"d/": None, "f": b""})
    modes = {  # of the directory, which was 1700, and of the file, which was 640
        "755": "755 755",
        "1777": "1777 1777",
        "0": None,
        "2755": None,
        "-w": "1500 440",
        "a+X": "1711 640",
        "=r": "444 444",
        "g+w,o+r": "1724 664",
        "u+r,u+x": "1700 740",
        "+t": "1700 1640",
        "u-t": "1700 640",
        "o=": None,
        "g=u": None,
        "'u+r g+r'": None,
    }
    for mode, expected in modes.items():
        dfs.call("SETPERMISSION", "d", permission="1700")
        dfs.call("SETPERMISSION", "f", permission="640")
        if expected:
            dfs(f"-chmod {mode} d f")
            assert (mode, " ".join(dfs.stat(name)["permission"] for name in "df")) == (
                mode,
                expected,
            )
        else:
            assert dfs.refuses(f"-chmod {mode} f").endswith("does not match the expected pattern.")


def test_chown_and_chgrp(dfs):
    dfs.make({"d/a": b"", "d/b": b"", "d/c": b""})
    dfs("-chown -R etl:data d")
    dfs("-chown a.b@C: d/a")
    dfs("-chown :web d/b")
    dfs("-chgrp ops d/c")
    dfs("-chmod -R 700 d")
    assert dfs("-stat -R %u:%g:%a d") == [
        "etl:data:700",
        "a.b@C:data:700",
        "etl:web:700",
        "etl:ops:700",
    ]
    assert dfs.refuses("-chown : d") == "-chown: ':' does not specify owner or group."
    assert dfs.refuses("-chown a:b:c d").endswith("expected pattern for [owner][:group].")
    assert dfs.refuses("-chgrp :g d").endswith("expected pattern for group")


def test_r_does_not_follow_a_local_link_out_of_the_tree(dfs, tmp_path):
    make_local(tmp_path, {"d/f": b"", "outside": b""})
    (tmp_path / "outside").chmod(0o600)
    (tmp_path / "d/link").symlink_to("../outside")
    dfs("-fs file:/// -chmod -R 777 d")
    assert dfs("-fs file:/// -stat %a d/f outside") == ["777", "600"]


def test_only_a_real_change_needs_permission(dfs):
    dfs.make({"f": b""})
    path = f"{dfs.home}/f"
    dfs(f"-chmod 644 {path}", user="alice")
    dfs(f"-chown {dfs.stat('f')['owner']} {path}", user="alice")
    assert dfs.fails(f"-chmod 666 {path}", user="alice").startswith(
        f"chmod: changing permissions of '{path}': Permission denied"
    )
    assert dfs.fails(f"-chown alice {path}", user="alice").startswith(
        f"chown: changing ownership of '{path}': "
    )
