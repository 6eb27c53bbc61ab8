"""Boundaries of a phrase's text: outer punctuation is trimmed, but brackets and quotation marks stay paired."""

import re
from collections.abc import Sequence

from papeles.document import Token
from papeles.syntax.trees import PUNCTUATION_TAGS

PAIRED_MARK = re.compile(r"""[()\[\]«»“”"¿?¡!‘’']""")

_CLOSING_MARK_OF = dict(zip("([«“¿¡‘\"'", ")]»”?!’\"'", strict=True))
_CLOSING_MARKS = frozenset(_CLOSING_MARK_OF.values())
_UNIT_SYMBOLS = "%‰€$£°"


def is_trimmable(token: Token) -> bool:
    """Return whether `token` is elliptic or punctuation. A signed number or a unit is neither, whatever its tag."""
    if token.pos in PUNCTUATION_TAGS:
        return not (token.text[-1:].isdigit() or (token.text and token.text in _UNIT_SYMBOLS))
    return token.start == token.end


def _is_opening_mark(tokens: Sequence[Token], index: int) -> bool:
    mark = tokens[index]
    if _CLOSING_MARK_OF.get(mark.text) != mark.text:
        return mark.text in _CLOSING_MARK_OF
    # A straight quote is a closing one if it directly follows a word.
    return index == 0 or tokens[index - 1].end < mark.start or tokens[index - 1].text in "([¿¡—-:"


def _find_matching_mark(tokens: Sequence[Token], boundary: int, step: int, closing_mark: str) -> int:
    """Search the punctuation next to index `boundary` for the other half of a pair. Return `boundary` if absent."""
    index = boundary + step
    while 0 <= index < len(tokens) and (is_trimmable(tokens[index]) or not tokens[index].text[0].isalnum()):
        text = tokens[index].text
        is_same_pair = (text if step > 0 else _CLOSING_MARK_OF.get(text)) == closing_mark
        if is_same_pair and _is_opening_mark(tokens, index) == (step < 0):
            return index
        index += step
    return boundary


def extend_to_paired_marks(tokens: Sequence[Token], first: int, last: int) -> tuple[int, int]:
    """Extend the span of token numbers `first` to `last` over adjacent marks that match unpaired ones inside it."""
    left, right = first - 1, last - 1
    unclosed: list[str] = []
    for index in range(first - 1, last):
        text = tokens[index].text
        if text in _CLOSING_MARK_OF and _is_opening_mark(tokens, index):
            unclosed.append(_CLOSING_MARK_OF[text])
        elif text in unclosed[-1:]:
            unclosed.pop()
        elif text in _CLOSING_MARKS:
            left = _find_matching_mark(tokens, left, -1, text)
    for closing_mark in reversed(unclosed):
        right = _find_matching_mark(tokens, right, 1, closing_mark)
    return left + 1, right + 1
