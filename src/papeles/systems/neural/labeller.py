"""Run the network's second graph over the trees of many sentences at once."""

from collections.abc import Sequence

import numpy as np

from papeles.systems.neural.sessions import Graph

_NUMBERED_OUTPUTS = ("labels", "subjects", "senses")  # in model format 1
_FOR_PREDICATES = ("subjects", "senses")


class Labeller:
    def __init__(self, graph: bytes) -> None:
        self.graph = Graph(graph, _NUMBERED_OUTPUTS)

    def __call__(
        self, sentences: Sequence[slice], predicates: np.ndarray, **inputs: np.ndarray
    ) -> dict[str, np.ndarray]:
        """Inputs and scores have a row for each root and token, but subjects and senses have one a predicate."""
        if "predicates" in self.graph.inputs:
            return self._run(inputs, predicates=predicates)
        # Format 1's graph scores every row, in a time that grows with the square of their number.
        parts = []
        for rows in sentences:
            own = {name: values[rows] for name, values in inputs.items()}
            parts.append(self._run(own | {"heads": np.maximum(own["heads"] - rows.start, -1)}))
        scores = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        return scores | {name: scores[name][predicates] for name in _FOR_PREDICATES}

    def _run(self, inputs: dict[str, np.ndarray], **more: np.ndarray) -> dict[str, np.ndarray]:
        scores = self.graph(**{name: values[None] for name, values in (inputs | more).items()})
        return {name: values[0] for name, values in scores.items()}
