"""A constituent tree as one cell for each token, as in SemEval-2007's SYNTAX column: `(S(sn-SUJ*`, `*)`, `*)`.

A token keeps its cell in `extra["syntax"]`, which is how JSON Lines holds a tree.
"""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from papeles.document import Constituent, Token
from papeles.errors import MAX_TREE_DEPTH
from papeles.io.treebanks.brackets import BracketError, format_spans, iter_brackets
from papeles.io.treebanks.cess import FUNCTIONS, parse_label


@lru_cache(maxsize=4096)
def _parse_label(label: str) -> tuple[str, str | None]:
    category, function = parse_label(label)
    return category, FUNCTIONS.get(function, function or None)


def parse_syntax_column(cells: Sequence[str], tags: Sequence[str]) -> Constituent:
    """Raise `BracketError` if `cells` are not a tree."""
    nodes: list[Constituent] = []  # finished, and waiting for their parents
    stack: list[tuple[str, int]] = []  # each open label, and the index in `nodes` of its first child
    leaves, shifted_count = [Constituent(tag, number, number) for number, tag in enumerate(tags, 1)], 0
    for number, labels, close_count in iter_brackets(cells):
        nodes += leaves[shifted_count:number]
        shifted_count = number
        stack += [(label, len(nodes) - 1) for label in labels]
        if len(stack) > MAX_TREE_DEPTH:
            raise BracketError(number, f"the tree is more than {MAX_TREE_DEPTH} levels deep")
        for _ in range(close_count):
            label, index = stack.pop()
            category, function = _parse_label(label)
            nodes[index:] = [Constituent(category, nodes[index].first, number, tuple(nodes[index:]), function)]
    nodes += leaves[shifted_count:]
    root = nodes[0] if len(nodes) == 1 and nodes[0].children else Constituent("S", 1, len(tags), tuple(nodes))
    return replace(root, category="sentence") if root.category == "S" else root


def format_syntax_column(tree: Constituent) -> list[str]:
    def format_label(node: Constituent) -> str:
        if node.category == "sentence":
            return "S"
        return f"{node.category}-{node.function.upper()}" if node.function else node.category

    return format_spans(((format_label(n), n.first, n.last) for n in tree.walk() if n.children), tree.last)


def restore_tree(tokens: Sequence[Token]) -> Constituent | None:
    """Return the tree that the tokens' cells hold, unless tokens have been added or removed since."""
    if not all("syntax" in token.extra for token in tokens):
        return None
    try:
        return parse_syntax_column([token.extra["syntax"] for token in tokens], [token.pos for token in tokens])
    except BracketError:
        return None
