from papeles.syntax.node import Node
from papeles.syntax.trees import compute_subtree_spans, get_children, is_projective


def test_subtrees_are_those_that_a_walk_of_the_tree_finds(treebank):
    for sentence in (sentence for sentence in treebank if is_projective(sentence.tokens)):
        firsts, lasts = compute_subtree_spans(get_children(sentence.tokens))
        for number in range(1, len(firsts)):
            subtree = Node(sentence.tokens, number).subtree
            assert (subtree[0].number, subtree[-1].number) == (firsts[number], lasts[number])
