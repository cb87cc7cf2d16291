"""`whdfs ship` into a real Kafka."""

import json
import shutil
import signal
import socket
import uuid

import pytest

from support.kafka import consume, produce, running_broker
from support.program import BUILD
from support.shipper import SAMPLES, append, assert_same_lines, kill_at_random, lines
from support.waiting import eventually


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    with running_broker(tmp_path_factory.mktemp("kafka")) as address:
        yield address


@pytest.fixture
def topic(broker, shipper):
    """Points the shipper at a new topic, and gives a function that reads it."""
    name = f"t{uuid.uuid4().hex[:12]}"
    shipper.destination = f"kafka://{broker}/{name}"
    return lambda suffix="", **how: consume(broker, name + suffix, **how)


@pytest.mark.cluster
def test_the_positions_in_kafka_outrank_the_state(shipper, topic, tmp_path):
    append(shipper.log, lines(0, 2))
    shipper.once()
    shutil.copytree(shipper.state, tmp_path / "backup")
    append(shipper.log, lines(2, 2))
    event = json.loads(shipper.once("--kafka", "compression.type=lz4", "--json").out)
    assert (event["target"], event["records"]) == (shipper.destination, 2)

    shutil.copytree(tmp_path / "backup", shipper.state, dirs_exist_ok=True)
    append(shipper.log, lines(4, 1))
    shipper.once()
    shutil.rmtree(shipper.state)
    append(shipper.log, lines(5, 1))
    shipper.once()

    assert topic() == lines(0, 6)
    assert set(topic(form="%k\n").split()) == {f"{socket.gethostname()}:{shipper.log}".encode()}
    assert topic(".whdfs-positions").splitlines()[-1].startswith(b"1,72,")


@pytest.mark.cluster
@pytest.mark.parametrize("count", [1, 5])
def test_the_position_of_a_cloned_host_skips_nothing(shipper, topic, tmp_path, count):
    append(shipper.log, lines(0, 2))
    shipper.once()
    shutil.copytree(shipper.state, tmp_path / "image")
    append(shipper.log, lines(0, 3, "here"))
    shipper.once()

    shutil.copytree(tmp_path / "image", shipper.state, dirs_exist_ok=True)
    shipper.log.write_bytes(lines(0, 2) + lines(0, count, "twin"))

    assert "a copy of this state" in shipper.once().err
    assert topic() == lines(0, 2) + lines(0, 3, "here") + lines(0, count, "twin")


@pytest.fixture
def own_id(shipper, topic):
    shipper.options = ["--kafka", f"transactional.id={(name := uuid.uuid4().hex)}"]
    return name


def positions_of(shipper):
    return shipper.destination.rpartition("/")[2] + ".whdfs-positions"


@pytest.mark.cluster
def test_positions_of_version_1(broker, shipper, topic, own_id):
    sample = (SAMPLES / "ship-positions-1").read_text().replace("ID", own_id)
    with produce(broker, positions_of(shipper)) as kcat:
        kcat.write(sample.encode())
    append(shipper.log, b"one\ntwo\nthree\n")

    shipper.once()
    assert topic() == b"three\n"

    with produce(broker, positions_of(shipper)) as kcat:
        kcat.write(sample.replace(" 1,", " 2,").encode())
    assert "needs a newer whdfs" in shipper.once(status=1).err


@pytest.mark.cluster
@pytest.mark.long
def test_positions_behind_an_open_transaction_are_waited_for(broker, shipper, topic):
    shipper.once()
    append(shipper.log, lines(0, 2))
    with produce(broker, positions_of(shipper), "transactional.id=" + uuid.uuid4().hex) as kcat:
        kcat.write(b"another shipper\n" * 1000)
        kcat.flush()
        eventually(lambda: b"shipper" in topic(".whdfs-positions", isolation="read_uncommitted"))

        hasty = ["-D", "whdfs.retry.attempts=1", "-D", "dfs.webhdfs.socket.read-timeout=3s"]
        assert "read the positions: timed out" in shipper.once(*hasty, status=1).err
        assert topic() == b""

    shipper.once()
    assert topic() == lines(0, 2)


@pytest.mark.cluster
@pytest.mark.long
def test_a_shipper_that_is_fenced_in_a_transaction_starts_afresh(broker, shipper, topic, own_id):
    data = lines(0, 200000, "a longer line of the log")
    append(shipper.log, data)
    process = shipper.start("--kafka", "queue.buffering.max.messages=500")
    eventually(lambda: topic(isolation="read_uncommitted", limit=1))
    process.send_signal(signal.SIGSTOP)
    with produce(broker, "elsewhere", f"transactional.id={own_id}") as kcat:
        kcat.write(b"a rival\n")
    process.send_signal(signal.SIGCONT)

    eventually(lambda: shipper.status()["bytes"] == len(data))

    assert "fenced" in shipper.stop(process).err
    assert shipper.status()["commits"] == 2, "a round after a failure is smaller"
    assert topic() == data


@pytest.mark.cluster
@pytest.mark.long
def test_a_record_that_the_broker_refuses_aborts_its_transaction(shipper, topic):
    data = lines(0, 1) + b"a" * 1500000 + b"\n" + lines(1, 1)
    append(shipper.log, data)
    shipper.options = ["--kafka", "message.max.bytes=2000000"]

    assert "too large" in shipper.once("-D", "whdfs.retry.attempts=1", status=1).err
    assert topic() == b""

    shipper.once("--kafka", "compression.type=gzip")
    assert topic() == data


@pytest.mark.cluster
@pytest.mark.long
def test_the_broker_takes_every_record_that_the_default_lets_through(shipper, topic):
    longest = (1 << 20) - len(f"{socket.gethostname()}:{shipper.log}") - 36
    append(shipper.log, b"".join(b"a" * n + b"\n" for n in (longest - 64, longest)))

    assert "too large for Kafka" in shipper.once(status=1).err
    assert len(topic()) == longest - 64 + 1


@pytest.mark.cluster
@pytest.mark.long
def test_a_record_that_is_too_large_holds_up_its_file_alone(shipper, topic):
    shipper.options = ["--format", "jsonl", "--kafka", "transactional.id=" + uuid.uuid4().hex]
    append(shipper.log, b"one\r\n" + b"a" * 1000000 + b"\n" + b"b" * (1 << 20) + b"\n")
    append(shipper.logs / "app.logger", b"two\n")

    assert "too large for Kafka" in shipper.once(status=1).err
    messages = {json.loads(line)["message"] for line in topic().splitlines()}
    assert messages == {"one", "a" * 1000000, "two"}

    shipper.once("--kafka", "message.max.bytes=2000000", "--kafka", "compression.type=gzip")
    assert len(topic().splitlines()) == 4


@pytest.mark.cluster
@pytest.mark.long
def test_a_kill_in_the_middle_of_a_transaction(shipper, topic):
    data = lines(0, 999999)
    append(shipper.log, data)
    process = shipper.start("--kafka", "queue.buffering.max.messages=100")
    eventually(lambda: topic(isolation="read_uncommitted", limit=1))
    shipper.kill(process)
    assert topic() == b""

    shipper.once()

    assert topic() == data
    assert len(topic(isolation="read_uncommitted")) > len(data)


@pytest.mark.cluster
@pytest.mark.parametrize("kills", [4, pytest.param(40, marks=pytest.mark.long)])
def test_random_kills_with_rotation(shipper, topic, kills):
    shipper.once()

    written = kill_at_random(shipper, kills, 2)
    shipper.once()

    assert_same_lines(topic(), written)


@pytest.mark.skipif("tsan" in BUILD.name, reason="it cannot follow librdkafka's C11 threads")
def test_no_broker(shipper):
    append(shipper.log, lines(0, 1))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        shipper.destination = f"kafka://127.0.0.1:{closed.getsockname()[1]}/logs"

        result = shipper.once("-D", "whdfs.retry.attempts=1", status=1)

    assert "no broker can be reached" in result.err
    assert "no.such.thing" in shipper.once("--kafka", "no.such.thing=1", status=2).err
