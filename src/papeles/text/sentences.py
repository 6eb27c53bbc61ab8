"""Find a text's sentences. A blank line always ends one; a line end does so only after a heading or list item."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from string import ascii_lowercase
from typing import NamedTuple

from papeles.text.markup import BREAK, PAUSE, strip_markup
from papeles.text.stops import MAX_SHORT_WORD_LENGTH, Spans, Stop, find_first_word, find_stops, load_stop_model
from papeles.text.words import WORD, tokenize

MAX_WORDS = 250  # a longer run is split, which bounds the parser's cubic time
PASSAGE_LENGTH = 20_000  # characters

_PARAGRAPH = re.compile(r"\S(?:[^\n\r\u2029\f]++|(?:\r\n|\r|\n)(?![^\S\n\r]*+[\n\r]))*+")
_PASSAGE_BOUNDARIES = [
    re.compile(pattern)
    for pattern in (r"\n\r?\n|</p>", r"[a-z]{7}[.?!]\s+(?=[A-Z][a-z])", r"[a-z]{7}\.\s+", r"(?<![-\r])\r?\n", r"\s")
]
_LINE_END, _BREAK, _PAUSE = re.compile(r"[\n\r]"), re.compile(BREAK), re.compile(PAUSE)
_LAYOUT = re.compile(rf"[\n\r{BREAK}{PAUSE}]")
_TURN = re.compile(  # `R. Creo`, `JUEZ: Diga`, `El señor MINISTRO (Gil): Gracias`
    r"(?:[PR]\.(?=\s+[¿¡A-ZÀ-Þ])|(?:(?:El|La) señora? )?[A-ZÀ-Þ][^a-zà-ÿ\n:(]{1,200}+(?:\([^\n()]{1,120}\))?:)"
    r"\s+(?=[^\n]{0,12}[a-zà-ÿ])"
)
# Words that are capitalised only to start a sentence, which shows that even a full line before them ended one.
_SENTENCE_STARTERS = frozenset(
    "El La Los Las Lo Els Les L' En Un Una Unos Unas Este Esta Estos Estas Ese Esa Esto Eso Aquest Aquesta "
    "Això Por Per Para Pero Però Con Amb Sin Según Segons No Se Su Sus Es És Y Si Al Tras También També "
    "Además Así Ahora Ara Desde Cuando Quan Como Aunque Hay Hi Va Ha Fue Ayer Ahir Hoy Avui ¿ ¡".split()
)


class Words(NamedTuple):
    """A sentence's normalized words and their offsets."""

    words: list[str]
    spans: list[tuple[int, int]]
    split: bool = False


def _find_indices_after(gap: re.Pattern[str], text: str, spans: Spans) -> list[int]:
    """Return the indices of the words that have a match of `gap` before them."""
    gaps = gap.finditer(text, spans[0][0], spans[-1][0])
    return list(dict.fromkeys(bisect_left(spans, match.span()) for match in gaps))


def _is_sentence_start(words: list[str], index: int) -> bool:
    first = find_first_word(words, index)
    return words[index] in "¿¡" or (first is not None and not words[first][0].islower())


def _is_unlikely_end(word: str) -> bool:
    """Return whether a sentence is unlikely to end in `word`."""
    return word in ",;-" or (word.islower() and len(word) <= 3) or word[-1] == "'"


def _find_list_items(words: list[str], breaks: list[int]) -> set[int]:
    """Find the lines of a numbered or lettered list. A label counts only if a neighbour continues its sequence."""
    lines = [
        (index, int(label) if label.isdecimal() else ord(label))
        for index in (0, *breaks)
        if len(label := words[index]) < (4 if label.isdecimal() else 2)
        and words[index + 1 : index + 2] in (["."], [")"])
    ]
    return {index for one, other in pairwise(lines) if one[1] + 1 == other[1] for index in (one[0], other[0])}


def _is_heading(line: list[str], following: list[str]) -> bool:
    """Return whether `line` is in capitals, as a speaker's name is, and the `following` line is not."""
    return (
        "".join(line).isupper() and not "".join(following).isupper() and following[0][0] not in ascii_lowercase + ",;"
    )


def _is_form_field(line: list[str]) -> bool:
    """Return whether `line` starts with a short label and a colon, as in `Nom i cognoms: Ana Gil`."""
    return line[0][0].isupper() and ":" in line[1:5]


def _find_line_boundaries(words: list[str], spans: Spans, breaks: list[int]) -> Iterator[int]:
    """Yield the line ends that wrapping cannot explain, and after which a sentence seems to start."""
    lines = list(pairwise([0, *breaks, len(words)]))
    width = max(spans[end - 1][1] - spans[first][0] for first, end in lines)
    is_uncased = "".join(words).islower()
    for (first, index), (_, end) in pairwise(lines):
        line, next_line = words[first:index], words[index:end]
        last, following = line[-1], next_line[0]
        is_short = spans[index - 1][1] - spans[first][0] + len(following) < 0.7 * width
        if following in "-*" and (is_short or last in ".:;" or words[first] == following):
            yield index
        elif _is_unlikely_end(last):
            continue
        elif is_uncased:
            if is_short:
                yield index
        elif _is_heading(line, next_line) or (_is_form_field(line) and _is_form_field(next_line)):
            yield index
        elif _is_sentence_start(words, index):
            is_no_name = index + 1 < len(words) and words[index + 1].islower()  # `El ministro`, not `El Salvador`
            if is_short or (following in _SENTENCE_STARTERS and last not in ':"(' and is_no_name):
                yield index


def _find_layout_boundaries(text: str, words: list[str], spans: Spans) -> tuple[set[int], set[int]]:
    """Find where the layout ends a sentence, and which words number a list's items."""
    if not _LAYOUT.search(text, spans[0][0], spans[-1][0]):
        return {len(words)}, set()
    ends = {len(words), *_find_indices_after(_BREAK, text, spans)}
    for index in _find_indices_after(_PAUSE, text, spans):
        if _is_sentence_start(words, index) and not _is_unlikely_end(words[index - 1]) and words[index][0] not in "#@":
            ends.add(index)
    breaks = _find_indices_after(_LINE_END, text, spans)
    items = _find_list_items(words, breaks)
    if breaks:
        ends.update(_find_line_boundaries(words, spans, breaks), items - {0})
    return ends, items


def _find_turn_boundaries(text: str, spans: Spans) -> Iterator[int]:
    """Split a speaker's heading from the speech, or it would be parsed as the subject. A lone `R.` is an initial."""
    for line in (0, *_find_indices_after(_LINE_END, text, spans)):
        heading = _TURN.match(text, spans[line][0], spans[-1][1])
        if heading and (":" in heading[0] or ("P. " in text and "\nR. " in text)):
            yield bisect_left(spans, (heading.end(), 0))


def _is_abbreviation_stop(words: list[str], spans: Spans, stop: Stop) -> bool:
    """Return whether a stop that ends no sentence belongs to the word before it."""
    last = stop.position - 1
    is_attached = words[stop.position] == "." and words[last][0].isalpha() and spans[last][1] == spans[stop.position][0]
    return (
        is_attached and len(words[last]) <= MAX_SHORT_WORD_LENGTH and bool(stop.following or words[stop.end] in ",;:")
    )


def _split_paragraph(text: str, words: list[str], spans: Spans) -> Iterator[tuple[list[str], Spans]]:
    ends, items = _find_layout_boundaries(text, words, spans)
    ends.update(_find_turn_boundaries(text, spans))
    model, layout_boundaries, abbreviated, start = load_stop_model(), sorted({0, *ends}), set(), 0
    for stop in find_stops(words, spans):
        if stop.end in ends:
            continue
        start = max(start, layout_boundaries[bisect_left(layout_boundaries, stop.position + 1) - 1])
        last = stop.position - 1
        if last in items or (last == start and words[last].isdecimal() and len(words[last]) < 3):
            continue
        if model.ends_sentence(words, spans, start, stop):
            ends.add(start := stop.end)
        elif _is_abbreviation_stop(words, spans, stop):
            abbreviated.add(stop.position)
    for index in (abbreviated := abbreviated - ends):  # the stop is part of its word
        words[index - 1] += "."
        spans[index - 1] = spans[index - 1][0], spans[index][1]
    for start, end in pairwise([0, *sorted(ends)]):
        if abbreviated and not abbreviated.isdisjoint(range(start, end)):
            kept = [index for index in range(start, end) if index not in abbreviated]
            yield [words[index] for index in kept], [spans[index] for index in kept]
        else:
            yield words[start:end], spans[start:end]


def _split_long_sentence(words: list[str], spans: Spans) -> Iterator[Words]:
    start = 0
    while len(words) - start > MAX_WORDS:
        candidates = range(start + MAX_WORDS, start + MAX_WORDS // 2, -1)
        cut = next((index for mark in ";:," for index in candidates if words[index - 1] == mark), candidates[0])
        yield Words(words[start:cut], spans[start:cut], split=True)
        start = cut
    yield Words(words[start:], spans[start:])


def split_passages(text: str) -> Iterator[tuple[int, int]]:
    """Split a long text at sure sentence boundaries, into ranges that can be analysed separately."""
    start, end = 0, len(text)
    while end - start > 2 * PASSAGE_LENGTH:
        cuts = (
            pattern.search(text, start + PASSAGE_LENGTH, start + 2 * PASSAGE_LENGTH) for pattern in _PASSAGE_BOUNDARIES
        )
        cut = next((match.end() for match in cuts if match), start + 2 * PASSAGE_LENGTH)
        if WORD.search(text, start, cut):
            yield start, cut
        start = cut
    yield start, end


def split_sentences(text: str) -> Iterator[Words]:
    stripped = strip_markup(text)
    for paragraph in _PARAGRAPH.finditer(stripped.text):
        words, spans = tokenize(stripped.text, *paragraph.span())
        for sentence_words, sentence_spans in _split_paragraph(stripped.text, words, spans) if words else ():
            if len(sentence_words) > MAX_WORDS:
                yield from _split_long_sentence(sentence_words, stripped.to_original_spans(sentence_spans))
            else:
                yield Words(sentence_words, stripped.to_original_spans(sentence_spans))
