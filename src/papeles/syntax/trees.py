"""Dependency tree algorithms on token numbers, for loops where a `Node` for each token would be too slow."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct

from papeles.document import Token

# In AnCora's labels and in those of Universal Dependencies.
PUNCTUATION_TAGS = frozenset({"f", "PUNCT"})
NOUN_TAGS = frozenset({"n", "NOUN"})
SUBJECTS = frozenset({"suj", "nsubj", "nsubj:pass", "csubj"})
_PHRASE_INTERNAL_RELATIONS = frozenset("det case amod nmod nummod appos acl flat fixed compound".split())
AUXILIARIES = frozenset({"v", "aux", "aux:pass", "cop", "infinitiu", "gerundi"})
NUMBERS = {"s": "sg", "p": "pl", "Sing": "sg", "Plur": "pl"}


class _CacheEntry(Struct, gc=False):
    tokens: Sequence[Token]  # the reference stops another tuple from reusing its id
    children: list[list[int]]


# Keyed by `id(tokens)`, as hashing the tokens would cost more than recomputing. Consecutive stages reuse entries.
_MAX_CACHED_TREES = 256
_children_cache: dict[int, _CacheEntry] = {}


def get_children(tokens: Sequence[Token]) -> list[list[int]]:
    """List each token's dependents, left to right. Item 0 holds the roots. The lists are cached: don't modify them."""
    if entry := _children_cache.get(id(tokens)):
        return entry.children
    children: list[list[int]] = [[] for _ in range(len(tokens) + 1)]
    for number, token in enumerate(tokens, 1):
        if token.head is not None:
            children[token.head].append(number)
    if isinstance(tokens, tuple):
        if len(_children_cache) >= _MAX_CACHED_TREES:
            _children_cache.clear()
        _children_cache[id(tokens)] = _CacheEntry(tokens, children)
    return children


def sort_top_down(children: Sequence[Sequence[int]]) -> list[int]:
    """Return the token numbers reachable from the root, each head before its dependents."""
    order = list(children[0])
    for number in order:
        order += children[number]
    return order


def compute_subtree_spans(children: Sequence[Sequence[int]]) -> tuple[list[int], list[int]]:
    """Return the first and the last token number of each token's subtree."""
    firsts = list(range(len(children)))
    lasts = firsts.copy()
    for number in filter(children.__getitem__, reversed(sort_top_down(children))):
        for child in children[number]:
            if firsts[child] < firsts[number]:
                firsts[number] = firsts[child]
            if lasts[child] > lasts[number]:
                lasts[number] = lasts[child]
    return firsts, lasts


def get_path_to_root(tokens: Sequence[Token], number: int) -> list[int]:
    """Return token `number` followed by its ancestors, nearest first."""
    path = [number]
    while head := tokens[path[-1] - 1].head:
        path.append(head)
    return path


def get_agreement(
    tokens: Sequence[Token], children: Sequence[Sequence[int]], verb: int
) -> tuple[str, str | None] | None:
    """Return the person and number (`sg` or `pl`) of the finite verb in the group of `verb`, or None if it has none."""
    for number in (*children[verb], verb):
        token = tokens[number - 1]
        if number != verb and token.relation not in AUXILIARIES:
            continue
        feats = token.feats
        if person := feats.get("person") or feats.get("Person"):
            return person, NUMBERS.get(feats.get("num") or feats.get("Number", ""))
    return None


def get_attribute_dependents(tokens: Sequence[Token], dependents: Sequence[int], head: int) -> list[int]:
    """Return the `dependents` inside the phrase of `head`, an attribute, which in UD heads the whole copular clause."""
    sides = reversed([n for n in dependents if n < head]), [n for n in dependents if n > head]

    def is_phrase_internal(number: int) -> bool:
        relation = (tokens[number - 1].relation or "").partition(":")[0]
        return relation in _PHRASE_INTERNAL_RELATIONS or (relation == "advmod" and number < head)

    return sorted(number for side in sides for number in takewhile(is_phrase_internal, side))


def is_projective(tokens: Sequence[Token]) -> bool:
    open_arcs: list[int] = []
    arcs = sorted((min(n, token.head or 0), -max(n, token.head or 0)) for n, token in enumerate(tokens, 1))
    for left, negated_right in arcs:
        while open_arcs and open_arcs[-1] <= left:
            open_arcs.pop()
        if open_arcs and -negated_right > open_arcs[-1]:
            return False
        open_arcs.append(-negated_right)
    return True


def find_span_head(tokens: Sequence[Token], first: int, last: int) -> int:
    """Return the first token from `first` to `last` whose head is outside that span."""
    return next((n for n in range(first, last + 1) if not first <= (tokens[n - 1].head or 0) <= last), first)
