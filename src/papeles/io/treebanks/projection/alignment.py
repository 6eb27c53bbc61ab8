"""Align UD sentences and words with a treebank's, by their letters and digits."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher

from papeles.document import Document, Sentence
from papeles.syntax.frames import remove_nominal_frames
from papeles.syntax.node import Node, iter_nodes

MIN_SIMILARITY = 0.9
_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")


def get_letters(text: str) -> str:
    """Drop case, spacing and punctuation, in which the two corpora differ."""
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKD", text)).lower()


def _index_letters(sentence: Sentence) -> tuple[str, list[Node]]:
    """Return the sentence's letters, and the token that holds each."""
    words = [(get_letters(node.text), node) for node in iter_nodes(sentence.tokens)]
    return "".join(letters for letters, _ in words), [node for letters, node in words for _ in letters]


class Alignment:
    """A UD sentence (`source`) and the treebank's sentence with the same text (`target`)."""

    def __init__(self, source: Sentence, target: Sentence) -> None:
        self.source, self.target = source, target
        self.target_numbers: dict[int, int] = {}  # for each source token, the target token with its first letter
        self.source_offsets: dict[int, int] = {}  # for each target token, the start of its first source token
        source_letters, sources = _index_letters(source)
        target_letters, targets = _index_letters(target)
        blocks = [(0, 0, len(source_letters))]
        if source_letters != target_letters:
            blocks = [*SequenceMatcher(None, source_letters, target_letters, autojunk=False).get_matching_blocks()]
        for source_index, target_index, length in blocks:
            for step in range(length):
                source_node, target_node = sources[source_index + step], targets[target_index + step]
                self.target_numbers.setdefault(source_node.number, target_node.number)
                self.source_offsets.setdefault(target_node.number, source_node.token.start)

    def get_target_node(self, source_number: int) -> Node | None:
        number = self.target_numbers.get(source_number)
        return Node(self.target.tokens, number) if number else None

    def project_span(self, start: int, end: int) -> list[int]:
        """Return the target tokens that begin between the source offsets `start` and `end`."""
        return [number for number, offset in self.source_offsets.items() if start <= offset < end]


class SentenceIndex:
    """A treebank's sentences, by their letters and digits."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self.sentences = [remove_nominal_frames(s) for document in documents for s in document.sentences if s.tree]
        self.letters = [get_letters(sentence.text) for sentence in self.sentences]
        self.indexes = {letters: index for index, letters in reversed(list(enumerate(self.letters)))}

    def align_document(self, document: Document) -> Iterator[Alignment]:
        """Yield the sentences that the treebank has.

        The treebank's next sentence is preferred to an identical one elsewhere. It is also the only one that may
        differ a little, since AnCora corrected typing errors.
        """
        next_index = None
        for sentence in document.sentences:
            letters = get_letters(sentence.text)
            index = self.indexes.get(letters)
            if next_index is not None and next_index < len(self.letters):
                following = self.letters[next_index]
                if letters == following or (index is None and _is_similar(letters, following)):
                    index = next_index
            if index is not None:
                next_index = index + 1
                yield Alignment(sentence, self.sentences[index])


def _is_similar(first: str, second: str) -> bool:
    matcher = SequenceMatcher(None, first, second, autojunk=False)
    return matcher.quick_ratio() >= MIN_SIMILARITY and matcher.ratio() >= MIN_SIMILARITY
