"""A stage adds one layer of analysis to whole documents."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from papeles.document import Document, Frame, Layer, Sentence


@dataclass(frozen=True)
class Stage:
    """`run` reads the layers in `needs` and writes those in `gives`. It must skip a sentence that lacks `needs`.

    A stage that fills in fields of an existing layer, as negation does, names that layer in both.
    """

    needs: Layer
    gives: Layer
    run: Callable[[Document], Document]

    def __call__(self, document: Document) -> Document:
        """Run the stage, and add `gives` to the sentences that have `needs`. If none has, return `document` as is."""
        if not any(self.needs in sentence.layers for sentence in document.sentences):
            return document
        document = self.run(document)
        if self.gives in self.needs:
            return document
        sentences, old_layers, new_layers = [], None, Layer.NONE
        for sentence in document.sentences:
            if sentence.layers is not old_layers:  # flag operations are slow, and most sentences have the same layers
                old_layers = sentence.layers
                new_layers = old_layers | self.gives if self.needs in old_layers else old_layers
            sentences.append(replace(sentence, layers=new_layers))
        return replace(document, sentences=tuple(sentences))


def each_sentence(get_frames: Callable[[Sentence], tuple[Frame, ...]]) -> Callable[[Document], Document]:
    """Build a stage's `run` from `get_frames`, which returns the new frames of one sentence."""

    def update_frames(document: Document) -> Document:
        sentences = [replace(s, frames=get_frames(s)) if s.frames else s for s in document.sentences]
        return replace(document, sentences=tuple(sentences))

    return update_frames
