"""`whdfs upload` among other runs, hosts, jobs and consumers, and as a daemon."""

import signal
import time

import pytest

from mock_namenode import faults
from support.spool import STAMP, Spool, later, local_tree, stamp_now, under
from support.waiting import eventually

FILES = {"a": b"alpha", "sub/b": b"beta"}
COMMIT = {"op": "RENAME", "path": "*/.tmp-*/2*"}
WATCH = ("--watch", "--settle", "0")


def sibling(spool, source=None, output=None, pending=None):
    return Spool(spool.whdfs, spool.hdfs, source or spool.source, output or spool.output, pending)


def stall(spool, *args):
    """Leaves a batch in PENDING, as its user may not write to OUTPUT."""
    result = spool.run(*args, env={"HADOOP_USER_NAME": "carol"}, status=1)
    assert "Permission denied" in result.err


def await_batch(process):
    assert process.stdout.readline().startswith(b"Stored ")


def stop(spool, process):
    process.terminate()
    return spool.whdfs.finish(process)


def test_a_second_run_on_one_pending_directory_is_refused(spool):
    spool.add(FILES)
    first = spool.start(*WATCH)
    await_batch(first)
    spool.add({"c": b"1"})

    assert "another upload is using" in spool.run(status=1).err

    stop(spool, first)
    assert spool.left() == {"c": b"1"}
    assert spool.batches() == [FILES]


def test_runs_with_their_own_pending_directories_share_a_spool(spool):
    files = {f"f{n}": b"%d" % n for n in range(30)}
    spool.add(files, age=0)
    runs = [sibling(spool, pending=spool.source / f"pending{n}") for n in range(3)]

    for process in [run.start("--settle", "0.2") for run in runs]:
        spool.whdfs.finish(process)
    spool.run("--settle", "0")

    stored = [item for batch in spool.batches() for item in batch.items()]
    assert sorted(stored) == sorted(files.items())


@pytest.mark.parametrize("args", [[], ["--flat"]])
def test_hosts_in_one_second_neither_merge_nor_overwrite(spool, tmp_path, args):
    hosts = [sibling(spool, tmp_path / f"host{n}") for n in range(4)]
    for n, host in enumerate(hosts):
        host.leave_task({"a": b"%d" % n, "b": b"%d" % n}, None)

    for process in [host.start(*args) for host in hosts]:
        spool.whdfs.finish(process)

    assert sorted(spool.visible().values()) == [b"%d" % (n // 2) for n in range(8)]
    if not args:
        assert spool.names() == [later(STAMP, n) for n in range(4)]
        assert all(batch["a"] == batch["b"] for batch in spool.batches())


def test_a_stamp_that_is_taken_in_hdfs_moves_on(spool, hdfs):
    spool.leave_task(FILES, None)
    hdfs.write(f"{spool.output}/{STAMP}/a", b"alpha")
    hdfs.mkdir(f"{spool.output}/{later(STAMP)}")
    hdfs.write(f"{spool.output}/{later(STAMP, 2)}", b"file")
    before = spool.visible()

    assert later(STAMP, 3) in spool.run().out

    assert hdfs.tree(spool.output) == before | under(later(STAMP, 3), FILES)


def test_a_clock_that_was_set_back_reuses_no_stamp_in_pending(spool):
    now = stamp_now()
    for n in range(60):
        spool.leave_task({"a": b"old"}, "__DONE", later(now, n))
    spool.add(FILES)

    spool.run("--keep", "0")

    assert spool.batches() == [FILES]
    assert spool.names() == [later(now, 60)]
    assert [local_tree(task) for task in spool.pending.glob("task_*")] == [{"a": b"old"}] * 60


def test_a_job_that_shares_pending_respects_the_others_output_and_keep(spool, root, tmp_path):
    first = sibling(spool, tmp_path / "first", f"{root}/first", tmp_path / "pending")
    second = sibling(spool, tmp_path / "second", f"{root}/second", tmp_path / "pending")
    first.add(FILES)
    second.add({"c": b"1"})
    stall(first, "--flat", "--keep", "forever")

    second.run("--keep", "0")

    assert first.visible() == FILES
    assert second.batches() == [{"c": b"1"}]
    assert [local_tree(task) for task in first.pending.glob("task_*")] == [FILES]


def test_jobs_with_different_matches_share_a_spool(spool, root):
    other = sibling(spool, output=f"{root}/other")
    spool.add({"a": b"1", "b": b"2"})
    stall(spool, "--match", "a")

    other.run("--match", "b")

    assert (spool.batches(), other.batches()) == ([{"a": b"1"}], [{"b": b"2"}])


def test_a_corrected_output_gets_the_stuck_batch(spool, hdfs, root):
    spool.add(FILES)
    blocked = hdfs.write(f"{root}/file", b"x")
    assert blocked in sibling(spool, output=f"{blocked}/out").run(status=1).err

    spool.run()

    assert spool.batches() == [FILES]


def test_a_full_quota_shows_nothing_and_leaves_nothing_behind(spool, hdfs, root):
    spool.add({f"f{n}": b"x" for n in range(6)})
    full = sibling(spool, output=hdfs.mkdir(f"{root}/full"))
    hdfs.call("SETQUOTA", full.output, namespacequota=6)

    assert "quota" in full.run("--keep", "0", status=1).err
    assert full.visible() == {}
    spool.run()

    assert full.names() == []
    assert [len(batch) for batch in spool.batches()] == [6]


@pytest.mark.parametrize("args", [[], ["--flat"]])
@pytest.mark.parametrize("ending", ["reply lost", "killed"])
def test_what_a_consumer_moved_away_is_not_sent_again(spool, mock, hdfs, root, args, ending):
    spool.add({"a": b"1"})
    taken = hdfs.mkdir(f"{root}/taken")

    def consume(_=None):
        [name] = (name for name in spool.names() if not name.startswith("."))
        hdfs.rename(f"{spool.output}/{name}", f"{taken}/{name}")

    if ending == "killed":
        assert spool.run_killed(mock, *args, applied=True, **COMMIT)
        consume()
    else:
        mock.fault(faults.lose_reply(), faults.after(consume), **COMMIT)
    spool.run("--keep", "0", *args)

    assert list(hdfs.tree(taken).values()) == [b"1"]
    assert spool.names() == []
    spool.assert_drained()


@pytest.mark.parametrize("removed", [["."], ["*/a"], ["*/a", "*/sub/b"]])
def test_a_stage_that_somebody_cleaned_up_is_uploaded_again(spool, mock, hdfs, removed):
    spool.add(FILES)
    assert spool.run_killed(mock, **COMMIT)
    stage = f"{spool.output}/{spool.names()[0]}"
    [stamp] = hdfs.list(stage)
    for name in removed:
        assert hdfs.delete(f"{stage}/{name.replace('*', stamp)}".removesuffix("/."))

    assert "uploaded again" in spool.run("--keep", "0").err

    assert spool.batches() == [FILES]
    spool.assert_drained()


def test_a_file_that_is_removed_from_the_stage_stops_the_commit(spool, mock, hdfs):
    spool.add(FILES)
    mock.fault(faults.after(lambda rename: hdfs.delete(rename.params["destination"])), op="RENAME")

    assert "somebody has removed" in spool.run("--keep", "0", status=1).err
    assert spool.visible() == {}
    spool.run()

    assert spool.batches() == [FILES]


def test_a_stage_that_was_cleaned_up_after_the_commit_is_no_reason_to_repeat(spool, mock, hdfs):
    spool.leave_task(FILES, None)
    hdfs.mkdir(f"{spool.output}/{STAMP}")
    assert spool.run_killed(mock, applied=True, op="RENAME", path=f"*/{later(STAMP)}")
    assert hdfs.delete(f"{spool.output}/{spool.names()[0]}")

    assert spool.run().err == ""

    assert spool.batches() == [{}, FILES]


def test_watch_makes_one_batch_in_an_interval(spool):
    spool.add({"a": b"1"})
    started = time.monotonic()
    process = spool.start(*WATCH, "--interval", "0.5", "--keep", "0")
    await_batch(process)
    spool.add({"b": b"2"})
    await_batch(process)

    assert time.monotonic() - started >= 0.5
    eventually(lambda: not spool.entries())
    assert stop(spool, process).err == ""
    assert spool.batches() == [{"a": b"1"}, {"b": b"2"}]


def test_watch_goes_on_after_a_bad_file(spool):
    spool.add({"a:b": b"bad"})
    process = spool.start(*WATCH, "--interval", "50ms")
    assert b"set aside" in process.stderr.readline()
    spool.add({"a": b"1"})

    await_batch(process)

    stop(spool, process)
    assert spool.visible().popitem()[1] == b"1"


def test_watch_outlasts_an_outage(spool, mock):
    with mock.outage():
        spool.add({"a": b"1"})
        process = spool.start(*WATCH, "--interval", "50ms", "--keep", "0")
        for _ in range(3):
            assert b"task_" in process.stderr.readline()
        spool.add({"b": b"2"})
        eventually(lambda: not (spool.source / "b").exists())

    eventually(lambda: not spool.entries())
    stop(spool, process)
    assert spool.batches() == [{"a": b"1"}, {"b": b"2"}]


@pytest.mark.parametrize(("args", "status"), [(["--watch"], 0), ([], -signal.SIGTERM)])
def test_sigterm_in_an_upload_stops_it_and_a_rerun_finishes(spool, mock, args, status):
    spool.add(FILES)
    fault = mock.fault(faults.delay(100), faults.refuse(), role="datanode")
    process = spool.start(*args)
    fault.wait()

    process.terminate()
    spool.whdfs.finish(process, status=status)

    fault.cancel()
    assert spool.visible() == {}
    spool.run("--keep", "0")
    assert spool.batches() == [FILES]
    spool.assert_drained()
