import datetime
import sqlite3
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest
from fixtures import ARCHIVE, save_jsonl
from hypothesis import given, settings
from hypothesis import strategies as st
from store_samples import dump_store, make_act, mention_names

import papeles
from papeles.events.rows import compute_document_key
from papeles.pipeline import Pipeline
from papeles.store import updates
from papeles.store.database import make_uri, open_store
from papeles.store.documents import get_row, get_totals
from papeles.store.updates import add_documents, remove_documents, select_new_documents

DAY_1, DAY_2 = "id,texto\n1,Ana Gil firmó el contrato.\n", "id,texto\n1,Luis Paz pagó la factura.\n"
NAMED = [
    mention_names(text, id=f"d{number}")
    for number, text in enumerate(
        [
            "[P1 Ana Gil Soto] y [P1 Ana Gil]",
            "la jueza [P1 Ana Gil] y [P1 Gil]",
            "la alcaldesa [P Ana Gil]",
            "[P Ana Gil]",
            "[P Gil]",
            "la jueza [P Gil]",
            "[P1 Luis Gil] y [P1 Gil]",
            "[O1 Partido Popular] ([O1 PP])",
            "[O PP] en [L Gerona]",
            "[L Girona]",
        ]
    )
]


def list_texts(path):
    return [document.text for document in papeles.read_documents(path)]


def test_a_second_parse_adds_and_colliding_ids_lose_nothing(cli, write, tmp_path, monkeypatch):
    path, first, second = tmp_path / "s.db", write("d1.csv", DAY_1), write("d2.csv", DAY_2)
    cli("parse", first, "-o", path)
    cli("parse", second, "-o", path)
    assert list_texts(path) == ["Ana Gil firmó el contrato.", "Luis Paz pagó la factura."]
    monkeypatch.setattr(Pipeline, "analyse_each", lambda *_: pytest.fail("a present document was analysed"))
    assert "0 written, 0 skipped, 2 already in the store" in cli("parse", first, second, "-o", path).err
    assert "give the key of one" in cli("documents", "remove", path, "1", status=2).err


def test_overwrite_starts_afresh_but_not_on_bad_input(cli, path, write, tmp_path):
    path.chmod(0o600)
    cli("convert", write("bad.jsonl", '{"schema":2,"sentences":1}\n'), "-o", path, "--overwrite", status=2)
    assert len(list_texts(path)) == 3
    cli("convert", save_jsonl(ARCHIVE[:1], tmp_path / "one.jsonl"), "-o", path, "--overwrite")
    assert list_texts(path) == [ARCHIVE[0].text] and path.stat().st_mode & 0o777 == 0o600
    assert sorted(item.name for item in tmp_path.iterdir()) == ["a.db", "bad.jsonl", "one.jsonl"]


@pytest.mark.parametrize(
    ("stored", "incoming", "new_count"),
    [
        ([{"id": 1}], [{"id": 7}], 0),  # a grown export
        ([{"id": "a/x.pdf"}], [{"id": "b/y.pdf", "date": datetime.date(2024, 1, 1)}], 0),
        ([{"id": 1}], [{"id": 5}, {"id": 6}], 1),
        ([{"id": "a"}], [{"id": "b"}], 1),
        ([{"id": "a"}], [{"id": "a", "meta": {"views": 9}}], 0),
        ([{"id": 1, "meta": {"medio": "El Sur"}}], [{"id": 2, "meta": {"medio": "El Norte"}}], 1),
        ([{"id": "chat.txt:1", "speaker": "Ana"}], [{"id": "chat.txt:9", "speaker": "Luis"}], 1),
    ],
)
def test_which_documents_are_present(make_store, stored, incoming, new_count):
    with open_store(make_store([make_act("Ana Gil", **fields) for fields in stored])) as store:
        documents = [make_act("Ana Gil", **fields) for fields in incoming]
        assert len(list(select_new_documents(store, documents))) == new_count


@settings(max_examples=25)
@given(order=st.permutations(NAMED), removed_count=st.integers(0, 6))
def test_any_sequence_of_updates_gives_the_store_of_one_run(tmp_path_factory, order, removed_count):
    directory = tmp_path_factory.mktemp("stores")
    with open_store(directory / "a.db", write=True, create=True) as store:
        store.execute("PRAGMA synchronous = OFF")
        for document in order:
            add_documents(store, [document])
        for document in order[:removed_count]:
            remove_documents(store, [compute_document_key(document)])
        with open_store(directory / "b.db", write=True, create=True) as expected:
            add_documents(expected, [document for document in NAMED if document in order[removed_count:]])
            assert dump_store(store) == dump_store(expected)


def test_removing_every_document_leaves_no_row(cli, path):
    cli("documents", "remove", path, "a1", "a2", "informe.pdf")
    with open_store(path) as store:
        assert not any(dump_store(store)) and not store.execute("SELECT * FROM analyses").fetchall()


def test_a_reader_keeps_its_snapshot_and_does_not_block_an_update(path):
    with open_store(path) as reader:
        with open_store(path, write=True) as writer:
            assert add_documents(writer, [make_act("Ana Gil")]) == 1
        assert get_totals(reader).document_count == 3
    assert len(list_texts(path)) == 4


def test_a_row_keeps_its_id_through_updates_and_in_a_rebuilt_store(path, make_store):
    row_id = papeles.event_table(ARCHIVE, lemma="demandar").event_id[0]
    make_store([make_act("Ana Gil")])
    for own_path in (path, make_store(reversed(ARCHIVE), "rebuilt.db")):
        with open_store(own_path) as store:
            assert get_row(store, row_id).verb == "demandar"
    with open_store(make_store(ARCHIVE[:1], "other.db")) as store:
        assert get_row(store, row_id) is None


def test_a_failed_batch_is_undone_and_earlier_ones_stay(store, monkeypatch):
    monkeypatch.setattr(updates, "BATCH_SENTENCES", 1)
    finish, outcomes = updates.Update.finish, iter([1, 0])
    monkeypatch.setattr(updates.Update, "finish", lambda self: (finish(self), 1 / next(outcomes)))
    with pytest.raises(ZeroDivisionError):
        add_documents(store, [make_act("Ana Gil"), make_act("Luis Paz")])
    assert [row[0] for row in store.execute("SELECT who FROM events WHERE verb = 'firmar'")] == ["Ana Gil"]


def test_a_store_is_an_input_with_every_row(path, read_table, tmp_path):
    columns = "id who verb whom factuality said_by when where clause event_id page medio"
    expected = read_table(columns, "convert", save_jsonl(ARCHIVE, tmp_path / "a.jsonl"))
    assert read_table(columns, "convert", path) == [row.replace("ELENA SOTO |", "Elena Soto |") for row in expected]


def test_a_filtered_store_keeps_the_documents_with_a_hit(cli, tmp_path):
    cli("convert", save_jsonl(ARCHIVE, tmp_path / "a.jsonl"), "--lemma", "cobrar", "-o", tmp_path / "a.db")
    [document] = papeles.read_documents(tmp_path / "a.db")
    assert document.text == ARCHIVE[0].text and [frame.lemma for frame in document.frames] == ["cobrar"]


def test_another_file_is_refused_and_unchanged(cli, path, write, tmp_path):
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE events (id)")
    for bad in (write("a.csv", "id,texto\n" * 50), tmp_path / "other.db", write("cut.db", path.read_bytes()[:9000])):
        content = bad.read_bytes()
        assert "not a store" in cli("ask", bad, "quoted", status=2).err and bad.read_bytes() == content
    assert "no such file" in cli("ask", tmp_path / "none.db", "quoted", status=2).err
    with closing(sqlite3.connect(path)) as newer:
        newer.execute("PRAGMA user_version = 99")
    assert "newer papeles" in cli("ask", path, "quoted", status=2).err


def test_a_store_opens_under_any_path(make_store):
    assert make_uri(PureWindowsPath(r"\\nas\redacción\a.db")) == "file:////nas/redacci%C3%B3n/a.db"
    assert make_uri(PureWindowsPath(r"C:\a b\a.db")) == "file:///C:/a%20b/a.db"
    path = make_store(ARCHIVE, "año #1?%41.db")
    # A POSIX path may start with two slashes too, so SQLite's reading of a share's URI can be checked here.
    with closing(sqlite3.connect(make_uri(PurePosixPath(f"/{path.as_posix()}")), uri=True)) as database:
        assert database.execute("SELECT count(*) FROM documents").fetchone() == (3,)
