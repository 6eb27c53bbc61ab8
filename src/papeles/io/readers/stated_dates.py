"""The date of a document that has no date field: from its header, or from the path of its URL."""

import datetime
import logging
import re
from contextlib import suppress

from msgspec.structs import replace

from papeles.document import Document
from papeles.errors import FormatError
from papeles.files import Source
from papeles.io.readers.columns import fold_heading
from papeles.text.calendar import read_date

_URL_NAMES = frozenset({"url", "link", "enlace", "enllac", "permalink"})
_URL_DATE = re.compile(r"https?://[^?#\s]*?/((?:19|20)\d\d)([/-])(\d\d?)\2(\d\d?)/")
_HEADER_CHARACTERS = 3000
_MAX_HEADER_LINES = 20
_MAX_HEADER_LINE_LENGTH = 250
_PROSE_LINE = re.compile(r"(?: [a-zà-ÿ]+,?){3}.*\w\w[.?!][\"»”]?$")
_DATE = (
    r"(?:[^\W\d]{5,10},? )?"  # a weekday
    r"(?P<date>\d\d?[/.-]\d\d?[/.-](?:\d\d){1,2}|\d{4}-\d\d-\d\d"
    r"|\d\d?º? (?:de |d['’])?[^\W\d]{3,10}\.?,? (?:del? )?\d{4}|[A-Z][a-z]{2,8} \d\d?, \d{4})"
    r"(?:[ ,|·-]+(?:a l[ae]s )?\d\d?:\d\d[^\n]{0,10})?\.?[ \t\r]*$"
)
_PLACE = r"(?:(?:En|A) (?:la (?:ciudad|villa|ciutat) de )?)?[A-ZÀ-Ú][\w'’.-]+(?: (?:de|del|la|[A-ZÀ-Ú][\w'’.-]+)){0,4}"
_DOCUMENT_TYPE = r"sent[eè]ncia|auto|resoluci[oó]n?|acta|sesi[oó]n|sessi[oó]|interlocut[oò]ria|documento?"
# Whole lines that state the date, most explicit first.
_DATE_LINES = tuple(
    re.compile(rf"^[ \t]*{prefix}{_DATE}", re.MULTILINE)
    for prefix in (
        rf"(?i:(?:fecha|data|date)(?: del? (?:la |l['’])?(?:{_DOCUMENT_TYPE}|publicaci[oó]n?|emisi[oó]n))?\s?:"
        r"|publi(?:cado|cat|shed)(?: el| on)?:?)[ \t]*",
        rf"(?:(?i:{_DOCUMENT_TYPE}) del? |{_PLACE}, (?:a )?)?",
    )
)
_OTHER_DATE_WORDS = re.compile(r"\s*(?i:hasta|desde|antes|despu[eé]s|fins|abans|nacid|actuali[tz]|modificad|plazo)")


def _parse_date(text: str) -> datetime.date | None:
    with suppress(FormatError):
        return read_date(text)
    return None


def _find_header_end(text: str) -> int:
    """Return the offset after the first line of prose, or after the last line that a header can have."""
    end = 0
    for count, line in enumerate(re.finditer(r"\S[^\r\n]*", text[:_HEADER_CHARACTERS]), 1):
        end = line.end()
        if count == _MAX_HEADER_LINES or len(line[0]) > _MAX_HEADER_LINE_LENGTH or _PROSE_LINE.search(line[0].rstrip()):
            break
    return end


def find_header_date(text: str) -> tuple[datetime.date, str] | None:
    """Return the date that a header line states, and that line.

    If lines of the same form state several dates, as in a diary or a compilation, none is the document's.
    """
    header_end = _find_header_end(text)
    for pattern in _DATE_LINES:
        match = pattern.search(text[:_HEADER_CHARACTERS])
        if match and match.end("date") <= header_end and not _OTHER_DATE_WORDS.match(match[0]):
            dates = {_parse_date(value) for value in {other["date"] for other in pattern.finditer(text)}} - {None}
            date = _parse_date(match["date"])
            return (date, match[0].strip()) if date and len(dates) == 1 else None
    return None


def find_url_date(url: object) -> datetime.date | None:
    match = _URL_DATE.match(url.strip()[:2000]) if isinstance(url, str) else None
    return _parse_date(f"{match[1]}-{match[3]}-{match[4]}") if match else None


def add_stated_date(document: Document, source: Source, may_have_header: bool) -> Document:
    """Return `document` with the date that its header or its URL states, and log where the date comes from."""
    if document.date or document.sentences or document.model:
        return document
    if may_have_header and (stated := find_header_date(document.text)):
        source.session.log_once(f"{source.name}: dated {stated[0]} from its header line {stated[1]!r}", logging.INFO)
        return replace(document, date=stated[0])
    for name, value in document.meta.items():
        if fold_heading(name) in _URL_NAMES and (date := find_url_date(value)):
            message = f"{source.name}: documents with no date take the one in their {name!r}, such as {date}"
            source.session.log_once(message, logging.INFO, topic=f"{source.name}: URL dates")
            return replace(document, date=date)
    return document
