import csv
import datetime
import io
import json
import re
import sqlite3
import zipfile
from decimal import Decimal

import networkx
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fixtures import ARCHIVE, save_jsonl
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import papeles
from papeles.events import network
from papeles.io.writers import excel
from papeles.io.writers.csv import encode_rows, escape_formula

TABLES = {
    "events": papeles.event_table,
    "quotes": papeles.quote_table,
    "entities": papeles.entity_table,
    "links": papeles.link_table,
}
BIG = 1234567890123456789


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    return save_jsonl(ARCHIVE, tmp_path_factory.mktemp("tables") / "parsed.jsonl")


@pytest.fixture
def with_fields(tmp_path):
    """Save a copy of the first document for each set of fields."""
    return lambda *metas: save_jsonl([replace(ARCHIVE[0], meta=meta) for meta in metas], tmp_path / "fields.jsonl")


def read_rows(output):
    return list(csv.DictReader(io.StringIO(output.removeprefix("\ufeff"), newline="")))


def read_cells(frame, names):
    return [tuple(None if pd.isna(v) else v for v in row) for row in frame[names.split()].itertuples(index=False)]


def sheet(path):
    return pd.read_excel(path, engine="calamine", header=None, dtype=object, na_filter=False).to_numpy().tolist()


def test_events_say_who_whether_and_when():
    events = papeles.event_table(ARCHIVE)
    assert read_cells(events, "who verb whom factuality said_by when where page")[::2] == [
        ("Elena Soto", "acusar", "Luis Ferrer", "asserted", None, "2024-03-06", "Girona", None),
        ("Luis Ferrer", "cobrar", "comisiones", "denied", "Luis Ferrer", "2019/2021", None, None),
        ("ELENA SOTO | Óscar Núñez", "acusar", "Luis Ferrer", "asserted", None, None, None, None),
        ("Luis Ferrer", "sobornar", "Oscar Nunez", "alleged", None, None, None, 2),
    ]
    assert read_cells(events, "arg0 who_type score")[2] == ("[3 sg]", "person", 0.405)


def test_the_first_releases_columns_keep_their_order():
    old = "id sentence lemma sense negated modal arg0 arg1 arg2 arg3 arg4 time place manner cause purpose other"
    old = [*old.split(), "predicate", "start", "end", "sentence_start", "sentence_end", "language", "medio"]
    assert [name for name in papeles.event_table(ARCHIVE) if name in old] == old


def test_a_nameless_speaker_is_not_the_writer():
    nameless = replace(ARCHIVE[0], entities=tuple(replace(entity, name=None) for entity in ARCHIVE[0].entities))
    assert read_cells(papeles.event_table(nameless), "said_by") == [(None,), (None,), ("[implicit]",), ("[implicit]",)]


def test_one_name_is_one_entity_across_documents():
    assert read_cells(papeles.entity_table(ARCHIVE), "name mentions events quotes documents ids") == [
        ("Luis Ferrer", 4, 5, 2, 3, "a1 | a2 | informe.pdf"),
        ("Elena Soto", 2, 2, 1, 2, "a1 | a2"),
        ("Girona", 1, 0, 0, 1, "a1"),
        ("Oscar Nunez", 1, 1, 0, 1, "informe.pdf"),
        ("Óscar Núñez", 1, 2, 0, 1, "a2"),
    ]
    assert list(papeles.entity_table(ARCHIVE, lemma="sobornar").name) == ["Luis Ferrer", "Oscar Nunez"]


@pytest.mark.parametrize("query", [network.ENTITIES, network.LINKS], ids=["entities", "links"])
def test_merging_takes_steps_in_proportion_to_the_names(query, monkeypatch):
    steps, connect = [], sqlite3.connect

    def connect_and_count(name):
        database = connect(name)
        database.set_progress_handler(lambda: steps.append(1), 100)
        return database

    def count_steps(count):
        steps.clear()
        names = [network.Appearance(n, str(n), "", str(n), None) for n in range(count + 1)]
        links = [network.Link(n, count, "acusar", "asserted", None, None) for n in range(count)]
        summary = network.Summary("a", None, names, links, list(range(count)))
        assert len(list(network.merge_summaries(query, [summary]))) == count
        return len(steps)

    monkeypatch.setattr(sqlite3, "connect", connect_and_count)
    assert count_steps(2000) < 12 * count_steps(200)


def test_links_count_asserted_events_unless_asked(cli, parsed):
    assert read_cells(papeles.link_table(ARCHIVE), "Source verb Target Weight ids") == [
        ("Elena Soto", "acusar", "Luis Ferrer", 2, "a1 | a2"),
        ("Óscar Núñez", "acusar", "Luis Ferrer", 1, "a2"),
    ]
    output = cli("convert", parsed, "--to", "csv", "--table", "links", "--factuality", "alleged,asserted").out
    graph = networkx.from_pandas_edgelist(pd.DataFrame(read_rows(output)), "Source", "Target", True, networkx.DiGraph)
    assert len(graph.edges) == 3 and graph["Luis Ferrer"]["Oscar Nunez"]["factuality"] == "alleged"


@pytest.mark.parametrize("conditions", [{}, {"who": "nadie"}])
@pytest.mark.parametrize("table", TABLES)
def test_every_format_holds_the_same_table(cli, parsed, tmp_path, table, conditions):
    def as_text(frame):
        return [list(frame), *([str("" if pd.isna(cell) else cell) for cell in row] for row in frame.to_numpy(object))]

    options = ["--table", table, *(["--who", "nadie"] if conditions else [])]
    for suffix in ("csv", "parquet", "xlsx"):
        cli("convert", parsed, *options, "-o", tmp_path / f"a.{suffix}")
    expected = as_text(TABLES[table](ARCHIVE, **conditions))
    assert (len(expected) == 1) == bool(conditions)
    assert list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())) == expected
    assert as_text(pd.read_parquet(tmp_path / "a.parquet")) == expected
    assert [[str(cell).removesuffix(" 00:00:00") for cell in row] for row in sheet(tmp_path / "a.xlsx")] == expected
    assert len(cli("convert", parsed, *options, "--to", "text").out.splitlines()) == len(expected)


def test_a_table_must_exist_and_suit_the_format(cli, parsed):
    assert "choose from events, quotes" in cli("convert", parsed, "--to", "csv", "--table", "people", status=2).err
    assert "--table is for" in cli("convert", parsed, "--to", "jsonl", "--table", "quotes", status=2).err


def test_excel_has_a_frozen_header_filters_and_no_formula(cli, with_fields, tmp_path):
    texts = ["=1+1", "{=SUM(A1)}", "<r><t>x</t></r>", "https://example.org", "007", "<r></is><f>1</f><is></r>"]
    cli("convert", with_fields(dict(zip("=bcdef", texts, strict=True)) | {"big": BIG}), "-o", tmp_path / "a.xlsx")
    assert sheet(tmp_path / "a.xlsx")[1][-7:] == [*texts, str(BIG)]
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        xml = book.read("xl/worksheets/sheet1.xml").decode()
    assert 'state="frozen"' in xml and re.search(r'<autoFilter ref="A1:[A-Z]+5"', xml) and "<f>" not in xml


@pytest.mark.parametrize(("table", "rows_needed"), [("events", 8), ("entities", 6)])
def test_excel_refuses_more_rows_than_a_sheet_takes(cli, parsed, tmp_path, monkeypatch, table, rows_needed):
    monkeypatch.setattr(excel, "MAX_ROWS", rows_needed - 1)
    assert "that a sheet takes" in cli("convert", parsed, "--table", table, "-o", tmp_path / "a.xlsx", status=2).err
    assert list(tmp_path.iterdir()) == []
    monkeypatch.setattr(excel, "MAX_ROWS", rows_needed)
    cli("convert", parsed, "--table", table, "-o", tmp_path / "a.xlsx")


def test_excel_says_when_it_cuts_a_cell(cli, with_fields, tmp_path):
    assert "were cut" in cli("convert", with_fields({"copy": "a" * 40_000}), "-o", tmp_path / "a.xlsx").err
    assert sheet(tmp_path / "a.xlsx")[1][-1].endswith("a[…]")


@pytest.mark.parametrize("value", ["palabra " * 12_500, ["palabra"] * 12_500], ids=["text", "list"])
def test_a_long_column_is_written_once_and_named(cli, with_fields, tmp_path, value):
    path = with_fields({"copy": value}, {"copy": "breve"})
    outcome = cli("convert", path, "--to", "csv")
    assert "'copy'" in outcome.err and outcome.out.count("palabra") == 12_500 and outcome.out.count("breve") == 4
    cli("convert", path, "-o", tmp_path / "a.parquet")
    with pytest.warns(UserWarning, match="'copy'.*first row"):
        in_memory = papeles.event_table(papeles.read_documents(path))
    for table in (pd.read_parquet(tmp_path / "a.parquet"), in_memory):
        assert list(table["copy"].isna()) == [False, True, True, True, False, False, False, False]


@pytest.mark.parametrize(
    ("values", "in_parquet"),
    [
        ([BIG, None], [BIG, None]),
        ([BIG, 1.5], [str(BIG), "1.5"]),
        ([BIG * 10, 1], [str(BIG * 10), "1"]),
        ([2, 1.5], [2, 1.5]),
        ([7, "siete"], ["7", "siete"]),
        ([True, None], [True, None]),
        ([None, None], [None, None]),
    ],
)
def test_numbers_are_never_rounded(cli, with_fields, tmp_path, values, in_parquet):
    path = with_fields(*({"n": value} for value in values))
    cli("convert", path, "-o", tmp_path / "a.parquet")
    assert [row[0] for row in read_cells(pd.read_parquet(tmp_path / "a.parquet"), "n")[::4]] == in_parquet
    assert [row[0] for row in read_cells(papeles.event_table(papeles.read_documents(path)), "n")[::4]] == values
    assert read_rows(cli("convert", path, "--to", "csv").out)[0]["n"] == str(values[0] or "")


def test_parquet_columns_keep_their_exact_types(cli, tmp_path):
    moment = datetime.datetime(2024, 3, 5, 10, 30)
    columns = {
        "zoned": pa.array([1709634600, None], pa.timestamp("ms", "Europe/Madrid")),
        "fine": pa.array([1709634600123456789, None], pa.timestamp("ns")),
        "amount": pa.array([Decimal("1234.50"), None], pa.decimal128(12, 2)),
        "edits": pa.array([[moment, moment], []], pa.list_(pa.timestamp("us"))),
        "small": pa.array([3, None], pa.uint8()),
        "ratio": pa.array([0.1, float("inf")], pa.float32()),
        "section": pa.array(["local", None]).dictionary_encode(),
        "clock": pa.array([datetime.time(10, 30), None]),
        "length": pa.array([datetime.timedelta(seconds=90), None]),
        "digest": pa.array([b"\xff\x00", None]),
        "day": pa.array([moment.date(), None]),
    }
    source, target = tmp_path / "in.parquet", tmp_path / "out.parquet"
    pq.write_table(pa.table({"text": ["El juez firmó la sentencia."] * 2, **columns}), source)
    cli("parse", source, "--lemma", "firmar", "-o", target)
    assert pq.read_table(target, columns=list(columns)).equals(pq.read_table(source, columns=list(columns)))
    assert len(pd.read_parquet(target)) == 2
    row = read_rows(cli("parse", source, "--to", "csv").out)[0]
    assert (row["fine"], row["amount"], row["digest"]) == ("2024-03-05 10:30:00.123456789", "1234.50", "ff00")
    assert row["zoned"].endswith("+01:00") and json.loads(row["edits"]) == ["2024-03-05T10:30:00"] * 2
    cli("parse", source, "-o", tmp_path / "out.xlsx")
    assert dict(zip(*sheet(tmp_path / "out.xlsx")[:2], strict=True))["amount"] == 1234.5


@pytest.mark.parametrize("text", ["x;=2+2", "x,=2+2", "x\t+A1", 'x;"=2', "x; =2", "x\n=2+2", "x;-2+3", "x\n@SUM(A1)"])
@pytest.mark.parametrize("written", ",;\t")
@pytest.mark.parametrize("expected", ",;\t")
def test_no_cell_is_a_formula_under_any_delimiter(text, written, expected):
    output = encode_rows([["1", escape_formula(text)]], written).decode()
    read = [cell for line in output.splitlines() for cell in line.split(expected)]
    assert not [cell for cell in read if cell.lstrip('" ').startswith(tuple("=+-@"))]


@pytest.mark.parametrize("text", ["Sí, -dijo- llegó", "a, @ana", "Dijo:\n-Hola.\n-Adiós.", "-3,5", "bajó,-3 grados"])
def test_ordinary_text_is_not_altered(text):
    assert escape_formula(text) == text


@given(st.text(st.sampled_from("a1 ;,\t\n\"'=+-(\x1b\x9b")))
def test_a_cell_gains_only_apostrophes_and_loses_only_controls(text):
    assert escape_formula(text).replace("'", "") == re.sub("[\x1b\x9b]", " ", text).replace("'", "")


@pytest.mark.parametrize("table", TABLES.values())
def test_a_table_of_unparsed_documents_is_an_error(table, write):
    with pytest.raises(papeles.PapelesError, match="parse it first"):
        table(papeles.read_documents(write("a.csv", "id,texto\n1,El juez firmó.\n")))
    for texts in ("El juez firmó.", ["El juez firmó."], pd.DataFrame({"text": ["El juez firmó."]})):
        with pytest.raises(TypeError, match=r"nlp\.pipe"):
            table(texts)
