"""A fault of the user's system gives one line, not a traceback."""

import errno
import zipfile

import pytest

LATIN_1_NAME = b"Pe\xf1a".decode(errors="surrogateescape")


@pytest.mark.parametrize(
    "arguments",
    [
        ["ask", "a.db", "quoted", LATIN_1_NAME],
        ["parse", "--text", "Llueve.", "--who", LATIN_1_NAME],
        ["parse", "--text", "Llueve.", f"--delimiter={LATIN_1_NAME[2]}"],
    ],
)
def test_an_argument_that_is_not_utf8_is_refused(cli, arguments):
    assert "is not valid UTF-8" in cli(*arguments, status=2).err


def test_a_path_need_not_be_utf8(cli, write, tmp_path):
    cli("parse", write(f"{LATIN_1_NAME}.txt", "Llueve."), "-o", output := tmp_path / f"{LATIN_1_NAME}.jsonl")
    assert "llover" in output.read_text("utf-8")


def test_a_disk_that_fills_while_a_workbook_closes(cli, tmp_path, monkeypatch):
    def fail_to_write(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(zipfile.ZipFile, "write", fail_to_write)
    assert "No space left" in cli("parse", "--text", "Llueve.", "-o", tmp_path / "a.xlsx", status=2).err
    assert not list(tmp_path.iterdir())
