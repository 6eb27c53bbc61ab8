"""Detect a sentence's annotation scheme."""

from papeles.document import Sentence
from papeles.syntax.node import Pos

UD, ANCORA = "ud", "ancora"
SCHEMES = {UD: "Universal Dependencies", ANCORA: "AnCora's scheme"}
_SCHEME_BY_ROOT_RELATION = {"root": UD, "sentence": ANCORA}


def detect_scheme(sentence: Sentence) -> str | None:
    """Decide by the top word's relation. CoNLL-U with no tree is UD, unless it has AnCora's tags or elliptic tokens."""
    for token in sentence.tokens:
        if token.head == 0:
            # A parser may give the top word another relation, as in a sentence of one punctuation mark.
            return _SCHEME_BY_ROOT_RELATION.get(token.relation or "", ANCORA if token.pos in Pos else None)
    first = sentence.tokens[0]
    is_ancora = first.pos.islower() or any(token.elliptic for token in sentence.tokens)
    return UD if "dialect" in first.extra and not is_ancora else None
