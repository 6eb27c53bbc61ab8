"""Label raw documents with a teacher: its trees and roles, and its probability for every edge of the link graph."""

from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from papeles.document import Document
from papeles.io.references import Reference
from papeles.pipeline import Pipeline
from papeles.shards import iter_shards
from papeles.systems import open_system
from papeles.systems.base import System
from papeles.systems.linker import Linker
from papeles.systems.stage import SystemStage
from papeles.training.batches import Origin, TrainingDocument
from papeles.training.link_targets import SoftTargets

_MAX_CHARACTERS = 6000
_MAX_REHEARSED_DOCUMENTS = 300


def _split_text(document: Document) -> Iterator[Document]:
    """Cut a long text at line ends, into parts that fit in a training batch."""
    text, start = document.text, 0
    while start < len(text):
        end = start + _MAX_CHARACTERS
        if end < len(text):
            end = max(text.rfind("\n", start, end), text.rfind(". ", start, start + _MAX_CHARACTERS // 2)) + 1 or end
        yield Document(text[start:end], speaker=document.speaker)
        start = end


def label_documents(teacher: System, documents: Sequence[Document]) -> list[TrainingDocument]:
    stage, linker, labelled = SystemStage(teacher), Linker(teacher), []
    for shard in iter_shards(part for document in documents for part in _split_text(document)):
        for document, parses in zip(shard, stage(shard), strict=True):
            parses = [parse for parse in parses if parse.sentence.is_parsed]
            document = replace(document, sentences=tuple([parse.sentence for parse in parses]))
            if result := linker.predict(document, parses):
                targets = SoftTargets(
                    result[1].probabilities.astype(np.float16), result[1].factuality.astype(np.float16)
                )
                labelled.append(TrainingDocument(document, Origin.SILVER, targets))
    return labelled


def parse_references(
    references: Sequence[tuple[Document, Reference]], system: System | None
) -> list[tuple[Document, Reference]]:
    """Give labelled documents the trees of `system`, or of the built-in model, as the link model's input."""
    if not references:
        return []
    documents, labels = zip(*references, strict=True)
    return list(zip(Pipeline(system or open_system("fast")).pipe(documents), labels, strict=True))


def build_rehearsal_documents(start: System, documents: Sequence[TrainingDocument]) -> list[TrainingDocument]:
    """Keep a starting model from forgetting the half of its task that the new data does not teach.

    Its own trees stand in for those that reference labels lack, and its own links for those that a treebank lacks.
    """
    labelled = [item.document for item in documents if item.origin is Origin.LINKS_ONLY]
    rehearsal = [TrainingDocument(replace(document, entities=()), Origin.SILVER) for document in labelled]
    if "links" in start.file.parts and all(item.link_labels is None for item in documents):
        treebank = [item.document for item in documents if item.origin is Origin.TREEBANK]
        sample = treebank[:: 1 + len(treebank) // _MAX_REHEARSED_DOCUMENTS]
        texts = [Document(" ".join(s.text for s in document.sentences).replace("_", " ")) for document in sample]
        rehearsal += [item._replace(origin=Origin.LINKS_ONLY) for item in label_documents(start, texts)]
    return rehearsal
