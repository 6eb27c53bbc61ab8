"""The training data of the built-in models. docs/models.md says what the data directory must hold."""

from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

import papeles
from papeles.document import Document
from papeles.io.references import Reference, iter_references, pair_references, read_all_documents
from papeles.training.distillation import parse_references
from papeles.training.neural import add_languages

LABELS = Path(__file__).with_name("labels")
LANGUAGES = ("es", "ca")


class Corpora(NamedTuple):
    treebanks: list[Document]
    treebank_dev: list[Document]
    references: list[tuple[Document, Reference]]  # parsed by the current `fast`
    reference_dev: list[tuple[Document, Reference]]


def read_references(documents_path: Path, *reference_paths: Path) -> list[tuple[Document, Reference]]:
    """A later file adds events to those of an earlier one, and repeats its entities."""
    references: dict[str | int, Reference] = {}
    for reference in chain.from_iterable(map(iter_references, reference_paths)):
        earlier_events = references[reference.id].events if reference.id in references else []
        references[reference.id] = replace(reference, events=earlier_events + reference.events)
    return pair_references(list(references.values()), read_all_documents(documents_path))


def remove_senses(document: Document) -> Document:
    """UD has no senses, and its empty ones must not be learned as a class."""
    sentences = [replace(s, frames=tuple(replace(frame, sense=None) for frame in s.frames)) for s in document.sentences]
    return replace(document, sentences=tuple(sentences))


def read_corpora(data: Path) -> Corpora:
    labelled = data / "labelled-documents"
    label_paths = labelled / "train.reference.jsonl", LABELS / "nouns-train.reference.jsonl"
    references = read_references(labelled / "train.documents.jsonl", *label_paths)
    references += read_references(LABELS / "written.documents.jsonl", LABELS / "written.reference.jsonl")
    spanish = papeles.read_documents(data / "ancora-es/train", nouns=True)
    catalan = map(remove_senses, papeles.read_documents(data / "ancora-ca/train.jsonl"))
    return Corpora(
        add_languages([*spanish, *catalan], LANGUAGES),
        list(papeles.read_documents(data / "ancora-es/dev")),
        parse_references(references, None),
        read_references(labelled / "dev.documents.jsonl", labelled / "dev.reference.jsonl"),
    )


def is_written(document: Document) -> bool:
    """Return whether this is one of the short documents in `labels`, which training shows twice as often."""
    return str(document.id).startswith("written")
