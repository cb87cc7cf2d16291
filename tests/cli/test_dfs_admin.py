"""dfsadmin -safemode and hadoop version"""

from support.program import BUILD, Program
from support.waiting import eventually


def test_any_user_can_ask_about_safe_mode_and_changes_nothing(whdfs, hdfs, root):
    before = hdfs.stat("/")
    for user in (None, "alice"):
        result = whdfs("dfsadmin", "-safemode", "get", env={"HADOOP_USER_NAME": user})
        assert result.out == "Safe mode is OFF\n"
    assert hdfs.stat("/") == before


def test_waiting_for_safe_mode_to_end(whdfs, mock):
    mock.settings.safe_mode = True
    assert whdfs("dfsadmin", "-safemode", "get").out == "Safe mode is ON\n"
    process = whdfs.start("dfsadmin", "-safemode", "wait")
    eventually(lambda: sum(request.status == 403 for request in mock.requests()) >= 2)
    mock.settings.safe_mode = False
    assert whdfs.finish(process).out == "Safe mode is OFF\n"


def test_other_administration_is_refused(whdfs):
    assert "only -safemode get" in whdfs("dfsadmin", "-safemode", "leave", status=255).err


def test_hadoop_version_can_be_parsed_and_is_honest(tmp_path):
    (tmp_path / "hadoop").symlink_to(BUILD / "whdfs")
    first, second = Program([tmp_path / "hadoop"], {}, tmp_path)("version").out.splitlines()
    assert first == "Hadoop 3.4.1"
    assert "whdfs" in second
