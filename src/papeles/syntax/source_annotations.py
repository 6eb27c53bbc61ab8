"""Readers keep a format's own cells, to write them back. Once a system has relabelled the words, those are stale."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from papeles.document import Features, Layer, Sentence

EMPTY_NODE = re.compile(r"\d+\.\d+\t")  # a line of CoNLL-U
_ANALYSIS = re.compile(r"(?:ArgTem|PBSENSE|Frame|Roles|Dropped|Span|Entity|Bridge|SplitAnte|Name|Refers)=")
_ROLE_CELLS = ("deps", "propositions", "fillpred", "phead", "pdeprel")  # keys of `Token.extra`
_TREE_CELLS = ("adjunct", "syntax")


def remove_analysis_items(misc: str) -> str:
    """Remove the items that hold roles, names and coreference from a CoNLL-U MISC cell."""
    return "|".join(item for item in misc.split("|") if not _ANALYSIS.match(item)) or "_"


def _remove_cells(extra: Features, keys: Sequence[str]) -> Features:
    kept = {key: value for key, value in extra.items() if key not in keys}
    if "misc" in kept:
        kept["misc"] = remove_analysis_items(kept["misc"])
    return Features(kept)


def remove_source_roles(sentence: Sentence, keys: Sequence[str] = _ROLE_CELLS) -> Sentence:
    """Remove the source format's record of the roles, so that none of it is written as a prediction."""
    tokens = tuple([replace(t, extra=_remove_cells(t.extra, keys)) if t.extra else t for t in sentence.tokens])
    notes = tuple(note for note in sentence.notes if not EMPTY_NODE.match(note[1]))
    return replace(sentence, tokens=tokens, notes=notes, layers=sentence.layers & ~Layer.ROLES)


def remove_source_tree(sentence: Sentence) -> Sentence:
    return remove_source_roles(replace(sentence, tree=None), _ROLE_CELLS + _TREE_CELLS)
