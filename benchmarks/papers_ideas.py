"""Try the two papers' ideas on top of a neural model, on dev.

    python benchmarks/papers_ideas.py ancora-es MODEL [MODELS TO COMBINE WITH…]

Each idea re-scores the model's own label distributions on its own trees. Whatever must be fitted or weighted is fitted
on one half of dev and scored on the other, both ways round. The model needs an encoder.
"""

import sys
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy.special import log_softmax

import papeles
from papeles.evaluation.statistics import score_dependencies
from papeles.learners import MemoryClassifier
from papeles.learners.ranking import fit_ranker
from papeles.learners.sparse import index_frequent_features, to_matrix
from papeles.numbering import build_index
from papeles.syntax.frames import Predicate, Role, remove_nominal_frames, replace_frames
from papeles.syntax.node import get_content_head, iter_nodes
from papeles.systems.labels import get_joint_labels
from papeles.systems.memory.classifiers import EncodedCorpus
from papeles.systems.memory.features import TokenColumns, extract_token_features
from papeles.systems.memory.settings import MemorySettings
from papeles.systems.neural.vocabulary import get_token_words
from papeles.systems.stack import pooling, reranker
from papeles.systems.stack.candidates import NULL, iter_instances
from papeles.systems.stack.lexicon import VerbLexicon, select_numbered_roles
from papeles.systems.stack.model1 import TEMPERATURE, find_k_best_frames

WEIGHTS = (0.1, 0.25, 0.5, 1.0)
NEIGHBOURS = 16


def get_first_word_indices(sentence):
    return np.cumsum([0, *(len(get_token_words(token)) for token in sentence.tokens[:-1])])


class Recorder:
    """Wraps the labeller's session, and keeps its last scores."""

    def __init__(self, session):
        self.session, self.hide_lemmas = session, False

    def __call__(self, sentences, predicates, lemmas, **inputs):
        self.last = self.session(sentences, predicates, lemmas=lemmas * (not self.hide_lemmas), **inputs)
        return self.last


class Setup:
    def __init__(self, corpus, model):
        self.train, self.dev = (list(papeles.read(Path(corpus, part))) for part in ("train", "dev"))
        self.system = papeles.load(model).system
        self.recorder = self.system.runtime.labeller = Recorder(self.system.runtime.labeller)
        self.labels, self.senses = self.system.vocabulary.labels, self.system.vocabulary.senses
        self.base, self.label_scores, self.sense_scores = [], [], []
        for sentence in self.dev:
            self.base += self.system.label([sentence])
            self.label_scores.append(self.recorder.last["labels"][1:])
            self.sense_scores.append(log_softmax(self.recorder.last["senses"], axis=1))
        self.encoder = self.system.runtime.encoder
        middle = len(self.dev) // 2
        self.halves = [(slice(middle, None), slice(middle)), (slice(middle), slice(middle, None))]

    def print_result(self, name, predicted, baseline=None):
        statistics, baseline_statistics = (
            score_dependencies(self.dev, side) for side in (predicted, baseline or self.base)
        )
        test = statistics.compare_with(baseline_statistics)["semantic_f1"]
        print(
            f"| {name} | {test['difference']:+.2f} | {test['interval'][0]:+.2f} to {test['interval'][1]:+.2f} |",
            flush=True,
        )

    def relabel_sentences(self, get_role):
        """`get_role(index, number)` returns the role of a predicate's dependent."""
        for index, sentence in enumerate(self.base):
            roles = defaultdict(list)
            for number, token in enumerate(sentence.tokens, 1):
                if role := get_role(index, number):
                    roles[token.head].append(Role(role, number))
            yield replace_frames(
                sentence, [Predicate(f.token, f.lemma, f.sense, roles[f.token]) for f in sentence.frames]
            )

    def relabel_with_bonuses(self, bonuses, weight):
        best = [(scores + weight * bonus).argmax(1) for scores, bonus in zip(self.label_scores, bonuses, strict=True)]
        return list(self.relabel_sentences(lambda index, number: self.labels[best[index][number - 1]][1]))

    def tune_weight(self, name, apply_weight, baseline=None):
        outputs = [apply_weight(weight) for weight in WEIGHTS]
        predicted = []
        for train_part, test_part in self.halves:
            predicted += max(
                outputs,
                key=lambda item: score_dependencies(self.dev[train_part], item[train_part]).compute_scores()[
                    "semantic_f1"
                ],
            )[test_part]
        self.print_result(name, predicted, baseline)


def try_sense_rescoring(setup):
    setup.recorder.hide_lemmas = True
    setup.print_result("The predicate's lemma as an input", setup.base, setup.system.label(setup.dev))
    setup.recorder.hide_lemmas = False
    counts = defaultdict(Counter)
    for frame in (frame for sentence in setup.train for frame in sentence.frames):
        counts[frame.sense][select_numbered_roles(a.role for a in frame.arguments)] += 1

    def apply_weight(weight):
        def rescore_sense(frame, scores):
            roles = select_numbered_roles(a.role for a in frame.arguments)
            fit = np.log([(counts[name][roles] + 0.1) / (counts[name].total() + 50) for name in setup.senses])
            return replace(frame, sense=setup.senses[(scores + weight * fit).argmax()])

        return [
            replace(s, frames=tuple(map(rescore_sense, remove_nominal_frames(s).frames, item, strict=True)))
            for s, item in zip(setup.base, setup.sense_scores, strict=True)
        ]

    setup.tune_weight("Senses re-scored by the frame's chosen roles", apply_weight)


def try_separate_labels(setup):
    roles = sorted({role for _, role in setup.labels})
    member = np.array([[role == name for name in roles] for _, role in setup.labels], float)
    best = [(np.exp(scores) @ member).argmax(1) for scores in setup.label_scores]
    predicted = list(setup.relabel_sentences(lambda index, number: roles[best[index][number - 1]]))
    setup.print_result(
        "Roles chosen apart from relations", predicted, setup.relabel_with_bonuses([0] * len(predicted), 0)
    )


def try_modifier_constraint(setup):
    corpus, ids = EncodedCorpus.from_sentences(setup.train, MemorySettings(negatives=0)), build_index(setup.labels)
    compounds, classifier = corpus.compute_modifier_classes()[0], MemoryClassifier().fit(*corpus.get_instances("mod"))
    member = np.zeros((len(compounds), len(ids)))
    for row, compound in enumerate(compounds):
        member[row, [ids[corpus.labels[label]] for label in compound]] = 1
    bonuses, symbols = [], build_index(corpus.symbols)
    for sentence in setup.base:
        bonus, rows = (
            np.zeros((len(sentence.tokens) + 1, len(ids))),
            extract_token_features(TokenColumns.from_sentences([sentence], symbols)),
        )
        predicates = np.array([frame.token for frame in sentence.frames], int)
        bonus[predicates] = classifier.predict_proba(rows[predicates - 1]) @ member
        bonuses.append(bonus[[token.head for token in sentence.tokens]])
    setup.tune_weight(
        "C_mod's votes added to the labels",
        partial(setup.relabel_with_bonuses, bonuses),
        setup.relabel_with_bonuses(bonuses, 0),
    )


def try_nearest_examples(setup):
    def iter_arc_vectors(sentences):
        """Represent each dependent of a predicate by the vectors of itself, its content head and its predicate."""
        vectors = setup.encoder([[[word for token in s.tokens for word in get_token_words(token)]] for s in sentences])
        for index, (sentence, token_vectors) in enumerate(zip(sentences, vectors, strict=True)):
            token_vectors, predicates = (
                token_vectors[get_first_word_indices(sentence)],
                {frame.token for frame in sentence.frames},
            )
            for position, node in enumerate(iter_nodes(sentence.tokens)):
                if node.token.head in predicates and not node.is_punctuation:
                    content = get_content_head(node).number - 1
                    yield (
                        index,
                        position,
                        np.concatenate(
                            [token_vectors[position] + token_vectors[content], token_vectors[node.head.number - 1]]
                        ),
                    )

    (*train_positions, train_vectors), (*query_positions, queries) = (
        zip(*iter_arc_vectors(sentences), strict=True) for sentences in (setup.train, setup.base)
    )
    train_vectors, queries = np.array(train_vectors, np.float32), np.array(queries, np.float32)
    mean, deviation = train_vectors.mean(0), train_vectors.std(0)
    train_vectors, queries = ((rows - mean) / deviation for rows in (train_vectors, queries))
    train_vectors /= np.linalg.norm(train_vectors, axis=1, keepdims=True)
    ids, labels = build_index(setup.labels), [get_joint_labels(sentence) for sentence in setup.train]
    classes = np.array([ids[labels[index][position]] for index, position in zip(*train_positions, strict=True)])
    nearest = np.vstack(
        [np.argpartition(-block @ train_vectors.T, NEIGHBOURS)[:, :NEIGHBOURS] for block in np.array_split(queries, 30)]
    )
    bonuses = [np.zeros_like(scores) for scores in setup.label_scores]
    for index, position, voters in zip(*query_positions, nearest, strict=True):
        bonuses[index][position] = np.log1p(np.bincount(classes[voters], minlength=len(ids)))
    setup.tune_weight(
        "Votes of the 16 nearest training arcs",
        partial(setup.relabel_with_bonuses, bonuses),
        setup.relabel_with_bonuses(bonuses, 0),
    )


def try_reranking(setup):
    roles = [NULL, *sorted({role for _, role in setup.labels} - {""})]
    member = np.array([[(role or NULL) == name for name in roles] for _, role in setup.labels], float)
    lexicon = VerbLexicon.induce(
        (s.tokens[f.token - 1].lemma, [a.role for a in f.arguments]) for s in setup.train for f in s.frames
    )
    instances, scores, gold, positions = [], [], [], []
    for index, (sentence, expected) in enumerate(zip(setup.base, setup.dev, strict=True)):
        for instance, frame in zip(iter_instances(sentence), expected.frames, strict=True):
            instance.candidates = [instance.candidates[near] for near in instance.sibling_indices]
            heads = [instance.tree.heads[id(candidate.node)] for candidate in instance.candidates]
            instances.append(instance)
            positions.append([(index, head) for head in heads])
            scores.append(np.log(np.exp(setup.label_scores[index][np.array(heads, int) - 1]) @ member + 1e-12))
            gold.append([next((a.role for a in frame.arguments if a.head == head), NULL) for head in heads])
    frames = find_k_best_frames(instances, np.vstack(scores) / TEMPERATURE, roles, VerbLexicon({}, []))
    rows = [
        reranker.extract_global_features(instance, item, lexicon)
        for instance, item in zip(instances, frames, strict=True)
    ]
    ids, middle, selected = index_frequent_features((row for item in rows for row in item), 2), len(instances) // 2, []
    for train_part, test_part in ((slice(middle, None), slice(middle)), (slice(middle), slice(middle, None))):
        fitted, test_rows = (
            to_matrix([row for item in rows[part] for row in item], ids) for part in (train_part, test_part)
        )
        weights = fit_ranker(
            fitted,
            reranker.get_group_bounds(frames[train_part]),
            reranker.compute_frame_f1(frames[train_part], gold[train_part]),
        )
        selected += reranker.select_best_frames(frames[test_part], test_rows @ weights)

    def apply_labels(labellings):
        predicted = {
            at: role
            for item, labels in zip(positions, labellings, strict=True)
            for at, role in zip(item, labels, strict=True)
        }
        return list(setup.relabel_sentences(lambda *at: predicted.get(at, NULL).replace(NULL, "")))

    setup.print_result("15 best frames, re-ranked", apply_labels(selected))


def try_combination(setup, others):
    outputs, predicted = [setup.base, *(list(papeles.load(model).label(setup.base)) for model in others)], []
    for train_part, test_part in setup.halves:
        combiner = pooling.learn_combiner(setup.dev[train_part], [item[train_part] for item in outputs])
        predicted += pooling.combine_outputs([item[test_part] for item in outputs], combiner)
    setup.print_result(f"Combined with {' and '.join(Path(model).stem for model in others)}", predicted)


def main(corpus, model, *others):
    setup = Setup(corpus, model)
    print("| Idea | Semantic F1 gain | 95% interval |\n| --- | --- | --- |")
    for idea in (
        try_sense_rescoring,
        try_separate_labels,
        try_reranking,
        try_modifier_constraint,
        try_nearest_examples,
    ):
        idea(setup)
    try_combination(setup, others or ["fast"])


if __name__ == "__main__":
    main(*sys.argv[1:])
