"""The tree kernels against plain definitions."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from papeles.syntax.ud.features import PAIR_TYPE_COUNT, PATH_TYPE_COUNT, classify_pairs, find_neighbors


@st.composite
def draw_tree(draw):
    order = [0, *draw(st.permutations(range(1, draw(st.integers(2, 9)))))]
    heads = {word: draw(st.sampled_from(order[: max(index, 1)])) for index, word in enumerate(order)}
    is_phrase = [False, *(draw(st.booleans()) for _ in order[1:])]
    return np.array([heads[word] for word in sorted(heads)]), np.array(is_phrase)


def list_ancestors(heads, word):
    return [word, *list_ancestors(heads, heads[word])] if word else [0]


@given(draw_tree())
def test_neighbors(tree):
    heads, is_phrase = tree
    phrases = np.flatnonzero(is_phrase)
    for word, actual in list(enumerate(find_neighbors(heads, is_phrase).tolist()))[1:]:
        siblings = [other for other in phrases if heads[other] == heads[word]]
        assert actual == [
            heads[word],
            word - 1,
            word + 1 if word + 1 < len(heads) else 0,
            max((other for other in siblings if other < word), default=0),
            min((other for other in siblings if other > word), default=0),
            min((other for other in phrases if heads[other] == word < other), default=0),
        ]


@given(draw_tree())
def test_a_path_type_holds_the_steps_up_and_down(tree):
    heads, is_phrase = tree
    paths, distances = classify_pairs(heads, is_phrase)
    assert 0 <= paths.min() <= paths.max() < PATH_TYPE_COUNT <= distances.min() <= distances.max() < PAIR_TYPE_COUNT
    for source, target in np.ndindex(paths.shape):
        upward, downward = list_ancestors(heads, source), list_ancestors(heads, target)
        common = next(word for word in upward if word in downward)
        assert divmod(paths[source, target] // 7, 4) == (min(upward.index(common), 4), min(downward.index(common), 3))


def test_the_gap_between_siblings_does_not_count_punctuation():
    # `Ana , ayer firmó`: words 1 and 3 are adjacent phrases under word 4.
    paths, _ = classify_pairs(np.array([0, 4, 4, 4, 0]), np.array([False, True, False, True, True]))
    assert [paths[pair] % 7 - 3 for pair in [(1, 3), (3, 1), (2, 3), (1, 4), (3, 4)]] == [1, -1, 1, 2, 1]
