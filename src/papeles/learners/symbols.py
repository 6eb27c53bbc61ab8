"""From rows of any symbols to small integer codes, a feature at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import issparse

UNSEEN = -1
_UNKNOWN_ID = np.iinfo(np.int64).min


def _is_integer_array(rows: Any) -> bool:
    return isinstance(rows, np.ndarray) and rows.dtype.kind in "iu"


def validate_rows(X: Any) -> Any:
    if issparse(X):
        raise TypeError("sparse data is not supported: pass rows of symbols")
    rows = X if isinstance(X, list | tuple) else np.asarray(X)
    if isinstance(rows, np.ndarray) and rows.ndim != 2:
        raise ValueError(f"expected rows of values, not {rows.ndim} dimensions. Reshape your data")
    if isinstance(rows, np.ndarray) and rows.dtype.kind == "f" and not np.isfinite(rows).all():
        raise ValueError("NaN and inf are not symbols; fill missing values with one, such as an empty string")
    if len(rows) and (isinstance(rows[0], str) or not hasattr(rows[0], "__len__")):
        raise ValueError("expected rows of values, not single values. Reshape your data")
    return rows


def _encode_symbols(
    rows: Any, width: int, get_ids: Callable[[Iterable[Any]], Iterator[int]], dtype: type
) -> np.ndarray:
    """Return ids as [feature, row], iterating in the order that is fastest for the type of `rows`."""
    if isinstance(rows, np.ndarray):
        symbols = chain.from_iterable(column.tolist() for column in rows.T)
        return np.fromiter(get_ids(symbols), dtype, rows.size).reshape(width, len(rows))
    if lengths := set(map(len, rows)) - {width}:
        raise ValueError(f"every row must have {width} values, but one has {lengths.pop()}")
    return np.fromiter(get_ids(chain.from_iterable(rows)), dtype, len(rows) * width).reshape(len(rows), width).T


def _encode_by_frequency(column: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the sorted distinct values, their codes, and the column as codes."""
    column = np.ascontiguousarray(column)
    values, counts = np.unique(column, return_counts=True)
    codes = np.argsort(np.argsort(-counts, kind="stable")).astype(np.uint16 if len(values) < 1 << 16 else np.uint32)
    if values[0] < 0 or values[-1] > 4 * len(column):
        return values, codes, codes[np.searchsorted(values, column)]
    table = np.zeros(int(values[-1]) + 1, codes.dtype)
    table[values] = codes
    return values, codes, table[column]


class Numbers(dict[Any, int]):
    """Maps symbols to ids. NaN does not equal itself, so it is looked up as None, the only missing value."""

    is_open = False  # whether a new symbol gets an id

    def __missing__(self, symbol: Any) -> int:
        if isinstance(symbol, float | np.floating) and symbol != symbol:
            return self[None]
        return self.setdefault(symbol, len(self)) if self.is_open else _UNKNOWN_ID


class Codebook:
    """Frequent values get low codes, which keeps the most used part of each row of distances small."""

    def learn(self, rows: Any) -> np.ndarray:
        """Return the rows' codes, as [feature, row]."""
        self.symbols = symbols = Numbers()
        symbols.is_open = True
        if _is_integer_array(rows):
            columns = rows.T
        else:
            columns = _encode_symbols(rows, len(rows[0]), lambda items: map(symbols.__getitem__, items), np.int32)
        symbols.is_open = False
        self.values, codes, coded = zip(*map(_encode_by_frequency, columns), strict=True)
        self.codes = [feature_codes.astype(np.int32) for feature_codes in codes]
        return np.array(coded)

    def merge(self, coded: np.ndarray, new_codes: list[np.ndarray]) -> None:
        """Renumber each feature's codes, here and in `coded`."""
        for feature, numbers in enumerate(new_codes):
            coded[feature] = numbers.astype(coded.dtype)[coded[feature]]
            self.codes[feature] = numbers[self.codes[feature]]

    def encode(self, rows: Any) -> np.ndarray:
        """Return codes as [row, feature]."""
        if self.symbols or not _is_integer_array(rows):
            known = self.symbols or Numbers({value: value for values in self.values for value in values.tolist()})
            rows = _encode_symbols(rows, len(self.values), lambda items: map(known.__getitem__, items), np.int64).T
        queries = np.empty(rows.shape, np.int32)
        for feature, (values, codes) in enumerate(zip(self.values, self.codes, strict=True)):
            indices = np.searchsorted(values, rows[:, feature]).clip(max=len(values) - 1)
            queries[:, feature] = np.where(values[indices] == rows[:, feature], codes[indices], UNSEEN)
        return queries
