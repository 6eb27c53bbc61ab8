"""CSV and tab-separated files."""

import csv
import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_files import convert_to_records, read_texts

from papeles.io.readers import csv as csv_reader


@pytest.mark.parametrize("delimiter", ",;\t|")
@settings(max_examples=40)
@given(st.lists(st.text('ab ,;|"\n', max_size=12).map(lambda text: f"Dijo {text}."), min_size=1, max_size=4))
def test_what_a_csv_writer_quotes_comes_back(tmp_path_factory, delimiter, cells):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    with path.open("w", newline="") as stream:
        csv.writer(stream, delimiter=delimiter).writerows([("id", "texto"), *enumerate(cells)])
    assert read_texts(path) == cells


@pytest.mark.parametrize("row", ["2,El juez llegó, pero no firmó.,", "2,Subió un 3,5 por ciento.,"])
def test_a_stray_delimiter_is_named(cli, write, row):
    documents, errors = convert_to_records(
        cli, write("a.csv", f"id,texto,autor\n1,Llueve.,Ana\n{row}\n3,Nieva.,\n"), status=1
    )
    assert [document["id"] for document in documents] == ["1", "3"] and "a.csv:3: document '2'" in errors


def test_a_delimiter_after_every_row_is_harmless(cli, write):
    assert read_texts(write("a.csv", "id,texto\n1,Llueve.,\n2,Nieva.,\n")) == ["Llueve.", "Nieva."]
    assert "a.csv:2" in convert_to_records(cli, write("a.csv", "id,texto,autor\n2,Llegó, y se fue.,\n"), status=2)[1]


@pytest.mark.parametrize(("name", "delimiter"), [("a.tsv", "\t"), ("a.csv", ";")])
@pytest.mark.parametrize(
    "lines", [['"No firmaré", dijo el juez.', 'Dijo "no".', "Llueve."], ["Llueve.", '"Nunca se cierra.', "Nieva."]]
)
def test_quotation_marks_that_are_not_valid_csv_are_text(write, name, delimiter, lines):
    rows = "".join(f"{number}{delimiter}{line}\n" for number, line in enumerate(lines, 1))
    assert read_texts(write(name, f"id{delimiter}texto\n{rows}")) == lines


def test_a_tab_separated_file_may_have_no_quoting(write):
    path = write("a.tsv", 'id\ttexto\n1\t"Vamos a ganar.\n2\tNadie nos parará."\n')
    assert read_texts(path) == ['"Vamos a ganar.', 'Nadie nos parará."']


@pytest.mark.parametrize(
    ("row", "text"),
    [
        ('1,"Acuerdos:\n2,5 millones para obras.\nNada más."', "Acuerdos:\n2,5 millones para obras.\nNada más."),
        ('1,"Acuerdos:\n2,5 millones para obras."', "Acuerdos:\n2,5 millones para obras."),
        ("uno, el juez firmó.", " el juez firmó."),
    ],
)
def test_valid_csv_is_read_as_csv(write, row, text):
    assert read_texts(write("a.csv", f"id,texto\n{row}\n7,Nieva.\n")) == [text, "Nieva."]


def test_a_multiline_cell_with_unescaped_quotes_is_skipped(cli, write):
    documents, errors = convert_to_records(
        cli, write("a.csv", 'id,texto\n1,"Dijo\nque "no" ayer."\n2,Nieva.\n'), status=1
    )
    assert [document["id"] for document in documents] == ["2"] and "a.csv:2: a quotation mark" in errors


@pytest.mark.parametrize("cell", ["a" * 1_000_000, '"' + "a\n" * 500_000 + '"'], ids=["one line", "many lines"])
def test_reading_stops_at_an_oversized_row(cli, write, monkeypatch, cell):
    monkeypatch.setattr(csv_reader, "MAX_RECORD_CHARACTERS", 1000)
    content = gzip.compress(f"id,text\n1,Llueve.\n2,{cell}\n".encode() + b"3,Nieva.\n" * 200_000)
    documents, errors = convert_to_records(cli, write("a.csv.gz", content[:-20]), status=1)  # reading on would fail
    assert len(documents) == 1 and "a.csv.gz:3: this row is over 1,000 characters" in errors and "gzip" not in errors


def test_rows_above_the_header_are_counted(cli, write):
    documents, errors = convert_to_records(cli, write("a.csv", "Informe de marzo\nBorrador\n\nid,texto\n1,Llueve.\n"))
    assert len(documents) == 1 and "left out 2 rows above the table" in errors
