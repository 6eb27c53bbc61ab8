"""Each predicate with the phrases that might be its arguments."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from papeles.decoding.spans import ArgumentSpan
from papeles.document import Constituent, Frame, Sentence, Token
from papeles.syntax.constituents import get_constituent_tree
from papeles.syntax.frames import get_argument_number
from papeles.syntax.head_rules import CLAUSES
from papeles.syntax.trees import PUNCTUATION_TAGS

NULL = "NONE"
ROLELESS_FUNCTIONS = frozenset({"ao", "et", "mod", "neg", "impers", "pass", "voc"})
_COPULAS = frozenset({"ser", "estar", "parecer", "semblar", "ésser"})

type Prediction = tuple[str, float | None]  # a candidate's label, and the model's confidence
type Proposal = dict[ArgumentSpan, float | None]  # one system's arguments in a sentence


class HeadedTree:
    """A sentence's constituents, with each one's head word taken from the dependencies."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence, self.tokens, self.root = sentence, sentence.tokens, get_constituent_tree(sentence)
        self.heads: dict[int, int] = {}
        for node in reversed(list(self.root.walk())):
            heads = [self.heads[id(child)] for child in node.children] or [node.first]
            external = (n for n in heads if not node.first <= (self.tokens[n - 1].head or 0) <= node.last)
            self.heads[id(node)] = next(external, heads[0]) if len(heads) > 1 else heads[0]

    def get_head(self, node: Constituent) -> Token:
        return self.tokens[self.heads[id(node)] - 1]

    def get_content_head(self, node: Constituent) -> Token:
        """Return the head word of a prepositional phrase's complement, or else of `node`."""
        while node.category == "sp" and len(node.children) > 1:
            inner = [child for child in node.children if child.category not in ("f", "prep", "coord")]
            if not inner:
                break
            node = next((child for child in inner if child.category in ("sn", "S", "sp", "relatiu")), inner[-1])
        return self.get_head(node)

    def get_path_to(self, number: int) -> list[Constituent]:
        """Return the constituents that contain token `number`, from its leaf up."""
        path = [self.root]
        while path[-1].children:
            path.append(next(child for child in path[-1].children if child.first <= number <= child.last))
        return path[::-1]


class CandidatePhrase(NamedTuple):
    node: Constituent
    height: int  # the index of its parent in the predicate's path
    index_in_parent: int


class PredicateInstance:
    """One predicate and its `candidates`, the children of every clause above it, which Model 1 classifies.

    `sibling_indices` selects the children of the nearest clause, and `argument_indices` those of them whose function
    can have a role, which Models 2 and 3 classify.
    """

    def __init__(self, tree: HeadedTree, frame: Frame) -> None:
        self.tree, self.frame, self.number, self.verb = tree, frame, frame.token, tree.tokens[frame.token - 1]
        self.path = tree.get_path_to(self.number)
        clauses = [height for height, node in enumerate(self.path) if node.category in CLAUSES] or [len(self.path) - 1]
        self.clause_height, self.clause = clauses[0], self.path[clauses[0]]
        self.candidates = [
            CandidatePhrase(child, height, child_index)
            for height in clauses
            for child_index, child in enumerate(self.path[height].children)
            if child is not self.path[height - 1] and child.category not in PUNCTUATION_TAGS
        ]
        self.sibling_indices = [i for i, candidate in enumerate(self.candidates) if candidate.height == clauses[0]]
        self.argument_indices = [
            i for i in self.sibling_indices if self.candidates[i].node.function not in ROLELESS_FUNCTIONS
        ]
        self.functions = [child.function for child in self.clause.children]
        self.voice = self._get_voice_feature()

    def _get_voice_feature(self) -> str:
        """Paper 2's feature, on constituents. Stored models depend on its values: only `ser` makes a passive."""
        group = self.path[max(self.clause_height - 1, 0)]
        mood = self.verb.feats.get("mood", "")
        auxiliaries = self.tree.tokens[group.first - 1 : self.number - 1]
        if "pass" in self.functions or (
            mood == "pastparticiple" and auxiliaries and auxiliaries[-1].lemma in ("ser", "ésser")
        ):
            return "passive"
        if self.verb.lemma in _COPULAS:
            return "copulative"
        return group.category if group.category in ("infinitiu", "gerundi", "participi") else "active"

    def get_labels(self, frame: Frame) -> list[str]:
        roles = {argument.span: argument.role for argument in frame.arguments}
        return [roles.get((node.first, node.last), NULL) for node, _, _ in self.candidates]

    def build_proposal(self, predictions: Sequence[Prediction]) -> Proposal:
        return {
            ArgumentSpan(self.number, node.first, node.last, get_argument_number(label), label): confidence
            for (node, _, _), (label, confidence) in zip(self.candidates, predictions, strict=True)
            if label != NULL
        }


def iter_instances(sentence: Sentence) -> Iterator[PredicateInstance]:
    if sentence.frames:
        tree = HeadedTree(sentence)
        yield from (PredicateInstance(tree, frame) for frame in sentence.frames)


def list_instances(sentences: Sequence[Sentence]) -> list[PredicateInstance]:
    return [instance for sentence in sentences for instance in iter_instances(sentence)]


def get_argument_spans(sentence: Sentence) -> Proposal:
    arguments = ((frame.token, argument) for frame in sentence.frames for argument in frame.arguments)
    return {
        ArgumentSpan(verb, *a.span, get_argument_number(a.role), a.role): a.score for verb, a in arguments if a.span
    }


def group_by_sentence(
    sentences: Sequence[Sentence], instances: Sequence[PredicateInstance], predictions: Sequence[Sequence[Prediction]]
) -> list[Proposal]:
    remaining = map(dict.items, map(PredicateInstance.build_proposal, instances, predictions, strict=True))
    return [dict(chain.from_iterable(islice(remaining, len(sentence.frames)))) for sentence in sentences]
