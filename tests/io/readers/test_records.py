"""Records' ids, dates, other fields and HTML."""

import datetime
import json
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from sample_files import convert_to_records, read_documents, read_texts


def test_ids_are_unique_and_locate_their_rows(write, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    for name in "ab":
        write(f"no-ids/{name}.csv", "texto\nLlueve.\n\nNieva.\n")
        write(f"same-ids/{name}.jsonl", '{"id": 1, "text": "Llueve."}\n')
    write("blank.csv", "id,texto\n2,Llueve.\n,Nieva.\n")
    assert [d.id for d in read_documents("no-ids")] == [
        "no-ids/a.csv:2",
        "no-ids/a.csv:4",
        "no-ids/b.csv:2",
        "no-ids/b.csv:4",
    ]
    assert [d.id for d in read_documents("no-ids/a.csv")] == [1, 2]
    assert [d.id for d in read_documents("blank.csv")] == ["2", "blank.csv:3"]
    assert [d.id for d in read_documents("same-ids")] == [1, "1 (same-ids/b.jsonl:1)"]


def test_other_fields_arrive_unchanged(write, tmp_path):
    values = [1234567890123456789, None, 1.5, 2**70]
    path = write("a.jsonl", "".join(json.dumps({"text": "Llueve.", "n": value}) + "\n" for value in values))
    assert [repr(document.meta["n"]) for document in read_documents(path)] == list(map(repr, values))
    meta = {
        "zoned": pd.Timestamp("2024-03-05 10:00:00.123456789", tz="Europe/Madrid"),
        "price": Decimal("1.10"),
        "times": [datetime.datetime(2024, 3, 5, 10)],
        "big": 1234567890123456789,
    }
    columns = {name: [value, None] for name, value in meta.items()}
    columns["zoned"] = pa.array(columns["zoned"], pa.timestamp("ns", "Europe/Madrid"))
    pq.write_table(pa.table({"text": ["Llueve."] * 2, **columns}), tmp_path / "a.parquet")
    assert [document.meta for document in read_documents(tmp_path / "a.parquet")] == [meta, dict.fromkeys(meta)]


def test_an_unreadable_date_is_named(cli, write):
    documents, errors = convert_to_records(
        cli, write("a.csv", "data,text\n5 de març de 2024,Plou.\nahir,Neva.\n,Trona.\n")
    )
    assert [document["date"] for document in documents] == ["2024-03-05", None, None]
    assert "a.csv:3: cannot read 'ahir'" in errors and "a.csv:4" not in errors


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (
            '<!-- wp:paragraph -->\n<p>Firm&oacute; <a href="/a?b=1&amp;c">Mu&#241;oz</a>.</p>\n<p>Sí<br>No</p>',
            "Firmó Muñoz.\n\nSí\nNo",
        ),
        ("<style>p > b {}</style>P&amp;amp;G <b>ganó</b> 🎉", "P&G ganó 🎉"),
        ("El juez <del>no </del>firmó.", "El juez firmó."),
        ("El juez <S>no <b>lo</b> </S>firmó <strike>ayer</strike>hoy.", "El juez firmó hoy."),
        ("El juez <span hidden>no <span>lo</span> </span><span>firmó</span>.", "El juez firmó."),
        ('El juez <span style="display: none">no </span><a title="a hidden fee">firmó</a>.', "El juez firmó."),
        ("<s>El juez firmó.</s>", "El juez firmó."),
        (" Si a < b > c, <nombre> paga a AT&T; ¿no? ", None),
    ],
)
def test_html_in_a_cell_is_read_as_its_text(write, cell, text):
    assert read_texts(write("a.json", json.dumps([{"text": cell}]))) == [text or cell]


@pytest.mark.parametrize(
    ("others", "month", "message"),
    [
        (["25/03/2024"], 4, None),
        (["03/25/2024"], 3, None),
        (["03/05/2024"], 4, "taking the day first, so 03/04/2024 is 2024-04-03"),
        (["03/25/2024", "03/26/2024", "27/03/2024"], 3, "has dates in both orders; taking the month first"),
    ],
)
def test_the_whole_column_decides_the_order_of_day_and_month(write, caplog, others, month, message):
    rows = "".join(f"{date},Llueve.\n" for date in ["03/04/2024"] * 100 + others)
    first, *_ = read_documents(write("a.csv", f"Fecha,text\n{rows}"))
    assert (first.date.month, first.meta) == (month, {"Fecha": "03/04/2024"})
    assert caplog.text.count(message or "first") == bool(message)


def test_rows_with_an_empty_text_are_counted(cli, write):
    documents, errors = convert_to_records(cli, write("a.csv", "id,text,euros\n1,Llueve.,3\nTotal,,3\n"))
    assert len(documents) == 2 and "'text' is empty in 1 document, first at" in errors and "a.csv:3" in errors
