"""Analyse a word as a verb, as people write it: with clitics, without accents, misspelt or newly coined."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from papeles.document import Features
from papeles.text.paradigms import DATA, Form, analyse_unaccented, load_verbs, strip_accents

_CLITICS = re.compile(r"(?:se)?(?:te|os)?(?:me|nos)?(?:l[oae]s?)?")
_LAST_CLITICS = ("se", "te", "os", "me", "lo", "la", "le", "las", "les")
_ENCLITIC_MOODS = ("infinitive", "gerund", "imperative")
_ELIDED_BEFORE_CLITIC = {"nos": "s", "se": "s", "os": "d"}  # `vámonos`, `digámoselo`, `sentaos`
_STEM = re.compile(r"(?=.*[aeiouy])[a-zñçü·]{3,30}")
_INFLECTION = ("mood", "tense", "person", "num")
_MIN_BASE_LENGTH = 5  # of a verb that takes a new prefix; `coser` is no compound of `ser`

# Penalties for departures from the standard spelling, in the units of `Lemmatiser.lemmatise_verb`.
MISSING_ACCENT_PENALTY, WRONG_ACCENT_PENALTY, CLITIC_PENALTY, REGIONAL_PENALTY = 1.5, 4.0, 1.5, 1.0


class VerbAnalysis(NamedTuple):
    lemma: str
    form: Form
    penalty: float = 0.0


@cache
def load_lemma_rules() -> dict[str, Any]:
    return tomllib.loads((DATA / "lemmas.toml").read_text("utf-8"))


def _strip_clitics(bare: str, language: str) -> Iterator[str]:
    """Yield what a Spanish verb would be without the pronouns at its end: `digaselo` gives `diga`."""
    if language != "es" or not bare.endswith(_LAST_CLITICS):
        return
    for cut in range(2, min(9, len(bare) - 1)):
        if _CLITICS.fullmatch(clitics := bare[-cut:]):
            yield bare[:-cut]
            yield from (
                bare[:-cut] + lost for first, lost in _ELIDED_BEFORE_CLITIC.items() if clitics.startswith(first)
            )


def _analyse_known(word: str, language: str) -> list[VerbAnalysis]:
    bare = strip_accents(word)
    misspelt = MISSING_ACCENT_PENALTY if word == bare else WRONG_ACCENT_PENALTY
    analyses = [
        VerbAnalysis(lemma, form, misspelt * (form.text != word) + REGIONAL_PENALTY * bool(form.variety))
        for lemma, form in analyse_unaccented(bare, language)
    ]
    for host in _strip_clitics(bare, language):
        analyses += [
            VerbAnalysis(lemma, form, CLITIC_PENALTY)
            for lemma, form in analyse_unaccented(host, language)
            if form.mood in _ENCLITIC_MOODS or (word != bare and form.person == "3")  # `derógase`, in laws
        ]
    return analyses


def _analyse_prefixed(word: str, language: str) -> Iterator[VerbAnalysis]:
    for prefix in load_lemma_rules()["new"][language]["prefixes"].split():
        if word.startswith(prefix):
            base = word.removeprefix(prefix).removeprefix("-")
            doubled = "r" if base.startswith("rr") else ""  # `autorregular`
            for lemma, form, penalty in _analyse_known(base.removeprefix(doubled), language):
                if len(lemma) >= _MIN_BASE_LENGTH:
                    yield VerbAnalysis(prefix + doubled + lemma, form, penalty)


def _analyse_misspelt(word: str, language: str) -> Iterator[VerbAnalysis]:
    for written, intended in load_lemma_rules()["confused"][language]:
        for match in re.finditer(written, word):
            yield from _analyse_known(word[: match.start()] + intended + word[match.end() :], language)


def _analyse_neologism(word: str, language: str) -> Iterator[VerbAnalysis]:
    """Analyse a word as a regular verb in -ar, the one conjugation that takes new verbs."""
    bare = strip_accents(word)
    for host in (bare, *_strip_clitics(bare, language)):
        for lemma in sorted(
            {root + "ar" for root in load_verbs(language).generate_roots(host) if _STEM.fullmatch(root)}, key=len
        ):
            for form in load_verbs(language).generate_forms(lemma, host):
                is_usual = form.variety != "balearic" and (form.mood, form.tense) != ("subjunctive", "future")
                if is_usual and strip_accents(form.text) == host and (host == bare or form.mood in _ENCLITIC_MOODS[:2]):
                    # The longer the ending, the likelier: `hackeara` is not of `hackearar`.
                    yield VerbAnalysis(lemma, form, len(lemma) + MISSING_ACCENT_PENALTY * (form.text != word))


def analyse_verb(spelling: str, language: str) -> list[VerbAnalysis]:
    """Return the analyses of one word as a verb. A new verb is inferred only if no known one fits."""
    word = spelling.lower().replace("l.l", "l·l")
    if analyses := _analyse_known(word, language):
        return analyses
    if not 4 < len(word) < 30:
        return []
    rules = load_lemma_rules()["new"][language]
    verbal_endings, productive = tuple(rules["telling"].split()), tuple(rules["productive"].split())
    may_be_name = spelling.istitle()

    if may_be_name and not word.endswith(verbal_endings):
        return []
    coined = list(_analyse_neologism(word, language))
    return (
        list(_analyse_prefixed(word, language))
        or [analysis for analysis in coined if analysis.lemma.endswith(productive) and len(analysis.lemma) > 5]
        or ([] if may_be_name else list(_analyse_misspelt(word, language)))
        or ([] if may_be_name else [analysis for analysis in coined if _has_ending(analysis, word, verbal_endings)])
    )


def correct_features(spelling: str, lemma: str, feats: Features, language: str) -> Features:
    """Correct the features of a finite verb that its spelling rules out. Taggers guess at the rarer forms.

    >>> predicted = Features(num="p", person="3", mood="indicative", tense="present")
    >>> str(correct_features("acudan", "acudir", predicted, "es"))
    'num=p|person=3|mood=subjunctive|tense=present'
    """
    word = spelling.lower()
    if "person" not in feats or load_verbs(language).is_regular_form(word, lemma, *map(feats.get, _INFLECTION)):
        return feats
    bare = strip_accents(word)
    forms = [
        form
        for host in (bare, *_strip_clitics(bare, language))
        for form in load_verbs(language).generate_forms(lemma, host)
        if form.person and strip_accents(form.text) == host and (host == bare or form.mood == "imperative")
    ]

    def score_form(form: Form) -> tuple[bool, int, bool, bool]:
        match_count = sum(getattr(form, name) == feats.get(name) for name in _INFLECTION)
        return form.text == word != bare, match_count, form.text == word, form.mood != "imperative"

    best = max(forms, key=score_form, default=None)
    if best is None:
        return feats
    corrected = feats | {name: getattr(best, name) for name in _INFLECTION}
    return Features({name: value for name, value in corrected.items() if value})


def _has_ending(analysis: VerbAnalysis, word: str, endings: tuple[str, ...]) -> bool:
    ending = analysis.form.text[len(analysis.lemma) - 2 :]
    is_adjective = analysis.form.mood == "pastparticiple"  # as unknown ones mostly are: `inadecuado`
    return (
        ending in endings and not is_adjective and (word == analysis.form.text or len(word) > len(analysis.form.text))
    )
