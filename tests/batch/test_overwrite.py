"""A file that papeles did not write is not replaced without --overwrite."""

import sqlite3
from contextlib import closing

import pytest
from fixtures import ARCHIVE, save_jsonl

EXTENSIONS = ["txt", "csv", "csv.gz", "jsonl", "html", "xlsx", "parquet", "db", "conllu", "conll09", "props"]


@pytest.fixture(scope="module")
def parsed(nlp, tmp_path_factory):
    return save_jsonl([nlp("Ana Gil firmó el contrato.")], tmp_path_factory.mktemp("overwrite") / "parsed.jsonl")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_only_papeles_own_output_is_replaced(cli, parsed, write, extension):
    output = write(f"enero.{extension}", content := "id,texto\n1,Llueve.\n")
    assert "--overwrite" in cli("convert", parsed, "-o", output, status=2).err
    assert output.read_text() == content
    cli("convert", parsed, "-o", output, "--overwrite")
    assert output.read_bytes() != content.encode()
    cli("convert", parsed, "-o", output)


@pytest.mark.parametrize("table", ["events", "quotes", "entities", "links"])
@pytest.mark.parametrize("extension", ["txt", "csv", "tsv", "xlsx", "parquet"])
def test_every_table_is_recognised_as_papeles_output(cli, tmp_path, table, extension):
    command = [
        "convert",
        save_jsonl(ARCHIVE, tmp_path / "a.jsonl"),
        "--table",
        table,
        "-o",
        tmp_path / f"a.{extension}",
    ]
    cli(*command)
    assert "written" in cli(*command).err


@pytest.mark.parametrize("command", ["train memory", "train stack", "train neural", "tune", "combine --to jsonl"])
def test_every_command_keeps_a_users_file(cli, train_file, write, command):
    output = write("notes", "Llueve.")
    assert "--overwrite" in cli(*command.split(), train_file, "-o", output, status=2).err
    assert output.read_text() == "Llueve."


def test_a_model_is_replaced(cli, train_file, memory_model, write):
    assert "wrote" in cli("train", "memory", train_file, "-o", write("a.papeles", memory_model.read_bytes())).err


def test_a_users_database_is_kept(cli, tmp_path):
    with closing(sqlite3.connect(output := tmp_path / "mine.db")) as database:
        database.execute("CREATE TABLE notes (text)")
    expected = output.read_bytes()
    assert "--overwrite" in cli("parse", "--text", "Llueve.", "-o", output, status=2).err
    assert output.read_bytes() == expected


def test_a_users_file_of_the_same_format_is_kept(cli, write):
    for name, content in (("a.jsonl", '{"text": "Llueve."}\n'), ("a.html", "<html><p>Llueve."), ("a.txt", "Llueve.")):
        assert "--overwrite" in cli("parse", "--text", "Nieva.", "-o", write(name, content), status=2).err


@pytest.mark.parametrize("options", [[], ["--overwrite"]])
@pytest.mark.parametrize("suffix", ["-wal", "-journal"])
def test_a_store_is_not_written_beside_a_stale_journal(cli, parsed, write, tmp_path, suffix, options):
    journal = write(f"w.db{suffix}", b"another program's pages")
    assert journal.name in cli("convert", parsed, "-o", tmp_path / "w.db", *options, status=2).err
    assert list(tmp_path.iterdir()) == [journal]
