"""`whdfs sync`."""

import json
import os
import posixpath
import re
import shutil
import signal
from dataclasses import replace

import pytest

from mock_namenode import faults
from support.kerberos import LAB_CA
from support.program import REPOSITORY
from support.shell import local_tree, make_local

FILES = {"a": b"1", "a.b/c": b"22", "d/e/f": b"333", "d/empty": b"", "d-x": b"4"}


class Pair:
    """A local directory and a remote one."""

    def __init__(self, whdfs, hdfs, local, remote):
        self.whdfs, self.hdfs, self.local, self.remote = whdfs, hdfs, local, remote
        local.mkdir()

    def run(self, *words, **options):
        __tracebackhide__ = True
        result = self.whdfs("sync", *words, **options)
        self.err = result.err
        return sorted(result.out.splitlines())

    def up(self, *flags, **options):
        __tracebackhide__ = True
        return self.run(*flags, f"file:{self.local}", f"hdfs:{self.remote}", **options)

    def down(self, *flags, **options):
        __tracebackhide__ = True
        return self.run(*flags, f"hdfs:{self.remote}/", "file:local/", **options)

    def put(self, files):
        for name, data in files.items():
            self.hdfs.write(f"{self.remote}/{name}", data)

    def there(self):
        return self.hdfs.tree(self.remote)

    def here(self):
        return local_tree(self.local)


@pytest.fixture
def pair(whdfs, hdfs, root, tmp_path):
    return Pair(whdfs, hdfs, tmp_path / "local", f"{root}/remote")


def rewrite_in_place(path, data, later_ms=0):
    times = path.stat()
    path.write_bytes(data)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns + later_ms * 1_000_000))


def test_there_and_back_and_across_and_a_second_run_copies_nothing(pair, hdfs, root):
    make_local(pair.local, FILES)
    (pair.local / "hollow").mkdir()
    expected = sorted(
        [f"Copied {name}" for name in FILES]
        + [f"Created {name}" for name in ("a.b", "d", "d/e", "hollow")]
    )
    across = (f"hdfs:{pair.remote}", f"hdfs:{root}/second")

    assert (pair.up(), pair.up(), pair.down()) == (expected, [], [])
    shutil.rmtree(pair.local)
    assert (pair.down(), pair.down(), pair.up()) == (expected, [], [])
    assert (pair.run(*across), pair.run(*across), pair.run("-c", *across)) == (expected, [], [])
    assert pair.here() == pair.there() == hdfs.tree(f"{root}/second") == FILES


def test_size_or_time_decides_unless_checksums_do(pair):
    make_local(pair.local, FILES)
    pair.up()
    rewrite_in_place(pair.local / "a", b"longer")
    rewrite_in_place(pair.local / "d-x", b"5", later_ms=-1)
    rewrite_in_place(pair.local / "a.b/c", b"xx")
    assert pair.up() == ["Copied a", "Copied d-x"]
    rewrite_in_place(pair.local / "d/e/f", b"333", later_ms=5000)
    assert pair.up("--checksum") == ["Copied a.b/c"]
    assert pair.up() == []
    assert pair.here() == pair.there()


def test_checksums_move_no_data(pair, mock, root):
    pair.put({"same": b"x" * 2000, "other": b"a"})
    make_local(pair.local, {"same": b"x" * 2000, "other": b"b"})
    mock.hdfs.write(f"{root}/second/same", b"x" * 2000)
    mock.hdfs.write(f"{root}/second/other", b"b")
    assert pair.up("-c", "-n") == pair.down("-c", "-n") == ["Would copy other"]
    assert pair.run("-c", "-n", f"hdfs:{pair.remote}", f"hdfs:{root}/second") == [
        "Would copy other"
    ]
    assert not mock.requests(op="OPEN") + mock.requests(op="SETTIMES")


def test_checksums_see_through_block_sizes_and_encryption(pair, hdfs, zone, root):
    data = os.urandom(1500)
    hdfs.write(f"{pair.remote}/f", data, blocksize=512)
    for other in (f"{root}/second", zone):
        hdfs.write(f"{other}/f", data)
        assert pair.run("-c", "-n", f"hdfs:{pair.remote}", f"hdfs:{other}") == []
        hdfs.write(f"{other}/f", data[::-1])
        assert pair.run("-c", "-n", f"hdfs:{other}", f"hdfs:{pair.remote}") == ["Would copy f"]


def test_a_time_that_a_disk_may_have_rounded_is_settled_by_content(pair, hdfs):
    pair.put({"same": b"1", "other": b"2"})
    make_local(pair.local, {"same": b"1", "other": b"3"})
    for name in ("same", "other"):
        hdfs.call("SETTIMES", f"{pair.remote}/{name}", modificationtime=1_600_000_001_234)
        os.utime(pair.local / name, (0, 1_600_000_000))
    assert pair.down() == ["Copied other"]


def test_a_dry_run_says_what_a_real_one_does(pair, hdfs):
    make_local(pair.local, {"new": b"1", "was-file/f": b"2", "was-dir": b"3"})
    assert pair.up("-n")
    assert not hdfs.exists(pair.remote)
    before = {"old/deep/f": b"", "was-file": b"", "was-dir/f": b""}
    pair.put(before)
    promised = pair.up("--delete", "--dry-run")
    assert pair.there() == before
    done = pair.up("--delete")
    assert [line.split()[-1] for line in promised] == [line.split()[-1] for line in done]
    assert [line for line in done if "Deleted" in line] == [
        "Deleted old",
        "Deleted was-dir",
        "Deleted was-file",
    ]
    assert pair.there() == pair.here()


def test_without_delete_nothing_goes_not_even_for_a_change_of_type(pair):
    before = {"old": b"1", "was-file": b"2", "was-dir/f": b"3"}
    pair.put(before)
    make_local(pair.local, {"new": b"", "was-file/f": b"", "was-dir": b""})
    assert pair.up(status=1) == ["Copied new"]
    assert pair.err.count("is of another type") == 2
    assert pair.there() == before | {"new": b""}


@pytest.mark.parametrize(
    ("rules", "taken"),
    [
        ("--exclude *.tmp", "a.csv logs/x.csv logs/old/y.gz src/logs"),
        ("--exclude logs/", "a.csv b.tmp src/logs"),
        ("--exclude /logs --exclude ./a.csv", "b.tmp src/logs"),
        ("--exclude logs/** --exclude **/src/l*", "a.csv b.tmp"),
        ("--include *.gz", "logs/old/y.gz"),
        ("--exclude old --include logs/", "logs/x.csv logs/z.tmp"),
        ("--include b.tmp --exclude *.{tmp,csv}", "b.tmp logs/old/y.gz src/logs"),
    ],
)
def test_rules_choose_both_what_is_copied_and_what_is_deleted(pair, hdfs, rules, taken):
    files = dict.fromkeys(
        ["a.csv", "b.tmp", "logs/x.csv", "logs/z.tmp", "logs/old/y.gz", "src/logs"], b""
    )
    pair.put(files)
    pair.down(*rules.split())
    assert set(pair.here()) == set(taken.split())
    assert (pair.local / "src").exists() == ("src" in taken or "**/src" in rules)

    make_local(pair.local, files)
    hdfs.delete(pair.remote)
    pair.put({"anchor": b""})
    pair.down("--delete", "--include", "anchor", *rules.split())
    assert set(pair.here()) == set(files) - set(taken.split()) | {"anchor"}


def test_with_rules_a_directory_goes_only_once_it_is_empty(pair, hdfs):
    make_local(pair.local, {"f": b"", "mixed": b"now a file"})
    pair.put({"gone/deep/x": b"", "mixed/deep/x": b"", "mixed/deep/y.keep": b"mine"})
    pair.up("--delete", "--exclude", "*.keep", status=1)
    assert pair.there() == {"f": b"", "mixed/deep/y.keep": b"mine"}
    assert hdfs.list(pair.remote) == ["f", "mixed"]


def test_temporaries_and_the_trash_are_left_out_on_both_sides(pair):
    theirs = {".whdfs-tmp-1": b"", ".whdfs-old-2/f": b"", "g._COPYING_": b"", ".Trash/x": b""}
    pair.put(theirs)
    make_local(pair.local, {"f": b"", ".whdfs-tmp-3": b""})
    assert pair.up("--delete") == ["Copied f"]
    assert pair.there() == theirs | {"f": b""}


def test_deleting_goes_through_the_trash(pair, hdfs, root):
    trash = ["-D", "fs.trash.interval=9", "-D", f"dfs.user.home.dir.prefix={root}", "--delete"]
    make_local(pair.local, {"f": b""})
    pair.put({"old/f": b"precious"})
    events = [json.loads(line) for line in pair.up(*trash, "--json")]
    place = re.sub(r"^\w+://[^/]*", "", events[2]["trash"])

    assert hdfs.read(f"{place}/f") == b"precious"
    assert events[:2] == [
        {"event": "copied", "path": "f", "length": 0},
        {"event": "summary", "copied": 1, "trashed": 1, "bytes": 0}
        | dict.fromkeys(("unchanged", "created", "deleted", "skipped", "failed"), 0),
    ]
    documented = re.findall(r"`(\w+)`", (REPOSITORY / "docs/json.md").read_text())
    assert {field for event in events for field in event} <= set(documented)
    pair.put({"old/f": b""})
    assert pair.up(*trash, "--skip-trash") == ["Deleted old"]
    hdfs.delete(place)


def test_an_empty_or_missing_source_deletes_nothing(pair):
    pair.put(FILES)
    make_local(pair.local, {"mount/.whdfs-tmp-1": b""})
    pair.up("--delete", status=1)
    assert "as the source has no files" in pair.err
    shutil.rmtree(pair.local)
    pair.up("--delete", status=1)
    assert "No such file" in pair.err
    assert pair.there() == FILES


@pytest.mark.parametrize("side", ["source", "destination"])
def test_a_failed_listing_deletes_nothing(pair, hdfs, root, side):
    source, destination = pair.remote, f"{root}/second"
    for top in (source, destination):
        hdfs.write(f"{top}/locked/f", b"1")
    hdfs.write(f"{source}/new", b"")
    hdfs.write(f"{destination}/extra", b"")
    hdfs.call("SETOWNER", destination, owner="alice")
    hdfs.call(
        "SETPERMISSION", f"{source if side == 'source' else destination}/locked", permission=0
    )
    words = ("--delete", f"hdfs:{source}", f"hdfs:{destination}")
    pair.run(*words, env={"HADOOP_USER_NAME": "alice"}, status=1)
    assert pair.err.count("Permission denied") == 1
    assert "nothing is deleted" in pair.err
    assert set(hdfs.tree(destination)) == {"locked/f", "new", "extra"}


def test_a_failed_copy_deletes_nothing(pair):
    make_local(pair.local, {"12:00": b"", "f": b""})
    pair.put({"old": b""})
    assert pair.up("--delete", status=1) == ["Copied f"]
    assert "colon" in pair.err
    assert "old" in pair.there()


def test_what_has_changed_since_the_listing_is_kept(pair, mock):
    make_local(pair.local, {"new": b"ours", "f": b""})
    pair.put({"old": b""})
    for name, complaint in (("new", "exists"), ("old", "has changed")):
        (pair.local / "f").write_text(name * len(complaint))
        mock.fault(faults.before(lambda _, n=name: pair.put({n: b"theirs"})), op="CREATE")
        pair.up("--delete", "-D", "whdfs.workers=1", status=1)
        assert complaint in pair.err
        assert pair.there()[name] == b"theirs"


def test_what_is_back_in_the_source_is_kept(pair, mock):
    make_local(pair.local, {"new": b""})
    pair.put({"rewritten": b"old", "extra": b""})
    mock.fault(faults.before(lambda _: make_local(pair.local, {"rewritten": b""})), op="CREATE")
    pair.up("--delete")
    assert pair.there() == {"new": b"", "rewritten": b"old"}
    assert "rewritten is in the source again" in pair.err


def test_a_source_that_is_swapped_during_the_run_deletes_nothing(pair, mock, tmp_path):
    def swap(_):
        pair.local.rename(tmp_path / "away")
        pair.local.mkdir()

    make_local(pair.local, {"new": b""})
    pair.put({"extra": b""})
    mock.fault(faults.before(swap), op="RENAME")
    pair.up("--delete", status=1)
    assert set(pair.there()) == {"new", "extra"}
    assert "the source has been moved or replaced" in pair.err


def test_rules_that_take_nothing_are_told_of(pair):
    make_local(pair.local, {"a.csv": b""})
    assert pair.up("--exclude", "*", "--include", "*.csv") == []
    assert "the rules take no file" in pair.err


@pytest.mark.parametrize("spelling", ["{}//", "{}/.", "{}/d/..", "{}/../{}"])
def test_any_spelling_of_the_directories_and_any_name_in_them(pair, spelling):
    files = dict.fromkeys(["d/a", "d/*", "d/%61", "d/a?b#c", "d/{a,b}", "d/\\a", "d/ a"], b"1")
    there = posixpath.dirname(pair.remote) + "/" + spelling.format("remote", "remote")
    ends = ["file:" + spelling.format("local", "local"), f"hdfs:{there}"]
    for order in (1, -1):
        make_local(pair.local, files if order < 0 else {"d/a": b"1"})
        pair.put(files if order > 0 else {})
        pair.run("--delete", *ends[::order])
        assert pair.there() == pair.here() == {"d/a": b"1"}


def test_unicode_forms_are_different_names(pair):
    make_local(pair.local, {"e\u0301/e\u0301": b"decomposed"})
    pair.put({"\u00e9/\u00e9": b"composed"})
    pair.up()
    assert pair.there() == pair.here() | {"\u00e9/\u00e9": b"composed"}
    assert (pair.up("--delete"), pair.up("--delete")) == (["Deleted \u00e9"], [])
    assert pair.there() == pair.here()


def test_a_local_name_that_answers_without_being_listed_stops_the_deleting(pair, mock):
    """That is how a disk that ignores case looks from outside."""
    pair.put({"a/f": b"", "b/f": b"new"})
    make_local(pair.local, {"B/f": b"old"})
    alias = faults.before(lambda _: (pair.local / "b").symlink_to("B"))
    mock.fault(faults.delay(0.5), alias, path=f"{pair.remote}/a")  # after the local listing
    pair.down("--delete", status=1)
    assert "was not listed" in pair.err
    assert (pair.local / "B/f").read_bytes() == b"old"


def test_links_in_the_source_are_followed_or_skipped(pair, tmp_path):
    make_local(tmp_path, {"outside/d/f": b"1"})
    for name, target in {"dir": "../outside", "file": "dir/d/f", "lost": "x", "loop": "."}.items():
        (pair.local / name).symlink_to(target)
    (tmp_path / "outside/d/back").symlink_to(pair.local)
    os.mkfifo(pair.local / "pipe")
    pair.put({"lost/f": b"kept", "dir/d/extra": b""})
    pair.up("--delete")
    assert pair.err.count("skipped") == 4
    assert pair.there() == {"dir/d/f": b"1", "file": b"1", "lost/f": b"kept"}


def test_links_in_the_destination_are_never_followed(pair, tmp_path):
    outside = {"f": b"mine", "other": b"mine"}
    make_local(tmp_path / "outside", outside)
    for name, target in {"dir": "", "extra": "", "file": "f"}.items():
        (pair.local / name).symlink_to(tmp_path / "outside" / target)
    pair.put({"dir/f": b"1", "file": b"2"})
    assert pair.down(status=1) == []
    pair.down("--delete")
    assert pair.here() == pair.there()
    assert sorted(os.listdir(pair.local)) == ["dir", "file"]
    assert local_tree(tmp_path / "outside") == outside


@pytest.mark.parametrize("name", ["..", "../escape", "x/../../escape", "/escape", "", "."])
def test_a_servers_names_stay_inside_the_destination(pair, mock, tmp_path, name):
    def rename(reply):
        return replace(reply, body=reply.body.replace(b'"marked"', json.dumps(name).encode()))

    pair.put({"d/marked": b"1", "f": b""})
    make_local(pair.local, {"d/old": b""})
    mock.fault(faults.rewrite(rename), path=f"{pair.remote}/d", times=None)
    pair.down("--delete", status=1)
    assert set(local_tree(tmp_path)) == {"local/d/old", "local/f"}


def test_directories_that_overlap_are_refused(pair, server):
    pair.put({"in/f": b""})
    top, inner = f"hdfs:{pair.remote}", f"hdfs:{pair.remote}/x/../in"
    # Kerberos knows a server by one name only.
    host = "127.0.0.1" if "localhost" in server.url and not LAB_CA else "localhost"
    alias = re.sub(r"//[^:]*", f"//{host}", server.url) + pair.remote
    for source, destination in [(top, top), (top, inner), (inner, top), (inner, alias)]:
        pair.run("--delete", source, destination, status=1)
        assert "is inside it" in pair.err
    assert pair.there() == {"in/f": b""}


def test_the_same_path_on_another_cluster_is_no_overlap(pair, make_mock):
    other = make_mock()
    pair.put(FILES)
    other.hdfs.mkdir(pair.remote)
    pair.run("--delete", f"hdfs:{pair.remote}", other.url + pair.remote)
    assert other.hdfs.tree(pair.remote) == FILES


def test_a_snapshot_is_restored_onto_its_directory(pair, hdfs):
    pair.put({"f": b"old"})
    hdfs.call("ALLOWSNAPSHOT", pair.remote)
    hdfs.call("CREATESNAPSHOT", pair.remote, snapshotname="s")
    pair.put({"f": b"newer", "g": b""})
    pair.run("--delete", f"hdfs:{pair.remote}/.snapshot/s", f"hdfs:{pair.remote}")
    assert pair.there() == {"f": b"old"}


@pytest.mark.parametrize(
    ("line", "status", "complaint"),
    [
        ("local hdfs:/x", 2, "source needs a scheme"),
        ("file:local /x", 2, "destination needs a scheme"),
        ("file:local hdfs:", 2, "no path"),
        ("hdfs:/x file:~/x", 2, "$HOME"),
        ("file:local", 2, "one source and one destination"),
        ("--exclude a/**/b file:local hdfs:/x", 2, "** may only"),
        ("--exclude [ file:local hdfs:/x", 2, 'pattern "["'),
        ("file:local file:other", 1, "both sides are on the local disk"),
        ("file:local/f hdfs:/x", 1, "not a directory"),
        ("-n --delete file:local hdfs:///", 1, "root directory"),
    ],
)
def test_what_is_refused(pair, line, status, complaint):
    make_local(pair.local, {"f": b""})
    pair.run(*line.split(), status=status)
    assert complaint in pair.err


def test_an_unchanged_tree_costs_one_request_for_each_directory(pair, mock):
    pair.put(FILES | {"skipped/deep/f": b""})
    pair.down("--exclude", "skipped")
    before = len(mock.requests())
    assert pair.up("--delete", "--exclude", "skipped") == []
    assert len(mock.requests()) - before == 1 + 4


def test_a_signal_deletes_nothing(pair, whdfs, mock):
    make_local(pair.local, {"f": b"1"})
    pair.put({"old": b""})
    stuck = mock.fault(faults.delay(30), op="GETFILECHECKSUM")
    process = whdfs.start("sync", "--delete", "file:local", f"hdfs:{pair.remote}")
    stuck.wait()
    process.send_signal(signal.SIGINT)
    whdfs.finish(process, status=-signal.SIGINT)
    assert pair.there() == {"old": b""}


@pytest.mark.long
def test_more_changes_than_one_batch_holds(pair):
    pair.put({"anchor": b""})
    names = [f"{i // 100}/{i}" for i in range(70_000)]
    make_local(pair.local, dict.fromkeys(names, b""))
    lines = pair.up("--dry-run", "--delete")
    assert len(set(lines)) == len(lines) == 70_000 + 700 + 1
