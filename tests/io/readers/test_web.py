"""Saved web pages."""

import datetime
import socket
from email.message import EmailMessage

import pytest
from sample_files import DAY, FIRST, PAGE, PARAGRAPHS, read_documents


def build_mhtml():
    message = EmailMessage()
    message.add_related(PAGE, subtype="html", cte="quoted-printable")
    return bytes(message)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.html", PAGE.encode()),
        ("a.htm", PAGE.encode("cp1252")),
        ("a", PAGE.encode()),
        ("a.mhtml", build_mhtml()),
    ],
    ids=["utf-8", "windows", "no extension", "mhtml"],
)
def test_a_web_page_gives_its_article_offline(write, monkeypatch, name, content):
    attempts = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *arguments: attempts.append(arguments) or [])
    monkeypatch.setattr(socket.socket, "connect", lambda *arguments: attempts.append(arguments))
    [document] = read_documents(write(name, content))
    assert document.text.split("\n\n") == ["Firma del contrato", *PARAGRAPHS[:2]] and not attempts
    assert document.meta == {"title": "Firma del contrato", "url": "https://example.org/contrato", "date": str(DAY)}
    assert document.date == DAY


def test_a_pages_paragraphs_are_those_that_a_browser_shows(write):
    body = "<p>El juez\n  <b>no</b>\nfirmó.</p><ul><li>Llueve</li></ul><p>- Vino.</p>"
    body += "<table><tr><td>Sí</td><td>No</td></tr></table>"
    [document] = read_documents(write("a.html", PAGE.replace("</article>", f"{body}</article>")))
    assert document.text.split("\n\n")[3:] == ["El juez no firmó.", "Llueve", "- Vino.", "Sí", "No"]
    assert read_documents(write("a.html", f"<p>{FIRST}</p>"))[0].text == FIRST


def test_a_page_with_no_date_gets_none(write):
    assert (
        read_documents(write("a.html", PAGE.replace("article:published_time", "x").replace(str(DAY), "")))[0].date
        is None
    )


def test_a_page_has_the_address_that_it_was_saved_from(write):
    page = "<!-- saved from url=(0021)https://example.org/a -->\n" + PAGE.replace("canonical", "next")
    assert read_documents(write("a.html", page))[0].meta["url"] == "https://example.org/a"


def build_page(head="", article="", after=""):
    page = PAGE.replace(f'<meta property="article:published_time" content="{DAY}">', head)
    return page.replace("</article>", f"{article}</article>{after}")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("Ribas <del>no </del>firmó.<br>Dijo <q>ya <b>está</b></q>.", "Ribas firmó.\nDijo «ya está»."),
        ("Ribas <span hidden>no </span>firmó.", "Ribas firmó."),
        ('Ribas <span style="color: red; display: none">no </span>firmó.', "Ribas firmó."),
        ('Ribas <span style="text-decoration: line-through">no </span>firmó.', "Ribas firmó."),
        ("Ribas acusó a <button>Luis Ferrer</button>", "Ribas acusó a Luis Ferrer"),
        ("<time>El 5 de marzo</time> firmó Ribas.", "El 5 de marzo firmó Ribas."),
        ("Ribas cobró 300<sup>2</sup> euros.", "Ribas cobró 300² euros."),
        ("Ribas\x0c<del>no</del> \x1b[32mfirmó&#1;", "Ribas firmó"),
        ("Ribas <code>a | b</code> firmó.", "Ribas a | b firmó."),
    ],
)
def test_inline_markup(write, markup, expected):
    assert read_documents(write("a.html", build_page(article=f"<p>{markup}</p>")))[0].text.split("\n\n")[3:] == [
        expected
    ]


@pytest.mark.parametrize("template", ["<article>{}</article>", "<div>{}</div>"])
def test_body_blocks_around_an_advertisement(write, template):
    first, second = ("".join(f"<p>{text}</p>" for text in texts) for texts in (PARAGRAPHS[:6], PARAGRAPHS[6:8]))
    blocks = (
        f'<div class="article-body">{first}</div><div class="ad">Publicidad</div>'
        f'<h2>Reacciones</h2><div class="article-body last">{second}</div>'
    )
    [document] = read_documents(write("a.html", f"<html><body>{template.format(blocks)}</body></html>"))
    assert document.text.split("\n\n") == [*PARAGRAPHS[:6], "Reacciones", *PARAGRAPHS[6:8]]


@pytest.mark.parametrize(
    "parts",
    [
        {"head": '<meta property="og:image" content="https://example.org/2019/07/04/a.jpg">'},
        {"head": '<meta name="date" content="2024-03">'},
        {"head": '<meta property="article:modified_time" content="2019-07-04">'},
        {"after": '<aside><time datetime="2019-07-04">4 de julio</time></aside>'},
        {"article": '<div class="sidebar"><time datetime="2019-07-04">4 de julio</time></div>'},
        {"article": '<p>Ribas firmó <time datetime="2019-07-04">el 4 de julio</time>.</p>'},
        {"article": "<p>Ribas firmó el 04/07/2019.</p>"},
    ],
)
def test_a_date_that_is_not_the_articles_is_ignored(write, parts):
    [document] = read_documents(write("a.html", build_page(**parts)))
    assert document.date is None and document.meta["date"] is None


@pytest.mark.parametrize(
    "parts",
    [
        {"head": '<meta name="last-modified" content="2019-07-04"><meta name="DC.date.issued" content="1992-07-25">'},
        {"head": '<script type="application/ld+json">{"datePublished": "1992-07-25"}</script>'},
        {"article": '<time class=updated>4/7/2019</time><p>Por Ana Gil <time datetime=1992-07-25></time></p>'},
        {"article": '<span class="post-date">25 de julio de 1992</span>'},
    ],
)  # fmt: skip
def test_a_declared_publication_date_wins(write, parts):
    assert read_documents(write("a.html", build_page(**parts)))[0].date == datetime.date(1992, 7, 25)


@pytest.mark.parametrize(
    ("name", "prefix", "charset", "encoding"),
    [
        ("a.html", "", "ISO-8859-15", "iso-8859-15"),
        ("a.html", "", "ISO-8859-1", "cp1252"),
        ("a.html", "", "ISO-8859-15", "utf-8"),
        ("a.mht", "Content-Type: text/html; charset=windows-1252\n\n", "utf-8", "cp1252"),
        ("a.mht", "Content-Type: text/html\n\n", "ISO-8859-15", "iso-8859-15"),
    ],
)
def test_declared_charsets(write, name, prefix, charset, encoding):
    text = "«Añadió» 5 € a València."
    page = prefix + build_page(f'<meta charset="{charset}">', f"<p>{text}</p>")
    assert read_documents(write(name, page, encoding))[0].text.endswith(text)
