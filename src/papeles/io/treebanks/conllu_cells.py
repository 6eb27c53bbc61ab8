"""CoNLL-U's columns, and the `name=value|name=value` items of its last ones."""

from collections.abc import Iterator

from papeles.document import Sentence
from papeles.syntax.source_annotations import EMPTY_NODE

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC, SENSE, ROLES = range(12)
NAMES = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()
UNANNOTATED = "# annotated = no"  # UD has no way to omit a tree, so such a sentence has a flat one

type Cells = list[str]


def split_items(cell: str) -> list[str]:
    return [] if cell == "_" else cell.split("|")


def get_value(cell: str, name: str) -> str:
    """Return what follows `name=` in `cell`, or an empty string."""
    if name not in cell:
        return ""
    return next((item[len(name) + 1 :] for item in split_items(cell) if item.startswith(f"{name}=")), "")


def get_values(cell: str, name: str) -> list[str]:
    return value.split(",") if (value := get_value(cell, name)) else []


def add_value(cells: Cells, column: int, prefix: str, value: str) -> None:
    """Append `value` to the item that starts with `prefix`, or add a new item if there is none."""
    cell = cells[column]
    if cell == "_":
        cells[column] = prefix + value
    elif prefix and (start := f"|{cell}".find(f"|{prefix}")) >= 0:
        item, separator, rest = cell[start:].partition("|")
        cells[column] = f"{cell[:start]}{item},{value}{separator}{rest}"
    else:
        cells[column] = f"{cell}|{prefix}{value}"


def set_item(cells: Cells, item: str) -> None:
    """Add `item` to MISC, unless it is there."""
    if item not in cells[MISC]:
        add_value(cells, MISC, "", item)


def parse_word_number(text: str, word_count: int) -> int | None:
    """Return the number in `text` if it is between 1 and `word_count`, and otherwise None."""
    return int(text) if text.isdecimal() and len(text) < 9 and 1 <= int(text) <= word_count else None


def iter_empty_nodes(sentence: Sentence) -> Iterator[tuple[int, Cells]]:
    """Yield the number of words before each empty node that `sentence` was read with, and the node's cells."""
    return ((word_count, note.split("\t")) for word_count, note in sentence.notes if EMPTY_NODE.match(note))
