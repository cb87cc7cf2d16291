"""The C API's own tests and the examples, against the mock or Hadoop."""

from contextlib import closing

import pytest

from support.program import BUILD, REPOSITORY, Program


@pytest.fixture
def run(whdfs, root, tmp_path):
    def run(name, *args):
        with closing(Program([BUILD / "tests" / name], whdfs.env, tmp_path)) as program:
            return program(*args, env={"WHDFS_TEST_ROOT": root})

    return run


@pytest.mark.parametrize("name", sorted(f.stem for f in REPOSITORY.glob("tests/api/test_*.c")))
def test_api(run, name):
    assert "PASSED" in run(f"api_{name}").err


def test_hello_and_list(run, root):
    assert run("examples_hello", f"{root}/hello").out == "world\n"
    assert run("examples_list", root).out.split() == ["13", f"{root}/hello"]


def test_typed_records(run, hdfs, root):
    result = run("examples_typed_records", root)

    assert result.out == "600000 seconds of calls, 1400000 bytes of messages\n"
    assert [name.partition("-")[0] for name in hdfs.list(root)] == ["call"] * 4 + ["message"] * 2
