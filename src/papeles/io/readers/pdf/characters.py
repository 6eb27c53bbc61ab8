"""The characters that a PDF page displays, with their bounding boxes."""

import re
import unicodedata
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

REDACTED = "\x03"  # replaces each character under a dark box
INVISIBLE = "\x05"  # replaces each other hidden character, so that it leaves no gap in its line
_UNMAPPED = re.compile(r"[\x01\x03-\x08\x0e-\x1b\ue000-\uf8ff\ufffd]")  # glyphs of a font with no Unicode mapping
_COMBINING_ACCENTS = dict(
    zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328", strict=True)
)
_SPACING_ACCENT = re.compile(f"[{''.join(_COMBINING_ACCENTS)}]")
_RENDER_SCALE = 1.5  # pixels per point
_MAX_RENDER_PIXELS = 2500  # along the longer side
# Where a character's box is sampled, as fractions of its size. Every letter has ink in this region.
_SAMPLE_X = np.linspace(0.1, 0.9, 9)
_SAMPLE_Y = np.linspace(0.25, 0.65, 4)
_MIN_CONTRAST = 12  # of 255 grey levels
_MAX_DARK_LEVEL = 100
_DUPLICATE_BAND_POINTS = 4

type Boxes = NDArray[np.float32]  # one row per character: left, top, right, bottom, with y increasing upwards
type Mask = NDArray[np.bool_]


class Characters(NamedTuple):
    text: str
    boxes: Boxes
    indexes: list[int]  # each character's index in pdfium's text page
    hidden_word_count: int = 0
    is_unmapped: bool = False  # the page has glyphs, but no usable text


def _read_boxes(text_page: Any, count: int) -> Boxes:
    """Read the loose boxes, whose height is the font's and not the glyph's."""
    from pypdfium2 import raw

    rectangles = (raw.FS_RECTF * count)()
    for index, rectangle in enumerate(rectangles):
        raw.FPDFText_GetLooseCharBox(text_page.raw, index, rectangle)
    return np.nan_to_num(np.frombuffer(rectangles, np.float32).reshape(count, 4), posinf=0, neginf=0)


def _find_off_page(boxes: Boxes, page: Any) -> Mask:
    left, bottom, right, top = page.get_bbox()
    return (boxes[:, 2] < left) | (boxes[:, 0] > right) | (boxes[:, 1] < bottom) | (boxes[:, 3] > top)


def _sample_pixels(boxes: Boxes, page: Any) -> NDArray[np.uint8]:
    """Render the page, and return a row of grey levels from inside each box."""
    page.set_rotation(0)  # boxes are in unrotated coordinates
    left, bottom, right, top = page.get_bbox()
    scale = min(_RENDER_SCALE, _MAX_RENDER_PIXELS / max(*page.get_size(), 1))
    bitmap = page.render(scale, grayscale=True, no_smoothimage=True)
    pixels = bitmap.to_numpy().reshape(bitmap.height, bitmap.width)
    xs = boxes[:, [0]] + (boxes[:, [2]] - boxes[:, [0]]) * _SAMPLE_X
    ys = boxes[:, [3]] + (boxes[:, [1]] - boxes[:, [3]]) * _SAMPLE_Y
    columns = ((xs - left) * bitmap.width / max(right - left, 1)).clip(0, bitmap.width - 1).astype(int)
    rows = ((top - ys) * bitmap.height / max(top - bottom, 1)).clip(0, bitmap.height - 1).astype(int)
    return pixels[rows[:, :, None], columns[:, None, :]].reshape(len(boxes), -1)


def _find_neighbors(mask: Mask) -> Mask:
    padded = np.pad(mask, 1)
    return padded[:-2] | padded[2:]


def _is_ocr_text(text_page: Any, index: int) -> bool:
    """OCR programs write invisible text, which is only roughly aligned with the image."""
    from pypdfium2 import raw

    text_object = raw.FPDFText_GetTextObject(text_page.raw, index)
    return raw.FPDFTextObj_GetTextRenderMode(text_object) == raw.FPDF_TEXTRENDERMODE_INVISIBLE


def _find_hidden(is_alphanumeric: Mask, boxes: Boxes, page: Any, text_page: Any) -> tuple[Mask, Mask]:
    """Find the letters and digits that render as one flat colour: those where it is dark, and those where it is light.

    Testing pixels covers every way to hide text: a shape, an image or an annotation over it, or a matching background.
    """
    is_dark, is_light = np.zeros((2, len(boxes)), bool)
    if not is_alphanumeric.any():
        return is_dark, is_light
    samples = _sample_pixels(boxes[is_alphanumeric], page)
    is_flat = np.ptp(samples, axis=1) < _MIN_CONTRAST
    is_flat &= _find_neighbors(is_flat)  # the samples can miss a single thin glyph
    dark_fractions = (samples < _MAX_DARK_LEVEL).mean(axis=1)
    is_dark[is_alphanumeric] = is_flat & (dark_fractions > 0.5)
    is_light[is_alphanumeric] = is_flat & (dark_fractions <= 0.5)
    # A box that fits its text tightly has its edges inside the first and last letters.
    is_dark[is_alphanumeric] |= _find_neighbors(is_dark)[is_alphanumeric] & (dark_fractions > 0.65)
    if is_light.sum() > 0.9 * len(samples):  # more likely a font that cannot be rendered
        is_light[:] = False
    for index in np.flatnonzero(is_light).tolist():
        is_light[index] = not _is_ocr_text(text_page, index)
    return is_dark, is_light


def _extend_over_gaps(is_hidden: Mask, is_alphanumeric: Mask) -> Mask:
    """Also mark the spaces and punctuation between two hidden letters."""
    extended = is_hidden.copy()
    letters = np.flatnonzero(is_alphanumeric)
    for gap in np.flatnonzero(is_hidden[letters[:-1]] & is_hidden[letters[1:]] & (np.diff(letters) > 1)):
        extended[letters[gap] : letters[gap + 1]] = True
    return extended


def _find_overprinted(codes: NDArray[np.uint32], boxes: Boxes) -> Mask:
    """Find the later copies of characters that are drawn again at a small offset, for bold type or a shadow."""
    is_copy = np.zeros(len(codes), bool)
    tolerances = 0.4 * np.abs(boxes[:, 2:] - boxes[:, :2])
    for shift in (0, 0.5):  # two copies fall in the same horizontal band under at least one shift
        bands = np.floor(boxes[:, 1] / _DUPLICATE_BAND_POINTS + shift)
        order = np.lexsort((boxes[:, 0], bands, codes))
        first, second = order[:-1], order[1:]
        offsets = np.abs(boxes[first, :2] - boxes[second, :2])
        is_ligature = (np.abs(first - second) == 1) & (offsets == 0).all(axis=1)  # `ff` shares one box
        is_same = (codes[first] == codes[second]) & (offsets < tolerances[first]).all(axis=1) & ~is_ligature
        is_group_start = np.concatenate([[True], ~is_same])
        originals = np.minimum.reduceat(order, np.flatnonzero(is_group_start))
        is_copy[order] |= order != originals[np.cumsum(is_group_start) - 1]
    return is_copy & (codes > ord(" "))


def _compose_accents(text: str, boxes: Boxes) -> list[str]:
    """Combine each accent that is drawn as a separate glyph, as TeX does, with its letter. The accent becomes ""."""
    characters = list(text)
    for match in _SPACING_ACCENT.finditer(text):
        index = match.start()
        center = (boxes[index, 0] + boxes[index, 2]) / 2
        for base in (index + 1, index - 1, index + 2, index - 2):
            if 0 <= base < len(text) and characters[base].isalpha() and boxes[base, 0] < center < boxes[base, 2]:
                letter = characters[base].replace("ı", "i")
                composed = unicodedata.normalize("NFC", letter + _COMBINING_ACCENTS[match[0]])
                if len(composed) == 1:
                    characters[base], characters[index] = composed, ""
                    break
    return characters


def read_characters(page: Any, text_page: Any) -> Characters:
    from pypdfium2 import raw

    count = text_page.count_chars()
    code_points = map(partial(raw.FPDFText_GetUnicode, text_page.raw), range(count))
    text = "".join(chr(code) if 0 < code <= 0x10FFFF else "\ufffd" for code in code_points)
    text, unmapped_count = _UNMAPPED.subn(" ", text)
    if not count or unmapped_count > count / 4:
        return Characters("", np.empty((0, 4), np.float32), [], is_unmapped=bool(count))

    boxes = _read_boxes(text_page, count)
    characters = np.array(_compose_accents(text, boxes), "U1")
    is_visible = ~(_find_off_page(boxes, page) & ~np.strings.isspace(characters))
    is_visible &= (characters != "") & ~_find_overprinted(characters.view(np.uint32), boxes)
    is_alphanumeric = np.strings.isalnum(characters) & is_visible
    is_alphanumeric &= np.abs(boxes[:, 2:] - boxes[:, :2]).min(axis=1) > 0.5  # a degenerate box cannot be sampled
    masks = _find_hidden(is_alphanumeric, boxes, page, text_page)
    is_dark, is_light = (_extend_over_gaps(mask, is_alphanumeric) for mask in masks)
    hidden_word_count = len("".join(np.where(is_dark | is_light, characters, " ").tolist()).split())
    characters[is_dark & ~np.strings.isspace(characters)] = REDACTED
    characters[is_light] = INVISIBLE
    indexes = np.flatnonzero(is_visible)
    return Characters("".join(characters[indexes].tolist()), boxes[indexes], indexes.tolist(), hidden_word_count)
