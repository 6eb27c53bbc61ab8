"""Read JSON records: one to a line, in an array, or inside an object. Any of them may be papeles' own output."""

import json
import logging
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

import msgspec

from papeles.document import Document
from papeles.errors import FormatError
from papeles.files import Source
from papeles.io import schema
from papeles.io.readers.columns import (
    DATE_NAMES,
    ID_NAMES,
    count_words,
    find_columns,
    flatten_fields,
    get_text_names,
    is_text_name,
)
from papeles.io.readers.grid import is_sentence
from papeles.io.readers.json_stream import DECODER, ValueReader, read_lines
from papeles.io.readers.records import MAX_RECORD_CHARACTERS, Item, Record, RecordReader

_PARAGRAPH_NAMES = frozenset({"paragraphs", "parrafos", "paragrafs"})
_MONGODB_TYPES = frozenset({"$date", "$oid", "$numberLong", "$numberInt"})
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_SURROGATE = re.compile("[\ud800-\udfff]")

type Fields = dict[str, Any]


def read(source: Source) -> Iterator[Document | FormatError]:
    read_items = _read_json_lines if _is_json_lines(source) else _read_json_values
    return RecordReader(lambda: read_items(source), source).read_documents()


def _is_json_lines(source: Source) -> bool:
    """Decide by the first and last characters of the first two lines."""
    with source.open_text(keep_bad_bytes=True) as stream:
        lines = filter(None, map(str.strip, iter(lambda: stream.readline(1 << 24), "")))
        ends = [line[0] + line[-1] for line in islice(lines, 2)]
    if not ends or ends[0][0] == "[" or ends[0][1] in "{[":
        return False
    if len(ends) == 1:
        return source.extension != ".json"
    return "{}" in ends or source.extension in (".jsonl", ".ndjson")


def _read_json_lines(source: Source) -> Iterator[Item]:
    with source.open_text(keep_bad_bytes=True) as stream:
        for line_number, line in enumerate(read_lines(stream), 1):
            location = f"{source.name}:{line_number}"
            if line is None:
                yield FormatError(f"{location}: this line is over {MAX_RECORD_CHARACTERS:,} characters; split its text")
            elif '"schema"' in line and (document := _decode_analysed(line, location)):
                yield document
            elif not line.isspace():
                try:
                    records = _extract_records(DECODER.decode(line.rstrip(", \n")), source, is_outermost=False)
                    yield from [_create_item(record, source, location, keep_nesting=True) for record in records]
                except (ValueError, RecursionError) as error:
                    cause = getattr(error, "msg", error)
                    yield FormatError(f"{location}: not a document in JSON, one to a line: {cause}")


def _read_json_values(source: Source) -> Iterator[Item]:
    with source.open_text(keep_bad_bytes=True) as stream:
        reader, record_count = ValueReader(stream, source.name), 0
        try:
            for line_number, value in reader:
                for record in _extract_records(value, source, is_outermost=not reader.is_in_array):
                    record_count += 1
                    yield _create_item(record, source, f"{source.name}:{line_number}: record {record_count}")
        except FormatError as error:
            if not record_count:
                raise
            yield error
        except (ValueError, RecursionError) as error:
            raise FormatError(f"{source.name}: JSON that cannot be read ({error})") from error


def _get_text(value: Any, source: Source) -> str | None:
    """Return the text field of `value`: "" if it is null, and None if there is none."""
    names = find_columns(value, get_text_names(source)) if isinstance(value, dict) else ()
    return next((value[name] or "" for name in names if isinstance(value[name], str | None)), None)


def _extract_records(value: Any, source: Source, is_outermost: bool) -> list[Any]:
    """Return the records that `value` holds, as `{"articles": [...]}` does, or `[value]` if it is a record itself."""
    if not isinstance(value, dict) or schema.is_analysed(value):
        return [value]
    if not any(isinstance(item, dict | list) for item in value.values()):
        return [value]
    if is_outermost and (records := _extract_keyed_records(value, source)):
        return records
    fields = flatten_fields(value)
    lists = {name: item for name, item in fields.items() if isinstance(item, list) and item}
    if not lists:
        return [value]
    if (list_name := (source.text_column or "").rpartition(".")[0]) in lists:
        return _add_parent_fields([{list_name: record} for record in lists[list_name]], fields)
    own_text = _get_text(fields, source)
    if own_text is None:
        own_text = next((item for name, item in fields.items() if isinstance(item, str) and is_text_name(name)), None)
    if own_text is None and (joined := _join_paragraphs(value, source)):
        return [joined]

    text_lists = {name: records for name, records in lists.items() if _get_text(records[0], source) is not None}
    records = [record for records in text_lists.values() for record in records]
    if own_text is None and is_outermost:
        records = records or [record for items in lists.values() if isinstance(items[0], dict) for record in items]
        return _add_parent_fields(records, fields) or [value]
    if sum(count_words(_get_text(record, source)) for record in records) <= count_words(own_text):
        return [value]
    list_name = next(iter(text_lists))
    if not any(map(is_sentence, [own_text] if is_outermost else fields.values())) and (
        is_outermost or own_text is None
    ):
        source.session.log_once(f"{source.name}: taking the records in {list_name!r} as the documents", logging.INFO)
        return _add_parent_fields(records, fields)
    option = f"{list_name}.{find_columns(records[0], get_text_names(source))[0]}"
    source.session.log_once(
        f"{source.name}: the texts in {list_name!r} are not read; --text-column {option!r} reads them"
    )
    return [value]


def _extract_keyed_records(fields: Fields, source: Source) -> list[Fields]:
    """Read an object of records by id, or of columns by row as pandas' `to_json` writes it."""
    values = list(fields.values())
    if not all(isinstance(value, dict) for value in values):
        return []
    if all(_get_text(value, source) is not None for value in values):
        return [{"id": key} | value for key, value in fields.items()]
    if find_columns(fields, get_text_names(source)) and all(value.keys() == values[0].keys() for value in values):
        return [{name: column[row] for name, column in fields.items()} for row in values[0]]
    return []


def _add_parent_fields(records: list[Any], parent: Fields) -> list[Any]:
    """The enclosing object's date may be that of a search, so it is copied as `parent.date` and not used unasked."""
    parent = {name.partition(".$")[0]: value for name, value in parent.items()}  # MongoDB's `date.$date`
    names = find_columns(parent, ID_NAMES | DATE_NAMES)
    inherited = {f"parent.{name}": parent[name] for name in names if isinstance(parent[name], str | int)}
    return [record | inherited if isinstance(record, dict) else record for record in records]


def _join_paragraphs(fields: Fields, source: Source) -> Fields | None:
    """Make one record of `{"id": 7, "paragraphs": [{"text": ...}, ...]}`. Paragraphs with more fields stay records."""
    for name in find_columns(fields, _PARAGRAPH_NAMES):
        paragraphs = fields[name] if isinstance(fields[name], list) else []
        texts = [paragraph if isinstance(paragraph, str) else _get_text(paragraph, source) for paragraph in paragraphs]
        if any(texts) and (isinstance(paragraphs[0], str) or find_columns(fields, ID_NAMES | DATE_NAMES)):
            others = {key: value for key, value in fields.items() if key != name}
            return others | {source.text_column or "text": "\n\n".join(filter(None, texts))}
    return None


def _unwrap_mongodb_types(value: Any) -> Any:
    """MongoDB exports a date as `{"$date": "2024-03-05T10:00:00Z"}`."""
    if not isinstance(value, dict):
        return value
    if len(value) == 1 and not _MONGODB_TYPES.isdisjoint(value):
        return _unwrap_mongodb_types(*value.values())
    return {name: _unwrap_mongodb_types(item) for name, item in value.items()}


def _create_item(value: Any, source: Source, location: str, keep_nesting: bool = False) -> Item:
    try:
        encoded = msgspec.json.encode(value)
    except UnicodeError:
        text = json.dumps(value, ensure_ascii=False)
        if _UNDECODED_BYTE.search(text):
            return source.make_encoding_error(location)
        value = json.loads(encoded := _SURROGATE.sub("\ufffd", text).encode())  # a text truncated inside an emoji
    if isinstance(value, str):
        return Record({"text": value}, location)
    if not isinstance(value, dict):
        return FormatError(f"{location}: not a document, which in JSON is an object with a text field")
    if schema.is_analysed(value):
        return _decode_analysed(encoded.decode(), location) or FormatError(f"{location}: not a document")
    fields = {name: _unwrap_mongodb_types(item) for name, item in value.items()}
    if isinstance(fields.get("meta"), dict) and fields["meta"].keys().isdisjoint(fields):
        fields |= fields.pop("meta")
    has_dotted_option = "." in f"{source.id_column}{source.date_column}"
    is_nested = keep_nesting and _get_text(fields, source) is not None and not has_dotted_option
    return Record(fields if is_nested else flatten_fields(fields), location)


def _decode_analysed(line: str, location: str) -> Document | FormatError | None:
    """Decode papeles' own output, or return None if `line` is something else."""
    try:
        fields = msgspec.json.decode(line, type=dict[str, msgspec.Raw])
        return schema.decode(line, fields, location) if schema.is_analysed(fields) else None
    except FormatError as error:
        return error
    except msgspec.DecodeError, UnicodeError, RecursionError:
        return None
