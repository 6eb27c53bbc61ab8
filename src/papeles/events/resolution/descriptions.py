"""The office or description that a sentence puts beside a name: `la alcaldesa de Lugo, Ana Gil`."""

from collections.abc import Sequence
from typing import NamedTuple

from papeles.document import Name, Sentence, Token
from papeles.events.resolution.lexicon import load_lexicon, make_key
from papeles.text.names import fold_text

_MAX_TOKENS = 10
_OF = frozenset({"de", "del", "d", "dels", "de la", "de l"})
_ARTICLES = frozenset({"el", "la", "l", "los", "las", "els", "les"})
_ADJECTIVE_TAGS = frozenset({"a", "ADJ"})
_NOUN_TAGS = frozenset({"n", "NOUN", "PROPN"})
_PREMODIFIERS = frozenset({"ex", "primer", "primera", "teniente", "tinent"})


class Description(NamedTuple):
    text: str
    office: str  # `alcalde` or `alcalde:lugo`; empty for a former office, or for an organization


def find_description(name: Name, name_type: str | None, sentence: Sentence) -> Description | None:
    before = [token for token in sentence.tokens if token.start < token.end <= name.start][-_MAX_TOKENS:]
    if name_type != "person":
        has_noun = before and fold_text(before[-1].text) in load_lexicon().organization_nouns
        return Description(before[-1].text.lower(), "") if has_noun and name_type == "organization" else None
    after = [token for token in sentence.tokens if name.end <= token.start < token.end][:_MAX_TOKENS]
    phrase = _find_phrase_before(before) or _find_phrase_after(after)
    if not phrase:
        return None
    text = " ".join(sentence.text[phrase[0].start - sentence.start : phrase[-1].end - sentence.start].split())
    text = text.lower() if phrase[0].text.isupper() else text[0].lower() + text[1:]
    return Description(text, _get_office(phrase, sentence))


def find_title(name: str) -> Description | None:
    """Return the office that a tagger took for the first word of `name`, as in `Juez Salvador Alba`."""
    title, *words = name.split() or [name]
    lexicon = load_lexicon()
    office = lexicon.offices.get(fold_text(title))
    is_title = len(words) > (office in lexicon.regnal_offices) and fold_text(words[0]) not in lexicon.particles
    return Description(title.lower(), office) if office and is_title else None


def _is_office(token: Token) -> bool:
    offices, word = load_lexicon().offices, fold_text(token.text).partition(" ")[0]
    return word in offices or word.removeprefix("ex") in offices


def _match_phrase(tokens: Sequence[Token], first: int) -> Sequence[Token]:
    """Return the office at index `first` with its adjectives and `de` phrases, or nothing."""
    noun = first + (fold_text(tokens[first].text) in _PREMODIFIERS)
    if noun == len(tokens) or not _is_office(tokens[noun]):
        return ()
    last, expects_noun = noun, False
    for index in range(noun + 1, len(tokens)):
        token, word = tokens[index], fold_text(tokens[index].text)
        if word in _OF or (expects_noun and word in _ARTICLES):
            expects_noun = True
        elif token.pos in _ADJECTIVE_TAGS or (expects_noun and token.pos in _NOUN_TAGS):
            last, expects_noun = index, False
        else:
            break
    return tokens[first : last + 1]


def _find_phrase_before(tokens: list[Token]) -> Sequence[Token]:
    has_comma = bool(tokens) and tokens[-1].text == ","
    tokens = tokens[:-1] if has_comma else tokens
    for first in range(len(tokens)):
        if (phrase := _match_phrase(tokens, first)) and phrase[-1] is tokens[-1]:
            words = {fold_text(token.text) for token in tokens[max(0, first - 3) : first]}
            is_relatives = not words.isdisjoint(_OF) and not words.isdisjoint(load_lexicon().relatives)
            return () if has_comma and is_relatives else phrase
    return ()


def _find_phrase_after(tokens: list[Token]) -> Sequence[Token]:
    """Match `, alcaldesa de Lugo`. After an article, the phrase may be the next item of a list."""
    return _match_phrase(tokens, 1) if len(tokens) > 1 and tokens[0].text == "," else ()


def _get_office(phrase: Sequence[Token], sentence: Sentence) -> str:
    lexicon = load_lexicon()
    office = lexicon.offices.get(fold_text(phrase[0].text).partition(" ")[0])
    if office is None:
        return ""
    complement = next((token for token in phrase[1:] if token.text[0].isupper()), None)
    place_starts = (name.start for name in sentence.names if name.type == "location")
    if complement is None or (office in lexicon.offices_with_portfolios and complement.start not in place_starts):
        return office
    key = make_key(complement.text)
    return f"{office}:{lexicon.places.get(key, key)}"
