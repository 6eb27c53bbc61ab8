"""Convert a dependency tree to constituents like AnCora's, inverting the head rules as far as the tags allow."""

from collections.abc import Sequence

from papeles.document import Constituent, Sentence, Token
from papeles.syntax.node import Pos
from papeles.syntax.trees import get_attribute_dependents, get_children, is_projective, sort_top_down

FUNCTIONS = frozenset(
    {"suj", "cd", "ci", "cc", "creg", "atr", "cpred", "cag", "mod", "pass", "impers", "ao", "et", "voc"}
)
_CATEGORY_BY_POS: dict[str, str] = {
    Pos.NOUN: "sn", Pos.PRONOUN: "sn", Pos.DATE: "sn", Pos.NUMBER: "sn", Pos.DETERMINER: "sn", Pos.PREPOSITION: "sp",
    Pos.ADJECTIVE: "sa", Pos.ADVERB: "sadv", Pos.VERB: "S", Pos.CONJUNCTION: "conj",
}  # fmt: skip
_CATEGORY_BY_MARKER = {"pass": "morfema.verbal", "impers": "morfema.verbal"}
_NUCLEUS_CATEGORIES = {"sn": "grup.nom", "sa": "grup.a", "s.a": "grup.a", "sadv": "grup.adv", "sp": "prep"}
_VERB_GROUP_BY_MOOD = {"infinitive": "infinitiu", "gerund": "gerundi", "pastparticiple": "participi"}
_VERB_GROUP_PARTS = frozenset({"v", "s", "c", "infinitiu", "gerundi"})
_CATEGORY_RELATIONS = frozenset(
    "sn sp S s.a sa sadv spec conj coord grup.nom grup.a grup.adv relatiu neg inc morfema.pronominal "
    "morfema.verbal interjeccio infinitiu gerundi participi prep".split()
)


def _projectivize_tree(tokens: Sequence[Token]) -> list[list[int]]:
    """Return the children, with non-projective dependents lifted to an ancestor so that phrases are contiguous."""
    children = get_children(tokens)
    if is_projective(tokens) and len(children[0]) == 1:
        return children
    children = children.copy()  # the original is cached
    spans = {number: (number, number) for number in range(1, len(tokens) + 1)}
    lifted: list[list[int]] = [[] for _ in children]
    order = sort_top_down(children)
    root = order[0]
    for number in reversed(order):
        candidates = sorted(
            children[number] + lifted[number] + (children[0][1:] + lifted[0] if number == root else []),
            key=lambda n: abs(n - number),
        )
        children[number] = []
        for child in candidates:
            (first, last), (child_first, child_last) = spans[number], spans[child]
            if child_last == first - 1 or child_first == last + 1:
                spans[number] = min(first, child_first), max(last, child_last)
                children[number].append(child)
            else:
                lifted[tokens[number - 1].head or 0].append(child)
        children[number].sort()
    children[0] = [root]
    return children


def _get_category(token: Token, is_predicate: bool, has_dependents: bool) -> str:
    relation = token.relation or ""
    if token.head == 0:
        return "sentence"
    if relation in _CATEGORY_RELATIONS and not (is_predicate and relation == "conj"):  # UD's `conj` is a conjunct
        return relation
    if relation in _CATEGORY_BY_MARKER or is_predicate:
        return _CATEGORY_BY_MARKER.get(relation, "S")
    if token.feats.get("postype") == "relative":
        return "relatiu"
    if token.feats.get("postype") == "negative":
        return "neg"
    return (
        token.pos if relation == token.pos and not has_dependents else _CATEGORY_BY_POS.get(token.pos, token.pos + "P")
    )


def _build_constituent(category: str, parts: Sequence[Constituent], function: str | None = None) -> Constituent:
    return Constituent(category, parts[0].first, parts[-1].last, tuple(parts), function)


def get_constituent_tree(sentence: Sentence) -> Constituent:
    """Return `sentence.tree` if it is set, or else one phrase for each subtree. An unparsed sentence is flat."""
    if sentence.tree:
        return sentence.tree
    if not sentence.is_parsed:
        return _build_constituent(
            "sentence", [Constituent(token.pos, n, n) for n, token in enumerate(sentence.tokens, 1)]
        )
    tokens, predicates = sentence.tokens, {frame.token for frame in sentence.frames}
    children = _projectivize_tree(tokens)
    phrases: dict[int, Constituent] = {}
    for number in reversed(sort_top_down(children)):
        token = tokens[number - 1]
        leaf = Constituent(token.pos, number, number)
        category = _get_category(token, number in predicates, bool(children[number]))
        if category == token.pos:
            phrases[number] = leaf
            continue
        before = [phrases[child] for child in children[number] if child < number]
        after = [phrases[child] for child in children[number] if child > number]
        nucleus = [leaf]
        if token.relation == "cop":
            category = "grup.verb"
        elif any(tokens[child - 1].relation == "cop" for child in children[number]):
            inner = get_attribute_dependents(tokens, children[number], number)
            parts = sorted([leaf, *(phrases[child] for child in inner)], key=lambda node: node.first)
            before, after = ([node for node in side if node not in parts] for side in (before, after))
            nucleus, category = [_build_constituent(f"{token.pos}P", parts, "atr")], "S" if token.head else "sentence"
        elif category in ("S", "sentence") and (number in predicates or token.pos == Pos.VERB):
            while before and before[-1].category in _VERB_GROUP_PARTS:
                nucleus.insert(0, before.pop())
            mood = (
                "pastparticiple" if token.pos == Pos.ADJECTIVE else tokens[nucleus[0].first - 1].feats.get("mood", "")
            )
            nucleus = [_build_constituent(_VERB_GROUP_BY_MOOD.get(mood, "grup.verb"), nucleus)]
        elif category in _NUCLEUS_CATEGORIES:
            while category != "sp" and before and before[-1].category in ("s.a", "S"):
                nucleus.insert(0, before.pop())
            while category != "sp" and after and after[0].category not in ("f", "coord"):
                nucleus.append(after.pop(0))
            nucleus = [_build_constituent(_NUCLEUS_CATEGORIES[category], nucleus)]
        is_function = token.relation in FUNCTIONS or (
            token.relation not in _CATEGORY_RELATIONS and token.head != 0 and len(token.relation or "") > 1
        )
        phrases[number] = _build_constituent(
            category, before + nucleus + after, token.relation if is_function else None
        )
    return phrases[children[0][0]]
