"""Reference labels: for each verb of a document, its named participants, its source and its factuality, as offsets."""

import codecs
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from papeles.document import Document
from papeles.errors import FormatError
from papeles.io.inputs import Inputs, ReadOptions

UNKNOWN_SOURCE = 0
REFERENCE_SUFFIX, DOCUMENTS_SUFFIX = ".reference.jsonl", ".documents.jsonl"

type Alternatives = list[list[int]]  # each a set of entity ids that is a right answer, the best first


class ReferenceEntity(Struct):
    id: int
    type: Literal["person", "organization", "location", "description"]
    names: list[tuple[int, int]]  # the offsets of one occurrence of each name


class ReferenceEvent(Struct):
    start: int
    end: int
    who: Alternatives = msgspec.field(default_factory=lambda: [[]])
    whom: Alternatives = msgspec.field(default_factory=lambda: [[]])
    said_by: Alternatives = msgspec.field(default_factory=lambda: [[]])
    factuality: list[Literal["asserted", "denied", "alleged", "planned", "uncertain"]] = []
    is_verb: bool = True  # false if the word names no event


class Reference(Struct):
    id: str | int
    entities: list[ReferenceEntity]
    events: list[ReferenceEvent]


def iter_references(path: Path) -> Iterator[Reference]:
    with path.open("rb") as lines:
        for line_number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    yield msgspec.json.decode(line.removeprefix(codecs.BOM_UTF8), type=Reference)
            except msgspec.DecodeError as error:
                raise FormatError(f"{path}:{line_number}: not a record of reference labels: {error}") from error


def check_reference(reference: Reference, document: Document) -> None:
    """Refuse labels that cannot be those of `document`."""
    spans = [span for entity in reference.entities for span in entity.names]
    spans += [(event.start, event.end) for event in reference.events]
    if outside := [span for span in spans if not 0 <= span[0] < span[1] <= len(document.text)]:
        raise FormatError(f"reference {reference.id!r}: the offsets {outside[0]} are outside its document's text")
    used = {n for event in reference.events for ids in (*event.who, *event.whom, *event.said_by) for n in ids}
    if missing := used - {UNKNOWN_SOURCE, *(entity.id for entity in reference.entities)}:
        raise FormatError(f"reference {reference.id!r}: an event refers to entity {min(missing)}, which is not listed")


def pair_references(references: list[Reference], documents: list[Document]) -> list[tuple[Document, Reference]]:
    """Pair each reference with the document that has its id."""
    by_id = {str(document.id): document for document in documents}
    pairs = []
    for reference in references:
        if (document := by_id.get(str(reference.id))) is None:
            raise FormatError(f"reference {reference.id!r}: no document has this id")
        check_reference(reference, document)
        pairs.append((document, reference))
    return pairs


def is_reference_file(path: Path) -> bool:
    return path.name.lower().endswith(REFERENCE_SUFFIX)


def read_all_documents(path: Path) -> list[Document]:
    def refuse(error: FormatError) -> None:
        raise error

    with Inputs([path], ReadOptions()) as inputs:
        return list(inputs.documents(refuse))


def read_labelled_documents(path: Path) -> list[tuple[Document, Reference]]:
    """Pair the labels in `NAME.reference.jsonl` with the raw texts in `NAME.documents.jsonl`."""
    documents_path = path.with_name(path.name[: -len(REFERENCE_SUFFIX)] + DOCUMENTS_SUFFIX)
    if not documents_path.exists():
        raise FormatError(f"{path}: its texts should be in {documents_path}, which does not exist")
    return pair_references(list(iter_references(path)), read_all_documents(documents_path))
