from functools import cache
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from papeles.decoding.eisner import decode_eisner, decode_eisner_with_bonuses
from papeles.decoding.frames import decode_k_best_frames
from papeles.decoding.spanning_tree import decode_spanning_tree
from papeles.decoding.spans import ArgumentSpan, decode_consistent_spans
from papeles.document import Token
from papeles.syntax.trees import is_projective

seeds, sizes = st.integers(0, 10**6), st.integers(1, 5)


def has_crossing_arcs(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return any(a < c < b < d for (a, b), (c, d) in product(arcs, arcs))


@cache
def enumerate_trees(size, projective):
    def reaches_root(heads, word):
        for _ in heads:
            word = word and heads[word - 1]
        return word == 0

    all_heads = (h for h in product(range(size + 1), repeat=size) if h.count(0) == 1)
    return [h for h in all_heads if all(reaches_root(h, w) for w in h) and not (projective and has_crossing_arcs(h))]


def score_tree(scores, heads):
    return sum(scores[head, word] for word, head in enumerate(heads, 1))


@pytest.mark.parametrize(("decoder", "projective"), [(decode_eisner, True), (decode_spanning_tree, False)])
@given(seeds, sizes, st.booleans())
def test_tree_decoders_equal_enumeration(decoder, projective, seed, size, ties):
    scores = np.random.default_rng(seed).normal(size=(size + 1, size + 1)).round(0 if ties else 6)
    heads = tuple(decoder(scores)[1:])
    assert heads in enumerate_trees(size, projective)
    assert score_tree(scores, heads) == pytest.approx(
        max(score_tree(scores, tree) for tree in enumerate_trees(size, projective))
    )


def test_the_best_heads_are_kept_only_if_they_form_a_projective_tree():
    """A cycle of crossing arcs takes four words besides the root's."""
    valid = set(enumerate_trees(5, True))
    for greedy_heads in product(range(6), repeat=5):
        scores = np.zeros((6, 6))
        scores[greedy_heads, range(1, 6)] = 1
        assert tuple(decode_eisner(scores)[1:]) in valid


def test_projectivity_equals_the_definition():
    for heads in enumerate_trees(5, False):
        assert is_projective([Token("x", 0, 1, head=head) for head in heads]) != has_crossing_arcs(heads)


@given(seeds, sizes, st.booleans())
def test_bonuses_are_exact_unless_arcs_compete_for_them(seed, size, competing):
    """When two arcs of a head compete for one C_mod bonus, the search is approximate."""
    rng = np.random.default_rng(seed)
    scores = rng.normal(size=(size + 1, size + 1))
    kinds = rng.integers(0, 2, scores.shape) if competing else np.tile(np.arange(size + 1), (size + 1, 1))
    bonus_values = rng.random((size + 1, size + 1))
    bonus_values[0] = 0

    def score_with_bonuses(heads):
        earned = {(head, kinds[head, word], word < head) for word, head in enumerate(heads, 1)}
        return score_tree(scores, heads) + sum(bonus_values[head, kind] for head, kind, _ in earned)

    heads = tuple(decode_eisner_with_bonuses(scores, np.take_along_axis(bonus_values, kinds, 1), 1 << kinds)[1:])
    assert heads in enumerate_trees(size, True)
    assert score_with_bonuses(heads) >= max(map(score_with_bonuses, enumerate_trees(size, True))) - (
        1 if competing else 1e-9
    )


def test_a_bonus_is_added_once_per_side():
    scores = np.full((4, 4), -9.0)
    scores[0, 1], scores[1, 2], scores[1, 3], scores[2, 3] = 0, 0, 0, 0.5
    masks = np.zeros((4, 4), np.int64)
    masks[1, 2:] = 1
    assert decode_eisner_with_bonuses(scores, masks * 1.0, masks).tolist() == [-1, 0, 1, 2]


@given(seeds, st.integers(0, 5), st.integers(1, 15))
def test_best_frames_equal_enumeration(seed, candidates, k):
    rng = np.random.default_rng(seed)
    scores, slots = rng.normal(size=(candidates, 5)), np.tile([0, 1, 2, 2, 0], (candidates, 1))
    scores[:, 1:][rng.random((candidates, 4)) < 0.2] = -np.inf
    totals = {
        frame: total
        for frame in product(range(5), repeat=candidates)
        if frame.count(1) < 2
        and frame.count(2) + frame.count(3) < 2
        and (total := sum(scores[range(candidates), frame])) > -np.inf
    }
    frames, actual_totals = decode_k_best_frames(scores, slots, k)
    assert list(map(tuple, frames)) == sorted(totals, key=totals.get, reverse=True)[:k]
    assert actual_totals == pytest.approx([totals[tuple(frame)] for frame in frames])


def is_consistent(a, b):
    first, second = set(range(a.first, a.last + 1)), set(range(b.first, b.last + 1))
    if a.predicate == b.predicate:
        return not first & second and (a.slot is None or a.slot != b.slot)
    return not first & second or first <= second or second <= first


@given(seeds, st.integers(0, 9))
def test_span_selection_equals_enumeration(seed, count):
    rng = np.random.default_rng(seed)
    scores = {
        ArgumentSpan(
            rng.integers(3), *sorted(rng.integers(1, 8, 2)), [None, 0, 1][rng.integers(3)], str(n)
        ): rng.normal(1)
        for n in range(count)
    }
    subsets = (subset for size in range(count + 1) for subset in combinations(scores, size))
    best = max(
        sum(map(scores.get, subset))
        for subset in subsets
        if all(is_consistent(*pair) for pair in combinations(subset, 2))
    )
    selected = decode_consistent_spans(scores)
    assert all(is_consistent(*pair) for pair in combinations(selected, 2))
    assert sum(map(scores.get, selected)) == pytest.approx(best)
