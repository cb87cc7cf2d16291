"""-du, -df and -count"""

import re

import pytest

from support.shell import answer


@pytest.fixture
def filled(dfs):
    dfs.make({"d/a": b"x" * 1025, "d/sub/b": b"123", "f": b"x" * 2048})
    dfs.call("SETREPLICATION", "f", replication=10)
    return dfs


def test_du(filled):
    assert filled("-du") == ["1028  1028   d", "2048  20480  f"]
    assert filled("-du -h d f") == ["1.0 K  1.0 K  d/a", "3      3      d/sub", "2 K    20 K   f"]
    assert filled("-du -s -v d") == [
        "SIZE  DISK_SPACE_CONSUMED_WITH_ALL_REPLICAS  FULL_PATH_NAME",
        "1028  1028                                   d",
    ]
    assert filled.run("-du -v missing", status=1).out == ""
    assert filled.run("-dus d").out == "1028  1028  d\n"


def test_sizes_with_units(dfs):
    sizes = {
        1023: "1023",
        1024: "1 K",
        1075: "1.0 K",
        1280: "1.3 K",
        (1 << 20) - 1: "1.0 M",
        (1 << 20) - 52: "1023.9 K",
        128 << 20: "128 M",
        3 << 59: "1.5 E",
    }
    for size in sizes:
        dfs.make({f"{size}/": None})
        dfs.call("SETQUOTA", size, namespacequota=size)
    lines = dfs("-count -u -h " + " ".join(map(str, sizes)))
    assert [line[:12].strip() for line in lines] == list(sizes.values())


def test_count(filled):
    assert filled("-count -v d f") == [
        "   DIR_COUNT   FILE_COUNT       CONTENT_SIZE PATHNAME",
        "           2            2               1028 d",
        "           0            1               2048 f",
    ]
    assert filled("-count -e -h f") == [
        "           0            1                2 K           Replicated f"
    ]


def test_count_with_quotas(filled):
    assert filled("-count -u d") == [
        "        none             inf            none             inf d"
    ]
    filled.call("SETQUOTA", "d", namespacequota=3, storagespacequota=5000)
    quotas = "           3              -1            5000            3972 "
    assert filled("-count -u d") == [quotas + "d"]
    assert filled("-count -q -x d") == [
        "q or u option is given, the -x option is ignored.",
        quotas + "           2            2               1028 d",
    ]
    assert filled("-count -q /")[0].split()[0] == str(2**63 - 1)


@pytest.mark.cluster
def test_count_with_quotas_on_storage_types(filled):
    filled.call("SETQUOTABYSTORAGETYPE", "d", storagetype="SSD", storagespacequota=4096)
    assert filled("-count -q -v -t ssd,DISK d") == [
        "     SSD_QUOTA      REM_SSD_QUOTA     DISK_QUOTA     REM_DISK_QUOTA PATHNAME",
        "          4096               4096           none                inf d",
    ]
    assert filled("-count -u -t d")[0].split() == ["4096", "4096", *["none", "inf"] * 4, "d"]
    assert filled.refuses("-count -u -t tape d") == "-count: Unknown storage type: tape"


def test_quotas_come_from_the_summary_on_an_old_server(filled, mock):
    filled.call("SETQUOTA", "d", namespacequota=10)
    mock.settings.disabled_ops = {"GETQUOTAUSAGE"}
    assert filled("-count -u d")[0].split() == ["10", "6", "none", "inf", "d"]


def test_an_old_server_cannot_leave_snapshots_out(filled, mock):
    old = {"ContentSummary": {"length": 1, "fileCount": 1, "directoryCount": 0, "spaceConsumed": 1}}
    mock.fault(answer(old), op="GETCONTENTSUMMARY", times=None)
    assert filled("-du f") == ["1  1  f"]
    assert filled.fails("-du -x f").endswith("need a NameNode of Hadoop 3.3 or later")


def test_df(dfs, server):
    heading, row = dfs("-df")
    assert re.fullmatch(r"Filesystem +Size +Used +Available  Use%", heading)
    assert re.fullmatch(rf"{server.default_fs}( +\d+){{4}}%", row)
    assert len(heading) == len(row)


def test_df_rounds_half_up(dfs, mock):
    mock.fault(
        answer({"FsStatus": {"capacity": 8192, "used": 1024, "remaining": 1536}}), op="GETSTATUS"
    )
    assert dfs("-df -h")[1] == f"{mock.default_fs}   8 K   1 K      1.5 K   13%"


def test_df_names_the_release_that_it_needs(dfs, mock):
    mock.settings.disabled_ops = {"GETSTATUS"}
    assert "needs Hadoop 3.4" in dfs.fails("-df")


def test_sizes_on_the_local_disk(dfs, tmp_path):
    (tmp_path / "f").write_bytes(b"123")
    assert dfs("-fs file:/// -count -q .")[0].split() == [*["none", "inf"] * 2, "1", "1", "3", "."]
    assert dfs("-fs file:/// -du -x f") == ["3  3  f"]
    assert dfs(f"-df file:{tmp_path}")[1].startswith("file:///  ")
