"""Foreign origins and hosts, inside a network namespace."""

import http.client
import subprocess
import sys
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path

from lookalike import Workspace, cli
from tests.namespaces import run_offline
from tests.processes import running

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


def handshake(host, origin):
    connection = http.client.HTTPConnection("127.0.0.1", 8501)
    connection.request("GET", "/_stcore/stream", headers=UPGRADE | {"Host": host, "Origin": origin})
    return connection.getresponse().status


def main(folder):
    with redirect_stderr(StringIO()) as said:
        assert cli.main(["-w", str(folder), "serve", "--host", "0.0.0.0"]) == 2
    assert "only with sign-in" in said.getvalue()
    with running(Workspace(folder), "serve", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        server.stdout.readline()
        listening = subprocess.check_output(["ss", "--listening", "--tcp", "--numeric", "--no-header"], text=True)
        assert sorted(line.split()[3] for line in listening.splitlines()) == ["127.0.0.1:8000", "127.0.0.1:8501"]
        assert handshake("127.0.0.1:8501", "http://127.0.0.1:8501") == 101
        assert handshake("127.0.0.1:8501", "http://elsewhere.example") == 403
        assert handshake("rebound.example:8501", "http://rebound.example:8501") == 403
        server.kill()
        # The pipe closes once every part has gone. Streamlit logs it when it has tried to look up its address.
        assert "external IP" not in server.stderr.read()


def test_only_this_machine_gets_in_and_nothing_is_looked_up(tmp_path):
    run_offline("tests.app.test_hosts", tmp_path, timeout=120)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
