"""A table as a pandas frame."""

import warnings
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from papeles.document import Document
from papeles.errors import check_tokenized, require
from papeles.events import network
from papeles.events.columns import Kind, format_long_values_warning, infer_fields
from papeles.events.filters import Filter
from papeles.events.tables import Row, append_fields, get_table

if TYPE_CHECKING:
    import pandas

_DTYPES = {"int": "int64", "optional int": "Int64", "float": "float64"}


def iter_analysed(documents: Document | Iterable[Document]) -> Iterator[Document]:
    for item in [documents] if isinstance(documents, Document | str) else documents:
        if not isinstance(item, Document):
            raise TypeError(f"expected analysed documents, such as nlp.pipe(texts) gives, not {type(item).__name__}")
        check_tokenized(item)
        yield item


def _build_series(values: Iterable[Any], kind: Kind) -> pandas.Series:
    """Without an explicit dtype, pandas would round integers that are mixed with nulls or floats."""
    cells = list(values)
    has_numbers = kind == "mixed" and any(isinstance(cell, int | float) for cell in cells)
    return require("pandas", "tables").Series(cells, dtype=object if has_numbers else _DTYPES.get(kind))


def build_data_frame(name: str, documents: Document | Iterable[Document], event_filter: Filter) -> pandas.DataFrame:
    pandas, table = require("pandas", "tables"), get_table(name)
    filtered = map(event_filter, iter_analysed(documents))
    row_groups: list[tuple[list[Row], dict[str, Any]]]  # rows, with the fields that go on each
    if table.items is None:
        summaries = (network.summarize_document(document, event_filter) for document in filtered)
        row_groups = [(list(table.iter_rows(network.merge_summaries(table.query or "", summaries))), {})]
    else:
        row_groups = [(list(table.iter_rows(table.items(document))), dict(document.meta)) for document in filtered]
    fields = infer_fields(meta for _, meta in row_groups)
    if warning := format_long_values_warning(fields):
        warnings.warn(warning, stacklevel=4)
    rows: list[Row] = []
    for group_rows, meta in row_groups:
        values = [meta.get(field) for field in fields]
        rows += append_fields(group_rows, values, values)
    kinds = [*(column.kind for column in table.columns), *(field.kind for field in fields.values())]
    columns = zip(*rows, strict=True) if rows else [()] * len(kinds)
    return pandas.DataFrame(
        dict(zip(table.get_header(fields), map(_build_series, columns, kinds, strict=True), strict=True))
    )
