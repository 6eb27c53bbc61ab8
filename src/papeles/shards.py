"""Group a stream of documents into shards of about equal work. No document is divided between two."""

from collections.abc import Callable, Iterable, Iterator

from papeles.document import Document
from papeles.errors import MAX_DOCUMENT_CHARACTERS, FormatError

SHARD_CHARACTERS = 80_000
_ITEM_COST = 100  # in characters, so that empty documents fill a shard too

type Shard = list[Document]


def group_by_size[Item](items: Iterable[Item], get_size: Callable[[Item], int]) -> Iterator[list[Item]]:
    group: list[Item] = []
    size = 0
    for item in items:
        group.append(item)
        size += get_size(item) + _ITEM_COST
        if size >= SHARD_CHARACTERS:
            yield group
            group, size = [], 0
    if group:
        yield group


def _get_checked_length(document: Document) -> int:
    if len(document.text) > MAX_DOCUMENT_CHARACTERS:
        raise FormatError(f"a document may have up to {MAX_DOCUMENT_CHARACTERS:,} characters; split this one")
    return len(document.text)


def iter_shards(documents: Iterable[Document]) -> Iterator[Shard]:
    return group_by_size(documents, _get_checked_length)
