"""What all dfs commands share: arguments, paths, patterns, help and lost output."""

import re

import pytest

from support.program import REPOSITORY
from support.shell import ME
from support.terminal import Terminal

TREE = {"a/x.txt": b"", "a/.hidden": b"", "a/sub/z.txt": b"", "b/x.txt": b"", "c.txt": b""}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Usage: hadoop fs [generic options]"),
        ("-frobnicate", "-frobnicate: Unknown command"),
        ("ls", "ls: Unknown command"),
        ("-rm -rf a", "-rm: Illegal option -rf"),
        ("-ls -D a=b", "-ls: Illegal option -D"),
        ("-mv one", "-mv: Not enough arguments: expected 2 but got 1"),
        ("-head a b", "-head: Too many arguments: expected 1 but got 2"),
        ("-ls ''", "-ls: Can not create a Path from an empty string"),
        ("-touch a -t", "-touch: option -t requires 1 argument."),
        ("-put -t many a b", '-put: For input string: "many"'),
        ("-mkdir x/12:00", "-mkdir: `x/12:00': HDFS names cannot hold a colon"),
        ("-help nope", "-help: `nope': Unknown command"),
    ],
)
def test_wrong_usage_exits_with_255(dfs, line, message):
    assert dfs.refuses(line) == message


def test_wrong_usage_stops_before_any_operand_is_acted_on(dfs):
    dfs.make({"keep": b"1"})
    dfs.refuses("-rm keep ''")
    assert dfs.tree() == {"keep": b"1"}


def test_flags_end_at_the_first_operand_or_at_two_dashes(dfs):
    dfs.make({"-r": b"", "d/f": b""})
    assert dfs.fails("-ls d -R") == "ls: `-R': No such file or directory"
    assert dfs.fails("-rm -- -r d") == "rm: `d': Is a directory"
    assert dfs.tree() == {"d/f": b""}


def test_a_direct_command_takes_generic_options_anywhere(whdfs, hdfs, root):
    whdfs("mkdir", "-D", "fs.permissions.umask-mode=077", "-p", f"{root}/a/b")
    whdfs("mkdir", f"{root}/c", "-Dfs.permissions.umask-mode=027")
    assert [hdfs.stat(f"{root}/{name}")["permission"] for name in ("a/b", "c")] == ["700", "750"]
    assert whdfs("ls", "--help").out.startswith("Usage: whdfs ls [-C]")
    assert whdfs("ls", "-x", status=255).err.startswith("ls: Illegal option -x\nUsage: whdfs ls ")


def test_output_keeps_the_style_of_the_operand(dfs):
    dfs.make({"d/f": b""})
    shown = {
        "d/": "d/f",
        "./d//x/..": "d/f",
        f"../{ME}/d": "d/f",
        "..": f"../{ME}",
        f"{dfs.home}/./d": f"{dfs.home}/d/f",
        f"{dfs.uri}/d": f"{dfs.uri}/d/f",
        f"hdfs:{dfs.home}/d": f"hdfs://{dfs.home}/d/f",
    }
    assert dfs("-ls -C " + " ".join(shown)) == list(shown.values())
    assert dfs.fails("-ls ./no//such/") == "ls: `./no//such/': No such file or directory"


def test_an_unset_variable_after_a_slash_deletes_nothing(dfs):
    dfs.make({"f": b"1"})
    assert "two slashes" in dfs.fails(f"-rm /{dfs.home}/f")
    assert dfs.tree() == {"f": b"1"}


def test_a_password_in_a_path_is_not_shown(dfs):
    assert "secret" not in dfs.run("-ls hdfs://ann:secret@localhost/a", status=1).err


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("*", "a b c.txt"),
        ("a/*", "a/.hidden a/sub a/x.txt"),
        ("*/x.txt", "a/x.txt b/x.txt"),
        ("*/*/*", "a/sub/z.txt"),
        ("[!a]*", "b c.txt"),
        ("?/", "a b"),
        ("{b,a,none}", "a b"),
        ("{b,a/sub}/*", "a/sub/z.txt b/x.txt"),
        ("{a/{sub,x.*},c*}", "a/sub a/x.txt c.txt"),
        ("*/../b", "b"),
        ("c\\.t*", "c.txt"),
    ],
)
def test_patterns(dfs, pattern, matches):
    dfs.make(TREE)
    assert dfs(f"-ls -C -d '{pattern}'") == matches.split()


def test_patterns_that_match_nothing_are_reported_first(dfs):
    dfs.make(TREE)
    result = dfs.run("-ls -C missing 'c.txt/*' 'no/*' c.txt 'a[b'", status=1)
    assert result.out == "c.txt\n"
    assert result.err.splitlines() == [
        "ls: `c.txt/*': No such file or directory",
        "ls: `no/*': No such file or directory",
        "ls: Illegal file pattern: error parsing regexp: Unclosed character class at pos 3: `a[b`",
        "ls: `missing': No such file or directory",
    ]


def test_a_backslash_makes_a_wildcard_plain(dfs):
    dfs(r"-mkdir 'a\*b' axb")
    assert dfs(r"-ls -C -d 'a\*b' 'a\**'") == ["a*b", "a*b"]


def test_a_directory_that_cannot_be_listed_fails_the_whole_pattern(dfs):
    dfs.make(TREE)
    dfs.call("SETPERMISSION", "b", permission="700")
    result = dfs.run(f"-ls '{dfs.home}/*/x*'", user="alice", status=1)
    assert result.out == ""
    assert result.err.startswith("ls: Permission denied: user=alice")


def test_braces_cannot_multiply_without_limit(dfs):
    assert "alternatives" in dfs.fails("-ls " + "{a/,b/}" * 40)


def test_local_patterns_and_names_with_colons(dfs, tmp_path):
    (tmp_path / "12:00").write_bytes(b"noon\n")
    assert dfs(f"-ls -C 'file:{tmp_path}/1*'") == [f"file://{tmp_path}/12:00"]
    assert dfs("-fs file:/// -cat '1*'") == ["noon"]
    assert dfs("-fs file:/// -find .") == [".", "12:00"]


def test_help_needs_no_cluster_and_the_manual_has_every_command(whdfs):
    text = whdfs("dfs", "-help", env={"HADOOP_CONF_DIR": "/nonexistent"}).out
    names = re.findall(r"(?m)^(-\w+) .* :$", text)
    manual = (REPOSITORY / "docs/dfs.md").read_text()
    assert len(names) > 40
    assert [name for name in names if not re.search(rf"`{name}\b", manual)] == []
    assert whdfs("dfs", "-usage", "mv").out.endswith(" -mv PATH... DEST\n")


@pytest.mark.parametrize("line", ["-cat f", "-text f", "-ls -R", "-tail -f f", "-du"])
def test_a_closed_pipe_ends_the_command_quietly(dfs, whdfs, closed_pipe, line):
    dfs.make({"f": b"x" * 300_000})
    assert whdfs.finish(dfs.start(line, stdout=closed_pipe)).err == ""


def test_a_closed_pipe_does_not_leave_a_change_half_done(dfs, whdfs, closed_pipe):
    dfs.make({"a": b"", "d/f": b"", "z": b""})
    whdfs.finish(dfs.start("-rm a d z", stdout=closed_pipe), status=1)
    assert dfs.tree() == {"d/f": b""}


@pytest.mark.parametrize("line", ["-cat f", "-head f", "-ls", "-help"])
def test_a_full_disk_fails_the_command(dfs, whdfs, line):
    dfs.make({"f": b"x" * 300_000})
    with open("/dev/full", "wb") as full:
        result = whdfs.finish(dfs.start(line, stdout=full), status=1)
    assert result.err.endswith(": Unable to write to output stream: No space left on device\n")
    assert result.err.count("\n") == 1


def test_a_name_cannot_steer_a_terminal(dfs, whdfs):
    dfs.make({"a\x1b[2J\nb\x9b": b""})
    with Terminal() as terminal:
        whdfs.finish(dfs.start("-ls -C", stdout=terminal.fd))
        assert terminal.lines() == [r"a\x1b[2J\x0ab\x9b"]
    assert dfs.run("-ls -C").out == "a\x1b[2J\nb\x9b\n"


@pytest.mark.parametrize("line", ["-ls d", "-ls d/f", "-mkdir -p x/y", "-test -e d"])
def test_common_commands_make_one_request(dfs, mock, line):
    dfs.make({"d/f": b""})
    dfs(line)
    assert len(mock.requests()) == 1
