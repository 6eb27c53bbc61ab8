"""Head rules for AnCora's categories, after the conversion made for the CoNLL-2009 shared task."""

from papeles.document import Constituent

VERB_GROUPS = ("grup.verb", "infinitiu", "gerundi", "participi")
CLAUSES = ("sentence", "S")

# Sets of child categories in order of priority. The leftmost child in the first set that has one is the head.
_CLAUSE_PRIORITIES = [{"grup.verb"}, {"infinitiu", "gerundi", "participi"}, {"S"}, {"sn", "sa", "s.a"}]
_ADJECTIVE_PRIORITIES = [{"grup.a"}, {"s.a", "sa", "a"}]
PRIORITIES: dict[str, list[set[str]]] = {
    "sentence": _CLAUSE_PRIORITIES,
    "S": _CLAUSE_PRIORITIES,
    "sn": [{"grup.nom"}, {"sn"}, {"n", "w", "p", "relatiu", "S"}],
    "grup.nom": [{"n", "p", "w", "grup.nom"}, {"z"}, {"a", "s.a", "S"}],
    "sp": [{"prep"}, {"sp"}],
    "sa": _ADJECTIVE_PRIORITIES,
    "s.a": _ADJECTIVE_PRIORITIES,
    "grup.a": [{"a", "grup.a"}, {"s.a"}],
    "sadv": [{"grup.adv"}, {"sadv"}],
    "grup.adv": [{"r", "grup.adv"}],
    "relatiu": [{"p"}],
    "prep": [{"s"}],
    "spec": [{"d", "z", "spec"}],
}


def find_head_child(node: Constituent) -> Constituent:
    children = node.children
    if len(children) == 1:
        return children[0]
    if node.category in VERB_GROUPS:
        verbs = [child for child in children if child.category == "v" or child.category in VERB_GROUPS]
        if verbs:
            coordinated = any(child.category == "coord" for child in children)
            return verbs[0] if coordinated else verbs[-1]
    for categories in PRIORITIES.get(node.category, ()):
        for child in children:
            # A clause with a function is an argument, never the first conjunct.
            if child.category in categories and not (child.function and child.category == "S"):
                return child
    content = [child for child in children if child.category not in ("f", "conj", "coord")]
    return next(iter(content), next((child for child in children if child.category != "f"), children[0]))


def find_head_token(node: Constituent) -> int:
    while node.children:
        node = find_head_child(node)
    return node.first
