"""What a table is made of: its own columns, and the other fields that its documents came with."""

import datetime
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

import msgspec

from papeles.document import Document

Kind = Literal["text", "bool", "int", "optional int", "float", "date", "datetime", "mixed"]

MAX_REPEATED_LENGTH = 2000  # characters; a longer value is written only on its document's first row
_MAX_EXACT_FLOAT = 1 << 53
_KINDS: dict[type, Kind] = {str: "text", bool: "bool", float: "float", datetime.date: "date"}

encode_json = msgspec.json.Encoder(enc_hook=str).encode


class Column(NamedTuple):
    name: str
    kind: Kind
    get: Callable[[Any], Any]  # from an item of the table


class Field(NamedTuple):
    """A column of the input. `arrow_type` is its exact type, where that was a Parquet file."""

    kind: Kind
    has_long_values: bool = False
    arrow_type: Any = None


def get_page_number(document: Document, offset: int) -> int | None:
    return max(1, bisect_right(document.pages, offset)) if document.pages else None


def get_document_id(document: Document) -> str | None:
    return None if document.id is None else str(document.id)


def format_value(value: Any) -> str | None:
    """Format any value as readable text, without loss."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.hex()
    return encode_json(value).decode() if isinstance(value, dict | list | tuple) else str(value)


def is_long(value: Any) -> bool:
    return isinstance(value, str | bytes | dict | list) and len(format_value(value) or "") > MAX_REPEATED_LENGTH


def format_long_values_warning(fields: Mapping[str, Field]) -> str | None:
    if names := [repr(name) for name, field in fields.items() if field.has_long_values]:
        return (
            f"in {', '.join(names)}, a value over {MAX_REPEATED_LENGTH:,} characters is only on its document's "
            "first row"
        )
    return None


def _get_kind(value: Any) -> str:
    if type(value) is int:
        return "int" if abs(value) <= _MAX_EXACT_FLOAT else "long int" if abs(value) < 1 << 63 else "mixed"
    if type(value) is datetime.datetime and value.tzinfo is None:
        return "datetime"
    return _KINDS.get(type(value), "mixed")


def _get_common_kind(kinds: set[str]) -> Kind:
    """Return the narrowest kind that holds all of `kinds` without loss."""
    if kinds and kinds <= {"int", "long int"}:
        return "optional int"
    if kinds == {"int", "float"}:
        return "float"
    return next((kind for kind in (*_KINDS.values(), "datetime") if kinds <= {kind}), "mixed")


def infer_fields(metas: Iterable[Mapping[str, Any]]) -> dict[str, Field]:
    """Find the documents' other fields, in the order that they first appear."""
    kinds: dict[str, set[str]] = {}
    long_fields: set[str] = set()
    for meta in metas:
        for name, value in meta.items():
            seen = kinds.setdefault(name, set())
            if value is not None:
                seen.add(_get_kind(value))
                if is_long(value):
                    long_fields.add(name)
    return {name: Field(_get_common_kind(seen), name in long_fields) for name, seen in kinds.items()}


def make_unique_names(columns: Iterable[str], fields: Iterable[str]) -> list[str]:
    """Name a table's columns. A field that shares a name with one before it gets `meta_` in front."""
    names = dict.fromkeys(columns)
    for name in fields:
        while name in names:
            name = f"meta_{name}"
        names[name] = None
    return list(names)
