"""`papeles convert --annotations-from`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from papeles.batch.counts import DocumentCounts
from papeles.cli.shared import log
from papeles.document import Document
from papeles.errors import PapelesError
from papeles.io.inputs import Inputs, ReadOptions
from papeles.progress import track_progress

AnnotationsFrom = Annotated[
    Path | None,
    typer.Option(
        metavar="UD.conllu",
        exists=True,
        help="Write this UD AnCora file's documents, roles, names and chains, with the input's trees.",
    ),
]


def project_annotations(treebank: Inputs, source_path: Path, counts: DocumentCounts) -> Iterator[Document]:
    """Yield the documents of `source_path` on the trees of `treebank`, and log what could not be aligned.

    A damaged treebank file is only a warning: its sentences are counted among those that could not be aligned.
    """
    from papeles.io.treebanks.projection.documents import Projector

    with Inputs([source_path], ReadOptions("conllu")) as inputs:
        source_documents = list(inputs.documents())
    trees = treebank.documents(lambda error: log.warning("no trees from %s", error))
    projector = Projector(track_progress(trees, "Reading"))
    if not projector.index.sentences:
        raise PapelesError("--annotations-from needs constituent trees as the input, such as CESS-Cat's")
    for document in projector.project_documents(source_documents):
        counts.read += 1
        yield document
    if not counts.read:
        raise PapelesError(f"no sentence of {source_path} is in the treebank; they must be the same corpus")
    log.info("%s", projector.counts)
