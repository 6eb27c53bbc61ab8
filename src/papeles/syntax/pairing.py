"""Pair the sentences of two analyses that have the same tokens."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest

from papeles.document import Sentence
from papeles.errors import FormatError


def pair_sentences(gold: Iterable[Sentence], system: Iterable[Sentence]) -> Iterator[tuple[Sentence, Sentence]]:
    """Raise `FormatError` where the tokens differ. A `props` file has no words, so only its lengths are compared."""
    for number, (expected, actual) in enumerate(zip_longest(gold, system), 1):
        if expected is None or actual is None:
            origin, side = (actual.origin, "gold") if actual else (expected.origin, "predicted")
            raise FormatError(f"{origin}: sentence {number} has no counterpart, as the {side} file ends before it")
        prefix = f"{actual.origin}: sentence {number} differs from the gold one at {expected.origin}"
        for token_number, (a, b) in enumerate(zip(expected.tokens, actual.tokens, strict=False), 1):
            if a.form != b.form and "wordless" not in (*a.extra, *b.extra):
                raise FormatError(f"{prefix}: token {token_number} is {b.text!r}, not {a.text!r}")
        if len(expected.tokens) != len(actual.tokens):
            raise FormatError(f"{prefix}: it has {len(actual.tokens)} tokens, not {len(expected.tokens)}")
        yield expected, actual
