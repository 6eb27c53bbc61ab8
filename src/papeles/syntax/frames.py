"""Build frames from role labels: spans, text, and the person and number of dropped subjects."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from papeles.document import Argument, Frame, Layer, Phrase, Sentence
from papeles.syntax.node import Node
from papeles.syntax.span_boundaries import PAIRED_MARK, extend_to_paired_marks, is_trimmable
from papeles.syntax.trees import (
    compute_subtree_spans,
    get_agreement,
    get_attribute_dependents,
    get_children,
    get_path_to_root,
)

_NUMBERED_ROLE = re.compile(r"(?:a|arg|pbarg)_?(\d)(?!\d)", re.IGNORECASE)
_REBUILT_FRAME_FIELDS = ("text", "start", "end", "token", "lemma", "sense", "arguments")
_REBUILT_ARGUMENT_FIELDS = ("role", "text", "start", "end", "head", "score", "span", "person", "number")


class Role(NamedTuple):
    """A label on a head word, or on a span of tokens. With neither, it labels a dropped subject."""

    label: str
    head: int | None
    score: float | None = None
    span: tuple[int, int] | None = None
    source: Argument | None = None  # the argument that this rebuilds, which supplies every other field


class Predicate(NamedTuple):
    token: int
    lemma: str
    sense: str | None = None
    roles: Sequence[Role] = ()
    source: Frame | None = None  # the frame that this rebuilds, which supplies every other field


@lru_cache(maxsize=1024)
def get_argument_number(role: str) -> int | None:
    """Return 1 for `arg1-pat`, `ARG1` or `A1`, and None for a modifier."""
    match = _NUMBERED_ROLE.match(role)
    return int(match[1]) if match else None


def extract_predicates(sentence: Sentence) -> list[Predicate]:
    """Return the input from which `replace_frames` would rebuild the sentence's frames."""
    return [
        Predicate(f.token, f.lemma, f.sense, [Role(a.role, a.head, a.score, a.span, a) for a in f.arguments], f)
        for f in sentence.frames
    ]


def replace_frames(sentence: Sentence, predicates: Iterable[Predicate], layers: Layer = Layer.NONE) -> Sentence:
    """Replace the sentence's frames, and add `layers` to those it has."""
    builder = FrameBuilder(sentence)
    return replace(sentence, frames=builder.build_frames(predicates), layers=sentence.layers | layers)


def remove_nominal_frames(sentence: Sentence) -> Sentence:
    """Remove the frames of nouns, as the shared tasks and the papers do."""
    if Layer.NOUNS not in sentence.layers:
        return sentence
    frames = tuple([frame for frame in sentence.frames if not frame.nominal])
    return replace(sentence, frames=frames, layers=sentence.layers & ~Layer.NOUNS)


class FrameBuilder:
    """Runs for every argument of every parse, so it works on token numbers and precomputed subtree spans."""

    def __init__(self, sentence: Sentence) -> None:
        self.sentence = sentence
        self.tokens = sentence.tokens
        self.children = get_children(self.tokens)
        self.has_paired_marks = bool(PAIRED_MARK.search(sentence.text))
        self.firsts, self.lasts = compute_subtree_spans(self.children)

    def build_frames(self, predicates: Iterable[Predicate]) -> tuple[Frame, ...]:
        frames = []
        for number, lemma, sense, roles, source in predicates:
            token = self.tokens[number - 1]
            arguments = tuple([self.rebuild_argument(number, role) for role in roles])
            frame = Frame(token.text, token.start, token.end, number, lemma, sense, arguments=arguments, verb=lemma)
            if source:
                fields = {name: getattr(frame, name) for name in _REBUILT_FRAME_FIELDS}
                frame = replace(
                    source, **fields, verb=source.verb if source.nominal or lemma == source.lemma else lemma
                )
            frames.append(frame)
        return tuple(frames)

    def rebuild_argument(self, predicate: int, role: Role) -> Argument:
        argument = self.build_argument(predicate, role.label, role.head, role.score, role.span)
        if role.source:
            return replace(role.source, **{name: getattr(argument, name) for name in _REBUILT_ARGUMENT_FIELDS})
        return argument

    def build_argument(
        self, predicate: int, label: str, head: int | None, score: float | None, span: tuple[int, int] | None = None
    ) -> Argument:
        if span is None and head is not None:
            span = self.get_argument_span(head, predicate)
        if span is None or (span[0] == span[1] and self.tokens[span[0] - 1].elliptic):
            return Argument(label, None, None, None, head, score, None, span, *self.get_agreement(predicate))
        text, start, end = self.trim_span(*span)
        return Argument(label, text, start, end, head, score, None, span)

    def get_argument_span(self, head: int, predicate: int) -> tuple[int, int]:
        """Return the span of the subtree of `head`, truncated before the branch that contains `predicate`."""
        first, last = self.firsts[head], self.lasts[head]
        if head == predicate:
            return head, head
        if not first <= predicate <= last:
            return first, last
        verb = Node(self.tokens, predicate)
        if verb.relation == "cop" and verb.token.head == head:
            inner = get_attribute_dependents(self.tokens, self.children[head], head)
            return min([head, *(self.firsts[n] for n in inner)]), max([head, *(self.lasts[n] for n in inner)])
        path = get_path_to_root(self.tokens, predicate)
        branch = path[path.index(head) - 1] if head in path else predicate
        if predicate > head:
            return first, max(head, self.firsts[branch] - 1)
        return min(head, self.lasts[branch] + 1), last

    def trim_span(self, first: int, last: int) -> tuple[str, int, int]:
        """Return the text and offsets of a span, without unpaired punctuation or elliptic tokens at either end."""
        tokens, offset = self.tokens, self.sentence.start
        left, right = tokens[first - 1], tokens[last - 1]
        if first == last:
            return self.sentence.text[left.start - offset : left.end - offset], left.start, left.end
        while first < last and is_trimmable(left):
            first += 1
            left = tokens[first - 1]
        while first < last and is_trimmable(right):
            last -= 1
            right = tokens[last - 1]
        if (
            first < last
            and self.has_paired_marks
            and PAIRED_MARK.search(self.sentence.text, left.start - offset, right.end - offset)
        ):
            first, last = extend_to_paired_marks(tokens, first, last)
            left, right = tokens[first - 1], tokens[last - 1]
        return self.sentence.text[left.start - offset : right.end - offset], left.start, right.end

    def build_phrase(self, head: int | None, predicate: int) -> Phrase | None:
        return None if head is None else Phrase(*self.trim_span(*self.get_argument_span(head, predicate)), head)

    def get_agreement(self, predicate: int) -> tuple[str | None, str | None]:
        return get_agreement(self.tokens, self.children, predicate) or (None, None)
