"""The converter's network: message passing over the source tree, an arc scorer, and a labeller over the UD tree.

The same code runs on NumPy arrays at run time and on PyTorch tensors in benchmarks/train_ud_converter.py. A batch has a
row for each word and each root of its sentences, and `neighbors` and `heads` are row indexes.
"""

from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Any, NamedTuple

from papeles.syntax.ud.features import PAIR_TYPE_COUNT

type Array = Any  # numpy.ndarray or torch.Tensor
SOURCE_LAYERS = ("source1", "source2", "source3")


class Network(NamedTuple):
    weights: Mapping[str, Array]
    xp: ModuleType  # numpy or torch
    sum_children: Callable[[Array, Array], Array]  # (messages, heads) to the sum of each row's dependents' messages
    relu: Callable[[Array], Array]

    def _apply_linear(self, name: str, inputs: Array) -> Array:
        outputs = inputs @ self.weights[name]
        outputs += self.weights[f"{name}.bias"]
        return outputs

    def _pass_messages(self, name: str, states: Array, neighbors: Array) -> Array:
        """Update each state from those of its neighbors and its children. Column 0 of `neighbors` has the heads."""
        messages = states @ self.weights[f"{name}.message"]
        inputs = [states, messages[neighbors].reshape(len(states), -1), self.sum_children(messages, neighbors[:, 0])]
        return states + self.relu(self._apply_linear(name, self.xp.concat(inputs, axis=1)))

    def encode(self, feature_ids: Array, neighbors: Array) -> tuple[Array, Array]:
        """Return each row's state, and its input to `score_arcs`."""
        states = self._apply_linear("input", self.weights["embeddings"][feature_ids].reshape(len(feature_ids), -1))
        for name in SOURCE_LAYERS:
            states = self._pass_messages(name, states, neighbors)
        return states, self._apply_linear("arcs", states)

    def score_arcs(self, states: Array, arc_inputs: Array, pair_types: Array) -> Array:
        """Return `scores[sentence, dependent, head]`, given `pair_types[sentence, :, dependent, head]`.

        A row of `arc_inputs` has the word's score for each pair type as a dependent, the same as a head, and a query
        vector. An arc's score is the sum of both words' scores for its types, plus query times head state.
        """
        shape = (len(pair_types), pair_types.shape[-1], -1)
        scores = arc_inputs[:, 2 * PAIR_TYPE_COUNT :].reshape(shape) @ states.reshape(shape).mT
        offsets = self.xp.arange(len(states)).reshape(shape)[:, None] * arc_inputs.shape[1]
        type_scores = arc_inputs.take(offsets + pair_types) + arc_inputs.take(offsets.mT + PAIR_TYPE_COUNT + pair_types)
        return scores + type_scores[:, 0] + type_scores[:, 1]

    def score_labels(self, states: Array, heads: Array, path_types: Array) -> Array:
        """Return `scores[row, label]`, given each word's UD head and the type of the source path to it."""
        states = self._pass_messages("target", states + self.weights["paths"][path_types], heads[:, None])
        return self._apply_linear("output", states)
