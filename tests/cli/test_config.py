"""Generic options, the environment and site files, as the program meets them."""

import pytest

from support.program import REPOSITORY
from support.servers import write_site_file


@pytest.fixture
def value(whdfs):
    def get(key, *options, **run):
        return whdfs("getconf", *options, "-confKey", key, **run).out.removesuffix("\n")

    return get


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["-D", "k=v=w"], "v=w"),
        (["-Dk=v"], "v"),
        (["-D=k=v"], "v"),
        (["-D", '"k=v"'], "v"),
        (["-D", 'k="v"'], '"v"'),
        (["-D", " k =v"], "v"),
        (["-Dk=1", "-Dk="], ""),
        (["-Dk=1", "-D", "k"], "1"),
        (["-conf", "a.xml", "--conf", "b.xml"], "b"),
        (["-conf=file:b.xml", "-conf", "a.xml"], "a"),
        (["-Dk=v", "-conf", "a.xml"], "v"),
        (["-jt", "local", "-libjars", "a.xml", "-Dk=v"], "v"),
    ],
)
def test_generic_options(value, tmp_path, options, expected):
    write_site_file(tmp_path / "a.xml", {"k": "a"})
    write_site_file(tmp_path / "b.xml", {"k": "b"})

    assert value("k", *options) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("-conf extra.xml", "http://variable"),
        ("-fs nn:1", "hdfs://nn:1"),
        ("-fs=local", "file:///"),
        ("-fs hdfs://first -fs hdfs://second", "hdfs://first"),
        ("-D fs.default.name=hdfs://d -fs hdfs://fs", "hdfs://d"),
    ],
)
def test_who_names_the_cluster(value, tmp_path, options, expected):
    write_site_file(tmp_path / "extra.xml", {"fs.defaultFS": "hdfs://file"})

    assert value("fs.defaultFS", *options.split(), env={"WHDFS_URL": "http://variable"}) == expected


def test_config_option_beats_the_variable(value, server, tmp_path):
    write_site_file(tmp_path / "core-site.xml", {"fs.defaultFS": "hdfs://here"})

    assert value("fs.defaultFS", env={"WHDFS_URL": ""}) == server.default_fs
    assert value("fs.defaultFS", "--config", tmp_path) == "hdfs://here"


def test_conf_may_be_a_pipe(value):
    assert value("k", "-conf", "/dev/stdin", stdin='<property name="k" value="v"/>') == "v"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--config gone", "config directory gone: No such file"),
        ("-conf gone.xml", "gone.xml: cannot open it: No such file"),
        ("-conf .", "Is a directory"),
        ("-conf bad.xml", "bad.xml:2: bad XML"),
        ("-conf /dev/zero", "8 MiB"),
        ("-D whdfs.workers=0", 'whdfs.workers: "0" is not a whole number from 1 to 256'),
        ("-D whdfs.verfy=false", "whdfs.verfy: no such setting"),
        ("-D whdfs.verify", "expected KEY=VALUE"),
    ],
)
def test_bad_config_stops_the_command(whdfs, tmp_path, options, message):
    (tmp_path / "bad.xml").write_text("<configuration>\n</property>")

    result = whdfs("getconf", *options.split(), "-confKey", "dfs.replication", status=1)

    assert result.out == ""
    assert message in result.err


def test_the_settings_page_is_current(whdfs):
    assert whdfs("help", "settings").out == (REPOSITORY / "docs/settings.md").read_text()
