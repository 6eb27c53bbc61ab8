"""A document's date from its header or its URL."""

import datetime
import json

import pytest
from sample_files import FIRST, build_plain_docx, convert_to_records, read_documents

DAY = datetime.date(2025, 5, 14)


@pytest.mark.parametrize(
    "header",
    [
        "Roj: STS 1/2025\nFecha: 14/05/2025\nResoluciones del caso: SJS, 25-11-2024",
        "Fecha de nacimiento: 01/02/1970\nFecha del auto: 14/05/2025",
        "Versión estenográfica. Conferencia de prensa\nPresidencia de la República\n14 de mayo de 2025\n---",
        "TRIBUNAL SUPREMO\n\nSentencia de 14 de mayo de 2025",
        "Nota de premsa\r\nDimecres, 14 de maig del 2025\r",
        "En la ciudad de Palma, a 14 de mayo de 2025.",
        "Titular\nPublicado el 14/05/2025 a las 10:30",
    ],
)
def test_a_header_states_the_date(cli, write, header):
    [document], stderr = convert_to_records(cli, write("a.txt", f"{header}\n{FIRST}"))
    assert document["date"] == str(DAY) and "dated 2025-05-14 from its header" in stderr


@pytest.mark.parametrize(
    "text",
    [
        f"{FIRST}\nFecha: 14/05/2025",
        f"Fecha de nacimiento: 14/05/1970\n{FIRST}",
        f"El juez firmó el 14 de mayo de 2025.\n{FIRST}",
        f"Hasta 14/05/2025\n{FIRST}",
        f"Ley 3/2025, de 14 de mayo de 2025\n{FIRST}",
        f"Diario\n14 de mayo de 2025\n{FIRST}\n15 de mayo de 2025\n{FIRST}",
        f"Fecha: 31/02/2025\n{FIRST}",
    ],
)
def test_other_dates_are_not_the_documents(write, text):
    assert read_documents(write("a.txt", text))[0].date is None


def test_the_date_option_wins_over_a_header(cli, write):
    path = write("a.docx", build_plain_docx("Fecha: 14/05/2025", FIRST))
    assert read_documents(path)[0].date == DAY
    assert json.loads(cli("parse", path, "--date", "2020-01-02", "--to", "jsonl").out)["date"] == "2020-01-02"


def test_a_url_dates_the_rows_with_no_date(cli, write):
    rows = [
        ("", "https://example.org/2020/05/12/a.html", "2020-05-12"),
        ("", "https://example.org/espana/2021-02-02/a.html", "2021-02-02"),
        ("2024-03-05", "https://example.org/2020/05/12/b.html", "2024-03-05"),
        ("", "https://example.org/2020/05/12-muertos", None),
        ("", "https://example.org/a?from=/2020/05/12/", None),
        ("", "https://example.org/2020/13/45/", None),
    ]
    content = "date,url,text\n" + "".join(f"{date},{url},Llueve.\n" for date, url, _ in rows)
    documents, stderr = convert_to_records(cli, write("a.csv", content))
    assert [document["date"] for document in documents] == [expected for *_, expected in rows]
    assert stderr.count("take the one in their 'url'") == 1


def test_published_rulings_and_transcripts(data):
    paths = [*sorted((data / "rulings").iterdir()), *sorted((data / "newsroom").glob("*.txt"))]
    expected = ["2009-03-25", "2025-05-14", "2025-05-27", "2026-04-20", "2026-04-01", "2026-04-06"]
    assert [str(read_documents(path)[0].date) for path in paths] == expected
