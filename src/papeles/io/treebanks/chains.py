"""Build a document's entities from the coreference chains on its constituents."""

from collections.abc import Iterator

from msgspec.structs import replace

from papeles.document import Constituent, Document, Entity, Layer, Mention, Name, Sentence
from papeles.syntax.head_rules import find_head_token
from papeles.syntax.node import Node, Pos, Relation

NOMINAL_CATEGORIES = frozenset({"sn", "grup.nom", "relatiu", "n", "p", "d"})


def add_entities(document: Document) -> Document:
    """Return `document` unchanged if it has no chains. A mention of several chains at once is omitted."""
    entity_ids: dict[str | None, int] = {}
    mentions: dict[int, dict[Mention, None]] = {}
    names: dict[int, list[Name]] = {}
    sentences = []
    for sentence in document.sentences:
        names_by_start, entities_by_head = {name.start: name for name in sentence.names}, dict[int, int]()
        for phrase in _iter_mention_phrases(sentence):
            entity_id = entity_ids.setdefault(phrase.entity, len(entity_ids) + 1)
            head = Node(sentence.tokens, find_head_token(phrase))
            mentions.setdefault(entity_id, {})[_build_mention(sentence, phrase)] = None
            if phrase.category != Pos.VERB:
                entities_by_head.setdefault(head.number, entity_id)
            if (name := names_by_start.get(head.token.start)) and _has_name_of_head(phrase, head):
                names.setdefault(entity_id, []).append(name)
        sentences.append(_link_arguments(sentence, entities_by_head))
    if not entity_ids:
        return document
    entities = []
    for entity_id, chain in mentions.items():
        name = max(names.get(entity_id, ()), key=lambda name: len(name.text), default=None)
        text = document.text[name.start : name.end].replace("_", " ") if name else None
        entities.append(Entity(entity_id, text, name.type if name else None, tuple(chain)))
    return replace(document, sentences=tuple(sentences), entities=tuple(entities))


def _iter_mention_phrases(sentence: Sentence) -> Iterator[Constituent]:
    """A verb has the chain of its enclitic pronoun. Clauses have chains too, but are not entities."""
    for phrase in sentence.tree.walk() if sentence.tree else ():
        if phrase.entity and "+" not in phrase.entity and phrase.category in (*NOMINAL_CATEGORIES, Pos.VERB):
            yield phrase


def _build_mention(sentence: Sentence, phrase: Constituent) -> Mention:
    tokens = sentence.tokens[phrase.first - 1 : phrase.last]
    words = [token for token in tokens if token.pos != Pos.PUNCTUATION and not token.elliptic] or tokens
    return Mention(words[0].start, words[-1].end)


def _has_name_of_head(phrase: Constituent, head: Node) -> bool:
    """A coordination does not have the name of its first member."""
    children = (child for child in head.children if phrase.first <= child.number <= phrase.last)
    return not head.token.elliptic and not any(child.relation == Relation.COORDINATOR for child in children)


def _link_arguments(sentence: Sentence, entities_by_head: dict[int, int]) -> Sentence:
    """Set each argument's entity. A prepositional phrase has that of its complement."""
    entities = dict(entities_by_head)
    for number, entity_id in entities_by_head.items():
        if (parent := Node(sentence.tokens, number).head) and parent.pos == Pos.PREPOSITION:
            entities.setdefault(parent.number, entity_id)
    frames = [
        replace(frame, arguments=tuple([replace(a, entity=entities.get(a.head or 0)) for a in frame.arguments]))
        for frame in (sentence.frames if entities else ())
    ]
    return replace(sentence, frames=tuple(frames) or sentence.frames, layers=sentence.layers | Layer.ENTITIES)
