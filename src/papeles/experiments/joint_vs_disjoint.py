"""Paper 1's study: one architecture learning syntax and roles together, and each alone."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from msgspec.structs import replace

from papeles.document import NO_FEATURES, Layer, Sentence
from papeles.errors import require
from papeles.evaluation.statistics import score_dependencies
from papeles.experiments import plots
from papeles.experiments.classifier_counts import count_classifier_outcomes
from papeles.experiments.comparison import Comparison, Kind
from papeles.experiments.study import Study, TableRow, run_paired_test
from papeles.progress import track_progress
from papeles.syntax.frames import Predicate, Role, replace_frames
from papeles.systems import open_system
from papeles.systems.base import replace_tree
from papeles.systems.memory.classifiers import DUMMY
from papeles.systems.memory.settings import TASKS, MemorySettings, Task
from papeles.systems.memory.system import select_tags, train
from papeles.systems.requirements import check_trees

CURVE_SIZES = (100, 200, 500, 1000, 2000, 5000, 10_000)
ABLATIONS = {"all": (), "no C_dir": ("dir",), "no C_mod": ("mod",), "C_dep alone": ("dir", "mod")}
_SYNTAX_MEASURES = ("las", "uas", "label_accuracy")
_ARGUMENT_MEASURES = ("argument_precision", "argument_recall", "argument_f1")
# In a corpus with no senses, the scorer's semantic dependency for each given predicate is always correct.
_NAMES_WITHOUT_SENSES = {"semantic_f1": "f1_with_predicates", "macro_f1": "macro_f1_with_predicates"}


def _serialize_output(sentence: Sentence) -> Any:
    frames = [[f.token, f.lemma, f.sense, [[a.role, a.head] for a in f.arguments]] for f in sentence.frames]
    return [[token.head for token in sentence.tokens], [token.relation for token in sentence.tokens], frames]


def _deserialize_outputs(gold: Sequence[Sentence], records: Any) -> list[Sentence]:
    return [
        replace_frames(
            replace_tree(sentence, heads, relations),
            [Predicate(n, lemma, sense, [*starmap(Role, roles)]) for n, lemma, sense, roles in frames],
        )
        for sentence, (heads, relations, frames) in zip(gold, records, strict=True)
    ]


def _train_and_parse(
    training: list[Sentence], test: list[Sentence], settings: MemorySettings, with_ablations: bool
) -> dict[str, Any]:
    system = train(training, settings)
    constraints = list(track_progress(system.predict_constraints(test), "Classifying", len(test)))
    outputs = {
        name: [*map(_serialize_output, system.decode_constraints(test, constraints, omitted))]
        for name, omitted in (ABLATIONS if with_ablations else {"all": ()}).items()
    }
    return {"outputs": outputs, "counts": count_classifier_outcomes(system, test, constraints)}


def _predict_tags(test: list[Sentence]) -> list[Sentence] | None:
    """Use the file's predicted tags if it has any, else the built-in model's if it has the same tag set."""
    untagged = [
        replace(s, tokens=tuple(replace(t, lemma="_", pos="_", feats=NO_FEATURES) for t in s.tokens)) for s in test
    ]
    if any("ppos" in token.extra for sentence in test for token in sentence.tokens):
        extras = ({"plemma": t.lemma, "ppos": t.pos, "pfeat": str(t.feats), **t.extra} for s in test for t in s.tokens)
        return [
            select_tags(replace(s, tokens=tuple(replace(t, extra=next(extras)) for t in s.tokens)), MemorySettings())
            for s in untagged
        ]
    return open_system("fast").label(untagged) if all(len(t.pos) == 1 for s in test for t in s.tokens) else None


def _summarize_scores(gold: list[Sentence], outputs: dict[Task, list[Sentence]]) -> TableRow:
    row = {}
    for task, output in outputs.items():
        scores, system = score_dependencies(gold, output).compute_scores(), "joint" if task == "joint" else "disjoint"
        if task != "roles":
            row[f"{system} LAS"] = scores["las"]
        if task != "syntax":
            row[f"{system} argument F1"] = scores["argument_f1"]
    return row


class Experiment:
    """Runs the full-size systems when it is created. Each `add_` method then adds tables to `study`."""

    def __init__(self, training: list[Sentence], test: list[Sentence], study: Study, settings: MemorySettings) -> None:
        self.training, self.test, self.study, self.settings = training, test, study, settings
        self.has_roles = all(any(Layer.ROLES in s.layers for s in corpus) for corpus in (training, test))
        self.has_senses = any(frame.sense for sentence in test for frame in sentence.frames)
        self.tasks: Sequence[Task] = TASKS if self.has_roles else ("syntax",)
        self.runs = {task: self._run_system(f"{task} system", task, training, test, True) for task in self.tasks}
        self.outputs = {task: _deserialize_outputs(test, run["outputs"]["all"]) for task, run in self.runs.items()}
        self.statistics = {task: score_dependencies(test, output) for task, output in self.outputs.items()}

    def _run_system(
        self, name: str, task: Task, training: list[Sentence], test: list[Sentence], with_ablations: bool = False
    ) -> Any:
        settings = replace(self.settings, task=task)
        function = partial(_train_and_parse, training, test, settings, with_ablations)
        return self.study.run_step(name, (settings, training, test), function)

    def _get_measure_name(self, measure: str) -> str:
        return measure if self.has_senses else _NAMES_WITHOUT_SENSES.get(measure, measure)

    def _build_score_row(self, task: Task, measures: Sequence[str]) -> TableRow:
        scores = self.statistics[task].compute_scores()
        return {"system": task, **{self._get_measure_name(measure): scores[measure] for measure in measures}}

    def add_score_tables(self) -> None:
        tables, role_measures = self.study.tables, (*_ARGUMENT_MEASURES, "semantic_f1")
        tables["Table 1: dependency parsing"] = [
            self._build_score_row(task, _SYNTAX_MEASURES) for task in self.tasks if task != "roles"
        ]
        if not self.has_roles:
            return
        tables["Table 2: role labelling"] = [
            self._build_score_row(task, role_measures) for task in self.tasks if task != "syntax"
        ]
        tables["Table 3: the joint task"] = [self._build_score_row("joint", ("las", "semantic_f1", "macro_f1"))]
        tests: dict[Task, Sequence[str]] = {"syntax": ("las", "uas"), "roles": role_measures}
        tables["Joint minus disjoint"] = [
            {
                "measure": self._get_measure_name(measure),
                **run_paired_test(self.statistics["joint"], self.statistics[task], measure),
            }
            for task, measures in tests.items()
            for measure in measures
        ]

    def add_classifier_tables(self) -> None:
        accuracies, outcomes = [], []
        for task, run in self.runs.items():
            counts = run["counts"]
            shares = {name: counts[f"{name} correct"] / counts[f"{name} total"] for name in ("dep", "dir", "mod")}
            accuracies.append(
                {"system": task, **{f"C_{name}": round(100 * share, 2) for name, share in shares.items()}}
            )
            outcomes += [
                {"system": task, "class": name, **{key: counts[f"{name} {key}"] for key in ("TP", "FP", "FN")}}
                for name in ("NONE", DUMMY)
            ]
        self.study.tables["Tables 4 and 9: classifier accuracy"] = accuracies
        self.study.tables["Table 12: C_dep's NONE and role-less classes"] = outcomes
        self.study.tables["Dropping constraints"] = list(self._iter_ablation_rows())

    def _iter_ablation_rows(self) -> Iterator[TableRow]:
        for task, run in self.runs.items():
            measure = "argument_f1" if task == "roles" else "las"
            for name, records in run["outputs"].items():
                statistics = score_dependencies(self.test, _deserialize_outputs(self.test, records))
                yield {
                    "system": task,
                    "constraints": name,
                    "measure": measure,
                    "score": statistics.compute_scores()[measure],
                    **run_paired_test(statistics, self.statistics[task], measure),
                }

    def add_error_tables(self) -> None:
        tables, overlaps = self.study.tables, []
        kinds: dict[Task, Kind] = {"syntax": "relation", "roles": "role"} if self.has_roles else {"syntax": "relation"}
        for task, kind in kinds.items():
            outputs = {"joint": self.outputs["joint"]} if self.has_roles else {}
            comparison = Comparison(self.test, outputs | {"disjoint": self.outputs[task]}, kind)
            if kind == "relation":
                tables["Tables 5 to 7: by relation"] = list(comparison.score_by_label(self.training))
                tables["Table 8: with and without attachment"] = list(comparison.score_without_attachment())
            else:
                tables["Table 11: by role"] = list(comparison.score_by_label(self.training))
                tables["Table 10: by the predicate's tag and role"] = list(comparison.score_by_predicate_tag())
            tables[f"Commonest {kind} confusions"] = list(comparison.count_confusions())
            if self.has_roles:
                tables[f"Joint minus disjoint F1, by {kind}"] = list(comparison.compare_by_label())
                overlaps.append({"items": f"{kind}s", **comparison.count_error_overlap()})
        tables["Overlap of the two systems' errors"] = overlaps

    def add_sampled_tables(self, stride: int) -> None:
        """Add the learning curves and the effect of predicted tags, scored on one test sentence in `stride`."""
        sample = self.test[::stride]

        def score_systems(name: str, training: list[Sentence], inputs: list[Sentence]) -> TableRow:
            runs = {task: self._run_system(f"{task} system {name}", task, training, inputs) for task in self.tasks}
            outputs = {task: _deserialize_outputs(sample, run["outputs"]["all"]) for task, run in runs.items()}
            return _summarize_scores(sample, outputs)

        full_scores = _summarize_scores(sample, {task: output[::stride] for task, output in self.outputs.items()})
        order = np.random.default_rng(self.settings.seed).permutation(len(self.training))
        shuffled = [self.training[index] for index in order]
        curve = [
            {"sentences": size, **score_systems(f"on {size} sentences", shuffled[:size], sample)}
            for size in CURVE_SIZES
            if size < len(shuffled)
        ]
        curve.append({"sentences": len(shuffled), **full_scores})
        self.study.tables["Figure 2: learning curves"] = curve
        plots.plot_learning_curves(curve, self.study.output_directory / "learning-curves.png")
        rows = [{"tags": self.settings.tags, **full_scores}]
        if self.settings.tags == "gold" and (predicted := _predict_tags(sample)):
            rows.append({"tags": "predicted", **score_systems("with predicted tags", self.training, predicted)})
        self.study.tables["Gold and predicted tags"] = rows


def run_experiment(
    training: list[Sentence], test: list[Sentence], output_directory: Path, settings: MemorySettings, stride: int = 1
) -> Study:
    """In a corpus with roles, sentences whose roles are unknown are dropped, so that all systems see the same ones."""
    require("matplotlib", "plots")
    check_trees(test)
    training, test = ([s for s in corpus if Layer.ROLES in s.layers] or corpus for corpus in (training, test))
    description = {
        "training sentences": len(training),
        "test sentences": len(test),
        "curves and tags use one test sentence in": stride,
        **{name: value for name, value in msgspec.to_builtins(settings).items() if name != "task"},
    }
    study = Study("Joint against disjoint learning", output_directory, description)
    experiment = Experiment(training, test, study, settings)
    experiment.add_score_tables()
    experiment.add_classifier_tables()
    experiment.add_error_tables()
    study.write_report()
    experiment.add_sampled_tables(stride)
    study.write_report()
    return study
