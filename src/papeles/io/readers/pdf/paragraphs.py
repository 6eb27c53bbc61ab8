"""Join a PDF's lines into paragraphs, which continue across columns and pages."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from papeles.io.readers.pdf.characters import REDACTED
from papeles.io.readers.pdf.layout import Block
from papeles.io.readers.pdf.pages import DROP_CAP_END, FONT_CHANGE, Span
from papeles.text.names import REDACTION_PLACEHOLDER

# Without a placeholder, the verb of a redacted subject would be linked to the previous name.
_REDACTION = re.compile(rf"{REDACTED}+(?: {REDACTED}+)*")
_FINAL_PUNCTUATION = re.compile(r"[.?!:…][\"»”’)]*\d{0,2}$")
_BULLET = re.compile(r"[•·▪◦●▶►■*–—-] ?\w|(\d{1,2}[.)]|[a-z]\)) ")
_SPEAKER_HEADING = re.compile(r"[^:.]{0,60}[A-ZÀ-Ú]{2}\)?:")
_HYPHENATED_END = re.compile(r"([^\W\d]+)(?:·?[-\xad‐]|·)$")
_CLITIC = re.compile(r"(l[oa]s?|les|li|hi|ho|[mtsn]e|[nv]os)\b")
_CLITIC_HOST = re.compile(r"([aei]r|[ae]nt|int|[ud]re)$")
_DROP_CAP = re.compile(rf"(.){DROP_CAP_END}(\w*)")
_FONT_CHANGE = re.compile(rf"(\w{{0,40}}){FONT_CHANGE}(\w*)")
_MAX_FOOTNOTE_HEIGHT = 0.93  # relative to the body's line height


class _Geometry(NamedTuple):
    """The margins of a block, and its usual distance between lines."""

    left: float
    right: float
    line_spacing: float


class _Line(NamedTuple):
    page_index: int
    geometry: _Geometry
    span: Span


def _measure_block(block: Block) -> _Geometry:
    spacings = sorted(below.middle - above.middle for above, below in pairwise(block)) or [0.0]
    line_spacing = min(spacings[len(spacings) // 4], 2.5 * block[len(block) // 2].height)
    return _Geometry(min(line.left for line in block), max(line.right for line in block), line_spacing)


def _list_lines(pages: Sequence[list[Block]]) -> list[_Line]:
    """A page of short lines does not show its right margin, so it takes the median of the single-column pages."""
    right_margins = sorted(max(span.right for span in page[0]) for page in pages if len(page) == 1)
    lines = []
    for page_index, page in enumerate(pages):
        for block in page:
            geometry = _measure_block(block)
            if len(page) == 1 and sum(span.right > 0.9 * geometry.right for span in block) < len(block) / 4:
                geometry = geometry._replace(right=max(geometry.right, right_margins[len(right_margins) // 2]))
            lines += [_Line(page_index, geometry, span) for span in block]
    return lines


def _is_paragraph_break(first: _Line, second: _Line) -> bool:
    line, geometry, following = first.span, first.geometry, second.span
    if following.starts_row:
        return True
    is_same_block = second.geometry is geometry
    is_punctuated = _FINAL_PUNCTUATION.search(line.text[-8:])
    distance = following.middle - line.middle
    has_gap = first.page_index == second.page_index and distance > 1.3 * max(geometry.line_spacing, line.height)
    next_word_width = (following.right - following.left) * len(following.text.partition(" ")[0]) / len(following.text)
    unused_width = (geometry.right - line.right - next_word_width) / max(geometry.right - geometry.left, 1)
    if not is_punctuated and following.text[0].islower() and not _BULLET.match(following.text):
        return has_gap and unused_width > 0.3 and is_same_block  # as in a list whose bullets are graphics
    if has_gap or abs(line.height - following.height) > 0.15 * line.height:
        return True
    if is_punctuated:
        indent = following.left - (line.left if is_same_block else second.geometry.left)
        starts_item = _BULLET.match(following.text) or _SPEAKER_HEADING.match(following.text)
        return bool(unused_width > 0.1 or indent > line.height / 2 or starts_item)
    if re.search(r"(,| [a-z]{1,3})$", line.text):  # a comma or a function word
        return False
    is_indented = following.left - geometry.left > line.height / 2
    return unused_width > (0.05 if is_indented else 0.3) or following.text[0] in "•▪◦●▶►■"


def _dehyphenate(line: str, following: str, word_counts: Counter[str], is_catalan: bool) -> str | None:
    """Return `line` ready to concatenate with `following`, or None if it does not end inside a word."""
    prefix, suffix = _HYPHENATED_END.search(line[-40:]), re.match(r"\w+", following)
    if not prefix or not suffix:
        return None
    stem = line[:-1].removesuffix("·")
    is_compound = (
        f"{prefix[1]}-{suffix[0]}".lower() in word_counts
        or not (suffix[0].islower() or (suffix[0].isupper() and prefix[1].isupper()))
        or (is_catalan and _CLITIC.match(following) and _CLITIC_HOST.search(prefix[1]))
    )
    if is_compound:
        return stem + "-"
    is_geminated = (prefix[1][-1] + suffix[0][0]).lower() == "ll"  # Catalan splits `l·l`; Spanish never splits `ll`
    return stem + "·" if is_geminated else stem


def _resolve_markers(text: str, word_counts: Counter[str]) -> str:
    """Replace each possible word boundary with a space if the document's other words support it."""

    def resolve_drop_cap(match: re.Match[str]) -> str:
        is_word = match[1] in "AYOI" and word_counts[match[2].lower()] > 1
        return (" " if is_word else "").join(match.groups())

    def resolve_font_change(match: re.Match[str]) -> str:
        before, after = match[1].lower(), match[2].lower()
        is_boundary = not before or (before + after not in word_counts and word_counts[after] > 1)
        return (" " if is_boundary or match[2].istitle() else "").join(match.groups())

    if DROP_CAP_END in text:
        text = _DROP_CAP.sub(resolve_drop_cap, text)
    if FONT_CHANGE in text:
        text = _FONT_CHANGE.sub(resolve_font_change, text)
    return _REDACTION.sub(REDACTION_PLACEHOLDER, text)


def _find_interrupting_footnotes(lines: list[_Line]) -> Iterator[tuple[int, int]]:
    """Yield the index ranges of small type at the bottom of a page or column whose last sentence continues."""
    character_counts: Counter[float] = Counter()
    for line in lines:
        character_counts[round(line.span.height, 1)] += len(line.span.text)
    body_height = max(character_counts, key=character_counts.__getitem__, default=0)
    body_indexes = [index for index, line in enumerate(lines) if line.span.height > _MAX_FOOTNOTE_HEIGHT * body_height]
    for above, below in pairwise(body_indexes):
        last, footnote, following = lines[above], lines[below - 1], lines[below]
        is_at_bottom = following.page_index > footnote.page_index or following.span.top < footnote.span.top
        if below > above + 1 and footnote.page_index == last.page_index and is_at_bottom:
            is_complete = _FINAL_PUNCTUATION.search(last.span.text[-8:]) or _is_paragraph_break(last, following)
            if following.span.text[0].islower() or not is_complete:
                yield above + 1, below


def _group_into_paragraphs(lines: list[_Line]) -> list[list[_Line]]:
    paragraphs = [[line] for line in lines[:1]]
    for above, line in pairwise(lines):
        if _is_paragraph_break(above, line):
            paragraphs.append([])
        paragraphs[-1].append(line)
    return paragraphs


def _order_paragraphs(lines: list[_Line]) -> Iterator[list[_Line]]:
    """Put a footnote before the paragraph that it interrupts, or after it if that starts on an earlier page."""
    body: list[_Line] = []
    footnotes_after, index = {}, 0
    for start, end in _find_interrupting_footnotes(lines):
        body += lines[index:start]
        footnotes_after[body[-1]], index = _group_into_paragraphs(lines[start:end]), end
    for paragraph in _group_into_paragraphs(body + lines[index:]):
        footnotes = [footnote for line in paragraph for footnote in footnotes_after.get(line, ())]
        yield from (footnote for footnote in footnotes if footnote[0].page_index == paragraph[0].page_index)
        yield paragraph
        yield from (footnote for footnote in footnotes if footnote[0].page_index != paragraph[0].page_index)


def join_blocks(pages: Sequence[list[Block]]) -> tuple[str, tuple[int, ...]]:
    """Return the text of the pages' blocks, and the offset at which each page starts."""
    lines = _list_lines(pages)
    word_counts = Counter(word for line in lines for word in re.findall(r"\w+(?:-\w+)?", line.span.text.lower()))
    is_catalan = any(word in word_counts for word in ("amb", "els", "dels", "és"))
    ordered = [(line, line is paragraph[-1]) for paragraph in _order_paragraphs(lines) for line in paragraph]
    parts, page_offsets, length = list[str](), list[int](), 0
    for index, (line, ends_paragraph) in enumerate(ordered):
        page_offsets += [length] * (line.page_index + 1 - len(page_offsets))
        part = _resolve_markers(line.span.text, word_counts)
        if index + 1 < len(ordered):
            following = ordered[index + 1][0].span.text
            separator = "\n\n" if ends_paragraph else " "
            part = _dehyphenate(part, following, word_counts, is_catalan) or part + separator
        parts.append(part.replace("\xad", ""))
        length += len(parts[-1])
    return "".join(parts), (*page_offsets, *[length] * (len(pages) - len(page_offsets)))
