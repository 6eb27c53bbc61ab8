"""A verb with its auxiliaries, which depend on it in AnCora's trees: `ha podido firmar`, `va cobrar`, `dejó de ir`."""

from collections.abc import Sequence

from msgspec import Struct

from papeles.document import Token
from papeles.syntax.trees import AUXILIARIES

PERFECT = frozenset({"haber", "haver"})
_GO_VERBS = frozenset({"ir", "anar"})
_LINKS = {"a": "a", "de": "de", "d'": "de", "d’": "de", "que": "que", "por": "por", "por qué": "por", "per": "per"}
_LINKS |= dict.fromkeys(("a punto de", "a punt de", "a punt d'", "a punt d’"), "a_punto_de")
_MAX_GROUP_LENGTH = 10  # in tokens, with the adverbs and pronouns inside it
_TENSES = {"present": "present", "past": "past", "imperfect": "past", "future": "future"}


class GroupMember(Struct, frozen=True, gc=False):
    """One verb of a group. `link` is the word that joins it to the next, as `de` does in `dejó de ir`."""

    number: int
    lemma: str
    mood: str | None
    tense: str | None
    link: str = ""


def get_verb_group(tokens: Sequence[Token], verb: int, dependents: Sequence[int] | None = None) -> list[GroupMember]:
    """Return the auxiliaries of token `verb`, left to right, then the verb. Passing `dependents` avoids a search."""
    group = []
    for number in range(max(verb - _MAX_GROUP_LENGTH, 1), verb) if dependents is None else dependents:
        token = tokens[number - 1]
        if token.relation in AUXILIARIES and token.head == verb and token.pos == "v" and number < verb:
            link = _LINKS.get(tokens[number].text.lower().replace("_", " "), "")
            group.append(GroupMember(number, token.lemma, token.feats.get("mood"), token.feats.get("tense"), link))
    token = tokens[verb - 1]
    group.append(GroupMember(verb, token.lemma, token.feats.get("mood"), token.feats.get("tense")))
    return group


def is_perfect(group: Sequence[GroupMember]) -> bool:
    """Return whether the group has a compound tense: `ha firmado`, `podría haber firmado`, but not `ha de firmar`."""
    return len(group) > 1 and any(member.lemma in PERFECT and not member.link for member in group[:-1])


def is_perfective(group: Sequence[GroupMember]) -> bool:
    """Return whether the group is in the preterite or the perfect: `firmó`, `ha firmado`, `va signar`."""
    first = group[0]
    if len(group) == 1 or first.link or first.tense == "past":
        return first.tense == "past"
    return first.lemma in PERFECT or (first.lemma == "anar" and group[1].mood not in ("gerund", "pastparticiple"))


def is_going_to(group: Sequence[GroupMember]) -> bool:
    """Return whether the group is a periphrastic future: `va a firmar`, but not `fue a firmar` or `va signar`."""
    first = group[0]
    return first.lemma in _GO_VERBS and first.link == "a" and first.tense in ("present", "imperfect")


def get_group_tense(group: Sequence[GroupMember]) -> str | None:
    """Return `past`, `present` or `future`, or None for a bare infinitive, gerund, participle or imperative."""
    first = group[0]
    if len(group) == 1:
        return "future" if first.tense == "conditional" else _TENSES.get(first.tense or "")
    if first.tense == "future" or (first.tense == "present" and is_going_to(group)):
        return "future"
    if is_perfect(group) or is_perfective(group):
        return "past"
    if first.tense == "present" and (first.lemma, first.link) == ("acabar", "de"):
        return "past"
    return "present" if first.tense == "conditional" else _TENSES.get(first.tense or "")
