"""From words to an encoder's subword pieces, through its layers a window at a time, and back to words."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from papeles.text.spacing import detokenize

MAX_PIECES, OVERLAP = 510, 64  # a longer sentence is read in overlapping parts
BATCH_PIECES = 1024

type Words = Sequence[str]  # of a sentence


class Window(NamedTuple):
    """Consecutive sentences that the encoder reads together, each followed by its separator."""

    piece_ids: np.ndarray
    word_indices: np.ndarray  # of each piece's word, or -1
    word_count: int


class WindowBuilder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_truncation()
        tokenizer.no_padding()
        self.tokenizer = tokenizer
        markers = ("[CLS]", "[SEP]") if tokenizer.token_to_id("<s>") is None else ("<s>", "</s>")
        self.start_id, self.separator_id = map(tokenizer.token_to_id, markers)

    def iter_windows(self, sentences: Sequence[Words], max_pieces: int) -> Iterator[Window]:
        """Divide `sentences` into windows of about equal size. With `max_pieces` 0, each sentence is a window."""
        encoded = [self._encode_sentence(words) for words in sentences]
        total = sum(len(sentence.piece_ids) for sentence in encoded)
        target = total / -(-total // max_pieces) if max_pieces and total else 0
        group: list[Window] = []
        piece_count = 0
        for sentence in encoded:
            if group and (piece_count >= target or piece_count + len(sentence.piece_ids) > max_pieces):
                yield self._join_sentences(group)
                group, piece_count = [], 0
            group.append(sentence)
            piece_count += len(sentence.piece_ids)
        if group:
            yield self._join_sentences(group)

    def _encode_sentence(self, words: Words) -> Window:
        text, spans = detokenize(words, 0)
        encoding = self.tokenizer.encode(text, add_special_tokens=False)
        ends = [max(end, start + 1) for start, end in encoding.offsets]
        word_indices = np.searchsorted([end for _, end in spans], ends)
        word_indices = np.append(np.where(word_indices < len(words), word_indices, -1), -1)
        return Window(np.array([*encoding.ids, self.separator_id]), word_indices, len(words))

    def _join_sentences(self, sentences: list[Window]) -> Window:
        piece_ids, word_indices, word_count = [np.array([self.start_id])], [np.array([-1])], 0
        for sentence in sentences:
            piece_ids.append(sentence.piece_ids)
            word_indices.append(np.where(sentence.word_indices < 0, -1, sentence.word_indices + word_count))
            word_count += sentence.word_count
        return Window(np.concatenate(piece_ids), np.concatenate(word_indices), word_count)


def run_layers(run: Callable[[np.ndarray], np.ndarray], sequences: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Apply `run` to batches of one length, in overlapping parts where a sequence is longer than MAX_PIECES."""
    by_length: dict[int, list[tuple[int, int]]] = {}
    for index, sequence in enumerate(sequences):
        for start in range(0, max(len(sequence) - 2 - OVERLAP, 1), MAX_PIECES - OVERLAP):
            by_length.setdefault(min(MAX_PIECES, len(sequence) - 2 - start), []).append((index, start))
    results: dict[int, np.ndarray] = {}
    for length, parts in by_length.items():
        batch_size = max(1, BATCH_PIECES // (length + 2))
        for first in range(0, len(parts), batch_size):
            batch = [
                (i, np.r_[0, start + 1 : start + length + 1, -1]) for i, start in parts[first : first + batch_size]
            ]
            outputs = run(np.stack([sequences[index][rows] for index, rows in batch]))
            for (index, rows), states in zip(batch, outputs, strict=True):
                if index not in results:
                    results[index] = np.zeros((len(sequences[index]), states.shape[1]), np.float16)
                skipped = 1 + OVERLAP // 2 if rows[1] > 1 else 0  # the part before has more context for these
                results[index][rows[skipped:]] = states[skipped:]
    return [results[index] for index in range(len(sequences))]


def average_pieces(window: Window, states: np.ndarray) -> np.ndarray:
    """Return the mean of each word's pieces. An empty word has none, and gets zeros."""
    is_member = (np.arange(window.word_count)[:, None] == window.word_indices).astype(np.float32)
    return (is_member / np.maximum(is_member.sum(1)[:, None], 1) @ states.astype(np.float32)).astype(np.float16)
