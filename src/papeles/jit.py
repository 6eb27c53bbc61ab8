"""Kernels that Numba compiles lazily, once a process has enough work to justify loading it.

Importing Numba takes as long as decoding a thousand words in plain Python, and the first compilation takes seconds.
So a `kernel` is interpreted until its process has done `MAX_INTERPRETED_STEPS` of work, and compiled from then on.
"""

import importlib
import sys
from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any

MAX_INTERPRETED_STEPS = 2_000_000  # a step is about a third of a microsecond of plain Python
_STEPS_PER_CHARACTER = 400
_STEPS_PER_CALL = 1000
_step_count = 0


def _import_numba_without_blas() -> None:
    """Save 0.4 s of start-up: Numba imports SciPy's BLAS only for `np.convolve`, and has no option to skip it."""
    blas = "scipy.linalg.cython_blas"
    if blas in sys.modules:
        return
    sys.modules[blas] = None  # type: ignore[assignment]  # makes importing it raise ImportError
    try:
        importlib.import_module("numba.np.arraymath")
    finally:
        del sys.modules[blas]


def compile_kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return Numba's `njit(**options)` decorator, with a disk cache if a cache directory is writable."""
    from numba import njit

    _import_numba_without_blas()

    def compile_function(function: Callable[..., Any]) -> Any:
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # both the installation and the home directory are read-only
            return njit(**options)(function)

    return compile_function


def record_input_size(character_count: int) -> None:
    """Count text that is about to be analysed, so that a large job runs compiled from its start."""
    global _step_count
    _step_count += character_count * _STEPS_PER_CHARACTER


class Kernel:
    def __init__(
        self, function: Callable[..., Any], estimate_steps: Callable[..., int] | None = None, **options: Any
    ) -> None:
        update_wrapper(self, function)
        self.interpreted, self.estimate_steps, self.options = function, estimate_steps, options

    @cached_property
    def compiled(self) -> Any:
        return compile_kernel(**self.options)(self.interpreted)

    @property
    def _numba_type_(self) -> Any:
        """Numba's typing hook, which lets one compiled kernel call another."""
        return self.compiled._numba_type_

    def __call__(self, *arguments: Any) -> Any:
        global _step_count
        if _step_count <= MAX_INTERPRETED_STEPS:
            _step_count += self.estimate_steps(*arguments) if self.estimate_steps else _STEPS_PER_CALL
        return (self.interpreted if _step_count <= MAX_INTERPRETED_STEPS else self.compiled)(*arguments)


def kernel(function: Callable[..., Any]) -> Kernel:
    return Kernel(function)


def kernel_with_cost(estimate_steps: Callable[..., int], **options: Any) -> Callable[[Callable[..., Any]], Kernel]:
    """Like `kernel`, where a single call can be slow. `estimate_steps` receives the kernel's arguments."""
    return lambda function: Kernel(function, estimate_steps, **options)
