"""Directories of mixed files, which may hold our own output."""

import gzip
import json
import os

import pytest
from sample_files import (
    FIRST,
    PAGE,
    ROWS,
    ReportPdf,
    build_plain_docx,
    build_workbook,
    convert_to_records,
    read_documents,
)


def test_a_mixed_directory(cli, write, tmp_path):
    report = ReportPdf(has_running_text=False).add_text([FIRST]).to_bytes()
    files = {
        "a.txt": FIRST, "b.md": FIRST, "c.pdf": report, "d.docx": build_plain_docx(FIRST),
        "e.xlsx": build_workbook({"A": ROWS[:2]}),
        "f.json": json.dumps([{"text": FIRST}]), "g": FIRST, "h": report, "i": build_plain_docx(FIRST), "j.html": PAGE,
        "k.pdf.gz": gzip.compress(report), os.fsdecode("l-año.txt".encode("latin-1")): FIRST,
        ".hidden.txt": FIRST, "~$d.docx": "lock", "j_files/style.css": "p {}",
    }  # fmt: skip
    for name, content in files.items():
        write(f"in/{name}", content)
    (tmp_path / "in/m").symlink_to(write("elsewhere/a.txt", FIRST).parent)
    (tmp_path / "in/n").symlink_to(tmp_path / "in")
    documents, _ = convert_to_records(cli, tmp_path / "in")
    assert len(documents) == 13 and all(FIRST in document["text"] for document in documents)
    assert documents[11]["id"].endswith("l-año.txt")


@pytest.mark.parametrize(
    "output",
    [
        "out.jsonl",
        "out.csv",
        "out.tsv.gz",
        "out.parquet",
        "out.xlsx",
        "out.html",
        "out.db",
        "out.txt",
        "out.conllu",
        "out.conll09",
    ]
    + [f"out.csv --table {table}" for table in ("quotes", "entities", "links")],
)
def test_our_own_output_in_a_directory_is_not_read(cli, write, output):
    directory = write("in/a.csv", f'id,text\n1,"{FIRST}"\n').parent
    name, *options = output.split()
    cli("parse", directory, "-o", directory / name, *options)
    documents, stderr = convert_to_records(cli, directory)
    assert [document["text"] for document in documents] == [FIRST] and f"left out {directory / name}" in stderr


def test_a_directory_of_our_own_output_is_read(cli, write, tmp_path):
    (tmp_path / "out").mkdir()
    for name in ("a.jsonl", "b.jsonl", "a.csv"):
        cli("parse", "--text", FIRST, "-o", tmp_path / "out" / name)
    assert [bool(document.frames) for document in read_documents(tmp_path / "out")] == [True, True]
    assert "own output" in cli("parse", tmp_path / "out/a.csv", status=2).err


def test_a_newsrooms_files_are_read_as_they_are(data):
    documents = read_documents(data / "newsroom")
    assert [document.id for document in documents[:-2]] == list(range(1, 573))
    assert all(len(document.text) > 100 for document in documents) and "HEADLINE" in documents[0].meta
