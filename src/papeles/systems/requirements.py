"""Checks and properties of a training corpus."""

import hashlib
import logging
from collections.abc import Sequence

from papeles.document import Layer, Sentence
from papeles.errors import PapelesError
from papeles.syntax.trees import is_projective

log = logging.getLogger(__name__)
MAX_NONPROJECTIVE_RATIO = 0.01  # of sentences; below it, crossing arcs are probably annotation errors


def check_trees(sentences: Sequence[Sentence]) -> None:
    if not sentences:
        raise PapelesError("the training corpus has no sentences; it must be a treebank, not raw text")
    for sentence in sentences:
        if not sentence.is_parsed:
            raise PapelesError(f"{sentence.origin}: this sentence has no heads, and training needs trees")


def check_roles(sentences: Sequence[Sentence]) -> None:
    if not any(frame.arguments for sentence in sentences for frame in sentence.frames):
        raise PapelesError(
            "the training corpus has no roles; only `train neural` and `train memory --task syntax` do without"
        )


def select_sentences_with_roles(sentences: Sequence[Sentence]) -> list[Sentence]:
    """Drop sentences without a role layer, which would be learned as having no roles, and log what is unused."""
    check_roles(sentences)
    selected = [sentence for sentence in sentences if Layer.ROLES in sentence.layers]
    if len(selected) < len(sentences):
        log.warning("%d sentences are left out of training: their roles are unknown", len(sentences) - len(selected))
    if tokenless_count := sum(
        a.span is None for sentence in selected for frame in sentence.frames for a in frame.arguments
    ):
        log.warning("%d roles are left out of training: they are of dropped subjects with no token", tokenless_count)
    return selected


def is_projective_corpus(sentences: Sequence[Sentence]) -> bool:
    return sum(not is_projective(sentence.tokens) for sentence in sentences) <= MAX_NONPROJECTIVE_RATIO * len(sentences)


def compute_corpus_digest(sentences: Sequence[Sentence], salt: bytes = b"") -> str:
    """Hash every field that training reads, so that a checkpoint is never resumed on other data."""
    digest = hashlib.sha256(salt)
    for sentence in sentences:
        digest.update(
            repr([(t.text, t.lemma, t.pos, str(t.feats), t.head, t.relation) for t in sentence.tokens]).encode()
        )
        digest.update(
            repr([(f.token, f.sense, [(a.role, a.head) for a in f.arguments]) for f in sentence.frames]).encode()
        )
    return digest.hexdigest()
