"""A chat exported from WhatsApp: one document per message, with its sender and date."""

import logging
import re
from collections.abc import Iterator
from typing import NamedTuple

from papeles.document import Document
from papeles.errors import MAX_DOCUMENT_CHARACTERS, FormatError
from papeles.files import Source, repair_mojibake
from papeles.io.registry import WHATSAPP_TIMESTAMP
from papeles.text.calendar import count_day_orders, read_date

_TIMESTAMP = re.compile(WHATSAPP_TIMESTAMP)
# A system line has no sender, although a group name that it quotes may contain a colon.
_SENDER = re.compile(r"""((?:[^:"“«]|"[^":]*"|“[^”:]*”|«[^»:]*»){1,80}):(?:\s|$)""")
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_PLACEHOLDER = re.compile(
    r"""
    <[^<>\n]{0,30}(?:omit|om[eè]s|edit|adjunt|attached)[^<>\n]{0,200}>
    | \u200e[^\u200e\n]{0,30}(?:omit|om[eè]s)\w*$
    | ^.{1,200}\.\w{2,4}\ \((?:archivo\ adjunto|(?:fitxer|arxiu)\ adjunt\w*|file\ attached)\)$
    | \A(?:null
        | se\ eliminó\ este\ mensaje | eliminaste\ este\ mensaje | este\ mensaje\ fue\ eliminado
        | (?:s['’]ha|has)\ (?:suprimit|eliminat)\ aquest\ missatge | aquest\ missatge\ s['’]ha\ (?:suprimit|eliminat)
        | this\ message\ was\ deleted | you\ deleted\ this\ message
        | (?:video)?(?:llamada|trucada)(?:\ de\ v(?:oz|eu))?\ perd[iu]da | missed\ (?:voice|video)\ call
      )\.?\Z
    """,
    re.IGNORECASE | re.MULTILINE | re.VERBOSE,
)


class _Entry(NamedTuple):
    """A message or a system line."""

    line_number: int
    date: str
    time: str
    lines: list[str]


def _read_entries(source: Source) -> Iterator[_Entry]:
    entry, is_bracketed, length = None, None, 0
    with source.open_text() as stream:
        for line_number, line in enumerate(iter(lambda: stream.readline(MAX_DOCUMENT_CHARACTERS + 1), ""), 1):
            match = _TIMESTAMP.match(line)
            if match and is_bracketed in (None, bool(match["bracket"])):  # the other form is text pasted in a message
                if entry:
                    yield entry
                entry = _Entry(line_number, match["date"], match["time"], [line[match.end() :]])
                is_bracketed, length = bool(match["bracket"]), len(line)
            elif entry:
                entry.lines.append(line)
                length += len(line)
            elif line.strip():
                raise FormatError(f"{source.name}:{line_number}: expected a WhatsApp message's date and time")
            if length > MAX_DOCUMENT_CHARACTERS:
                raise FormatError(f"{source.name}:{line_number}: over {MAX_DOCUMENT_CHARACTERS:,} characters")
    if entry:
        yield entry


def _detect_day_first(source: Source) -> bool:
    """Use a day over 12 if there is one. Otherwise, only the US locale writes `AM` and `PM` with the month first."""
    dates, is_us_clock = set(), False
    for entry in _read_entries(source):
        dates.add(entry.date)
        is_us_clock = is_us_clock or entry.time.endswith(("AM", "PM"))
    day_first_count, month_first_count = count_day_orders(dates)
    if day_first_count or month_first_count or not any(re.match(r"\d\d?\D", date) for date in dates):
        return day_first_count >= month_first_count
    order = "month first, as its times end in AM or PM" if is_us_clock else "day first"
    source.session.log_once(f"{source.name}: dates such as {min(dates)} are read {order}", logging.INFO)
    return not is_us_clock


def read(source: Source) -> Iterator[Document | FormatError]:
    day_first = _detect_day_first(source)
    for entry in _read_entries(source):
        sender = _SENDER.match(entry.lines[0])
        if not sender:
            continue
        lines = [entry.lines[0][sender.end() :], *entry.lines[1:]]
        if lines[0].startswith("\u200e"):  # iOS marks its own notices and attachments so
            del lines[0]
        text = _DIRECTION_MARKS.sub("", _PLACEHOLDER.sub("", repair_mojibake("".join(lines)).strip())).strip()
        if not text:
            continue
        location = f"{source.name}:{entry.line_number}"
        speaker = " ".join(_DIRECTION_MARKS.sub("", repair_mojibake(sender[1])).removeprefix("~").split())
        try:
            date = read_date(entry.date, day_first)
        except FormatError as error:
            source.session.log_once(f"{location}: {error}; the message is read with no date")
            date = None
        meta = {"from": speaker, "time": " ".join(entry.time.split())}
        yield Document(text, id=location, meta=meta, date=date, speaker=speaker or None)
