import socket
import sys

import uvicorn

from papeles.web import server


def test_a_busy_port_or_another_file_gets_a_message(cli, tmp_path, write):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert "change --port" in cli("explore", tmp_path / "a.db", "--port", listener.getsockname()[1], status=2).err
    assert not (tmp_path / "a.db").exists()
    assert "not a store" in cli("explore", write("a.csv", "texto\n" * 30), "--port", 0, status=2).err


def test_sharing_warns_and_each_run_has_its_own_token(cli, store_path, monkeypatch):
    monkeypatch.setattr(uvicorn.Server, "run", lambda *arguments: None)
    private = cli("explore", store_path, "--port", 0)
    monkeypatch.setattr(server, "get_host_policy", lambda *arguments: ("newsroom", ["*"]))  # still bound to loopback
    shared = cli("explore", store_path, "--port", 0)
    assert private.err == "" and "not encrypted" in shared.err
    assert private.out.partition("?token=")[2] != shared.out.partition("?token=")[2]


def test_a_missing_extra_is_named(cli, store_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    assert 'pip install ".[explore]"' in cli("explore", store_path, status=2).err
