"""`papeles tune`, `papeles explain` and `papeles combine`."""

import json
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from papeles.batch.overwrite import check_replaceable
from papeles.cli.parse import get_output_format
from papeles.cli.shared import (
    Corpora,
    Encoding,
    From,
    InputReader,
    Output,
    Overwrite,
    Seed,
    TagChoice,
    To,
    guard_output,
    log,
)
from papeles.document import Document, Sentence
from papeles.errors import PapelesError
from papeles.files import atomic_write
from papeles.io.common import WriterOptions, get_sentences
from papeles.io.inputs import Inputs, ReadOptions
from papeles.io.registry import writer
from papeles.progress import show_progress


def tune(
    corpora: Corpora,
    output: Output = None,
    overwrite: Overwrite = False,
    classifier: Annotated[
        Literal["dep", "dir", "mod"], typer.Option(help="Which of paper 1's classifiers to tune.")
    ] = "dir",
    task: Annotated[Literal["joint", "syntax", "roles"], typer.Option()] = "joint",
    tags: TagChoice = "gold",
    seed: Seed = 0,
    source_format: From = None,
    encoding: Encoding = None,
) -> None:
    """Search the k-NN settings by wrapped progressive sampling, for `train memory --settings`."""
    from papeles.learners import tuning
    from papeles.systems.memory.classifiers import EncodedCorpus
    from papeles.systems.memory.settings import MemorySettings
    from papeles.systems.memory.system import select_tags
    from papeles.systems.requirements import check_trees

    guard_output(output, corpora)
    check_replaceable(output, "settings", overwrite)
    reader = InputReader()
    with show_progress():
        settings = MemorySettings(task=task, tags=tags, seed=seed)
        sentences = [
            select_tags(s, settings) for s in reader.read_sentences(corpora, ReadOptions(source_format, encoding))
        ]
        check_trees(sentences)
        best, rounds = tuning.tune_settings(
            *EncodedCorpus.from_sentences(sentences, settings).get_instances(classifier), seed
        )
    text = json.dumps(
        {"settings": {classifier: best._asdict()}, "task": task, "seed": seed, "rounds": [r._asdict() for r in rounds]},
        indent=2,
    )
    if output:
        with atomic_write(output) as stream:
            stream.write(text.encode() + b"\n")
        log.info("wrote %s: %s", output, best._asdict())
    else:
        print(text)
    reader.exit_if_skipped()


def _print_explanation(report: dict[str, Any], neighbour_count: int) -> None:
    from papeles.io.writers.terminal import make_printable

    fallback = "" if report["licensed"] else " (a fallback: C_dep did not license it)"
    lines = ["{text} ({token}) is {label} of {head_text} ({head})".format(**report) + fallback, "Constraints:"]
    lines += [
        f"\t{'satisfied' if c['satisfied'] else 'overruled'} {c['weight']:.2f} {c['kind']}: {c['constraint']}"
        for c in report["constraints"]
    ]
    lines.append(f"Nearest of {len(report['neighbours'])} training pairs, [dependent] and {{head}}:")
    lines += [
        "\tdistance {distance:.4f}, vote {vote:.2f} for {label}: {sentence}".format(**n)
        for n in report["neighbours"][:neighbour_count]
    ]
    print(*("  " * line.startswith("\t") + make_printable(line.lstrip("\t")) for line in lines), "", sep="\n")


def explain(
    model: Annotated[Path, typer.Option(help="A memory model.")],
    path: Annotated[Path | None, typer.Argument(metavar="[INPUT]")] = None,
    text: Annotated[str | None, typer.Option(help="Explain this text.")] = None,
    sentence: Annotated[int, typer.Option(min=1, help="Which sentence of the input.")] = 1,
    token: Annotated[str | None, typer.Option(help="A token's number or text. Default: every token.")] = None,
    neighbours: Annotated[int, typer.Option(min=0, help="How many to print.")] = 9,
    as_json: Annotated[bool, typer.Option("--json", help="Give all the neighbours, as JSON.")] = False,
    source_format: From = None,
    encoding: Encoding = None,
) -> None:
    """Show why a memory model chose an arc or role."""
    from papeles import load
    from papeles.systems.memory import explanation
    from papeles.systems.memory.system import MemorySystem

    pipeline = load(model)
    if not isinstance(pipeline.system, MemorySystem):
        raise PapelesError(f"{model} is not a memory model; only those store their training examples")
    if (path is None) == (text is None):
        raise PapelesError("give either an input or --text")
    with Inputs([path] if path else [], ReadOptions(source_format, encoding)) as inputs:
        documents = inputs.documents() if path else [Document(text or "")]
        sentences = chain.from_iterable(map(pipeline.system_stage.prepare_input, documents))
        selected = next(islice(sentences, sentence - 1, None), None)
    if selected is None:
        raise PapelesError(f"the input has no sentence {sentence}")
    numbers = [
        n
        for n, t in enumerate(selected.tokens, 1)
        if token is None or (token == str(n) if token.isdecimal() else token in (t.text, t.form))
    ]
    if not numbers:
        raise PapelesError(f"no token {token!r} among: {' '.join(t.form for t in selected.tokens)}")
    reports = explanation.explain_arcs(pipeline.system, selected, numbers)
    if as_json:
        print(json.dumps(reports, indent=2))
    for report in [] if as_json else reports:
        _print_explanation(report, neighbours)


def _read_documents(path: Path) -> list[Document]:
    with Inputs([path]) as inputs:
        return list(inputs.documents())


def _list_sentences(documents: list[Document]) -> list[Sentence]:
    return [sentence for document in documents for sentence in get_sentences(document)]


def combine(
    paths: Annotated[
        list[Path], typer.Argument(metavar="OUTPUT...", help="Each system's output on the same tokens, the best first.")
    ],
    gold: Annotated[
        Path | None, typer.Option(metavar="CORPUS", help="Held-out sentences to learn the combination on.")
    ] = None,
    on_gold: Annotated[
        list[Path] | None, typer.Option(metavar="OUTPUT", help="Each system's output on --gold, in the same order.")
    ] = None,
    votes: Annotated[
        int | None, typer.Option(min=1, help="Without --gold: the votes that an argument needs. Default: half.")
    ] = None,
    to: To = None,
    output: Output = None,
    overwrite: Overwrite = False,
) -> None:
    """Pool several systems' roles into one consistent set."""
    from msgspec.structs import replace

    from papeles.batch.output import open_sink
    from papeles.components.sentence_stages import run_sentence_stages
    from papeles.events.columns import infer_fields
    from papeles.systems.stack import pooling

    if len(on_gold or ()) != (len(paths) if gold else 0):
        raise PapelesError("--gold needs an --on-gold for each system, and --on-gold needs --gold")
    guard_output(output, paths, [gold], on_gold)
    check_replaceable(output, get_output_format(to, output, "conll09"), overwrite)
    documents = _read_documents(paths[0])
    output_writer = writer(
        get_output_format(to, output, "conll09"),
        WriterOptions(meta=infer_fields(document.meta for document in documents)),
    )
    combiner = gold and pooling.learn_combiner(
        _list_sentences(_read_documents(gold)), [_list_sentences(_read_documents(path)) for path in on_gold or ()]
    )
    combined = pooling.combine_outputs(
        [_list_sentences(documents), *(_list_sentences(_read_documents(path)) for path in paths[1:])],
        combiner or votes or (len(paths) + 1) // 2,
    )
    regrouped = (
        replace(document, sentences=tuple(islice(combined, len(document.sentences))), model="combination")
        for document in documents
    )
    with open_sink(output, output_writer) as sink:
        sink.stream.writelines(output_writer.render_file(map(run_sentence_stages, regrouped)))
