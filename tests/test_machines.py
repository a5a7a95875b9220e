"""Machines that are stricter than a developer's."""

import os
import subprocess
import sys

import pytest
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from cfviz.paths import APP_ROOT
from tests.support import serving


def visit_and_leave(server):
    with connect(server.url.replace("http", "ws") + "/_stcore/stream", proxy=None) as socket:
        socket.send(BackMsg(rerun_script={"page_name": "lessons"}).SerializeToString())
        heard = b""
        while not ForwardMsg.FromString(message := socket.recv(120)).HasField("script_finished"):
            heard += message
    return heard


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit.")
def test_closed_tabs_give_their_file_descriptors_back(tmp_path):
    limited = ["sh", "-c", 'ulimit -n 80; exec "$0" -m cfviz "$@"', sys.executable]
    with serving(tmp_path, command=limited) as server:
        for _ in range(40):  # each used to keep three
            assert b"The harsh rater" in visit_and_leave(server)


def test_kernels_run_where_nothing_can_be_written(tmp_path):
    script = tmp_path / "twice.py"
    script.write_text("from cfviz.compute import kernel\nprint(kernel(lambda x: 2 * x)(21))")
    (tmp_path / "__pycache__").touch()  # a file, so that no folder can be made there or in it
    nowhere = dict.fromkeys(("HOME", "XDG_CACHE_HOME"), str(tmp_path / "__pycache__"))
    environment = os.environ | nowhere | {"PYTHONPATH": str(APP_ROOT)}
    environment.pop("NUMBA_CACHE_DIR", None)
    assert subprocess.check_output([sys.executable, script], env=environment).strip() == b"42"


def test_a_name_outside_the_terminals_code_page_is_escaped(tmp_path):
    file = tmp_path / "names.csv"
    file.write_text("user,item,rating\nJosé,李雷,5\nJosé,Up,3\nBo,Up,4\n", encoding="utf-8")
    command = [sys.executable, "-m", "cfviz", "recommend", file, "Bo", "--model", "popular"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert rb"\u674e\u96f7" in subprocess.check_output(command, env=environment, cwd=APP_ROOT)
