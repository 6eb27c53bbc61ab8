"""`papeles evaluate`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from papeles.cli.shared import Encoding, From
from papeles.errors import PapelesError
from papeles.io.inputs import ReadOptions

_SHOWN = {
    "sentence_f1": "Sentences",
    "token_f1": "Tokens",
    "word_f1": "Words",
    "tag_f1": "Tags",
    "feature_f1": "Features",
    "lemma_f1": "Lemmas",
    "las": "Labelled attachment (LAS)",
    "uas": "Unlabelled attachment (UAS)",
    "label_accuracy": "Label accuracy",
    "semantic_f1": "Semantic F1 (roles and senses)",
    "argument_f1": "Argument F1 (roles alone)",
    "macro_f1": "Macro F1",
    "span_precision": "Span precision",
    "span_recall": "Span recall",
    "span_f1": "Span F1",
    "name_f1": "Names",
    "conll_f1": "Coreference (CoNLL F1)",
}


def evaluate(
    gold: Path,
    predicted: Annotated[Path | None, typer.Argument(metavar="[PREDICTED]")] = None,
    model: Annotated[
        str | None, typer.Option(help="In place of PREDICTED: parse the gold file's raw text with this model.")
    ] = None,
    against: Annotated[
        Path | None, typer.Option(metavar="OTHER", help="Another system's output, for a paired test.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Give every figure, as JSON.")] = False,
    punctuation: Annotated[bool, typer.Option(help="Count punctuation in attachment scores.")] = True,
    elliptic: Annotated[bool, typer.Option(help="Count elliptic subjects in span scores.")] = True,
    source_format: From = None,
    encoding: Encoding = None,
) -> None:
    """Score predictions as the CoNLL-2009, CoNLL-2005 and UD scorers do, with 95% intervals.

    If GOLD is named NAME.reference.jsonl, score the event table against those reference labels.
    """
    from rich.console import Console
    from rich.table import Table

    from papeles import load
    from papeles.evaluation import report
    from papeles.io.references import is_reference_file

    if (predicted is None) == (model is None):
        raise PapelesError("give either a file of predictions, or --model to parse the gold file's raw text")
    if is_reference_file(gold):
        if against:
            raise PapelesError("--against needs a treebank as the gold file")
        return _evaluate_references(gold, predicted, model, as_json)
    system = predicted or load(model or "", layers="entities,attribution").pipe
    figures = report.evaluate(
        gold, system, against, report.ScoringPolicy(punctuation, elliptic), ReadOptions(source_format, encoding)
    )
    if as_json:
        print(json.dumps(figures, indent=2))
        return
    table = Table("Measure", "Score", "95% interval", *(["Other", "Lead", "p"] if against else []), box=None)
    for name, title in _SHOWN.items():
        if name in figures:
            row = [title, f"{figures[name]:.2f}", "{:.2f} to {:.2f}".format(*figures["intervals"][name])]
            if against:
                row += "{other:.2f} {difference:+.2f} {p:.4f}".format(**figures["against"][name]).split()
            table.add_row(*row)
    Console().print(table)
    if figures["aligned"] == "characters":
        print("Tokens were paired by their characters, so attachment scores are F1, and count tokenisation errors.")


def _evaluate_references(gold: Path, predicted: Path | None, model: str | None, as_json: bool) -> None:
    from rich.console import Console
    from rich.table import Table

    from papeles import load
    from papeles.evaluation.references import score_references
    from papeles.io import references
    from papeles.io.common import get_sentences

    if predicted:
        documents = references.read_all_documents(predicted)
        for document in documents:
            get_sentences(document)  # refuses raw text
    else:
        documents = list(load(model or "").pipe(document for document, _ in references.read_labelled_documents(gold)))
    scores = score_references(references.pair_references(list(references.iter_references(gold)), documents))
    if as_json:
        print(json.dumps(scores, indent=2))
        return
    table = Table("Measure", "Precision", "Recall", box=None)
    for name in (name.removesuffix("_recall") for name in scores if name.endswith("_recall")):
        table.add_row(name, *(f"{scores[f'{name}_{kind}']}".replace("None", "") for kind in ("precision", "recall")))
    Console().print(table)
