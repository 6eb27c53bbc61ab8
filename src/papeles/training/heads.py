"""The network's heads, a record each: what it reads, its targets, and the weight of its loss.

A head's name is also that of its layer, of its column in an example, and of its ONNX output.
"""

from collections.abc import Callable, Container, Sequence
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

from papeles.document import NAME_TYPES, Layer, Sentence
from papeles.numbering import build_index
from papeles.syntax.frames import remove_nominal_frames
from papeles.syntax.trees import NOUN_TAGS
from papeles.systems.labels import get_joint_labels
from papeles.systems.neural.vocabulary import ADJUNCT_THEMES, Vocabulary, list_possible_labels

IGNORED = -100
_NAME_TYPES = build_index([None, *NAME_TYPES])


class VocabularyIndex:
    """The index of each item of a vocabulary, and of each set of labels that an arc may have."""

    def __init__(self, vocabulary: Vocabulary, languages: Sequence[str]) -> None:
        self.vocabulary = vocabulary
        self.tags, self.labels = build_index(vocabulary.tags), build_index(vocabulary.labels)
        self.senses, self.lemmas = build_index(vocabulary.senses), build_index(vocabulary.lemmas)
        self.noun_roles, self.languages = build_index(vocabulary.noun_roles), build_index(languages)
        self.label_sets: dict[tuple[int, ...], int] = build_index((number,) for number in range(len(vocabulary.labels)))
        self._label_set_ids: dict[tuple[str, str | None, bool], int] = {}
        relations = sorted({relation for relation, _ in vocabulary.labels})
        for key in product(relations, (None, *ADJUNCT_THEMES), (False, True)):
            labels = list_possible_labels(vocabulary.labels, *key)
            self._label_set_ids[key] = self.label_sets.setdefault(labels, len(self.label_sets))

    def get_label_set(self, relation: str, adjunct: str | None, of_predicate: bool) -> int:
        return self._label_set_ids[relation, adjunct if adjunct in ADJUNCT_THEMES else None, of_predicate]


class Gold(NamedTuple):
    sentence: Sentence
    hidden: Container[int]  # the tokens that the network is not shown
    ids: VocabularyIndex


type Targets = dict[int, int]  # by token number, with 0 for the whole sentence


def _fill_tokens(gold: Gold, target: int) -> Targets:
    return dict.fromkeys(range(1, len(gold.sentence.tokens) + 1), target)


def _get_arcs(gold: Gold) -> Targets:
    return {number: token.head or 0 for number, token in enumerate(gold.sentence.tokens, 1)}


def _get_tags(gold: Gold) -> Targets:
    return {n: gold.ids.tags[token.pos, str(token.feats)] for n, token in enumerate(gold.sentence.tokens, 1)}


def _get_predicates(gold: Gold) -> Targets:
    return _fill_tokens(gold, 0) | {frame.token: 1 for frame in gold.sentence.frames if not frame.nominal}


def _get_language(gold: Gold) -> Targets:
    return {0: gold.ids.languages.get(gold.sentence.language or "", IGNORED)}


def _get_labels(gold: Gold) -> Targets:
    """Where roles are not annotated, any label that fits the relation is right."""
    sentence, index = remove_nominal_frames(gold.sentence), gold.ids
    if Layer.ROLES in sentence.layers:
        return {number: index.labels[label] for number, label in enumerate(get_joint_labels(sentence), 1)}
    verbs, marked = {frame.token for frame in sentence.frames}, Layer.PREDICATES in sentence.layers
    return {
        number: index.get_label_set(
            token.relation or "_", token.extra.get("adjunct"), token.head in verbs or not marked
        )
        for number, token in enumerate(sentence.tokens, 1)
    }


def _get_senses(gold: Gold) -> Targets:
    return {frame.token: gold.ids.senses[frame.sense] for frame in gold.sentence.frames if frame.sense is not None}


def _get_dropped_subjects(gold: Gold) -> Targets:
    targets = {}
    for frame in remove_nominal_frames(gold.sentence).frames:
        # The treebanks give an infinitive no subject, though the link stage may have.
        seen = [a for a in frame.arguments if not a.clitic and (a.head or a.person or not a.referent)]
        dropped = [a.role for a in seen if a.span is None or a.head in gold.hidden]
        targets[frame.token] = gold.ids.labels.get(("suj", dropped[0]), IGNORED) if dropped else 0
    return targets


def _get_noun_roles(gold: Gold) -> Targets:
    tokens = gold.sentence.tokens
    targets = {n: 0 for n, token in enumerate(tokens, 1) if token.head and tokens[token.head - 1].pos in NOUN_TAGS}
    arguments = [a for frame in gold.sentence.frames if frame.nominal for a in frame.arguments]
    return targets | {a.head: gold.ids.noun_roles[a.role] for a in arguments if a.head in targets}


def _list_covered_tokens(sentence: Sentence, start: int, end: int) -> list[int]:
    return [n for n, token in enumerate(sentence.tokens, 1) if start <= token.start < token.end <= end]


def _get_names(gold: Gold) -> Targets:
    names = [(name, _list_covered_tokens(gold.sentence, name.start, name.end)) for name in gold.sentence.names]
    return _fill_tokens(gold, 0) | {number: _NAME_TYPES[name.type] for name, covered in names for number in covered}


class Source(Enum):
    PAIRS = auto()  # the reader's states for a head and its dependent
    WORDS = auto()  # the reader's state for a word
    SENTENCE = auto()  # the mean of those
    ARCS = auto()  # the labeller's state for a token's arc
    FRAMES = auto()  # the labeller's state for a token and its dependents


class Head(NamedTuple):
    name: str
    source: Source
    choices: Callable[[Vocabulary], Sequence[object]] | None  # None for a yes or no
    targets: Callable[[Gold], Targets]
    needs: Layer = Layer.NONE  # a sentence without this adds nothing to the head's loss
    weight: float = 1.0
    inner_target: int = IGNORED  # for a token's words after the first


HEADS = (
    Head("arcs", Source.PAIRS, None, _get_arcs),
    Head("tags", Source.WORDS, lambda vocabulary: vocabulary.tags, _get_tags, weight=0.7),
    Head("starts", Source.WORDS, None, lambda gold: _fill_tokens(gold, 1), inner_target=0),
    Head("predicates", Source.WORDS, None, _get_predicates, Layer.PREDICATES),
    Head("languages", Source.SENTENCE, lambda vocabulary: vocabulary.languages or [""], _get_language, weight=6.0),
    Head("names", Source.WORDS, lambda _: list(_NAME_TYPES), _get_names, Layer.NAMES, 2.0),
    Head("labels", Source.ARCS, lambda vocabulary: vocabulary.labels, _get_labels, weight=1.5),
    Head(
        "noun_roles", Source.ARCS, lambda vocabulary: vocabulary.noun_roles or [""], _get_noun_roles, Layer.NOUNS, 2.5
    ),
    Head("subjects", Source.FRAMES, lambda vocabulary: vocabulary.labels, _get_dropped_subjects, Layer.ROLES),
    Head("senses", Source.FRAMES, lambda vocabulary: vocabulary.senses or [""], _get_senses, weight=1.5),
)


def list_heads(vocabulary: Vocabulary) -> list[Head]:
    """A model has no head for a document layer that its corpus lacked."""
    return [head for head in HEADS if head.needs in vocabulary.learned | Layer.PREDICATES | Layer.ROLES]
