"""Group a PDF page's characters into words, and its words into spans."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from papeles.io.readers.pdf.characters import INVISIBLE, Characters, read_characters
from papeles.io.readers.whole_files import SUPERSCRIPT_DIGITS

# Markers for a possible word boundary, which `paragraphs` resolves with the document's vocabulary.
DROP_CAP_END = "\x01"  # `A yer` or `A los`
FONT_CHANGE = "\x04"  # `parcial para` or `ex ministro`

_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")  # pdfium replaces a hyphen and its line break with either code
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_REPLACEMENTS = _LIGATURES | {0x02: "-", 0xFFFE: "-", ord(INVISIBLE): " "}
_MAX_WORD_GAP = 0.8  # in line heights
_DIGIT = re.compile(r"[\d⁰¹²³⁴-⁹]")
_FOOTNOTE_MARK = re.compile(r"(\b[kcdm]?m[²³]|\b10[⁰¹²³⁴-⁹]+)|[⁰¹²³⁴-⁹]+")  # group 1 is a unit or a power of ten
_CLOSING_PUNCTUATION = re.compile(r"[.,;:)»”]+")
_DROP_CAP = re.compile(r"[¿¡«“\"]*[A-ZÀ-Ú]")
_EMPHASIS = re.compile(rb"bold|ital|obli", re.IGNORECASE)
_MIN_OUTLINE_PATH_COUNT = 500  # on a page whose letters are drawn as paths

type Box = tuple[float, float, float, float]


class Span(NamedTuple):
    """Words on one line with no wide gap between them. `top` and `bottom` increase down the page."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    starts_row: bool = False  # of a table or a list

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def is_on_line_with(self, other: Span) -> bool:
        return abs(self.middle - other.middle) < 0.5 * max(self.height, other.height)

    def concatenate(self, other: Span) -> Span:
        longer = self if len(self.text) >= len(other.text) else other  # a footnote mark must not set the height
        separator = "" if _CLOSING_PUNCTUATION.fullmatch(other.text) else " "
        if self.height > 1.8 * other.height and _DROP_CAP.fullmatch(self.text):
            longer, separator = other, DROP_CAP_END
        return Span(self.text + separator + other.text, self.left, other.right, longer.top, longer.bottom)


class Page(NamedTuple):
    spans: list[Span]  # in drawing order
    rotated_text: str  # at another angle than the body: a watermark, or a stamp in the margin
    top: float
    bottom: float
    image_coverage: float  # the fraction of the page that may display text that cannot be extracted
    hidden_word_count: int


def _rotate_box(left: float, top: float, right: float, bottom: float, degrees: int) -> Box:
    """Convert PDF coordinates to the left, right, top and bottom of text that runs at `degrees`."""
    match degrees:
        case 90:
            return -top, -bottom, -right, -left
        case 180:
            return -right, -left, bottom, top
        case 270:
            return bottom, top, left, right
    return left, right, -top, -bottom


class _WordReader:
    def __init__(self, text_page: Any, characters: Characters) -> None:
        from pypdfium2 import raw

        self.raw, self.handle = raw, text_page.raw
        self.text, self.indexes, self.boxes = characters.text, characters.indexes, characters.boxes.tolist()
        self.matrix, self.font_name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)

    def get_box(self, index: int, degrees: int) -> Box:
        left, top, right, bottom = self.boxes[index]
        return _rotate_box(left, top, right, bottom, degrees)

    def get_angle(self, index: int) -> int:
        """Use the text matrix, because pdfium's own angle counts slanted type as rotated."""
        self.raw.FPDFText_GetMatrix(self.handle, self.indexes[index], self.matrix)
        return round(math.degrees(math.atan2(-self.matrix.b, self.matrix.a)) / 15) * 15 % 360

    def is_emphasized(self, index: int) -> bool:
        length = self.raw.FPDFText_GetFontInfo(self.handle, self.indexes[index], self.font_name, 256, None)
        return bool(length and _EMPHASIS.search(self.font_name.value))

    def remove_footnote_marks(self, start: int, end: int, degrees: int) -> str:
        """Return a word without its superscript digits, which would become part of a name or a number."""
        digit_index = next(index for index in range(start, end) if _DIGIT.match(self.text[index]))
        digit = Span("", *self.get_box(digit_index, degrees))
        context = range(max(0, start - 3), min(len(self.text), end + 3))
        nearby = [Span("", *self.get_box(index, degrees)) for index in context if self.text[index].isalnum()]
        neighbors = [s for s in nearby if s.is_on_line_with(digit) and abs(s.left - digit.left) < 4 * digit.height]
        line = max(neighbors, key=lambda span: span.bottom, default=digit)

        def is_superscript(index: int) -> bool:
            *_, top, bottom = self.get_box(index, degrees)
            return bottom - top < 0.85 * line.height and 0.2 * line.height < line.bottom - bottom < 0.7 * line.height

        word = "".join(
            character.translate(SUPERSCRIPT_DIGITS) if character.isdecimal() and is_superscript(index) else character
            for index, character in enumerate(self.text[start:end], start)
        )
        return _FOOTNOTE_MARK.sub(r"\1", word)

    def mark_font_change(self, word: str, start: int) -> str:
        """Mark where emphasis ends inside a word. CENDOJ's rulings lack the space after every bold or italic phrase."""
        if len(word) < 4 or not self.is_emphasized(start):
            return word
        offset = next((offset for offset in range(1, len(word)) if not self.is_emphasized(start + offset)), 0)
        return word[:offset] + FONT_CHANGE + word[offset:] if offset > 1 and word[offset].isalnum() else word

    def read_words(self) -> Iterator[tuple[int, Span]]:
        """Yield each word with its angle in degrees."""
        for match in _WORD.finditer(self.text):
            start, end = match.span()
            degrees = self.get_angle(start)
            left, _, top, bottom = self.get_box(start, degrees)
            last_box = self.get_box(end - 1, degrees)
            word = self.remove_footnote_marks(start, end, degrees) if _DIGIT.search(match[0]) else match[0]
            if word == match[0]:
                word = self.mark_font_change(word, start)
            elif word[:1] != match[0][0]:  # the first word of a footnote
                *_, top, bottom = last_box
            if word:
                yield degrees, Span(word, left, max(left, last_box[1]), top, bottom)


def _normalize(text: str) -> str:
    """Expand ligatures, and join the UTF-16 surrogate pairs in which pdfium returns an emoji."""
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
    return " ".join(text.translate(_REPLACEMENTS).split())


def _group_into_spans(words: Iterable[Span]) -> list[Span]:
    spans: list[Span] = []
    for word in words:
        last = spans[-1] if spans else None
        if last and last.is_on_line_with(word) and -word.height < word.left - last.right < _MAX_WORD_GAP * word.height:
            spans[-1] = last.concatenate(word)
        else:
            spans.append(word)
    return [span._replace(text=text) for span in spans if (text := _normalize(span.text))]


def _measure_image_coverage(page: Any) -> float:
    from pypdfium2 import raw

    if sum(1 for _ in page.get_objects([raw.FPDF_PAGEOBJ_PATH])) > _MIN_OUTLINE_PATH_COUNT:
        return 1
    boxes = [image.get_bounds() for image in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return area / max(1, math.prod(page.get_size()))


def read_page(page: Any, text_page: Any) -> Page:
    characters = read_characters(page, text_page)
    words = list(_WordReader(text_page, characters).read_words())
    angle_counts = Counter(degrees for degrees, _ in words)
    body_angle = max(angle_counts, key=angle_counts.__getitem__, default=0)
    spans = _group_into_spans(word for degrees, word in words if degrees == body_angle)
    rotated_text = _normalize(" ".join(word.text for degrees, word in words if degrees != body_angle))
    left, bottom, right, top = page.get_bbox()
    _, _, top, bottom = _rotate_box(left, top, right, bottom, body_angle)
    image_coverage = 1 if characters.is_unmapped else _measure_image_coverage(page) if len(words) < 100 else 0
    return Page(spans, rotated_text, top, bottom, image_coverage, characters.hidden_word_count)
