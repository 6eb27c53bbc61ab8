"""The link model at run time: an ONNX graph gives each node's vectors, and a kernel scores its candidates."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from papeles.components.linking.candidates import CANDIDATE_COUNT, CandidateFinder
from papeles.components.linking.features import PairFeatures, compute_token_features, find_neighbours
from papeles.components.linking.graph import LinkGraph
from papeles.components.linking.resolution import STOP, WRITER, LinkPrediction
from papeles.jit import kernel_with_cost
from papeles.systems.neural.sessions import Graph

_SECTION_TOKENS = 2000  # the network reads a longer document in sections, which bounds its memory
_NODES_AT_ONCE = 1024


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(1, keepdims=True))
    return weights / weights.sum(1, keepdims=True)


@kernel_with_cost(lambda vectors, sources, *_: 1000 * len(sources), fastmath=True)
def score_pairs(
    vectors: np.ndarray, sources: np.ndarray, targets: np.ndarray, features: np.ndarray, embeddings: np.ndarray,
    weights: np.ndarray,
) -> np.ndarray:  # fmt: skip
    """Apply the output layer of `training.link_network.LinkNetwork.score_pairs`, without its intermediate arrays."""
    scores, hidden = np.empty(len(sources), np.float32), np.empty_like(weights)
    for pair in range(len(sources)):
        source, target = vectors[sources[pair]], vectors[targets[pair]]
        for unit in range(len(hidden)):
            hidden[unit] = source[0, unit] + target[1, unit] + source[2, unit] * target[3, unit]
        for feature in features[pair]:
            for unit in range(len(hidden)):
                hidden[unit] += embeddings[feature, unit]
        score = np.float32(0)
        for unit in range(len(hidden)):
            score += max(hidden[unit], np.float32(0)) * weights[unit]
        scores[pair] = score
    return scores


class LinkModel:
    def __init__(self, parts: Mapping[str, Any]) -> None:
        self.network = Graph(parts["graph"], ())
        self.pair_embeddings, self.pair_weights = parts["pair_embeddings"], parts["pair_weights"]
        self.temperatures = parts["temperatures"]  # of the edges and of factuality
        self.min_name_probability = parts["min_name_probability"]

    def predict(self, graph: LinkGraph, states: Sequence[np.ndarray]) -> LinkPrediction:
        """`states` has the parser's vectors for the tokens of each sentence of the graph."""
        vectors, terminals, factuality = self._encode_nodes(graph, states)
        finder, pair_features = CandidateFinder(graph), PairFeatures(graph)
        candidates = np.empty((graph.node_count, CANDIDATE_COUNT), np.int32)
        probabilities = np.empty((graph.node_count, WRITER + 1), np.float32)
        for first in range(0, graph.node_count, _NODES_AT_ONCE):
            nodes = np.arange(first, min(first + _NODES_AT_ONCE, graph.node_count))
            candidates[nodes] = block = finder.find_candidates(nodes)
            rows, columns = np.nonzero(block >= 0)
            sources, targets = rows + first, block[rows, columns]
            features = pair_features.compute(sources, columns, targets)
            logits = np.full((len(nodes), WRITER + 1), -np.inf, np.float32)
            logits[rows, columns] = score_pairs(
                vectors, sources, targets, features, self.pair_embeddings, self.pair_weights
            )
            logits[:, STOP] = terminals[nodes, 0]
            logits[:, WRITER] = np.where(graph.allows_writer[nodes], terminals[nodes, 1], -np.inf)
            probabilities[nodes] = softmax(logits / self.temperatures[0])
        return LinkPrediction(candidates, probabilities, softmax(factuality / self.temperatures[1]))

    def _encode_nodes(
        self, graph: LinkGraph, states: Sequence[np.ndarray]
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        table, features, neighbours = graph.table, compute_token_features(graph), find_neighbours(graph)
        vectors = np.empty((graph.node_count, 4, len(self.pair_weights)), np.float32)
        terminals, factuality = np.empty((graph.node_count, 2), np.float32), []
        nodes_by_row = graph.row[:-1].argsort(kind="stable")
        node_rows = graph.row[nodes_by_row]
        bounds = np.unique(table.sentence[:-1:_SECTION_TOKENS]).tolist()
        for first, end in pairwise([*bounds, len(table.sentences)]):
            start, stop = table.first_rows[first], table.first_rows[end]
            nodes = nodes_by_row[slice(*node_rows.searchsorted((start, stop)))]
            local = neighbours[start:stop] - start
            outputs = self.network(
                states=np.concatenate(states[first:end]),
                features=features[start:stop],
                neighbours=np.where((local >= 0) & (local < stop - start), local, np.arange(stop - start)[:, None]),
                sentences=table.sentence[start:stop] - first,
                node_rows=graph.row[nodes] - start,
                node_kinds=graph.kind[nodes],
                frame_rows=np.flatnonzero(table.frame_kind[start:stop]),
            )
            vectors[nodes], terminals[nodes] = outputs["vectors"].reshape(-1, *vectors.shape[1:]), outputs["terminals"]
            factuality.append(outputs["factuality"])
        return vectors, terminals, np.concatenate(factuality)
