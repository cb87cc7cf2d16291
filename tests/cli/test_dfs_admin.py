"""dfsadmin -safemode"""

from mock_namenode import faults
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


def test_a_closed_pipe_does_not_end_the_wait(whdfs, mock, closed_pipe):
    mock.settings.safe_mode = True
    process = whdfs.start("dfsadmin", "-safemode", "wait", stdout=closed_pipe)
    eventually(lambda: len(mock.requests()) >= 2)
    mock.settings.safe_mode = False
    whdfs.finish(process)


def test_a_user_who_is_turned_away_learns_nothing_of_safe_mode(whdfs, mock):
    mock.fault(faults.exception("AccessControlException", "SIMPLE authentication is not enabled"))
    result = whdfs("dfsadmin", "-safemode", "get", status=255)
    assert (result.out, "SIMPLE" in result.err) == ("", True)
