"""`papeles experiment`."""

import re
from pathlib import Path
from typing import Annotated, Literal

import typer

from papeles.cli.shared import (
    Corpora,
    Dev,
    Encoding,
    From,
    InputReader,
    Rounds,
    Seed,
    TagChoice,
    TunedSettings,
    VerbLexicon,
    guard_output,
    log,
)
from papeles.io.inputs import ReadOptions
from papeles.progress import show_progress

app = typer.Typer(
    no_args_is_help=True, help="Repeat a paper's study. The same command resumes a stopped one.", rich_markup_mode=None
)
TestCorpora = Annotated[list[Path], typer.Option(metavar="CORPUS", help="The sentences to score. Repeatable.")]
OutputDirectory = Annotated[
    Path, typer.Option("-o", "--output", metavar="DIRECTORY", help="For the tables, plots and finished steps.")
]


@app.command()
def joint_vs_disjoint(
    corpora: Corpora,
    test: TestCorpora,
    output: OutputDirectory,
    sentences: Annotated[
        int | None, typer.Option(min=1, help="Use only this many training and test sentences.")
    ] = None,
    every: Annotated[
        int, typer.Option(min=1, help="Score curves and predicted tags on one test sentence in this many.")
    ] = 4,
    settings: TunedSettings = None,
    tags: TagChoice = "gold",
    seed: Seed = 0,
    source_format: From = None,
    encoding: Encoding = None,
) -> None:
    """Paper 1: compare learning syntax and roles together with learning each alone."""
    from papeles.experiments.joint_vs_disjoint import run_experiment
    from papeles.systems.memory.settings import MemorySettings, read_tuned_settings

    guard_output(output, corpora, test, settings, is_directory=True)
    reader, options = InputReader(), ReadOptions(source_format, encoding)
    memory_settings = MemorySettings(tags=tags, seed=seed, **read_tuned_settings(settings or ()))
    with show_progress():
        training, test_sentences = (reader.read_sentences(paths, options)[:sentences] for paths in (corpora, test))
        run_experiment(training, test_sentences, output, memory_settings, every)
    log.info("wrote %s", output / "results.md")
    reader.exit_if_skipped()


@app.command()
def stacking(
    corpora: Corpora,
    test: TestCorpora,
    output: OutputDirectory,
    dev: Dev = None,
    words: Annotated[int, typer.Option(min=1, help="The training size.")] = 90_000,
    in_domain: Annotated[
        str, typer.Option(metavar="REGEX", help="Matches in-domain documents: their paths, or their ids.")
    ] = r"CESS-CAS?T-AA?\b",
    model1_features: Annotated[
        Literal["ours", "paper"], typer.Option(help="The paper's Model 1 sees less of the clause than ours.")
    ] = "ours",
    rounds: Rounds = None,
    lexicon: VerbLexicon = None,
    seed: Seed = 0,
    source_format: From = None,
    encoding: Encoding = None,
) -> None:
    """Paper 2: measure what re-ranking and combination each add."""
    from papeles.experiments.stacking import StackingSettings, run_experiment
    from papeles.io.treebanks.ancora_verb import read_verb_lexicon

    try:
        re.compile(in_domain)
    except re.error as error:
        raise typer.BadParameter(str(error), param_hint="--in-domain") from error
    guard_output(output, corpora, test, dev, [lexicon], is_directory=True)
    reader, options = InputReader(), ReadOptions(source_format, encoding)
    verb_lexicon = read_verb_lexicon(lexicon) if lexicon else None
    settings = StackingSettings(words, in_domain, rounds, verb_lexicon, seed, model1_features == "paper")
    with show_progress():
        training, test_documents, dev_documents = (
            reader.read_treebank(paths, options) for paths in (corpora, test, dev)
        )
        run_experiment(training, test_documents, dev_documents, output, settings)
    log.info("wrote %s", output / "results.md")
    reader.exit_if_skipped()
