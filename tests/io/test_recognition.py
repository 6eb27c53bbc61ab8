"""Tables and prose in files whose extension declares neither."""

import io

import pytest
from sample_files import FIRST, SECOND, convert_to_records, read_texts


@pytest.mark.parametrize("header", ["id\ttexto\r\n", "clave\tresumen\r\n", ""])
def test_excels_unicode_text_is_a_table(write, header):
    assert read_texts(write("a.txt", f"{header}1\t{FIRST}\r\n2\t{SECOND}\r\n", "utf-16")) == [FIRST, SECOND]


def test_numbered_rows_of_prose_are_not_a_treebank(write):
    assert read_texts(write("a.txt", f"1\ta\tb\tc\t{FIRST}\n2\ta\tb\tc\t{SECOND}\n")) == [FIRST, SECOND]


def test_a_table_on_standard_input(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"id,texto\n1,Llueve.\n2,Nieva.\n")))
    assert [document["text"] for document in convert_to_records(cli, "-")[0]] == ["Llueve.", "Nieva."]


@pytest.mark.parametrize(
    "prose",
    [
        f"\t{FIRST}\n\t{SECOND}\n",
        f"Noticia\n{FIRST}\n{SECOND}\n",
        f"1.\t{FIRST}\n{SECOND}",
        f"El pleno acordó:\n1.\t{FIRST}\n2.\t{SECOND}\n3.\t{FIRST}\n",
        f"El pleno acordó:\n1\t{FIRST}\n2\t{SECOND}\n3\t{FIRST}\n",
        f"1.\t{FIRST}\n2.\t{SECOND}\n",
        f"JUEZ:\t¿Firmó usted?\nTESTIGO:\t{FIRST}\nJUEZ:\t{SECOND}\n",
        "Noticia, 5 de marzo\nFerrer cobró, según Soto.\nSoto mintió, dijo Ferrer.\n",
        f"{SECOND}\nArtículo\tContenido\n1\t{FIRST}\n2\t{SECOND}\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_prose_is_not_a_table(write, prose, encoding):
    assert read_texts(write("a.txt", prose, encoding)) == [prose]


@pytest.mark.parametrize("header", ["medio;texto", "Informe;\nid;texto", "id; texto"])
def test_a_header_that_names_the_text_makes_a_table(write, header):
    assert read_texts(write("a.txt", f"{header}\nx;{FIRST}\ny;{SECOND}\n")) == [FIRST, SECOND]
