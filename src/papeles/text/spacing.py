"""Join given tokens into running text, so that treebank sentences have a text and offsets too."""

from collections.abc import Iterable

ELLIPTIC = ""  # the form of a dropped subject while it is joined: it has no width
OPENING = frozenset("([¿¡«“")
CLOSING = frozenset({*",.:;)]?!»”…", "..."})


def detokenize(forms: Iterable[str], offset: int) -> tuple[str, list[tuple[int, int]]]:
    """Join forms with ordinary spacing. Return the text and each form's offsets, counted from `offset`."""
    pieces, spans = [], []
    position, omits_space, in_quotes = offset, True, False
    for form in forms:
        if form.isalnum():  # most are, and no rule below is about them
            if not omits_space:
                pieces.append(" ")
                position += 1
            pieces.append(form)
            omits_space = False
        elif form:
            in_quotes ^= form == '"'
            clitic = form[0] in "'-" and form[1:].isalpha()
            if not (omits_space or clitic or form in CLOSING or (form == '"' and not in_quotes)):
                pieces.append(" ")
                position += 1
            pieces.append(form)
            omits_space = form in OPENING or (form == '"' and in_quotes) or (form[-1] == "'" and form[-2:-1].isalpha())
        spans.append((position, position := position + len(form)))
    return "".join(pieces), spans
