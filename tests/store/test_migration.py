"""Version 0.2.0 wrote `archive.db` and, from the same analysis, the two CSV tables beside it."""

import csv
import gzip
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from papeles.store.database import open_store

FROZEN = Path(__file__).parent.parent / "frozen" / "0.2.0"
EXAMPLE = Path(__file__).parent.parent.parent / "examples" / "archivo.csv"


@pytest.fixture
def old_path(write):
    return write("old.db", gzip.decompress((FROZEN / "archive.db.gz").read_bytes()))


@pytest.mark.parametrize("table", ["events", "quotes"])
def test_every_cell_of_every_row_is_kept(old_path, read_table, table):
    with (FROZEN / f"archive.{table}.csv").open(encoding="utf-8-sig", newline="") as stream:
        header, *rows = csv.reader(stream)
    assert read_table(" ".join(header), "convert", old_path, "--table", table) == ["/".join(row) for row in rows]


def test_documents_sentences_and_entities_are_kept(old_path):
    queries = [
        "SELECT name, title, date, url FROM documents ORDER BY id",
        'SELECT text, start, "end", page, language FROM sentences ORDER BY id',
        "SELECT name, type, events, quotes, documents, first_date FROM entities ORDER BY name",
    ]
    with closing(sqlite3.connect(old_path)) as old:
        expected = [old.execute(sql).fetchall() for sql in queries]
    with open_store(old_path) as store:
        assert [[*map(tuple, store.execute(sql))] for sql in queries] == expected


def test_a_migrated_store_answers_takes_corrections_and_knows_its_documents(cli, old_path, read_table):
    assert read_table("who whom", "ask", old_path, "critics", "Ribas") == ["Elena Soto/Marta Ribas"]
    [row_id] = read_table("event_id", "convert", old_path, "--lemma", "destituir")
    cli("corrections", "edit", old_path, row_id, "who=Soto")
    assert "8 already in the store" in cli("parse", EXAMPLE, "-o", old_path).err
    assert "9 written" in cli("documents", "reanalyse", old_path).err
    assert read_table("event_id who", "convert", old_path, "--lemma", "destituir") == [f"{row_id}/Elena Soto"]
    assert "0 documents read" in cli("documents", "reanalyse", old_path).err


def test_a_read_only_store_is_migrated_in_a_copy(old_path, read_table, monkeypatch):
    content = old_path.read_bytes()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert read_table("who", "ask", old_path, "critics", "Ribas") == ["Elena Soto"]
    assert old_path.read_bytes() == content and list(old_path.parent.iterdir()) == [old_path]
