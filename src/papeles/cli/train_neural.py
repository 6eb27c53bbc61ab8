"""`papeles train neural`."""

import shutil
from pathlib import Path
from typing import Annotated, Literal

import typer
from msgspec.structs import replace

from papeles.batch.overwrite import check_replaceable
from papeles.cli.shared import (
    Corpora,
    Dev,
    Encoding,
    From,
    InputReader,
    ModelOutput,
    Overwrite,
    Seed,
    guard_output,
    save_model,
)
from papeles.errors import PapelesError, require
from papeles.files import atomic_write
from papeles.io.common import WriterOptions
from papeles.io.inputs import Inputs, ReadOptions
from papeles.io.registry import writer
from papeles.progress import show_progress


def neural(
    corpora: Corpora,
    output: ModelOutput,
    overwrite: Overwrite = False,
    dev: Dev = None,
    size: Annotated[Literal["fast", "large"], typer.Option(help="large runs on a pretrained encoder.")] = "fast",
    silver: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Text that a stronger model labelled. Repeatable.")
    ] = None,
    unlabelled: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Raw text for --teacher to label. Repeatable.")
    ] = None,
    teacher: Annotated[
        str,
        typer.Option(metavar="MODEL", help="The model whose trees, roles and links are distilled from --unlabelled."),
    ] = "large",
    start: Annotated[
        str | None, typer.Option("--start-from", metavar="MODEL", help="Start from fast, large or a neural model file.")
    ] = None,
    pretrained: Annotated[
        str | None, typer.Option(metavar="NAME", help="A hub name, a folder, or none. Default: XLM-R base.")
    ] = None,
    languages: Annotated[
        str, typer.Option(metavar="CODES", help="Such as es,ca: tag sentences with these, and refuse others.")
    ] = "",
    epochs: Annotated[int | None, typer.Option(min=1)] = None,
    adapted_epochs: Annotated[
        int | None, typer.Option(min=0, help="For large: the last epochs, in which the encoder learns too. Default: 4.")
    ] = None,
    checkpoints: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Default: MODEL.checkpoints, removed on success.")
    ] = None,
    completed: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write the sentences that had no roles, with the new model's, as JSON Lines."
        ),
    ] = None,
    seed: Seed = 0,
    source_format: From = None,
    encoding: Encoding = None,
) -> None:
    """One network for tokens, tags, trees, roles and links. The same command resumes a stopped run.

    A corpus or --dev file named NAME.reference.jsonl holds reference labels for the texts in NAME.documents.jsonl.
    """
    require("torch", "train")
    require("onnx", "train")
    from papeles.io.references import is_reference_file, read_labelled_documents
    from papeles.systems import open_system
    from papeles.systems.neural.settings import get_continuation_settings, get_preset
    from papeles.systems.neural.system import NeuralSystem
    from papeles.training import calibration, distillation
    from papeles.training.neural import add_languages, gather_documents, list_sentences, train

    guard_output(output, corpora, dev, silver, unlabelled)
    check_replaceable(output, "model", overwrite)
    guard_output(completed, corpora, dev, silver, unlabelled)
    check_replaceable(completed, "jsonl", overwrite)
    if completed and completed.resolve() == output.resolve():
        raise PapelesError(f"--completed and -o both name {output}")
    earlier = open_system(start) if start else None
    if earlier is not None and (not isinstance(earlier, NeuralSystem) or pretrained or languages or adapted_epochs):
        raise PapelesError("--start-from takes a neural model, and keeps its size, languages and encoder")
    settings = get_continuation_settings(earlier.settings) if earlier else get_preset(size, pretrained)
    codes = tuple(languages.lower().replace(",", " ").split()) or settings.languages
    settings = replace(settings, name=output.stem, languages=codes, epochs=epochs or settings.epochs, seed=seed)
    if adapted_epochs is not None:
        if adapted_epochs and not settings.encoder:
            raise PapelesError("--adapted-epochs needs an encoder to adapt: use --size large")
        settings = replace(settings, adapted_epochs=adapted_epochs)
    if not earlier and all(map(is_reference_file, corpora)):
        raise PapelesError("reference labels have no trees; add a treebank, or pass --start-from fast")

    reader, options = InputReader(), ReadOptions(source_format, encoding)
    directory = checkpoints or output.with_name(f"{output.name}.checkpoints")
    with show_progress():
        corpus, dev_corpus = (
            reader.read_treebank([path for path in paths if not is_reference_file(path)], options)
            for paths in (corpora, dev or [])
        )
        references, dev_references = (
            [pair for path in filter(is_reference_file, paths) for pair in read_labelled_documents(path)]
            for paths in (corpora, dev or [])
        )
        corpus, references = add_languages(corpus, codes), distillation.parse_references(references, earlier)
        documents = gather_documents(corpus, settings, reader.read_treebank(silver, None), references)
        if unlabelled:
            with Inputs(unlabelled, None) as inputs:
                documents += distillation.label_documents(open_system(teacher), list(reader.iter_documents(inputs)))
        if earlier:
            documents += distillation.build_rehearsal_documents(earlier, documents)
        system = train(documents, directory, settings, earlier.file if earlier else None)
        if dev_corpus:
            calibration.calibrate_arguments(system, list_sentences(dev_corpus))
        if dev_references and system.link_model:
            calibration.calibrate_links(system, dev_references)
        save_model(system, output)
        if completed:
            with atomic_write(completed) as stream:
                stream.writelines(writer("jsonl", WriterOptions()).render_file(system.complete_treebank(corpus)))
    if not checkpoints:
        shutil.rmtree(directory)
    reader.exit_if_skipped()
