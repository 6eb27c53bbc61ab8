"""Unicode normalization: text that looks the same gets the same characters."""

import re
import unicodedata

from papeles.text.offsets import MappedText

COMBINING_MARKS = r"\u0300-\u036f"
# The soft hyphen, zero-width characters, direction marks and the byte-order mark.
_INVISIBLE = r"\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
_SPACES = r"\xa0\u2000-\u200a\u202f\u205f\u3000"
# Letter-like units, ligatures, full-width forms, and the styled letters of social networks. NFKC is not applied
# to all text, since it would also change `º`, `²` and `…`.
_LETTER_VARIANTS = r"\u2126\u212a\u212b\ufb00-\ufb06\uff01-\uff5e\U0001d400-\U0001d7ff"
NONSTANDARD_CHARACTERS = COMBINING_MARKS + _INVISIBLE + _SPACES + _LETTER_VARIANTS

_NONSTANDARD = re.compile(f"[{NONSTANDARD_CHARACTERS}]")
_VARIANT = re.compile(
    r"(?P<hyphen>\xad(?=[ \t]{0,3}(?:\r\n?|\n)[ \t]{0,20}\w))"  # at a line end, a soft hyphen is displayed
    rf"|(?P<invisible>[{_INVISIBLE}])|[{_SPACES}{_LETTER_VARIANTS}]"
)
_DECOMPOSED = re.compile(rf"\w[{COMBINING_MARKS}]{{1,4}}")


def _replace_variant(match: re.Match[str]) -> str:
    return "-" if match["hyphen"] else "" if match["invisible"] else unicodedata.normalize("NFKC", match[0])


def _compose(letter: str) -> str:
    return unicodedata.normalize("NFC", letter.replace("ı", "i"))  # TeX puts accents on a dotless `i`


def normalize_characters(mapped: MappedText) -> MappedText:
    """Delete invisible characters, replace special spaces and ligatures, and compose accents.

    >>> normalize_characters(MappedText("nun\\xadca\\xa0\\ufb01rmo\\u0301")).text
    'nunca firmó'
    """
    if not _NONSTANDARD.search(mapped.text):
        return mapped
    mapped = mapped.apply_edits((*match.span(), _replace_variant(match)) for match in _VARIANT.finditer(mapped.text))
    matches = _DECOMPOSED.finditer(mapped.text)
    return mapped.apply_edits((*m.span(), composed) for m in matches if (composed := _compose(m[0])) != m[0])
