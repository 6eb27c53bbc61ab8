import json
import tempfile

import pytest
from web_samples import get_page, get_texts

from papeles.store.database import open_store
from papeles.store.documents import list_documents

TEXT = "Marta Ribas firmó ayer el contrato."


def wait_for_imports(client):
    async def join_tasks():
        for task in client.app.state.import_queue.tasks:
            await task

    client.portal.call(join_tasks)
    return get_texts(get_page(client, "/add"), "import")


def test_files_are_added_once_and_a_bad_one_is_named(client, store_path, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(upload_directory := tmp_path / "temporary"))
    upload_directory.mkdir()
    contents = [("../nota.txt", TEXT), ("nota.txt", "Otra nota."), ("foto.png", "x")]
    files = [("files", (name, text.encode())) for name, text in contents]
    for _ in range(2):
        client.post("/add", files=files, data={"date": "2025-03-07", "text": "Llueve.\r\nMucho."})
    second, first = wait_for_imports(client)
    assert "3 documents added. 1 was unreadable." in first and "skipped foto.png: papeles does not read" in first
    assert "0 documents added. 3 were already in the archive." in second
    with open_store(store_path) as store:
        assert [(item.name, item.date) for item in list_documents(store).items[:2]] == [("nota.txt", "2025-03-07")] * 2
    assert get_texts(get_page(client, "/search?q=contrato"), "sentence") == [TEXT]
    assert get_texts(get_page(client, "/search?q=mucho"), "source-line") == ["Llueve. 7 Mar 2025"]
    assert list(upload_directory.iterdir()) == []


def test_a_stopped_import_does_not_block_the_next(client):
    client.post("/add", data={"text": TEXT})
    client.post("/add", files={"files": ("roto.pdf", b"%PDF-1.4")})
    client.post("/imports/0/stop")
    failed, stopped = wait_for_imports(client)
    assert "Stopped." in stopped and "could not be added" in failed and "roto.pdf: damaged" in failed


@pytest.mark.parametrize("form", [{}, {"text": " "}, {"text": TEXT, "date": "ayer"}])
def test_an_incomplete_form_starts_no_import(client, form):
    assert client.post("/add", data=form).status_code == 400 and wait_for_imports(client) == []


def test_the_api_returns_the_commands_record(client, cli):
    response = client.post("/api/parse", json={"text": TEXT, "date": "2024-03-07"})
    assert response.text == cli("parse", "--text", TEXT, "--date", "2024-03-07", "--to", "jsonl").out
    assert json.loads(response.text)["date"] == "2024-03-07"


@pytest.mark.parametrize(
    "body", [b"", b"[]", b'{"text": 3}', b'{"text": "a", "date": "ayer"}', b'{"text": "\xff"}', b'{"text": "\\ud800"}']
)
def test_the_api_explains_a_bad_body(client, body):
    response = client.post("/api/parse", content=body)
    assert response.status_code == 400 and response.json()["error"]
