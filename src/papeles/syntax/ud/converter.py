"""The trained converter: from a source tree's features to each word's head, relation, tags and lemma rule."""

from array import array
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import accumulate, chain, compress, cycle, pairwise
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from papeles.decoding.eisner import decode_eisner
from papeles.decoding.spanning_tree import decode_spanning_tree
from papeles.document import Features, parse_features
from papeles.jit import kernel_with_cost
from papeles.syntax.ud.features import DESCRIBERS, FEATURE_NAMES, SourceTree, classify_pairs, find_neighbors
from papeles.syntax.ud.network import Network

WEIGHTS_PATH = Path(__file__).with_name("converter.npz")
# The network's outputs, in order. A word has one label from each of the first three groups, and any number of `feats`.
LABEL_GROUPS = ("relations", "tags", "lemma_rules", "feats")
# Any other lemma rule is the lemma itself: `él` for `se`.
SOURCE_LEMMA, LOWERCASE_FORM, FORM = "<source lemma>", "<lowercase form>", "<form>"
_MAX_PROJECTIVE_SIZE = 300  # Eisner's algorithm takes cubic time

type WordLabels = tuple[int, str, str, str, Features]  # head, relation, UPOS, lemma rule and features


@kernel_with_cost(lambda messages, _: messages.size)
def sum_children(messages: np.ndarray, heads: np.ndarray) -> np.ndarray:
    sums = np.zeros_like(messages)
    for row, head in enumerate(heads):
        for column in range(messages.shape[1]):
            sums[head, column] += messages[row, column]
    return sums


class Converter:
    def __init__(self, path: Path) -> None:
        with np.load(path, allow_pickle=False) as arrays:
            weights = {name: values.astype(np.float32) for name, values in arrays.items() if values.dtype.kind == "f"}
            self.labels = [arrays[group].tolist() for group in LABEL_GROUPS]
            self.feature_ids = {feature: index for index, feature in enumerate(arrays["vocabulary"].tolist(), 1)}
        self.network = Network(weights, np, sum_children, partial(np.maximum, np.float32(0)))
        self.columns = [slice(*bounds) for bounds in pairwise(accumulate(map(len, self.labels), initial=0))]
        self.thread_pools = ThreadpoolController().select(user_api="blas")
        self.encode_features = lru_cache(maxsize=1 << 15)(self._encode_features)
        self.decode_feats = lru_cache(maxsize=4096)(self._decode_feats)

    def _encode_features(self, describe: Callable[..., tuple[str, ...]], arguments: tuple[object, ...]) -> bytes:
        """Return the features' ids as 64-bit integers. An unknown feature has id 0."""
        return array("q", [self.feature_ids.get(feature, 0) for feature in describe(*arguments)]).tobytes()

    def _decode_feats(self, flags: bytes) -> Features:
        return parse_features("|".join(compress(self.labels[-1], flags)))

    def predict(self, trees: Sequence[SourceTree]) -> list[list[WordLabels]]:
        """Return the labels of each tree's words, without its root. A batch of trees is faster than one at a time."""
        bounds = list(pairwise(accumulate((len(tree.keys) for tree in trees), initial=0)))
        keys = chain.from_iterable(tree.keys for tree in trees)
        rows = b"".join(map(self.encode_features, cycle(DESCRIBERS), chain.from_iterable(keys)))
        feature_ids = np.frombuffer(rows, np.int64).reshape(-1, len(FEATURE_NAMES))
        offsets = np.repeat([start for start, _ in bounds], [end - start for start, end in bounds])
        neighbors = np.concat([find_neighbors(tree.heads, tree.is_phrase) for tree in trees]) + offsets[:, None]
        heads, path_types = np.empty_like(offsets), np.empty_like(offsets)
        with self.thread_pools.limit(limits=1):  # the matrices are too small to gain from threads
            states, arc_inputs = self.network.encode(feature_ids, neighbors)
            for tree, (start, end) in zip(trees, bounds, strict=True):
                heads[start:end], path_types[start:end] = self._decode(tree, states[start:end], arc_inputs[start:end])
            scores = self.network.score_labels(states, heads + offsets, path_types)
        relations, tags, lemma_rules = (
            map(labels.__getitem__, scores[:, columns].argmax(1).tolist())
            for labels, columns in zip(self.labels[:-1], self.columns, strict=False)
        )
        flags = scores[:, self.columns[-1]] > 0
        feats = map(self.decode_feats, flags.view(f"V{flags.shape[1]}").ravel().tolist())
        labels = list(zip(heads.tolist(), relations, tags, lemma_rules, feats, strict=True))
        return [labels[start + 1 : end] for start, end in bounds]

    def _decode(self, tree: SourceTree, states: np.ndarray, arc_inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the heads of the best UD tree, and the type of the source path from each word to its head."""
        pair_types = classify_pairs(tree.heads, tree.is_phrase)
        scores = self.network.score_arcs(states, arc_inputs, pair_types[None])[0]
        decode = decode_eisner if len(states) <= _MAX_PROJECTIVE_SIZE else decode_spanning_tree
        heads = decode(np.ascontiguousarray(scores.T, np.float64))
        heads[0] = 0
        return heads, pair_types[0, np.arange(len(heads)), heads]


@cache
def load_converter() -> Converter:
    return Converter(WEIGHTS_PATH)
