"""Identify a mention by its head, so that two analyses can be compared although they bracket a phrase differently."""

from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from papeles.document import Document, Mention, Sentence
from papeles.syntax.node import Node, Relation

PHRASE, DROPPED_SUBJECT, COORDINATION = "phrase", "dropped subject", "coordination"
_COORDINATING_RELATIONS = (Relation.COORDINATOR, "conj")  # in AnCora's labels and in UD's


class MentionHead(NamedTuple):
    """`kind` separates mentions with one head: a coordination and its first member, or a subject and a clitic."""

    sentence: int  # counted from 0
    token: int
    kind: str


def iter_chains(document: Document) -> Iterator[set[MentionHead]]:
    """Yield the heads of each entity's mentions."""
    starts = [sentence.start for sentence in document.sentences]
    for entity in document.entities:
        indices = [max(bisect_right(starts, mention.start) - 1, 0) for mention in entity.mentions]
        yield {
            MentionHead(index, *head)
            for index, mention in zip(indices, entity.mentions, strict=True)
            if (head := _find_mention_head(document.sentences[index], mention))
        }


def _find_mention_head(sentence: Sentence, mention: Mention) -> tuple[int, str] | None:
    tokens = sentence.tokens
    if mention.start == mention.end:
        nodes = [Node(tokens, number) for number, token in enumerate(tokens, 1) if token.start == mention.start]
        verbs = [node.head or node for node in nodes if node.token.elliptic] or nodes
        return (verbs[0].number, DROPPED_SUBJECT) if verbs else None
    nodes = [Node(tokens, n) for n, t in enumerate(tokens, 1) if t.start < mention.end and mention.start < t.end]
    words = [node for node in nodes if not node.is_punctuation and not node.token.elliptic] or nodes
    if not words:
        return None
    span = range(nodes[0].number, nodes[-1].number + 1)
    head = next((word for word in words if word.token.head not in span), words[0])
    is_coordination = any(child.relation in _COORDINATING_RELATIONS and child in words for child in head.right_children)
    return head.number, COORDINATION if is_coordination else PHRASE
