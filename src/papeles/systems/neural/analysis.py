"""What the network is asked about a sentence, and what it answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct


class SentenceInput(NamedTuple):
    """A sentence's words, and whatever is known beforehand. Positions count words from 1."""

    words: Sequence[str]
    starts: Sequence[int] | None = None  # the positions where tokens start
    predicates: Sequence[int] | None = None
    marks_ellipsis: bool = False
    language: str | None = None
    heads: Sequence[int] | None = None  # a gold tree, for labelling a treebank that lacks roles; an item a token
    allowed: np.ndarray | None = None  # and for each token, 0 for the labels that fit its arc, else a penalty
    context: np.ndarray | None = None  # the encoder's vector for each word


class Lexeme(Struct, frozen=True, gc=False):
    lemma: str
    number: int  # the lemma's, in the vocabulary
    is_clitic: bool
    tag: int


class Verb(Struct, frozen=True, gc=False):
    """The network's decisions on a predicate."""

    token: int
    sense: int
    subject: int  # the label of its dropped subject, or 0
    subject_score: float
    likeliest_subject: int  # the label that its subject would have, had it one
    likeliest_score: float


class Analysis(Struct, frozen=True, gc=False):
    """The network's decisions on a sentence. From `starts` on, a list has an item a token."""

    language: str | None
    language_scores: list[float]
    verbs: list[Verb]
    names: list[tuple[int, str]]  # each name's token and type
    noun_arguments: list[tuple[int, str]]  # each token that has a role for a noun, and the role
    states: np.ndarray | None  # for the link model, a row a token
    starts: list[int]
    tags: list[int]
    lemmas: list[str]
    heads: list[int]  # token numbers
    labels: list[int]
    scores: list[float]
