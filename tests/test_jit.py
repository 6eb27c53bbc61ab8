import pytest
from numba import njit
from numba.core.caching import CacheImpl

import papeles
from papeles import jit


def test_kernels_run_without_a_writable_cache(monkeypatch):
    def double(number):
        return 2 * number

    monkeypatch.setattr(CacheImpl, "_locator_classes", [])  # as when every directory is read-only
    with pytest.raises(RuntimeError, match="cannot cache"):
        njit(cache=True)(double)
    assert jit.compile_kernel()(double)(2) == 4


def test_kernels_give_the_same_analysis_interpreted_and_compiled(treebank, monkeypatch):
    text, results = " ".join(sentence.text for sentence in treebank), []
    for steps in (float("inf"), -1):
        monkeypatch.setattr(jit, "MAX_INTERPRETED_STEPS", steps)
        results.append(papeles.load()(text))
    assert results[0] == results[1] and results[0].frames
