"""Find the verb behind a noun, and whether the noun names its event, by the rules in `data/nouns.toml`."""

import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from papeles.text.paradigms import DATA, LANGUAGES, analyse_unaccented, load_verbs, strip_accents

_MIN_VERB_LENGTH = 4


class _Rules(NamedTuple):
    listed: dict[str, str | None]
    bare: frozenset[str]
    suffixes: list[tuple[str, str]]
    states: dict[str, str]
    state_suffixes: list[tuple[str, str]]


@cache
def _load_rules() -> dict[str, _Rules]:
    return {
        language: _Rules(
            dict.fromkeys(rules["things"].split()) | dict(pair.split(":") for pair in rules["pairs"].split()),
            frozenset(rules["bare"].split()),
            sorted(rules["suffixes"].items(), key=lambda rule: -len(rule[0])),
            dict(pair.split(":") for pair in rules["states"].split()),
            list(rules["state_suffixes"].items()),
        )
        for language, rules in tomllib.loads((DATA / "nouns.toml").read_text("utf-8")).items()
    }


def _generate_candidates(noun: str, language: str, includes_states: bool) -> Iterator[str]:
    rules = _load_rules()[language]
    for suffix, endings in [*rules.suffixes, *(rules.state_suffixes if includes_states else ())]:
        if noun.endswith(suffix):
            yield from (noun.removesuffix(suffix) + ending for ending in endings.split())
    if includes_states or noun in rules.bare:  # it is spelt as a form of its verb's present, or nearly
        bare = strip_accents(noun)
        analyses = (analysis for word in (bare, bare + "a") for analysis in analyse_unaccented(word, language))
        yield from (lemma for lemma, form in analyses if form.tense == "present" and lemma.endswith("ar"))


def _find_known_verb(noun: str, language: str, includes_states: bool) -> str | None:
    known = load_verbs(language).infinitives
    return next(
        (v for v in _generate_candidates(noun, language, includes_states) if v in known and len(v) >= _MIN_VERB_LENGTH),
        None,
    )


@lru_cache(maxsize=1 << 12)
def get_event_verb(noun_lemma: str, language: str) -> str | None:
    """Return None for a noun that has no verb, or that names an agent, a state or a thing.

    >>> [get_event_verb(noun, "es") for noun in ("detención", "compra", "muerte", "gobierno")]
    ['detener', 'comprar', 'morir', None]
    """
    if language not in LANGUAGES:
        return None
    noun, listed = noun_lemma.lower(), _load_rules()[language].listed
    return listed[noun] if noun in listed else _find_known_verb(noun, language, includes_states=False)


@lru_cache(maxsize=1 << 12)
def verb_behind(noun_lemma: str, language: str) -> str | None:
    """Return the verb of a noun that has roles, whether the noun names its event, a state or a result.

    >>> [verb_behind(noun, "es") for noun in ("detención", "confianza", "informe")]
    ['detener', 'confiar', 'informar']
    """
    if language not in LANGUAGES:
        return None
    noun, states = noun_lemma.lower(), _load_rules()[language].states
    if noun in states:
        return states[noun] or None
    return get_event_verb(noun, language) or _find_known_verb(noun, language, includes_states=True)
