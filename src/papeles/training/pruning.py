"""Keep only as much of a pretrained model's subword embeddings as a corpus needs."""

import json
from collections.abc import Collection

import numpy as np

from papeles.errors import ModelError
from papeles.systems.neural.encoder.pretrained import Pretrained
from papeles.systems.neural.subwords import WORD_START, Splitter

PIECE_WIDTH = 320


def prune_pieces(name: str, words: Collection[str], earlier: Collection[str]) -> tuple[Splitter, np.ndarray]:
    """Keep the pieces that `words` need, the `earlier` ones and all Latin letters. PCA reduces their vectors."""
    pretrained = Pretrained(name)
    description = json.loads(pretrained.tokenizer.to_str())["model"]
    if description["type"] != "Unigram":
        raise ModelError(f"{name} has a {description['type']} tokenizer; `fast` needs a SentencePiece one")
    unknown = description["unk_id"]
    whole = Splitter(description["vocab"][unknown:])
    used = {0} | {number for word in words for number in whole(word)}
    used |= {n for n, (piece, _) in enumerate(whole.pieces) if len(piece.lstrip(WORD_START)) == 1 and piece[-1] < "ɐ"}
    kept = sorted(used | {number for number, (piece, _) in enumerate(whole.pieces) if piece in earlier})
    vectors = pretrained["embeddings.word_embeddings.weight"][unknown:][kept]
    vectors -= vectors.mean(0)
    variances, axes = np.linalg.eigh(vectors.T @ vectors / len(vectors))
    reduced = vectors @ axes[:, -PIECE_WIDTH:] / np.maximum(variances[-PIECE_WIDTH:], 1e-9) ** 0.25
    return Splitter([whole.pieces[number] for number in kept]), (reduced / reduced.std()).astype(np.float32)
