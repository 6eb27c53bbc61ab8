import pytest
from hypothesis import given
from hypothesis import strategies as st
from trees import build_sentence

from papeles import Token
from papeles.syntax.node import Node, Pos, Relation, get_content_head, iter_nodes
from papeles.syntax.trees import compute_subtree_spans, get_children

TOKENS = build_sentence("El/D/2/spec juez/N/3/suj citó/V/0/sentence a/S/3/cd «/F/4/f Gil/PER/4/sn »/F/4/f", 0).tokens
ARTICLE, JUDGE, VERB, PREPOSITION, _, NAME, LAST = iter_nodes(TOKENS)


@st.composite
def generate_trees(draw):
    """Attach each token to one that is earlier in a random order, so that arcs may cross."""
    order = draw(st.permutations(range(1, draw(st.integers(1, 9)) + 1)))
    heads = {number: draw(st.sampled_from(order[:index])) if index else 0 for index, number in enumerate(order)}
    return tuple(Token("x", number, number + 1, head=heads[number]) for number in sorted(heads))


def test_navigation():
    assert (VERB.pos, JUDGE.relation) == (Pos.VERB, Relation.SUBJECT)
    assert (VERB.head, VERB.left_children, VERB.right_children) == (None, [JUDGE], [PREPOSITION])
    assert NAME.ancestors == [PREPOSITION, VERB]
    assert (ARTICLE.previous, ARTICLE.next, LAST.next) == (None, JUDGE, None)
    assert VERB.find_child(Relation.INDIRECT_OBJECT, Relation.DIRECT_OBJECT, Relation.SUBJECT) == PREPOSITION
    assert VERB.find_child(Relation.AGENT) is None


def test_views_of_one_token_are_equal():
    same, other_sentence = JUDGE.head, Node(tuple(list(TOKENS)), VERB.number)  # noqa: C414
    assert (same == VERB, same != VERB, len({same, VERB})) == (True, False, 1)
    assert (other_sentence == VERB, other_sentence != VERB) == (False, True)


@pytest.mark.parametrize(("node", "expected"), [(PREPOSITION, NAME), (JUDGE, JUDGE)])
def test_content_head_is_below_the_preposition(node, expected):
    assert get_content_head(node) == expected


@given(generate_trees())
def test_subtrees_equal_their_definition(tokens):
    nodes, (firsts, lasts) = list(iter_nodes(tokens)), compute_subtree_spans(get_children(tokens))
    for node in nodes:
        expected = [other for other in nodes if other == node or node in other.ancestors]
        assert (node.subtree, node.left_edge) == (expected, expected[0])
        assert node.children == [other for other in nodes if other.head == node]
        assert (firsts[node.number], lasts[node.number]) == (expected[0].number, expected[-1].number)
