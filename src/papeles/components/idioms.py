"""Name a light verb's event by its whole expression: in `puso en libertad al preso`, it is `poner_en_libertad`."""

from msgspec.structs import replace

from papeles.components.stage import Stage, each_sentence
from papeles.document import Frame, Layer, Sentence
from papeles.syntax.node import Node, Pos, Relation
from papeles.syntax.ud.as_ancora import ancora_tokens

_LIGHT_VERBS = frozenset(
    "hacer poner dar dejar sacar tomar echar entrar meter pasar caer prestar prender rendir plantar "
    "fer posar donar deixar treure prendre ficar passar caure calar retre".split()
)
_PREPOSITIONS = frozenset({"en", "a", "de", "por", "per"})  # those that can introduce a light verb's noun


def _is_bare_noun(node: Node) -> bool:
    return node.feats.get("postype") == "common" and node.feats.get("num") == "s" and not node.children


def _get_idiom_words(verb: Node) -> list[str]:
    """Return the words directly after `verb` that form one predicate with it."""
    word = verb.next
    if word is None or word.head != verb:
        return []
    if word.pos == Pos.ADJECTIVE and word.relation == Relation.PREDICATIVE:
        return [word.lemma]  # `hizo público`
    if word.pos == Pos.PREPOSITION and (noun := word.next) and word.children == [noun] and _is_bare_noun(noun):
        return [word.token.form.lower(), noun.token.form.lower()] if word.lemma in _PREPOSITIONS else []
    if word.relation == Relation.DIRECT_OBJECT and _is_bare_noun(word) and verb.find_child(Relation.INDIRECT_OBJECT):
        return [word.token.form.lower()]  # `tomó declaración a Gil`
    return []


def _mark_idioms(sentence: Sentence) -> tuple[Frame, ...]:
    frames = list(sentence.frames)
    for index, frame in enumerate(frames):
        is_light_verb = frame.lemma in _LIGHT_VERBS and not frame.nominal
        if is_light_verb and (words := _get_idiom_words(Node(ancora_tokens(sentence), frame.token))):
            frames[index] = replace(frame, verb="_".join([frame.lemma, *words]))
    return tuple(frames)


IDIOMS = Stage(needs=Layer.PREDICATES, gives=Layer.PREDICATES, run=each_sentence(_mark_idioms))
