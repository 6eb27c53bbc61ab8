"""The `memory` system of paper 1: three k-NN classifiers predict constraints, and a decoder satisfies them."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from itertools import batched, pairwise

import msgspec
import numpy as np
from msgspec.structs import asdict, replace

from papeles.document import Layer, Sentence, parse_features
from papeles.learners import MemoryClassifier
from papeles.numbering import build_index
from papeles.progress import track_progress
from papeles.syntax.frames import Predicate, Role, replace_frames
from papeles.syntax.node import Node
from papeles.systems.base import System, build_manifest, replace_tree
from papeles.systems.distant_roles import DistantRoles, learn_distant_roles
from papeles.systems.memory.classifiers import NONE, EncodedCorpus, get_task_labels
from papeles.systems.memory.constraints import Constraints, solve_constraints
from papeles.systems.memory.features import TokenColumns, extract_pair_features, extract_token_features
from papeles.systems.memory.settings import MemorySettings
from papeles.systems.model_file import ModelFile
from papeles.systems.predicates import PredicateModel, learn_predicates
from papeles.systems.requirements import check_trees, is_projective_corpus, select_sentences_with_roles

CLASSIFIERS = ("dep", "dir", "mod")
BATCH_SIZE = 200  # sentences


def train(sentences: Sequence[Sentence], settings: MemorySettings | None = None, name: str = "memory") -> MemorySystem:
    settings = settings or MemorySettings()
    check_trees(sentences)
    if settings.task != "syntax":
        sentences = select_sentences_with_roles(sentences)
    sentences = [select_tags(sentence, settings) for sentence in sentences]
    corpus = EncodedCorpus.from_sentences(sentences, settings)
    parts = {"corpus": corpus.to_parts(), "projective": is_projective_corpus(sentences)}
    if settings.task != "syntax":
        labels = [get_task_labels(sentence, settings.task) for sentence in track_progress(sentences, "Reading roles")]
        parts |= {"predicates": learn_predicates(sentences, labels), "distant": learn_distant_roles(sentences)}
    return MemorySystem(ModelFile(build_manifest("memory", name, msgspec.to_builtins(settings), sentences), parts))


def select_tags(sentence: Sentence, settings: MemorySettings) -> Sentence:
    """Use CoNLL-2009's predicted lemmas and tags if the settings ask for them, or the file has no gold ones."""
    use_gold = settings.tags == "gold" and all(token.pos != "_" for token in sentence.tokens)
    if use_gold or not any(token.extra for token in sentence.tokens):
        return sentence
    tokens = (
        replace(
            t,
            lemma=t.extra.get("plemma", t.lemma),
            pos=t.extra.get("ppos", t.pos),
            feats=parse_features(t.extra.get("pfeat", str(t.feats))),
        )
        for t in sentence.tokens
    )
    return replace(sentence, tokens=tuple(tokens))


class MemorySystem(System):
    def __init__(self, file: ModelFile) -> None:
        super().__init__(file)
        self.settings = msgspec.convert(file.manifest.settings, MemorySettings)
        self.corpus = EncodedCorpus.from_parts(file.parts["corpus"])
        self.symbols = build_index(self.corpus.symbols)
        self.predicates = PredicateModel(file.parts["predicates"]) if "predicates" in file.parts else None
        self.distant = DistantRoles(file.parts["distant"]) if file.parts.get("distant") else None

    def can_label(self, sentence: Sentence) -> bool:
        return any(token.extra.get("ppos", token.pos) != "_" or token.pos != "_" for token in sentence.tokens)

    @cached_property
    def classifiers(self) -> dict[str, MemoryClassifier]:
        """Indexing takes seconds, so a model file holds the corpus and no index."""
        return {
            name: MemoryClassifier(**asdict(getattr(self.settings, name)), n_jobs=self.threads).fit(
                *self.corpus.get_instances(name)
            )
            for name in track_progress(CLASSIFIERS, "Indexing")
        }

    @cached_property
    def modifier_classes(self) -> list[tuple[int, ...]]:
        return self.corpus.compute_modifier_classes()[0]

    @cached_property
    def default_labels(self) -> tuple[int, np.ndarray]:
        """The most frequent label of a root, and of any other token by its tag."""
        corpus = self.corpus
        is_root = corpus.heads < 0
        counts = np.zeros((corpus.columns.tags.max() + 2, len(corpus.labels)))
        np.add.at(counts, (corpus.columns.tags[~is_root], corpus.arc_labels[~is_root]), 1)
        counts += counts.sum(0) / (len(is_root) + 1)
        counts[:, NONE] = -1
        return int(np.bincount(corpus.arc_labels[is_root]).argmax()), counts.argmax(1)

    def predict_constraints(self, sentences: Sequence[Sentence]) -> Iterator[Constraints]:
        for batch in batched(sentences, BATCH_SIZE, strict=False):
            tagged = [select_tags(sentence, self.settings) for sentence in batch]
            yield from self._build_constraints(TokenColumns.from_sentences(tagged, self.symbols))

    def _build_constraints(self, columns: TokenColumns) -> Iterator[Constraints]:
        dependents, heads = columns.list_pairs(self.settings.max_distance)
        winners, weights, runners_up = self._predict_arcs(extract_pair_features(columns, dependents, heads))
        rows = extract_token_features(columns)
        directions = np.zeros((len(rows), 3))
        directions[:, self.classifiers["dir"].classes_] = self.classifiers["dir"].predict_proba(rows)
        modifiers, modifier_classes = self._predict_modifiers(rows)
        root_label, default_labels = self.default_labels
        # With roles alone, the root's label is that of every word with no role.
        invalid_labels = (NONE,) if self.settings.task == "roles" else (NONE, root_label)

        for start, end in pairwise(columns.bounds):
            pairs = slice(*np.searchsorted(dependents, (start, end)))
            cells = (np.where(heads[pairs] < 0, 0, heads[pairs] - start + 1), dependents[pairs] - start + 1)
            square = (end - start + 1,) * 2
            winner_matrix, weight_matrix, labels = np.full(square, NONE), np.zeros(square), np.full(square, NONE)
            winner_matrix[cells], weight_matrix[cells] = winners[pairs], weights[pairs]
            labels[cells] = np.where(winners[pairs] != NONE, winners[pairs], runners_up[pairs])
            defaults = default_labels.take(columns.tags[start:end], mode="clip")
            labels[:, 1:] = np.where(np.isin(labels[:, 1:], invalid_labels), defaults, labels[:, 1:])
            labels[0] = root_label
            by_token = np.vstack([np.zeros(3), directions[start:end]]), [{}, *modifiers[start:end]]
            yield Constraints(winner_matrix, weight_matrix, labels, *by_token, modifier_classes[start:end])

    def _predict_arcs(self, rows: np.ndarray) -> tuple[np.ndarray, ...]:
        """Return each pair's class, and the weight and id of its best class other than NONE, if one has a vote."""
        classifier = self.classifiers["dep"]
        classes, chunks = classifier.classes_, []
        for winners, votes in classifier.votes(rows):
            totals = votes.sum(1)
            votes[:, classes == NONE] = 0
            weights = votes.max(1) / totals
            chunks.append((classes[winners], weights, np.where(votes.any(1), classes[votes.argmax(1)], NONE)))
        return tuple(map(np.concatenate, zip(*chunks, strict=True)))

    def _predict_modifiers(self, rows: np.ndarray) -> tuple[list[dict[int, float]], np.ndarray]:
        """Weight each label of the winning compound class by the votes of all the classes that have it."""
        compounds, modifiers, selected = self.modifier_classes, [], []
        for winners, votes in self.classifiers["mod"].votes(rows):
            selected.append(winners)
            for winner, class_votes in zip(winners, votes, strict=True):
                compound = compounds[winner]
                voted = np.flatnonzero(class_votes) if compound else ()
                total = sum(class_votes[c] for c in voted)
                sums = {label: sum(class_votes[c] for c in voted if label in compounds[c]) for label in compound}
                modifiers.append({label: label_votes / total for label, label_votes in sums.items()})
        return modifiers, np.concatenate(selected)

    def label(self, sentences: Sequence[Sentence], language: str | None = None) -> list[Sentence]:
        constraints = track_progress(self.predict_constraints(sentences), "Classifying", len(sentences))
        return self.decode_constraints(sentences, list(constraints))

    def decode_constraints(
        self, sentences: Sequence[Sentence], constraints: Sequence[Constraints], without: Collection[str] = ()
    ) -> list[Sentence]:
        parsed, labels, scores = [], [], []
        for given, sentence_constraints in zip(sentences, constraints, strict=True):
            sentence = select_tags(given, self.settings)
            heads = solve_constraints(sentence_constraints, self.file.parts["projective"], without)
            cells = (heads, np.arange(1, len(heads) + 1))
            labels.append([self.corpus.labels[label] for label in sentence_constraints.labels[cells]])
            weights, is_licensed = sentence_constraints.weights[cells], sentence_constraints.winners[cells] != NONE
            scores.append(np.where(is_licensed, weights, 0).round(2).tolist())
            parsed.append(replace_tree(sentence, heads.tolist(), (relation for relation, _ in labels[-1])))
        if self.predicates is None:
            return [
                replace_frames(s, [Predicate(frame.token, Node(s.tokens, frame.token).lemma) for frame in s.frames])
                for s in parsed
            ]

        framed = []
        for sentence, arcs, shares, senses in zip(parsed, labels, scores, self.predicates(parsed, labels), strict=True):
            roles: dict[int, list[Role]] = {number: [] for number in senses}
            for number, (token, (_, joined_roles)) in enumerate(zip(sentence.tokens, arcs, strict=True), 1):
                if joined_roles and token.head in roles:
                    roles[token.head] += [Role(role, number, shares[number - 1]) for role in joined_roles.split("|")]
            predicates = [Predicate(n, Node(sentence.tokens, n).lemma, senses[n], roles[n]) for n in sorted(senses)]
            framed.append(replace_frames(sentence, predicates, Layer.PREDICATES | Layer.ROLES))
        return self.distant(framed) if self.distant else framed
