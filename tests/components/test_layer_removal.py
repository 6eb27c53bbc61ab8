import pytest
from links import link_document
from trees import build_document

import papeles
from papeles import Layer
from papeles.components.event_types import EVENT_TYPES
from papeles.components.layer_removal import remove_layers

TREE = "Gil/PER/2/suj dijo=decir/V/0/sentence que/cs/4/conj quiso/V/2/cd detenerlo=detener/INF/4/cd"
EDGES = {"who:quiso": "Gil", "who:detener": "who:quiso", "source:quiso": "Gil"}


def list_roles(document):
    return [[(a.role, a.text, a.clitic, a.referent) for a in f.arguments] for f in document.frames if not f.nominal]


def list_filled_layers(document):
    frames = document.frames
    values = {
        Layer.NAMES: [sentence.names for sentence in document.sentences],
        Layer.ENTITIES: [document.entities, *(f.who or f.score or any(a.entity for a in f.arguments) for f in frames)],
        Layer.ATTRIBUTION: [document.quotes, *(f.said_by for f in frames)],
        Layer.FACTUALITY: [f.factuality or f.tense or f.event_type for f in frames],
    }
    return [layer for layer, items in values.items() if any(items)]


@pytest.mark.parametrize("kept_count", range(5))
def test_removing_layers_clears_their_fields_and_keeps_the_roles(kept_count):
    document = EVENT_TYPES(link_document(build_document(TREE), EDGES))
    layers = list_filled_layers(document)
    removed = Layer(sum(layer.value for layer in layers[kept_count:]))
    actual = remove_layers(document, removed)
    assert len(layers) == 4 and list_filled_layers(actual) == layers[:kept_count]
    assert list_roles(actual) == list_roles(document) and not actual.sentences[0].layers & removed


@pytest.mark.parametrize("layers", ["roles", "names", "nouns", "entities", "attribution", "factuality"])
def test_every_choice_of_layers_gives_the_same_roles(nlp, layers):
    text = "Luis Ferrer intentó huir. Los agentes que llegaron decidieron detenerlo."
    roles = list_roles(papeles.load(layers=layers)(text))
    assert roles == list_roles(nlp(text)) and ("arg1-pat", None, "lo", None) in roles[-1]
