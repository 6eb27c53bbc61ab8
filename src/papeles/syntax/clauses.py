"""Facts about a verb's clause: its voice, and the person and number of an implicit subject."""

from papeles.syntax.node import Node
from papeles.syntax.trees import AUXILIARIES, get_agreement, get_children
from papeles.syntax.verb_groups import PERFECT

_PASSIVE_MARKERS = frozenset({"pass", "aux:pass", "expl:pass"})  # in AnCora's labels and in UD's


def is_participle(node: Node) -> bool:
    """Return whether `node` is a past participle, tagged as a verb or as an adjective."""
    return node.feats.get("mood") == "pastparticiple" or node.feats.get("posfunction") == "participle"


def get_auxiliaries(verb: Node) -> list[Node]:
    return [child for child in verb.left_children if child.relation in AUXILIARIES]


def is_passive_participle(verb: Node) -> bool:
    """Return whether `verb` is a participle outside a perfect tense: `fue firmado` or `firmado`, not `ha firmado`."""
    if not is_participle(verb):
        return False
    auxiliaries = get_auxiliaries(verb)
    return not auxiliaries or auxiliaries[-1].lemma not in PERFECT


def has_passive_marker(verb: Node) -> bool:
    """Return whether a dependent marks `verb` as passive, as `se` does in `se firmó el acuerdo`."""
    return any(child.relation in _PASSIVE_MARKERS for child in verb.children)


def is_passive(verb: Node) -> bool:
    """Return whether `verb` has a passive form. A bare unaccusative participle, such as `nacido`, has one too."""
    return is_passive_participle(verb) or has_passive_marker(verb)


def get_verb_agreement(verb: Node) -> tuple[str, str | None] | None:
    """Return the person and number (`sg` or `pl`) of the finite verb in the group of `verb`, or None if it has none."""
    return get_agreement(verb.tokens, get_children(verb.tokens), verb.number)


def format_implicit_subject(person: str | None, number: str | None) -> str:
    """Return the label that output shows for a participant with no words: `[3 sg]`, or `[implicit]`."""
    return f"[{' '.join(filter(None, (person, number))) or 'implicit'}]"
