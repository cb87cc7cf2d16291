"""The program under its three names: subcommands, help and lost output."""

import re
from contextlib import closing

import pytest

from support.program import BUILD, Program


@pytest.fixture
def linked(whdfs, tmp_path):
    """Runs a command line whose first word is `hdfs` or `hadoop`."""
    for name in ("hdfs", "hadoop"):
        (tmp_path / name).symlink_to(BUILD / "whdfs")

    def run(line, **options):
        name, *args = line.split()
        with closing(Program([tmp_path / name], whdfs.env, tmp_path)) as program:
            return program(*args, **options)

    return run


@pytest.mark.parametrize(
    "shell", ["hdfs dfs", "hadoop fs", "hadoop dfs", "hdfs --loglevel ERROR --debug dfs"]
)
def test_the_shell_under_hadoops_names(linked, hdfs, root, shell):
    assert linked(f"{shell} -cat {hdfs.write(f'{root}/f', b'1')}").out == "1"


def test_config_comes_before_the_subcommand(linked, server, root):
    start, env = f"hdfs --config {server.conf_dir}", {"HADOOP_CONF_DIR": "/nonexistent"}
    assert linked(f"{start} dfs -ls -d -C {root}", env=env).out == f"{root}\n"
    assert linked(f"{start} getconf -confKey fs.defaultFS", env=env).out == f"{server.default_fs}\n"


@pytest.mark.parametrize("line", ["hadoop version", "hdfs version"])
def test_the_version_can_be_parsed_and_is_honest(linked, line):
    first, second = linked(line).out.splitlines()
    assert first == "Hadoop 3.4.1"
    assert "whdfs" in second


@pytest.mark.parametrize("line", ["hadoop jar", "hadoop classpath", "hdfs fsck", "hdfs rm"])
def test_a_missing_subcommand_says_so(linked, line):
    result = linked(f"{line} x", status=1)
    assert result.out == ""
    assert f"has no `{line}`" in result.err


def test_every_command_has_help(whdfs):
    names = re.findall(r"(?m)^  (\w+) ", whdfs("help").out)
    assert {"dfs", "getconf", "dfsadmin", "version"} < set(names)
    for name in (*names, "fs", "ls"):
        result = whdfs("help", name, env={"HADOOP_CONF_DIR": "/nonexistent"})
        assert ({"dfs": "hadoop fs"}.get(name, name) in result.out, result.err) == (True, ""), name
    assert "-safemode" in whdfs("dfsadmin", "-help").out
    assert "unknown command" in whdfs("help", "nope", status=2).err


@pytest.mark.parametrize(
    "line",
    [
        "version",
        "help settings",
        "getconf -dump -v",
        "dfsadmin -safemode get",
        pytest.param(f"getconf -Dk={'x' * 8192} -confKey k", id="whole buffers"),
    ],
)
def test_a_full_disk_is_a_failure_and_a_closed_pipe_is_not(whdfs, closed_pipe, line):
    with open("/dev/full", "wb") as full:
        result = whdfs.finish(whdfs.start(*line.split(), stdout=full), status=None)
    assert result.status != 0
    assert result.err.endswith("No space left on device\n")
    assert whdfs.finish(whdfs.start(*line.split(), stdout=closed_pipe)).err == ""
