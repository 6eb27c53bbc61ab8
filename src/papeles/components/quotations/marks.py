"""Find the spans that quotation marks or a dialogue dash delimit, even where the marks are mismatched or missing."""

import re
from collections.abc import Iterator

from msgspec import Struct

type Range = tuple[int, int]

_DOUBLE = re.compile(r"""["“”„«»‹›\x93\x94]""")
_SINGLE = re.compile(r"""['‘](?<![\w'].)(?=[\w¿¡])((?:[^'‘’\n]|(?<=\w)['’](?=\w)){1,1000}+)(?<=\S)['’](?!\w)""")
_DASHED_LINE = re.compile(r"\n[ \t]*+([—―–]|--?)([ \t]*+)((?:[^\W\d_a-z]|[¿¡]).*)")
_PARAGRAPH_END = re.compile(r"[.!?…:)\]][ \t\r]*\n")
_BEFORE_OPENING = frozenset("([—–-:'’‘¿¡«“/")
_MAX_DEPTH = 3  # quotations inside one another
_MAX_CHARACTERS = 4000  # characters from one mark to the next


class MarkedSpan(Struct, gc=False, eq=False):
    """`parts` leave out the marks. A quotation that continues in a new paragraph has several."""

    parts: list[Range]
    mark: str = '"'  # the opening one, or `—` for any dash
    opened: bool = True
    closed: bool = True
    nested: bool = False

    @property
    def start(self) -> int:
        return self.parts[0][0]

    @property
    def end(self) -> int:
        return self.parts[-1][1]


def find_marked_spans(text: str) -> list[MarkedSpan]:
    """List the spans in order of their starts. One that lacks a mark runs to the edge of its paragraph."""
    spans = [*_iter_double_quoted(text), *_iter_dashed_lines(text)]
    spans += [MarkedSpan([match.span(1)], "'") for match in _SINGLE.finditer(text)]
    for span in spans:
        span.parts = [part for part in (trim_range(text, *part) for part in span.parts) if part[0] < part[1]]
    spans = sorted((span for span in spans if span.parts), key=lambda s: (s.start, -s.end))
    covered_end = 0
    for span in spans:
        span.nested = span.start < covered_end
        covered_end = max(covered_end, span.end)
    return spans


def trim_range(text: str, start: int, end: int, characters: str = "") -> Range:
    """Remove white space and `characters` from both ends of a range."""
    while start < end and (text[start].isspace() or text[start] in characters):
        start += 1
    while start < end and (text[end - 1].isspace() or text[end - 1] in characters):
        end -= 1
    return start, end


def starts_line(text: str, offset: int) -> bool:
    before = text[max(offset - 8, 0) : offset].rstrip(" \t\xa0")
    return before.endswith("\n") or (not before and offset <= 8)


def _is_opening_mark(text: str, offset: int, is_inside: bool) -> bool:
    """Judge by the spaces around a mark, as its shape is often the wrong one."""
    mark, before, after = text[offset], text[offset - 1 : offset] or " ", text[offset + 1 : offset + 2] or " "
    if mark in "«‹„»›":
        return mark in "«‹„" and not (after in ",;" or text[offset + 1 : offset + 3].rstrip() == ".")
    fits_opening = not after.isspace() and (after not in ",.;:)?!" or text.startswith("..", offset + 1))
    fits_closing = not before.isspace()
    if fits_opening and fits_closing and (after.isalnum() or after in "¿¡") and before in _BEFORE_OPENING:
        return True
    if fits_opening != fits_closing:
        return fits_opening
    return mark in "“\x93" or (mark == '"' and not is_inside)


def _iter_double_quoted(text: str) -> Iterator[MarkedSpan]:
    pending: list[MarkedSpan] = []  # opened and not yet closed, outermost first
    previous = 0
    for match in _DOUBLE.finditer(text):
        offset, mark = match.start(), match[0]
        if mark in '"”' and not pending and text[offset - 1 : offset].isdigit():
            continue  # inches or seconds
        opens = _is_opening_mark(text, offset, bool(pending))
        if pending and (paragraph := _PARAGRAPH_END.search(text, previous, offset)):
            continues = (
                starts_line(text, offset) and (opens or mark == "»") and not text[paragraph.end() : offset].strip()
            )
            if continues and (mark == "»" or not text[pending[0].start].islower()):
                del pending[1:]
                pending[0].parts[-1:] = [(pending[0].parts[-1][0], offset), (offset + 1, offset + 1)]
                previous = offset
                continue
            if (
                opens
                and mark != pending[-1].mark
                and text.count("\n", previous, offset) <= 2
                and pending[-1].mark == "«"
            ):
                pass  # “…” inside a long «…»
            elif opens or offset - previous > _MAX_CHARACTERS:
                yield from _close_pending(text, pending, paragraph.start() + 1)
        elif opens and pending and mark == pending[-1].mark and _starts_sentence(text, offset):
            yield from _close_pending(text, pending, offset)
        if opens and len(pending) == _MAX_DEPTH:
            yield from _close_pending(text, pending, offset)
        if opens:
            pending.append(MarkedSpan([(offset + 1, offset + 1)], mark))
        elif pending:
            if mark == "»" and pending[0].mark == "«" and all(inner.mark != "«" for inner in pending[1:]):
                del pending[1:]
            span = pending.pop()
            span.parts[-1] = (span.parts[-1][0], offset)
            yield span
        elif not starts_line(text, offset):
            yield MarkedSpan(
                [(max(text.rfind("\n", previous, offset) + 1, previous + bool(previous)), offset)], opened=False
            )
        previous = offset
    if pending:
        paragraph = _PARAGRAPH_END.search(text, previous)
        yield from _close_pending(text, pending, paragraph.start() + 1 if paragraph else len(text))


def _starts_sentence(text: str, offset: int) -> bool:
    return text[max(offset - 2, 0) : offset] == ". " and not text[offset + 1 : offset + 2].islower()


def _close_pending(text: str, pending: list[MarkedSpan], end: int) -> Iterator[MarkedSpan]:
    span = pending[0]
    pending.clear()
    start = span.parts[-1][0]
    # What comes after the next mark may be the writer's own words.
    following = _DOUBLE.search(text, start, end)
    if following:
        end = text.rfind(". ", start, following.start()) + 1 or following.start()
    span.parts[-1], span.closed = (start, min(end, start + _MAX_CHARACTERS)), False
    yield span


def _iter_dashed_lines(text: str) -> Iterator[MarkedSpan]:
    """A dash with a space after it, or a hyphen, may start an item of a list: that gives the mark `-`."""
    for match in _DASHED_LINE.finditer("\n" + text):
        is_dialogue = not match[2] and "-" not in match[1]
        yield MarkedSpan([(match.start(3) - 1, match.end(3) - 1)], "—" if is_dialogue else "-")
