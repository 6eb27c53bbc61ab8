"""Subword pieces of a multilingual encoder, whose vectors let one language's roles carry over to another."""

from collections.abc import Sequence

from tokenizers.models import Unigram

MAX_WORD_PIECES = 12  # of a word; the rest of a longer one adds nothing but time
WORD_START = "▁"


class Splitter:
    def __init__(self, pieces: Sequence[tuple[str, float]]) -> None:
        """Take each piece with its log probability. Item 0 is the unknown piece."""
        self.pieces = pieces
        self.model = Unigram([(piece, score) for piece, score in pieces], 0, False)

    def __call__(self, word: str) -> list[int]:
        if len(word) > 4 and word.isupper():
            word = word.title()
        return [piece.id for piece in self.model.tokenize(WORD_START + word[:60])[:MAX_WORD_PIECES]]
