"""Options and input handling that several commands have."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from papeles.batch.counts import DocumentCounts
from papeles.document import Document, Sentence
from papeles.errors import FormatError, PapelesError
from papeles.files import check_writable
from papeles.io.common import get_sentences
from papeles.io.inputs import Inputs, ReadOptions
from papeles.io.registry import EXTENSIONS, READABLE, WRITABLE, get_extension
from papeles.io.treebanks.constituent_conversion import count_omitted_roles
from papeles.progress import track_progress

if TYPE_CHECKING:
    from papeles.systems.base import System

log = logging.getLogger("papeles")

ModelOutput = Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The model file to write.")]
Corpora = Annotated[list[Path], typer.Argument(metavar="CORPUS...", help="Treebank files or directories.")]
From = Annotated[
    str | None,
    typer.Option("--from", metavar="FORMAT", help=f"{', '.join(READABLE)}. Default: by extension or content."),
]
To = Annotated[
    str | None, typer.Option("--to", metavar="FORMAT", help=f"{', '.join(WRITABLE)}. Default: by the extension of -o.")
]
Output = Annotated[Path | None, typer.Option("-o", "--output", help="Default: standard output.")]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace the output file even if papeles did not write it.")
]
Encoding = Annotated[str | None, typer.Option(help="Default: UTF-8, UTF-16 or Windows-1252, whichever fits.")]
Dev = Annotated[list[Path] | None, typer.Option(metavar="CORPUS", help="Held-out sentences. Repeatable.")]
TunedSettings = Annotated[
    list[Path] | None, typer.Option(metavar="FILE", help="What `papeles tune` wrote. Repeatable.")
]
Rounds = Annotated[int | None, typer.Option(min=1, help="Rounds of boosting. Default: chosen on held-out data.")]
VerbLexicon = Annotated[
    Path | None, typer.Option(metavar="DIRECTORY", help="AnCora-Verb. Default: induced from the corpus.")
]
TagChoice = Annotated[
    Literal["gold", "predicted"], typer.Option(help="Which tags and lemmas to take from a CoNLL-2009 file with both.")
]
Seed = Annotated[int, typer.Option(min=0)]


def guard_output(output: Path | None, *inputs: Iterable[Path | None] | None, is_directory: bool = False) -> None:
    """Refuse, before any work, an output that cannot be written or that would replace or join the command's inputs."""
    if output is None:
        return
    if not is_directory:
        check_writable(output)
    elif output.is_file():
        raise PapelesError(f"{output} is a file; name a directory to write in")
    for path in (path for paths in inputs for path in paths or () if path and path.exists()):
        if output.exists() and output.samefile(path) and not output.is_char_device():
            raise PapelesError(f"{output} is also an input; write somewhere else")
        is_readable = is_directory or (output.exists() and get_extension(output) in EXTENSIONS)
        if is_readable and path.resolve() in output.resolve().parents:
            raise PapelesError(f"{output} is also an input, being inside {path}; write outside any input directory")


class InputReader:
    """Counts the documents that are read, logs each bad one as it is skipped, and sets the exit status."""

    def __init__(self) -> None:
        self.counts = DocumentCounts()

    def skip(self, error: FormatError) -> None:
        self.counts.read += 1
        self.counts.skip(error)

    def iter_documents(self, inputs: Inputs) -> Iterator[Document]:
        skipped_before, has_documents = self.counts.skipped, False
        for document in inputs.documents(self.skip):
            has_documents = True
            self.counts.read += 1
            yield document
        if self.counts.skipped > skipped_before and not has_documents:
            raise PapelesError("no document could be read")

    def read_treebank(self, paths: Sequence[Path] | None, options: ReadOptions | None = None) -> list[Document]:
        with Inputs(paths or (), options) as inputs:
            return [
                document
                for document in track_progress(self.iter_documents(inputs), "Reading")
                if get_sentences(document)
            ]

    def read_sentences(self, paths: Sequence[Path] | None, options: ReadOptions | None = None) -> list[Sentence]:
        sentences = [s for document in self.read_treebank(paths, options) for s in get_sentences(document)]
        report_left_out(sum(map(count_omitted_roles, sentences)))
        return sentences

    def exit_if_skipped(self) -> None:
        if count := self.counts.skipped:
            log.warning("finished, but skipped %d bad document%s", count, "s" * (count > 1))
            raise typer.Exit(1)


def report_counts(counts: DocumentCounts) -> None:
    """Log a run's closing line, and exit with status 1 if it skipped any document."""
    sys.stdout.flush()
    log.info("%s", counts)
    if counts.skipped:
        raise typer.Exit(1)


def report_left_out(count: int) -> None:
    if count:
        log.info("left out %d arguments of nouns and other words that are not predicates", count)


def save_model(system: System, output: Path) -> None:
    if scores := system.file.manifest.scores.get("dev"):
        shown = [
            f"{name} {scores[name]}" for name in ("las", "argument_f1", "semantic_f1", "span_f1") if name in scores
        ]
        log.info("on dev: %s", ", ".join(shown))
    system.save(output)
    log.info("wrote %s, from %d sentences", output, system.file.manifest.corpus.sentences)
