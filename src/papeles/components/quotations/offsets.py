"""From offsets in a document's text to its sentences and tokens."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from operator import attrgetter

from papeles.document import Document, Sentence
from papeles.syntax.node import Node


class OffsetIndex:
    def __init__(self, document: Document) -> None:
        self.text, self.sentences = document.text, document.sentences
        self._starts = [sentence.start for sentence in self.sentences]

    def _get_sentence_index(self, offset: int) -> int:
        return max(bisect_right(self._starts, offset) - 1, 0)

    def get_sentence(self, offset: int) -> Sentence:
        """Return the last sentence that starts at or before `offset`."""
        return self.sentences[self._get_sentence_index(offset)]

    def iter_nodes(self, start: int, end: int) -> Iterator[Node]:
        """Yield the non-elliptic tokens that start in a range."""
        for index in range(self._get_sentence_index(start), self._get_sentence_index(end) + 1):
            tokens = self.sentences[index].tokens
            for position in range(bisect_left(tokens, start, key=attrgetter("start")), len(tokens)):
                if tokens[position].start >= end:
                    return
                if not tokens[position].elliptic:
                    yield Node(tokens, position + 1)
