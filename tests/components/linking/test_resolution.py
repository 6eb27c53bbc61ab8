import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from papeles.components.linking.resolution import NO_ROOT, propagate


@pytest.mark.parametrize("variant", ["interpreted", "compiled"])
@settings(max_examples=25)
@given(st.integers(0, 2**32 - 1), st.integers(2, 6))
def test_propagate_matches_a_dense_solve(variant, seed, node_count):
    """Node 0 is a name, the diagonal is the probability of stopping, and the last column is that of NO_ROOT."""
    rng = np.random.default_rng(seed)
    edges = rng.random((node_count, node_count + 1)) * (rng.random((node_count, node_count + 1)) < 0.6)
    edges[0] = 0
    edges += np.eye(*edges.shape)
    edges /= edges.sum(1, keepdims=True)
    endings = edges * np.eye(*edges.shape)
    endings[:, -1] = edges[:, -1]
    expected = np.linalg.solve(np.eye(node_count) - (edges - endings)[:, :-1], endings)

    sources, targets = np.nonzero(edges)
    roots, weights = np.zeros(edges.shape, np.int64), np.zeros(edges.shape)
    weights[0, 0] = 1
    getattr(propagate, variant)(
        np.tile(np.arange(1, node_count), 30),
        sources.searchsorted(np.arange(node_count + 1)),
        np.where(targets == node_count, NO_ROOT, targets),
        edges[sources, targets],
        roots,
        weights,
    )
    actual = np.zeros(edges.shape)
    np.add.at(actual, (np.arange(node_count)[:, None], roots), weights)
    np.testing.assert_allclose(actual, expected, atol=1e-5)
    assert (np.diff(weights) <= 0).all()
