"""The fixtures' own promises."""

import sys
from contextlib import closing

import pytest

from support.program import SANITIZER_STATUS, Program


@pytest.fixture
def python(tmp_path):
    with closing(Program([sys.executable, "-c"], {"A": "a", "B": "b"}, tmp_path)) as program:
        yield program


def test_a_program_gets_only_the_environment_given(python, monkeypatch):
    monkeypatch.setenv("HADOOP_USER_NAME", "inherited")
    script = "import os; print(input(), *map(os.getenv, ['A', 'B', 'C', 'HADOOP_USER_NAME']))"
    assert python(script, stdin=b"in", env={"B": None, "C": 3}).out == "in a None 3 None\n"


def test_an_unexpected_status_or_a_sanitizer_report_fails_the_test(python):
    assert python("exit(3)", status=None).status == 3
    with pytest.raises(AssertionError, match="expected status 0"):
        python("exit(3)")
    with pytest.raises(AssertionError, match="sanitizer report"):
        python(f"exit({SANITIZER_STATUS})", status=None)


def test_a_started_program_is_killed_at_the_end(python):
    process = python.start("import signal; signal.pause()")
    process.stdin.close()
    process.stdout.close()
    python.close()
    assert process.returncode < 0


def test_hadoops_shell_sees_the_same_files(java, hdfs, zone):
    assert java("-cat", hdfs.write(f"{zone}/f", b"abc")).stdout == b"abc"
