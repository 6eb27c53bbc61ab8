"""Text encodings, and the repair of mojibake."""

import re

import pytest
from sample_files import FIRST, convert_to_records, read_documents, read_texts

import papeles

SECOND = "¿Quién pagará la reparación? El síndic no ho sabrà fins a la tardor, va dir."


@pytest.mark.parametrize("encoding", ["mac_roman", "cp850"])
@pytest.mark.parametrize("text", [FIRST, SECOND, "El juez firmó la orden.", "El ministro llegará mañana."])
def test_a_legacy_encoding_needs_the_encoding_option(write, encoding, text):
    path = write("a.csv", f"id;text\n1;{text}\n", encoding)
    with pytest.raises(papeles.FormatError, match=f"--encoding.*{encoding}"):
        read_documents(path)
    assert read_texts(path, encoding=encoding) == [text]


@pytest.mark.parametrize(
    "text",
    [
        "Firmó.",
        "FIRMÓ",
        "L’alcalde ha dimitit.",
        "—Vino —dijo él— ayer… y cobró 5 €.",
        "—No lo hice—, dijo el juez.",
        "El juez –un veterano– lo niega.",
        "No lo hice—dijo el juez.",
        "Moody’s rebaja la nota…y el\xa0banco cae.",
    ],
)
def test_windows_1252_punctuation_is_read(write, text):
    assert read_texts(write("a.txt", text, "cp1252")) == [text]


@pytest.mark.parametrize("encoding", ["cp1252", "latin-1", "mac_roman"])
@pytest.mark.parametrize("text", [FIRST, SECOND, "El jutge va dir que l’ordre “no” existeix."])
def test_mojibake_is_repaired(write, encoding, text):
    garbled = "".join(bytes([byte]).decode(encoding, "ignore") or chr(byte) for byte in text.encode())
    assert read_texts(write("a.txt", garbled)) == [text]


def test_mojibake_is_repaired_in_every_cell(write):
    clean = f"título;texto\nAñil;{FIRST}\nMás;{SECOND}\n"
    assert read_documents(write("a.csv", clean.encode().decode("cp1252"))) == read_documents(write("b.csv", clean))


@pytest.mark.parametrize("row_count", [1, 110])
def test_utf8_rows_after_windows_1252_rows(cli, write, row_count):
    long, late = FIRST * 125, "«Ahí está», dijo."
    start = ("id;text\n" + f";{long}\n" * row_count).encode("cp1252")
    path = write("a.csv", start + f";{SECOND}\n;{late}\n".encode())
    assert read_texts(path) == [long] * row_count + [SECOND, late]
    path.write_bytes(path.read_bytes() + ";Álvaro\n".encode())  # Windows-1252 lacks one of these bytes
    assert re.search("mixe[sd] encodings", convert_to_records(cli, path, status=1 if row_count > 1 else 2)[1])


def test_a_treebank_in_damaged_utf8_is_refused(write):
    rows = "1\tFirmó\t_\t_\t_\t_\t0\troot\t_\t_\n\n".encode()
    with pytest.raises(papeles.FormatError, match="damaged UTF-8"):
        read_documents(write("a.conllu", rows + rows.replace(b"\xb3", b"")))


def test_nul_bytes_are_accepted_only_as_padding(write):
    assert read_texts(write("a.txt", "Llueve.\0\0\nNieva.\0")) == ["Llueve.\0\0\nNieva.\0"]
    with pytest.raises(papeles.FormatError, match=r"NUL bytes.*utf-16-le"):
        read_documents(write("a.txt", "Llueve.", "utf-16-le"), encoding="utf-8")
