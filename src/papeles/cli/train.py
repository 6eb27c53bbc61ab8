"""`papeles train` and `papeles split`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from papeles.batch.overwrite import check_replaceable
from papeles.cli.shared import (
    Corpora,
    Dev,
    Encoding,
    From,
    InputReader,
    ModelOutput,
    Overwrite,
    Rounds,
    Seed,
    TagChoice,
    TunedSettings,
    VerbLexicon,
    guard_output,
    log,
    save_model,
)
from papeles.cli.train_neural import neural
from papeles.io.inputs import ReadOptions
from papeles.progress import show_progress

app = typer.Typer(no_args_is_help=True, help="Train a model on a treebank.", rich_markup_mode=None)


def split(
    corpus: Annotated[Path, typer.Argument(help="AnCora-Es or CESS-Cat as downloaded.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A new folder.")],
) -> None:
    """Copy a corpus into the standard train, dev and test folders."""
    from papeles.io.treebanks.splitting import split_corpus

    counts = split_corpus(corpus, output)
    log.info("%s: %d train, %d dev and %d test documents", output, counts["train"], counts["dev"], counts["test"])
    if counts["mixed"]:
        log.info("%d files join documents of several parts, and are in %s", counts["mixed"], output / "mixed")


@app.command()
def memory(
    corpora: Corpora,
    output: ModelOutput,
    overwrite: Overwrite = False,
    task: Annotated[Literal["joint", "syntax", "roles"], typer.Option(help="What the labels hold.")] = "joint",
    dev: Dev = None,
    settings: TunedSettings = None,
    negatives: Annotated[float, typer.Option(min=0, help="Unrelated pairs kept for each arc.")] = 2.0,
    max_distance: Annotated[int, typer.Option(min=1, help="The longest arc that C_dep is asked about.")] = 20,
    tags: TagChoice = "gold",
    seed: Seed = 0,
    source_format: From = None,
    encoding: Encoding = None,
) -> None:
    """Joint parsing and role labelling with k-NN classifiers and constraint satisfaction."""
    from papeles.evaluation.statistics import score_dependencies
    from papeles.pipeline import Pipeline
    from papeles.systems.memory.settings import MemorySettings, read_tuned_settings
    from papeles.systems.memory.system import train

    guard_output(output, corpora, dev, settings)
    check_replaceable(output, "model", overwrite)
    chosen = MemorySettings(
        task=task,
        negatives=negatives,
        max_distance=max_distance,
        tags=tags,
        seed=seed,
        **read_tuned_settings(settings or ()),
    )
    reader, options = InputReader(), ReadOptions(source_format, encoding)
    with show_progress():
        system = train(reader.read_sentences(corpora, options), chosen, output.stem)
        if held_out := reader.read_sentences(dev, options):
            system.file.manifest.scores["dev"] = score_dependencies(
                held_out, Pipeline(system).label(held_out)
            ).compute_scores()
    save_model(system, output)
    reader.exit_if_skipped()


@app.command()
def stack(
    corpora: Corpora,
    output: ModelOutput,
    overwrite: Overwrite = False,
    dev: Dev = None,
    words: Annotated[int | None, typer.Option(min=1, help="Train on random documents with this many words.")] = None,
    rounds: Rounds = None,
    lexicon: VerbLexicon = None,
    seed: Seed = 0,
    source_format: From = None,
    encoding: Encoding = None,
) -> None:
    """Role labelling on given trees: two local models, re-ranking and combination."""
    from papeles.io.treebanks.ancora_verb import read_verb_lexicon
    from papeles.io.treebanks.splitting import sample_sentences
    from papeles.training.stack import train

    guard_output(output, corpora, dev, [lexicon])
    check_replaceable(output, "model", overwrite)
    reader, options, verbs = (
        InputReader(),
        ReadOptions(source_format, encoding),
        read_verb_lexicon(lexicon) if lexicon else None,
    )
    with show_progress():
        system = train(
            sample_sentences(reader.read_treebank(corpora, options), words, seed)
            if words
            else reader.read_sentences(corpora, options),
            reader.read_sentences(dev, options),
            rounds,
            verbs,
            output.stem,
        )
    save_model(system, output)
    reader.exit_if_skipped()


app.command()(neural)
