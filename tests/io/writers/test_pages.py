"""The listing and the page, as a reader sees them."""

import subprocess
import sys
from dataclasses import fields

import pytest
from browsing import find_axe_violations
from fixtures import ARCHIVE, make_document, make_event, make_person, save_jsonl
from msgspec.structs import replace

from papeles.events.filters import Filter
from papeles.io.common import WriterOptions
from papeles.io.writers import html

MARKUP = '<img src="x" onerror="document.title=1">'
AWKWARD = make_document(
    {f"Eva {MARKUP} \x1b[2J\x9b firmó.": [make_event("firmó", "firmar", ("arg0-agt", "Eva", 1), said_by=1)]},
    [make_person(f"Eva {MARKUP}\x1b[2J")],
    [(f"{MARKUP} \x1b[2J", 1)],
    id=f"{MARKUP}\x1b[2J",
    meta={"title": MARKUP, "url": "javascript:document.title=1"},
)


@pytest.fixture(scope="module")
def parsed(tmp_path_factory):
    return save_jsonl([*ARCHIVE, AWKWARD], tmp_path_factory.mktemp("pages") / "parsed.jsonl")


def test_the_listing_marks_what_is_denied_and_what_is_inferred(cli, parsed):
    assert cli("convert", parsed, "--to", "text", "--lemma", "cobrar").out.splitlines() == [
        "# a1",
        "Negó haber cobrado comisiones.",
        "  DENIED cobrar (cobrado) 2019/2021 according to Luis Ferrer",
        "    arg0-agt  agent         [3 sg] → Luis Ferrer (inferred)",
        "    arg1-pat  patient       comisiones",
        "",
    ]
    listing = cli("convert", parsed, "--to", "text").out
    assert "a Núñez → Óscar Núñez (inferred)\n" in listing and "a Luis Ferrer\n" in listing
    assert "\n  acusar (acusó) 2024-03-06\n" in listing


@pytest.mark.parametrize("options", ["text", "text --table quotes", "csv", "csv --table entities", "html"])
def test_no_escape_reaches_the_terminal(cli, parsed, options):
    output = cli("convert", parsed, "--to", *options.split()).out
    assert "[2J" in output and not {"\x1b", "\x9b"} & set(output)


@pytest.mark.parametrize("name", ["conllu", "conll09", "jsonl", "text"])
def test_exact_formats_lose_their_escapes_only_on_a_terminal(cli, parsed, monkeypatch, name):
    assert ("\x9b" in cli("convert", parsed, "--to", name).out) == (name != "text")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    output = cli("convert", parsed, "--to", name).out
    assert "\x1b[2J" not in output and "\x9b" not in output and ("\x1b[1m" in output) == (name == "text")


def test_a_message_holds_no_escape(cli, tmp_path):
    assert "a [2J.txt" in cli("parse", tmp_path / "a\x1b[2J.txt", status=2).err


def test_a_filtered_pages_size_follows_its_hits(cli, tmp_path):
    padded = replace(ARCHIVE[0], sentences=ARCHIVE[0].sentences + ARCHIVE[0].sentences[1:2] * 100)
    small, large = (
        save_jsonl(ARCHIVE, tmp_path / "a.jsonl"),
        save_jsonl([padded, *ARCHIVE[1:] * 50], tmp_path / "b.jsonl"),
    )
    pages = [cli("convert", path, "--to", "html", "--factuality", "denied").out for path in (small, large)]
    assert pages[0] == pages[1] and "cobrado" in pages[0]


@pytest.fixture
def shown(cli, parsed, page, tmp_path):
    def show(*options):
        cli("convert", parsed, "--page-language", "en", *options, "-o", tmp_path / "page.html")
        page.goto((tmp_path / "page.html").as_uri())
        return page

    return show


def test_a_page_for_an_editor(shown):
    page = shown("--who", "ferrer", "--factuality", "denied,alleged")
    assert page.locator("h2").all_inner_texts() == ["Soto acusa a Ferrer", "informe.pdf"]
    assert page.locator("h2 + p").first.inner_text() == "2024-03-07 · a1 · https://example.org/a1"
    assert page.locator("a").get_attribute("href") == "https://example.org/a1"
    assert page.locator(".claim").all_inner_texts() == [
        "DENIED Luis Ferrer · cobrar · comisiones 2019/2021 according to Luis Ferrer",
        "ALLEGED Luis Ferrer · sobornar · Oscar Nunez",
    ]
    assert page.locator(".claim + .note").inner_text() == "page 2"
    assert page.locator(".condition").all_inner_texts() == ["Who: ferrer", "Did it happen? Denied / Alleged"]
    assert page.locator("mark .inferred").inner_text() == "→ Luis Ferrer"
    assert not page.get_by_text("Nothing matches").is_visible()
    assert shown("--who", "nadie").get_by_text("Nothing matches").is_visible()


def test_a_page_of_quotations(shown):
    page = shown("--table", "quotes")
    assert page.locator("blockquote").all_inner_texts()[2:] == ["«Tengo pruebas»", f"«{MARKUP} [2J»"]


def test_the_whole_page_flags_only_what_is_not_asserted(shown):
    page = shown()
    assert page.locator(".factuality").all_inner_texts() == ["DENIED", "PLANNED", "ALLEGED"]
    assert page.locator("h2").last.inner_text() == MARKUP and page.locator("svg").first.is_visible()


@pytest.mark.parametrize(
    ("language", "expected"),
    [("es", "NEGADO Luis Ferrer · cobrar · comisiones 2019/2021 según"), ("ca", "NEGAT Luis Ferrer")],
)
def test_the_page_is_translated(shown, language, expected):
    page = shown("--factuality", "denied", "--page-language", language)
    assert page.locator(".claim").inner_text().startswith(expected)
    assert page.locator("html").get_attribute("lang") == language


@pytest.mark.parametrize("color_scheme", ["light", "dark"])
def test_the_page_has_no_accessibility_violation(shown, color_scheme):
    page = shown()
    page.emulate_media(color_scheme=color_scheme)
    assert find_axe_violations(page) == []


def test_a_translated_page_can_be_written_again(cli, parsed, tmp_path):
    for _ in range(2):
        cli("convert", parsed, "--page-language", "ca", "-o", tmp_path / "page.html")
    assert "<h1>Qui va fer què a qui</h1>" in (tmp_path / "page.html").read_text("utf-8")


def test_the_page_needs_no_web_library(parsed):
    code = f"""
import sys
from dataclasses import fields
sys.modules.update(dict.fromkeys(["starlette", "uvicorn", "babel"]))
from papeles.cli import main
main(["convert", {str(parsed)!r}, "--to", "html", "--page-language", "es"])
"""
    assert b"Negado" in subprocess.run([sys.executable, "-c", code], check=True, capture_output=True).stdout


def test_every_filter_has_a_label_on_the_page():
    values = {"factuality": ("denied",), "event_type": ("speech",)}
    event_filter = Filter(**{field.name: values.get(field.name, "x") for field in fields(Filter)})
    header = html.Writer(WriterOptions(filter=event_filter)).render_header()
    assert header.count(b'class="condition"') == len(fields(Filter))
