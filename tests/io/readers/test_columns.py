"""The choice of the text, id and date columns."""

import datetime
import json

import pytest
from sample_files import FIRST, SECOND, convert_to_records, read_documents, read_texts

from papeles.io import inputs


@pytest.mark.parametrize(
    ("content", "column"),
    [
        (f"ley;artículo;redacción\n3/2020;14;{FIRST}\n3/2020;15 bis;{SECOND}\n", "redacción"),
        (f"ley;artículo;contenido\n3/2020;14;{FIRST}\n3/2020;15;{SECOND}\n", "contenido"),
        (f"7;noticia;{FIRST}\n8;opinión;{SECOND}\n", "column 3"),
        (f"a\t{FIRST}\nb\t{SECOND}\n", "column 2"),
        (f'"{FIRST}"\n"{SECOND}"\n', "column 1"),
        (f"Informe;marzo;\n;;\nclave;tema;resumen\n1;paro;{FIRST}\n2;obras;{SECOND}\n", "resumen"),
    ],
)
def test_a_guessed_text_column_is_logged(cli, write, content, column):
    documents, errors = convert_to_records(cli, write("a.csv", content))
    assert [document["text"] for document in documents] == [FIRST, SECOND] and errors.count(f"taking {column!r}") == 1


def test_an_ambiguous_text_column_gives_a_short_error(cli, write):
    errors = convert_to_records(cli, write("a.csv", "ley,artículo,redacción\n3/2020,14,El juez firmó.\n"), status=2)[1]
    assert "choose from 'ley', 'artículo', 'redacción'" in errors
    path = write("a.tsv", f"1\t{FIRST * 40}\t{SECOND * 40}\n" * 3)
    assert len(convert_to_records(cli, path, status=2)[1].replace(str(path), "")) < 200
    assert read_texts(path, text_column="3") == [SECOND * 40] * 3


def test_choosing_the_date_column(cli, write):
    record = {"text": "Llueve.", "date": "2024-03-05", "published": "2024-03-06"}
    path = write("a.jsonl", json.dumps(record))
    [document], errors = convert_to_records(cli, path)
    assert document["date"] is None and "--date-column" in errors
    assert convert_to_records(cli, path, "--date-column", "Published")[0][0]["date"] == "2024-03-06"
    assert "no column 'day'" in convert_to_records(cli, path, "--date-column", "day", status=2)[1]
    assert read_documents(write("a.jsonl", json.dumps(record | {"published": True})))[0].date == datetime.date(
        2024, 3, 5
    )


@pytest.mark.parametrize(
    ("fields", "longer"),
    [
        ({"text": FIRST[:60] + "…", "full_text": FIRST}, "full_text"),
        ({"text": "Leer más", "body": FIRST}, "body"),
        ({"text": FIRST[:60], "extended": {"full_text": FIRST}}, "extended.full_text"),
    ],
)
def test_a_column_longer_than_the_text_is_named(cli, write, fields, longer):
    path = write("a.jsonl", json.dumps(fields))
    assert f"--text-column {longer!r}" in convert_to_records(cli, path)[1]
    [document], errors = convert_to_records(cli, path, "--text-column", longer)
    assert document["text"] == FIRST and "--text-column" not in errors


def test_a_shorter_column_is_not_named(cli, write):
    path = write("a.jsonl", json.dumps({"text": FIRST, "title": "La alcaldesa firma el contrato"}))
    assert "title" not in convert_to_records(cli, path)[1]


def test_an_output_table_has_a_column_limit(cli, write):
    path = write("a.jsonl", "".join(f'{{"text": "Llueve.", "k{n}": 1}}\n' for n in range(inputs.MAX_COLUMNS + 1)))
    assert "over 1,000 columns" in cli("parse", path, "--to", "csv", status=2).err
    assert len(read_documents(path)) == inputs.MAX_COLUMNS + 1
