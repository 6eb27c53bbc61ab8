"""Paper 2's study: what re-ranking, post-processing and combination each add."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from papeles.decoding.spans import ArgumentSpan
from papeles.document import Document, Layer, Sentence
from papeles.errors import require
from papeles.evaluation import spans as span_scores
from papeles.evaluation.statistics import ScoreStatistics
from papeles.experiments import plots
from papeles.experiments.stack_variants import COMBINER_FEATURE_SETS, predict_variants
from papeles.experiments.study import Study, TableRow, run_paired_test
from papeles.io.treebanks.splitting import sample_sentences
from papeles.syntax.frames import remove_nominal_frames
from papeles.systems.requirements import check_roles, check_trees
from papeles.systems.stack.candidates import NULL, get_argument_spans, list_instances
from papeles.systems.stack.lexicon import VerbLexicon
from papeles.training.stack import StackTrainer


@dataclass(frozen=True)
class StackingSettings:
    word_count: int
    domain_pattern: str  # matches the ids of in-domain documents; if no training document does, there are no domains
    rounds: int | None = None
    lexicon: VerbLexicon | None = None
    seed: int = 0
    paper_features: bool = False


def _train_and_label(
    training: list[Sentence], test: list[Sentence], dev: list[Sentence], settings: StackingSettings
) -> dict[str, Any]:
    trainer = StackTrainer(training, settings.lexicon, settings.paper_features)
    system = trainer.run(dev, settings.rounds, "stack")
    predictions = predict_variants(trainer, system, test)
    return {
        "predictions": {name: [*map(list, proposals)] for name, proposals in predictions.items()},
        "settings": system.file.manifest.settings | system.stage_settings,
    }


def _measure_candidate_filters(test: list[Sentence]) -> Iterator[TableRow]:
    instances, argument_count = list_instances(test), sum(len(get_argument_spans(sentence)) for sentence in test)
    candidates: dict[str, list[str]] = {"Model 1": [], "Model 2": []}
    for instance, frame in zip(instances, (frame for s in test for frame in s.frames), strict=True):
        labels = instance.get_labels(frame)
        candidates["Model 1"] += labels
        candidates["Model 2"] += [labels[index] for index in instance.argument_indices]
    for name, labels in candidates.items():
        yield {
            "filter": name,
            "candidates a predicate": round(len(labels) / len(instances), 2),
            "coverage": round(100 * (len(labels) - labels.count(NULL)) / argument_count, 2),
        }


def _count_spans(sentence: Sentence, records: Any, with_elliptic: bool) -> dict[str, int]:
    ignored = {(n, n) for n, token in enumerate(sentence.tokens, 1) if token.elliptic and not with_elliptic}
    expected, predicted = (
        {span for span in spans if (span.first, span.last) not in ignored}
        for spans in (get_argument_spans(sentence), [ArgumentSpan(*record) for record in records])
    )
    return {"gold_spans": len(expected), "system_spans": len(predicted), "spans": len(expected & predicted)}


class _TableBuilder:
    """Scores `predictions` on each part of the test set. `domains` says whether each sentence is in domain."""

    def __init__(self, test: list[Sentence], predictions: dict[str, Any], domains: list[bool]) -> None:
        self.test, self.predictions = test, predictions
        self.parts = {
            "in domain": ([index for index, is_in_domain in enumerate(domains) if is_in_domain], True),
            "out of domain": ([index for index, is_in_domain in enumerate(domains) if not is_in_domain], True),
            "all": (list(range(len(test))), True),
            "all, without elliptic subjects": (list(range(len(test))), False),
        }

    def _score(self, system: str, part: str) -> ScoreStatistics:
        indexes, with_elliptic = self.parts[part]
        counts = (_count_spans(self.test[index], self.predictions[system][index], with_elliptic) for index in indexes)
        return ScoreStatistics.from_counts(counts, span_scores.compute_scores)

    def _build_row(self, part: str, system: str, baseline: str | None) -> TableRow:
        statistics = self._score(system, part)
        row: TableRow = {"test": part, "system": system}
        row |= zip(("P", "R", "F1"), statistics.compute_scores().values(), strict=True)
        row["95% interval"] = statistics.compute_intervals()["span_f1"]
        if baseline:
            gain, interval, p_value = run_paired_test(statistics, self._score(baseline, part), "span_f1").values()
            row |= {"against": baseline, "gain": gain, "gain's interval": interval, "p": p_value}
        return row

    def _build_table(self, pairs: Sequence[tuple[str | None, str]]) -> list[TableRow]:
        """`pairs` has each row's baseline and system."""
        parts = (part for part, (indexes, _) in self.parts.items() if indexes)
        return [self._build_row(part, system, baseline) for part in parts for baseline, system in pairs]

    def build_comparison(self, baseline: str, systems: Sequence[str], show_baseline: bool = True) -> list[TableRow]:
        return self._build_table([(None, baseline)] * show_baseline + [(baseline, system) for system in systems])

    def build_cumulative(self, systems: Sequence[str]) -> list[TableRow]:
        """Test each system against the one before it."""
        return self._build_table([(None, systems[0]), *pairwise(systems)])


def _drop_unannotated(documents: list[Document]) -> list[Document]:
    """Keep the sentences whose roles are known, and the frames of verbs."""
    return [
        replace(d, sentences=tuple(remove_nominal_frames(s) for s in d.sentences if Layer.ROLES in s.layers))
        for d in documents
    ]


def _list_sentences(documents: list[Document]) -> list[Sentence]:
    return [sentence for document in documents for sentence in document.sentences]


def run_experiment(
    corpus: list[Document],
    test_documents: list[Document],
    dev_documents: list[Document],
    output_directory: Path,
    settings: StackingSettings,
) -> Study:
    require("matplotlib", "plots")
    corpus, test_documents, dev_documents = map(_drop_unannotated, (corpus, test_documents, dev_documents))
    test = _list_sentences(test_documents)
    check_roles(test)
    check_trees(test)

    def is_in_domain(document: Document) -> bool:
        return bool(re.search(settings.domain_pattern, str(document.id)))

    in_domain = [*filter(is_in_domain, corpus)]
    training = sample_sentences(in_domain or corpus, settings.word_count, settings.seed)
    dev = _list_sentences([*filter(is_in_domain, dev_documents)] or dev_documents)
    description = {
        "words": settings.word_count,
        "training sentences": len(training),
        "test sentences": len(test),
        "in domain": settings.domain_pattern,
        "Model 1's features": "the paper's" if settings.paper_features else "ours",
        "seed": settings.seed,
    }
    study = Study("Stacking", output_directory, description)
    inputs = (
        training,
        test,
        dev,
        settings.rounds,
        settings.lexicon and settings.lexicon.entries,
        settings.paper_features,
    )
    result = study.run_step("stack", inputs, partial(_train_and_label, training, test, dev, settings))
    study.settings |= result["settings"]

    domains = [is_in_domain(document) for document in test_documents for _ in document.sentences] if in_domain else []
    tables = _TableBuilder(test, result["predictions"], domains)
    ablations = [name for name in result["predictions"] if name.startswith("without")]
    study.tables = {
        "Table 1: combination": tables.build_comparison(
            "+ combination", ["+ patterns", "Model 2", "Baseline R", "Baseline P", "Model 3", "default"]
        ),
        "Table 2: the combiner's features": tables.build_cumulative(COMBINER_FEATURE_SETS),
        "Table 3: re-ranking": tables.build_comparison(
            "Model 1", ["+ re-ranking", "Collins and Duffy's update", "Toutanova's features"]
        ),
        "Table 4: stacking": tables.build_cumulative(["Model 1", "+ re-ranking", "+ patterns", "+ combination"]),
        "Each re-ranking feature": tables.build_comparison("+ re-ranking", ablations, show_baseline=False),
        "Candidate filters": list(_measure_candidate_filters(test)),
    }
    plots.plot_stages(study.tables["Table 4: stacking"], output_directory / "stages.png")
    study.write_report()
    return study
