"""Edit a text while keeping its offsets into the original, and move annotations between the two."""

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple, get_args

from msgspec import Struct
from msgspec.structs import fields, replace

from papeles.document import Sentence

type Span = tuple[int, int]
type Edit = tuple[int, int, str]  # start, end and replacement


class MappedText(NamedTuple):
    """An edited text, with each character's start and end in the original. Both are None if nothing was edited."""

    text: str
    starts: Sequence[int] | None = None
    ends: Sequence[int] | None = None

    def apply_edits(self, edits: Iterable[Edit]) -> MappedText:
        """Apply `edits`, which must be in order and must not overlap."""
        old_starts = range(len(self.text)) if self.starts is None else self.starts
        old_ends = range(1, len(self.text) + 1) if self.ends is None else self.ends
        pieces, starts, ends, position = [], array("i"), array("i"), 0

        def copy_until(end: int) -> None:
            pieces.append(self.text[position:end])
            starts.extend(old_starts[position:end])
            ends.extend(old_ends[position:end])

        for start, end, replacement in edits:
            copy_until(start)
            pieces.append(replacement)
            starts.extend([old_starts[start]] * len(replacement))
            ends.extend([old_ends[end - 1]] * len(replacement))
            position = end
        if not pieces:
            return self
        copy_until(len(self.text))
        return MappedText("".join(pieces), starts, ends)

    def to_original(self, start: int, end: int) -> Span:
        """Map a span of `text` to the original. An empty span stays empty."""
        if not self.starts or not self.ends:
            return start, end
        if start < end:
            return self.starts[start], self.ends[end - 1]
        offset = self.starts[start] if start < len(self.starts) else self.ends[-1]
        return offset, offset

    def from_original(self, start: int, end: int) -> Span:
        """Map a span of the original to `text`."""
        if self.starts is None or self.ends is None:
            return start, end
        mapped_start = bisect_right(self.ends, start)
        return mapped_start, max(mapped_start, bisect_left(self.starts, end))

    def to_original_spans(self, spans: list[Span]) -> list[Span]:
        return spans if self.starts is None else [self.to_original(start, end) for start, end in spans]


def _holds_spans(annotation: Any, ancestors: tuple[type, ...] = ()) -> bool:
    if not (isinstance(annotation, type) and issubclass(annotation, Struct)):
        return any(_holds_spans(argument, ancestors) for argument in get_args(annotation))
    return annotation not in ancestors and any(
        field.name == "start" or _holds_spans(field.type, (*ancestors, annotation)) for field in fields(annotation)
    )


@cache
def _get_nested_fields(struct_type: type[Struct]) -> tuple[str, ...]:
    """Return the fields that may hold a struct with offsets, or a tuple of such structs."""
    return tuple(field.name for field in fields(struct_type) if _holds_spans(field.type))


def map_structs[Item: Struct](item: Item, get_changes: Callable[[Any], dict[str, Any]]) -> Item:
    """Copy `item` and every struct with offsets inside it, replacing the fields that `get_changes` returns for each."""
    changes = get_changes(item)
    for name in _get_nested_fields(type(item)):
        if isinstance(value := getattr(item, name), Struct):
            changes[name] = map_structs(value, get_changes)
        elif value:
            changes[name] = tuple([map_structs(child, get_changes) for child in value])
    return replace(item, **changes)


def map_spans[Item: Struct](item: Item, move: Callable[[int, int], Span], old_text: str, new_text: str) -> Item:
    """Move the `start` and `end` of `item`, and of every struct inside it, from `old_text` to `new_text`.

    A `text` field that was the slice of `old_text` at its span becomes the slice of `new_text`. Other fields are kept.
    """

    def get_changes(node: Any) -> dict[str, Any]:
        if getattr(node, "start", None) is None:
            return {}
        start, end = move(node.start, node.end)
        changes: dict[str, Any] = {"start": start} if type(node) is Sentence else {"start": start, "end": end}
        if old_text and getattr(node, "text", None) == old_text[node.start : node.end]:
            changes["text"] = new_text[start:end]
        return changes

    return map_structs(item, get_changes)


def shift_spans[Item: Struct](item: Item, distance: int) -> Item:
    """Add `distance` to every offset in `item`."""
    return map_spans(item, lambda start, end: (start + distance, end + distance), "", "") if distance else item
