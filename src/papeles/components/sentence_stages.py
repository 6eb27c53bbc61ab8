"""The stages that need only a sentence's own tree. They run after every system and every treebank reader."""

from papeles.components.idioms import IDIOMS
from papeles.components.negation import POLARITY
from papeles.document import Document

SENTENCE_STAGES = (POLARITY, IDIOMS)


def run_sentence_stages(document: Document) -> Document:
    for stage in SENTENCE_STAGES:
        document = stage(document)
    return document
