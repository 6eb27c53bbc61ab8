"""The link stage: it runs a system's link model over a document, or the built-in one if the system has none."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

import numpy as np
from msgspec.structs import replace

from papeles.components.linking.graph import LinkGraph
from papeles.components.linking.resolution import LinkPrediction
from papeles.components.linking.stage import apply_links
from papeles.components.linking.tokens import TokenTable, is_linkable
from papeles.document import Document, Layer, Sentence, Token
from papeles.systems import open_system
from papeles.systems.base import Parse, System

if TYPE_CHECKING:
    from papeles.systems.neural.link_model import LinkModel
    from papeles.systems.neural.system import NeuralSystem

_SENTENCES_AT_ONCE = 200


class Linker:
    def __init__(self, system: System) -> None:
        self.system, self.has_own_model = system, "links" in system.file.parts

    @cached_property
    def network(self) -> NeuralSystem:
        return cast("NeuralSystem", self.system if self.has_own_model else open_system("fast"))

    @property
    def model(self) -> LinkModel:
        return cast("LinkModel", self.network.link_model)

    def predict(self, document: Document, parses: Sequence[Parse]) -> tuple[LinkGraph, LinkPrediction] | None:
        """`parses` has an item for each sentence. Return None if there is nothing that the model can read."""
        if not any(map(is_linkable, document.sentences)):
            return None
        table = TokenTable(document)
        if self.has_own_model:
            states = [cast("np.ndarray", parses[index].states) for index in table.sentence_indices]
        elif not (states := self._compute_states(table.sentences)):
            return None
        graph = LinkGraph(table)
        return graph, self.model.predict(graph, states)

    def __call__(self, document: Document, parses: Sequence[Parse]) -> Document:
        if not (result := self.predict(document, parses)):
            return document
        subjects = [parses[index].implicit_subjects for index in result[0].table.sentence_indices]
        return apply_links(*result, subjects, self.model.min_name_probability)

    def _compute_states(self, sentences: Sequence[Sentence]) -> list[np.ndarray]:
        """Run the built-in network on another system's tokens. Return nothing if most are in another language."""
        states: list[np.ndarray | None] = []
        for first in range(0, len(sentences), _SENTENCES_AT_ONCE):
            passage = [
                replace(
                    s,
                    tokens=tuple(Token(t.text, t.start, t.end) for t in s.tokens),
                    frames=(),
                    layers=s.layers & Layer.ELLIPSIS,
                )
                for s in sentences[first : first + _SENTENCES_AT_ONCE]
            ]
            states += [parse.states for parse in self.network.parse_tokens([passage], None)]
        if 2 * sum(vectors is None for vectors in states) > len(states):
            return []
        width = self.network.settings.link_width
        return [
            np.zeros((len(sentence.tokens), width), np.float32) if vectors is None else vectors
            for sentence, vectors in zip(sentences, states, strict=True)
        ]
