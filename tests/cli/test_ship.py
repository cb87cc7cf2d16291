"""`whdfs ship`: its files in HDFS, its state, and running it."""

import ctypes
import gzip
import json
import os
import re
import resource
import shutil
import socket
import time

import pytest

from support.program import REPOSITORY
from support.shipper import SAMPLES, append, assert_same_lines, lines
from support.waiting import eventually


def test_each_run_ships_what_is_new(shipper):
    append(shipper.log, lines(0, 3))
    assert shipper.once().err == ""
    shipper.once()
    append(shipper.log, lines(3, 2))
    shipper.once()

    files = shipper.files(hidden=True)
    assert list(files.values()) == [lines(0, 3), lines(3, 2)]
    ranges = [re.fullmatch(r"(\w{16})-0*(\d+)-0*(\d+)-.*-app\.log", n).groups() for n in files]
    assert ranges == [(ranges[0][0], "0", "36"), (ranges[0][0], "36", "60")]


def test_once_tells_of_a_last_line_that_it_holds_back(shipper):
    append(shipper.log, b"a\nbc")

    with shipper.log.open("ab"):
        assert shipper.once().err == ""
    assert "the last 2 bytes" in shipper.once().err
    assert shipper.once("--line-wait", 0).err == ""

    assert shipper.stored() == b"a\nbc\n"


def obey_modes():
    """Even as root."""
    pr_capbset_drop, cap_dac_override, cap_dac_read_search = 24, 1, 2
    for capability in (cap_dac_override, cap_dac_read_search):
        ctypes.CDLL(None).prctl(pr_capbset_drop, capability, 0, 0, 0)


@pytest.mark.parametrize(("glob", "mode"), [("*/*.log", 0), ("*/*.log", 0o400), ("*/a.log", 0)])
def test_logs_out_of_sight_are_a_failure(shipper, glob, mode):
    for name in ("open", "shut"):
        (shipper.logs / name).mkdir()
        append(shipper.logs / name / "a.log", lines(0, 1, name))
    shipper.glob = glob
    (shipper.logs / "shut").chmod(mode)
    for name in ("lost+found", "lost+found.old"):
        (shipper.logs / name).mkdir()
        (shipper.logs / name / "a.log").touch()
        (shipper.logs / name).chmod(mode)

    result = shipper.once(status=1, preexec_fn=obey_modes)
    (shipper.logs / "shut").chmod(0o700)

    assert re.search(r"logs at \S+/shut.*Permission denied", result.err)
    assert set(re.findall(r"lost\+found[\w.]*", result.err)) == {"lost+found.old"}
    assert shipper.stored() == lines(0, 1, "open")


def test_no_input_makes_no_file(shipper, hdfs):
    assert "no file matches" in shipper.once().err
    shipper.log.touch()
    shipper.once()

    assert not hdfs.exists(shipper.destination)


def test_files_roll_by_size_between_lines(shipper):
    long = b"x" * 99 + b"\n"
    append(shipper.log, lines(0, 3) + long + lines(3, 1))

    shipper.once("--roll-size", 30)

    assert list(shipper.files().values()) == [lines(0, 2), lines(2, 1), long, lines(3, 1)]


def test_lines_wait_until_they_fill_a_file(shipper):
    append(shipper.log, lines(0, 5))

    process = shipper.start("--roll-size", 48, "--roll-time", "1h")
    shipper.await_reserve(60)

    assert shipper.stop(process).err == ""
    assert list(shipper.files().values()) == [lines(0, 4)]
    assert shipper.status()["files"] == {"app.log": 12}


def test_files_roll_by_time_and_new_logs_are_found(shipper):
    shipper.glob = "*/*.log"
    shipper.start("--roll-time", "50ms")

    (shipper.logs / "new").mkdir()
    append(shipper.logs / "new/a.log", lines(0, 2))

    shipper.await_stored(lines(0, 2))


def test_a_line_goes_to_the_partition_of_its_reading(shipper, root):
    shipper.destination = f"{root}/out/dt=%F/%{{host}}"
    append(shipper.log, lines(0, 2))
    process = shipper.start("--roll-time", "forever")
    shipper.await_reserve(24)
    shipper.stop(process)
    state = shipper.state / "streams"
    state.write_text(re.sub(r"waits \d+", "waits 1000000000000", state.read_text()))
    append(shipper.log, lines(2, 1))

    shipper.once("--timezone", "-08:00")

    (old, first), (new, second) = shipper.files().items()
    assert (first, second) == (lines(0, 2), lines(2, 1))
    assert old.startswith(f"dt=2001-09-08/{socket.gethostname()}/")
    assert not new.startswith("dt=2001")


@pytest.mark.parametrize(("codec", "suffix"), [("gzip", ".log.gz"), ("zstd", ".log.zst")])
def test_compression(shipper, whdfs, codec, suffix):
    data = lines(0, 40000)
    append(shipper.log, data)

    shipper.once("--compress", codec)

    ((name, stored),) = shipper.files().items()
    assert name.endswith(suffix)
    assert len(stored) < len(data) / 3
    assert whdfs("text", f"{shipper.destination}/{name}").stdout == data


def test_hadoop_reads_compressed_appends(shipper, java):
    process = shipper.start("--append", "--roll-time", "1h", "--compress", "gzip")
    for n in range(2):
        append(shipper.log, lines(n, 1))
        shipper.await_start(process)
        eventually(lambda n=n: shipper.status()["records"] > n)

    assert java("-text", f"{shipper.destination}/*").stdout == lines(0, 2)


def test_append_mode_grows_one_file(shipper):
    process = shipper.start("--append", "--roll-time", "1h", "--roll-size", 40)
    for n in range(4):
        append(shipper.log, lines(n, 1))
        shipper.await_stored(lines(0, n + 1))
    assert ["-open-" in name for name in shipper.files()] == [False, True]

    shipper.stop(process)
    shipper.once()

    files = shipper.files(hidden=True)
    assert list(files.values()) == [lines(0, 3), lines(3, 1)]
    assert [name.split("-")[2].lstrip("0") for name in files] == ["36", "48"]
    assert not any("-open-" in name for name in files)


def check_three_appends(shipper, *options):
    process = shipper.start("--append", "--roll-time", "1h", *options)
    for n in range(3):
        append(shipper.log, lines(n, 1))
        shipper.await_stored(lines(0, n + 1))
    shipper.kill(process)
    shipper.once()

    assert list(shipper.files().values()) == [lines(0, 3)]


def test_appending_with_too_few_datanodes(shipper):
    check_three_appends(shipper, "-D", "dfs.replication=3")


def test_appending_in_an_encryption_zone(shipper, zone):
    shipper.destination = zone
    check_three_appends(shipper)


def test_appending_with_erasure_coding(shipper, ec_dir):
    shipper.destination = ec_dir
    check_three_appends(shipper)


def test_compressed_appends_are_one_gzip_file(shipper):
    shipper.start("--append", "--roll-time", "1h", "--compress", "gzip")
    for n in range(2):
        append(shipper.log, lines(n, 1))
        eventually(lambda n=n: shipper.stored().count(b"\x1f\x8b\x08") > n)

    assert [gzip.decompress(data) for data in shipper.files().values()] == [lines(0, 2)]


def test_consumers_may_take_the_files(shipper):
    append(shipper.log, lines(0, 2))
    shipper.once()
    shipper.consume()
    append(shipper.log, lines(2, 2))

    shipper.once()

    assert shipper.stored() == lines(2, 2)


def tear(state):
    file = state / "streams"
    os.truncate(file, file.stat().st_size // 2)


@pytest.mark.parametrize(
    "damage", [shutil.rmtree, tear, lambda state: (state / "streams").write_bytes(bytes(300))]
)
def test_the_names_rebuild_the_state(shipper, root, damage):
    shipper.destination = f"{root}/out/dt=%Y/%m"
    append(shipper.log, lines(0, 2))
    shipper.once()
    shipper.log.rename(f"{shipper.log}.1")
    append(shipper.log, lines(2, 2))
    shipper.once("--exclude", "3", "--compress", "gzip")
    append(shipper.log, lines(4, 1))
    before = shipper.files()

    damage(shipper.state)
    shipper.once()

    assert [data for name, data in shipper.files().items() if name not in before] == [lines(4, 1)]


@pytest.mark.parametrize("torn_end", [b"", b"line"])
def test_an_open_file_rebuilds_the_state(shipper, hdfs, torn_end):
    process = shipper.start("--append", "--roll-time", "1h")
    for n in range(2):
        append(shipper.log, lines(n, 1))
        shipper.await_stored(lines(0, n + 1))
    shipper.kill(process)
    if torn_end:
        (name,) = shipper.files()
        eventually(lambda: not hdfs.is_open(f"{shipper.destination}/{name}"))
        hdfs.call("TRUNCATE", f"{shipper.destination}/{name}", newlength=12 + len(torn_end))
    shutil.rmtree(shipper.state)
    append(shipper.log, lines(2, 1))

    shipper.once("--append")

    assert shipper.stored() == lines(0, 3)


def test_another_shippers_names_do_not_count(shipper, tmp_path):
    append(shipper.log, b"started\n")
    shipper.once()
    shipper.state, shipper.glob = tmp_path / "other", "twin.log"
    append(shipper.logs / "twin.log", b"started\n")

    shipper.once()

    assert shipper.stored() == b"started\n" * 2


def test_a_state_of_version_1(shipper, hdfs):
    append(shipper.log, b"one\ntwo\nthree\n")
    hdfs.write(f"{shipper.destination}/.whdfs-ship-0000000000000007-1", b"two\n")
    shipper.state.mkdir()
    sample = (SAMPLES / "ship-streams-1").read_text()
    (shipper.state / "streams").write_text(
        sample.replace("LOG", str(shipper.log)).replace("OUT", shipper.destination)
    )

    shipper.once()

    assert list(shipper.files(hidden=True).values()) == [b"two\n", b"three\n"]


def lose_the_state(shipper):
    """Gives what its names would have had for OWNER."""
    shipper.once()
    owner = re.search(r"^shipper .*-(\w{16})$", (shipper.state / "streams").read_text(), re.M)[1]
    shutil.rmtree(shipper.state)
    return owner


@pytest.mark.parametrize(
    "sample", (SAMPLES / "ship-names-1").read_text().splitlines(), ids=["finished", "open"]
)
def test_names_of_version_1(shipper, hdfs, sample):
    name, _, attribute = sample.replace("OWNER", lose_the_state(shipper)).partition(" ")
    path = hdfs.write(f"{shipper.destination}/{name}", b"one\ntwo\n" if attribute else b"one\n")
    if attribute:
        value = f'"{attribute}"'
        hdfs.call("SETXATTR", path, xattr_name="user.whdfs.ship", xattr_value=value, flag="CREATE")
    append(shipper.log, b"one\ntwo\nthree\n")

    assert shipper.once().err == ""
    assert shipper.stored() == b"one\ntwo\nthree\n"


def test_newer_names_are_not_shipped_over(shipper, hdfs):
    name = f"1a2e76550b82f0fb-000000000000-000000000004-{lose_the_state(shipper)}-v2-a.log"
    hdfs.write(f"{shipper.destination}/{name}", b"one\n")
    append(shipper.log, b"one\n")

    assert "needs a newer whdfs" in shipper.once(status=1).err
    assert list(shipper.files()) == [name]


def test_a_newer_state_is_left_alone(shipper):
    shipper.state.mkdir()
    (shipper.state / "streams").write_text("whdfs-ship 2\nend\n")

    assert "needs a newer whdfs" in shipper.once(status=1).err
    assert (shipper.state / "streams").read_text() == "whdfs-ship 2\nend\n"


def test_a_second_shipper_is_refused(shipper):
    process = shipper.start()
    shipper.await_start(process)

    assert "another shipper is using" in shipper.once(status=1).err
    assert shipper.status()["running"]
    shipper.stop(process)
    assert not shipper.status()["running"]


def test_a_full_state_disk_ships_nothing_and_loses_nothing(shipper):
    append(shipper.log, lines(0, 2))
    shipper.once()
    size = (shipper.state / "streams").stat().st_size
    append(shipper.log, lines(2, 2))

    def leave_no_room_for_an_intent():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size + 20, size + 20))

    result = shipper.once(status=1, preexec_fn=leave_no_room_for_an_intent)

    assert "save the state" in result.err
    assert shipper.stored() == lines(0, 2)
    shipper.once()
    assert list(shipper.files(hidden=True).values()) == [lines(0, 2), lines(2, 2)]


@pytest.mark.timeout(600)
@pytest.mark.parametrize("count", [80, pytest.param(5000, marks=pytest.mark.long)])
def test_many_files_with_few_descriptors(shipper, mock, count):
    shipper.glob = "*.log"
    for n in range(count):
        append(shipper.logs / f"{n}.log", lines(n, 1))

    shipper.once(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))

    assert_same_lines(shipper.stored(), lines(0, count))


def test_the_state_is_not_shipped(shipper):
    shipper.state, shipper.glob = shipper.logs / "state", "{*,*/*}"
    append(shipper.log, lines(0, 1))

    shipper.once()
    shipper.once()

    assert shipper.stored() == lines(0, 1)


def test_status_and_metrics(shipper, whdfs, tmp_path):
    append(shipper.log, lines(0, 3) + b"half")
    (shipper.logs / "app.log.wide").write_bytes("x\n".encode("utf-16"))
    metrics = tmp_path / "ship.prom"
    shipper.once("--exclude", "1", "--metrics", metrics, status=1)
    append(shipper.log, b" more")

    status = shipper.status()
    text = whdfs("ship", "--status", "--state", shipper.state).out

    assert status["files"] == {"app.log": 9, "app.log.wide": 6}
    expected = {"records": 2, "dropped": 1, "bytes": 36, "errors": 1, "lag_bytes": 15}
    assert status.items() >= expected.items()
    assert abs(status["last_commit_ms"] / 1000 - time.time()) < 600
    assert re.search(rf"^ +9 +36  {shipper.log}$", text, re.M)
    assert re.search(r"^last error +\S+Z ship .*app.log.wide: .*--charset UTF-16$", text, re.M)
    assert f'whdfs_ship_records_total{{path="{shipper.state}"}} 2\n' in metrics.read_text()
    assert "# TYPE whdfs_ship_lag_bytes gauge\n" in metrics.read_text()


def test_json_events(shipper):
    append(shipper.log, lines(0, 2))

    event = json.loads(shipper.once("--json").out)

    (name,) = shipper.files()
    place = {"path": str(shipper.log), "target": f"{shipper.destination}/{name}"}
    counts = {"offset": 0, "bytes": 24, "records": 2, "dropped": 0, "replaced": 0}
    assert event == {"event": "stored"} | place | counts


def test_the_sample_options_and_unit(shipper, whdfs, tmp_path):
    append(shipper.log, b"a DEBUG b\nkept\n")
    sample = (REPOSITORY / "packaging/systemd/example.options").read_text()
    options = tmp_path / "app.options"
    options.write_text(
        sample.replace("/var/log/app", str(shipper.logs)).replace("/logs/app", shipper.destination)
    )
    unit = (REPOSITORY / "packaging/systemd/whdfs-ship@.service").read_text()
    command = re.search(r"^ExecStart=\S+ (.*)", unit, re.M)[1]
    command = command.replace("/etc/whdfs/ship/%i", f"{tmp_path}/app").replace("%S", str(tmp_path))

    whdfs(*command.split(), "--once")

    assert shipper.stored() == b"kept\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--charset", "klingon"], "unknown charset"),
        (["--include", "("], "missing closing parenthesis"),
        (["--replace", "(a)", "$2"], "unknown substring"),
        (["--multiline", "a", "--multiline", "b"], "only once"),
        (["--fields", "a,a"], "named twice"),
        (["--compress", "rar"], "gzip"),
        (["--to", "/x/%Q"], "unknown field"),
        (["--to", "/x/%H:%M"], "colon"),
        (["--to", "kafka://localhost:9092"], "kafka://HOST:PORT"),
        (["--kafka", "acks=all"], "kafka:// destination"),
    ],
)
def test_wrong_usage(shipper, options, message):
    assert message in shipper.once(*options, status=2).err
    assert not shipper.state.exists()
