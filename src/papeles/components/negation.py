"""Whether a frame's event is negated, and the modal verb that qualifies it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from papeles.components.stage import Stage, each_sentence
from papeles.document import Frame, Layer, Sentence, Token
from papeles.syntax.node import Node, Pos
from papeles.syntax.trees import AUXILIARIES, PUNCTUATION_TAGS, SUBJECTS
from papeles.syntax.verb_groups import get_verb_group

NEGATIVE_WORDS = frozenset(
    "no ni nunca jamás tampoco nadie nada ninguno ninguna ningunos ningunas ningún mai tampoc ningú res cap".split()
)
_NEGATIVE_PREPOSITIONS = frozenset({"sin", "sense"})
_NEGATORS = NEGATIVE_WORDS | _NEGATIVE_PREPOSITIONS
_NEGATIVE_PHRASE_PREFIXES = frozenset("a al de en con amb por per para bajo sota desde casi gairebé quasi".split())
_HOMOGRAPHS = ("cap", "res")  # also "head", "towards" and "cattle", which have these tags:
_HOMOGRAPH_TAGS = (Pos.NOUN, Pos.PREPOSITION, "NOUN", "ADP")
# Idioms that start or end with a negative word, and negate nothing.
_IDIOM_START = re.compile(
    r"(no (s[oó]lo|solamente?|únicamente?|només|sols|poc[oa]?s|poques|obstante?|en vano|en va$|sin|sense|bien)"
    r"|nada (más|menos)|ni (más ni menos|més ni menys|que decir)|cap (a(ls?)?|allà|aquí|on))\b"
)
_IDIOM_END = re.compile(r"\b((más|mejor|més|millor) que|como?) (nunca|mai)$|\bsi mai$")
# An expletive `no`: `hasta que no firme` means `hasta que firme`.
_EXPLETIVE = re.compile(r"\b((hasta|fins|abans)( tanto| a)? que|por poco) no$")
# `no hace más que llorar`, `no es sino un robo` and `no es solo un robo` are affirmative.
_RESTRICTIVE = re.compile(r"(sino|sinó)(?! que)\b|(más|més|otra cosa|altra cosa) que\b|(s[oó]lo|solamente|només)\b")
_SEPARATORS = frozenset({",", ":", ";", "—", "–", "―", "-", "--"})
_CLOSING_QUOTES = frozenset("\"»”’'")
_CESSATIVE_AUXILIARIES = frozenset({"dejar", "parar", "cesar", "deixar", "cessar"})  # each followed by `de`
MODALS = frozenset({"poder", "deber", "soler", "querer", "deure", "voler", "caldre"})
OBLIGATIONS = {("tener", "que"), ("haber", "que"), ("haber", "de"), ("haver", "de")}


def has_negative_word(tokens: Sequence[Token]) -> bool:
    """A fast filter: most sentences have no negative word, so their verbs need no check."""
    return not _NEGATORS.isdisjoint(_split_words(" ".join([token.text for token in tokens])))


def _split_words(text: str) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", text).lower().replace("_", " ").split()) or ("",)


_get_words = lru_cache(maxsize=1 << 14)(_split_words)


def _join_words(tokens: Sequence[Token], first: int, last: int) -> str:
    """Return the lower-case text of token numbers `first` to `last`, clipped to the sentence."""
    return " ".join(word for token in tokens[max(first - 1, 0) : last] for word in _get_words(token.text))


def _find_initial_negative(phrase: Node, verb: Node) -> tuple[int, str] | None:
    """Return the number and word of a negative that starts `phrase`, alone or after a preposition: `en ningún caso`."""
    first = phrase.left_edge.number
    for number, token in enumerate(verb.tokens[first - 1 : verb.number - 1], first):
        if token.pos in PUNCTUATION_TAGS:
            continue
        for word in _get_words(token.text):
            if word in NEGATIVE_WORDS and not (word in _HOMOGRAPHS and token.pos in _HOMOGRAPH_TAGS):
                return number, word
            if word not in _NEGATIVE_PHRASE_PREFIXES:
                return None
        if number > phrase.number:
            break
    return None


def _negates_verb(phrase: Node, verb: Node) -> bool:
    """Return whether `phrase`, a dependent before `verb`, starts with a negative word that has scope over `verb`."""
    if not (negative := _find_initial_negative(phrase, verb)):
        return False
    (number, word), tokens = negative, verb.tokens
    if phrase.relation not in AUXILIARIES:
        if phrase.pos in (Pos.VERB, "VERB"):
            return False  # it negates that clause
        if word == "no" and (number != phrase.number or len(_get_words(phrase.text)) > 1):
            return False  # `no muy lejos`, `no obstante`
    if _IDIOM_END.search(_join_words(tokens, number - 2, number)):
        return False
    if _IDIOM_START.match(_join_words(tokens, number, min(number + 3, verb.number))):
        return False
    if word == "no" and _EXPLETIVE.search(_join_words(tokens, number - 3, number)):
        return False
    if word == "no" and _RESTRICTIVE.match(_join_words(tokens, verb.number + 1, verb.number + 3)):
        return False
    between = [token.text for token in tokens[number : verb.number - 1]]
    separators = [index for index, text in enumerate(between) if text in _SEPARATORS]
    if not separators or phrase.relation in SUBJECTS:
        return True
    if phrase.pos == Pos.PREPOSITION and _CLOSING_QUOTES.isdisjoint(between):
        return True
    # One separator ends an answer (`Nunca, dijo`). Two may enclose a parenthetical (`Nunca, en su vida, firmó`).
    return len(separators) > 1 and word != "no" and _CLOSING_QUOTES.isdisjoint(between[: separators[0]])


def has_negation(verb: Node) -> bool:
    """Check only the words before `verb`: by negative concord, a negative after it requires one before it too."""
    if any(_negates_verb(phrase, verb) for phrase in verb.left_children):
        return True
    head = verb.head
    if not head or head.number > verb.number:
        return False
    if head.text.lower() in _NEGATIVE_PREPOSITIONS:  # `sin avisar`, but not `no sin avisar`
        return not (head.previous and head.previous.text.lower() == "no")
    first = verb.left_edge
    return (first.previous or first).text.lower() == "ni"  # `no come ni bebe`


def _is_negation_cancelled(verb: Node) -> bool:
    """Return whether the negation applies to a cessative auxiliary, so the event goes on: `no dejó de trabajar`."""
    auxiliaries = get_verb_group(verb.tokens, verb.number, [child.number for child in verb.children])[:-1]
    if not any(member.lemma in _CESSATIVE_AUXILIARIES and member.link == "de" for member in auxiliaries):
        return False
    return not (verb.previous and verb.previous.text.lower() == "no")


def _get_modal(token: Token, next_token: Token) -> str | None:
    if token.lemma in MODALS:
        return token.lemma
    link = next_token.text.lower().replace("d'", "de").replace("d’", "de")
    return f"{token.lemma} {link}" if (token.lemma, link) in OBLIGATIONS else None


def _find_modals(tokens: Sequence[Token]) -> dict[int | None, str]:
    """Map the number of each verb with modal auxiliaries to the first of them."""
    modals: dict[int | None, str] = {}
    for number, token in enumerate(tokens, 1):
        is_auxiliary = token.relation in AUXILIARIES and number < (token.head or 0)
        if is_auxiliary and (modal := _get_modal(token, tokens[number])):
            modals.setdefault(token.head, modal)
    return modals


def _mark_polarity(sentence: Sentence) -> tuple[Frame, ...]:
    tokens = sentence.tokens
    negated = set()
    if has_negative_word(tokens):
        first = next(n for n, token in enumerate(tokens, 1) if not _NEGATORS.isdisjoint(_get_words(token.text)))
        verbs = [Node(tokens, frame.token) for frame in sentence.frames if frame.token > first]
        negated = {verb.number for verb in verbs if has_negation(verb) and not _is_negation_cancelled(verb)}
    modals = _find_modals(tokens)
    return tuple([replace(f, negated=f.token in negated, modal=modals.get(f.token)) for f in sentence.frames])


POLARITY = Stage(needs=Layer.PREDICATES, gives=Layer.PREDICATES, run=each_sentence(_mark_polarity))
