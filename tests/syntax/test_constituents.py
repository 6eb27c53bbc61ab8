from trees import build_sentence

from papeles.syntax.constituents import get_constituent_tree
from papeles.syntax.trees import get_children

CROSSING = "a/N/3/sn b/N/4/sn c/N/0/sentence d/N/3/sn"


def test_crossing_arcs_are_lifted_into_contiguous_phrases():
    tree = get_constituent_tree(build_sentence(CROSSING, 0))
    assert [node.first for node in tree.walk() if not node.children] == [1, 2, 3, 4]
    assert [(child.first, child.last) for child in tree.children] == [(1, 1), (2, 2), (3, 3), (4, 4)]


def test_lifting_leaves_the_dependency_tree_unchanged():
    parsed = build_sentence(CROSSING, 0)
    get_constituent_tree(parsed)
    assert get_children(parsed.tokens) == [[3], [], [], [1, 4], [2]]
