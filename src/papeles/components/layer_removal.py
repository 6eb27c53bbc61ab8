"""Remove the layers that were computed, because others depend on them, but not requested."""

from typing import Any

from msgspec.structs import replace

from papeles.document import Document, Layer, Sentence
from papeles.syntax.frames import remove_nominal_frames

_FRAME_FIELDS = {
    Layer.ENTITIES: ("who", "whom", "score"),
    Layer.ATTRIBUTION: ("said_by",),
    Layer.FACTUALITY: ("factuality", "tense", "event_type"),
}


def remove_layers(document: Document, layers: Layer) -> Document:
    if not layers:
        return document
    cleared = {field: None for layer, fields in _FRAME_FIELDS.items() if layer in layers for field in fields}
    return replace(
        document,
        sentences=tuple([_remove_from_sentence(sentence, layers, cleared) for sentence in document.sentences]),
        entities=() if Layer.ENTITIES in layers else document.entities,
        quotes=() if Layer.ATTRIBUTION in layers else document.quotes,
    )


def _remove_from_sentence(sentence: Sentence, layers: Layer, cleared: dict[str, Any]) -> Sentence:
    if Layer.NOUNS in layers:
        sentence = remove_nominal_frames(sentence)
    frames = [replace(frame, **cleared) for frame in sentence.frames]
    for index, frame in enumerate(frames) if Layer.ENTITIES in layers else ():
        arguments = [replace(argument, entity=None, entity_score=None) for argument in frame.arguments]
        frames[index] = replace(frame, arguments=tuple(arguments))
    names = () if Layer.NAMES in layers else sentence.names
    return replace(sentence, frames=tuple(frames), names=names, layers=sentence.layers & ~layers)
