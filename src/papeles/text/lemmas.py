"""Lemmas. Spanish and Catalan verbs have paradigms; other words are looked up in a treebank, or guessed by ending."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from math import log
from os.path import commonprefix

from papeles.document import Sentence, Token, parse_features
from papeles.text.homographs import HOMOGRAPHS, disambiguate_lemma
from papeles.text.paradigms import LANGUAGES, load_verbs
from papeles.text.verbs import VerbAnalysis, analyse_verb
from papeles.text.words import split_token

__all__ = ["HOMOGRAPHS", "Lemmatiser", "can_be_verb", "disambiguate_lemma", "find_unambiguous_verbs"]

MAX_SUFFIX_LENGTH = 7
_UNINFLECTED = frozenset({"w", "z", "f", "PROPN", "NUM", "PUNCT"})
_VERB_TAGS = frozenset({"v", "VERB", "AUX"})
_PRONOMINAL = re.compile(r"(?<=[aeiíu]r)-?se(?=_|$)")  # the treebanks have `atreverse`, but `quejar`
# An analysis's score for each feature that the tagger predicted, and for being the treebank's lemma of the form.
_FEATURE_WEIGHTS = {"mood": 2.0, "tense": 1.0, "person": 0.7, "num": 0.3}
_ATTESTED_WEIGHT = 1.0

type Table = dict[str, str]


def _is_uninflected(pos: str, feats: str) -> bool:
    return pos in _UNINFLECTED or "postype=proper" in feats


def _get_spelling(token: Token) -> str:
    return "_".join(split_token(token.text)).lower()


def _get_edit_rule(form: str, lemma: str) -> tuple[int, str]:
    """Return how many letters to remove from `form`, and what to append, to get `lemma`."""
    stem = len(commonprefix([form, lemma]))  # noqa: RUF071
    return len(form) - stem, lemma[stem:]


@lru_cache(maxsize=2048)
def _parse_suffix_rules(stored: str) -> list[tuple[float, int, str]]:
    """Parse a suffix's edit rules, each with its smoothed relative frequency."""
    rules = [rule.split(",", 2) for rule in stored.split()]
    total = sum(int(count) for count, _, _ in rules) + 1.5
    return [(int(count) / total, int(cut), added) for count, cut, added in rules]


class Lemmatiser:
    """Its tables go from space-separated keys, which begin with the language and part of speech."""

    def __init__(self, forms: Table, endings: Table, unambiguous: Table | None = None) -> None:
        """`unambiguous` is the result of `find_unambiguous_verbs`. It only saves time."""
        self.forms, self.endings, self.unambiguous = forms, endings, unambiguous or {}
        self.get_unambiguous_lemmas = cache(self._parse_unambiguous)

    def _parse_unambiguous(self, language: str) -> Table:
        lines = map(str.split, self.unambiguous.get(language, "").splitlines())
        return {form: line[0] for line in lines for form in line[1:]}

    def can_be_verb(self, spelling: str, language: str) -> bool:
        return spelling.lower() in self.get_unambiguous_lemmas(language) or can_be_verb(spelling, language)

    @classmethod
    def learn(cls, sentences: Iterable[Sentence], by_language: bool) -> Lemmatiser:
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            language = sentence.language or "" if by_language else ""
            for token in sentence.tokens:
                feats = str(token.feats)
                if token.lemma != "_" and not _is_uninflected(token.pos, feats):
                    key = f"{language} {token.pos} {_get_spelling(token)}"
                    seen[key][token.lemma] += 1
                    seen[f"{key} {feats}"][token.lemma] += 1
        best = {key: lemmas.most_common(1)[0][0] for key, lemmas in seen.items()}
        forms = {
            key: lemma
            for key, lemma in best.items()
            if key.count(" ") == 2 or lemma != best[" ".join(key.split(" ")[:3])]
        }

        rules: dict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
        for key, lemma in forms.items():
            language, pos, form, *_ = key.split(" ")
            cut, added = _get_edit_rule(form, lemma)
            if "_" not in form + lemma and " " not in lemma and lemma.islower():
                for size in range(cut, min(MAX_SUFFIX_LENGTH, len(form)) + 1):
                    rules[f"{language} {pos} {form[len(form) - size :]}"][cut, added] += 1
        endings = {
            key: " ".join(f"{count},{cut},{added}" for (cut, added), count in counts.most_common(6))
            for key, counts in rules.items()
            if counts.total() > 1
        }
        return cls(forms, endings)

    def __call__(self, spelling: str, pos: str, feats: str, language: str) -> str:
        """`spelling` is a token's normalized words, joined by underscores."""
        if _is_uninflected(pos, feats):
            return spelling
        form, prefix = spelling.lower(), f"{language} {pos} "
        attested = self.forms.get(f"{prefix}{form} {feats}") or self.forms.get(prefix + form)
        if pos in _VERB_TAGS and (verb_language := language or self.inferred_language) in LANGUAGES:
            return self.lemmatise_verb(spelling, feats, verb_language, attested and _PRONOMINAL.sub("", attested))
        return attested or max(votes := self.score_candidates(form, prefix), key=votes.__getitem__, default=form)

    def lemmatise_verb(self, spelling: str, feats: str, language: str, attested: str | None) -> str:
        """Rank a form's analyses by their tags and their verbs' frequency. A form with none is its own lemma."""
        first, *rest = spelling.split("_")
        if rest:  # `puso_de_manifiesto`
            if attested and attested.partition("_")[0] in load_verbs(language).infinitives:
                return attested
            others = [word.lower() for word in rest if not word.startswith(("-", "'"))]
            return "_".join([self.lemmatise_verb(first, feats, language, None), *others])
        if lemma := self.get_unambiguous_lemmas(language).get(spelling.lower()):
            return lemma
        tags = parse_features(feats)

        def score_analysis(analysis: VerbAnalysis) -> float:
            agreement = sum(
                weight for name, weight in _FEATURE_WEIGHTS.items() if getattr(analysis.form, name) == tags.get(name)
            )
            log_frequency = log(1 + self.verb_form_counts[analysis.lemma])
            return agreement + log_frequency + _ATTESTED_WEIGHT * (analysis.lemma == attested) - analysis.penalty

        analyses = analyse_verb(spelling, language)
        return max(analyses, key=score_analysis).lemma if analyses else spelling.lower()

    def score_candidates(self, form: str, prefix: str) -> dict[str, float]:
        """Let each ending vote for its rules, longer endings more, and much prefer a lemma that exists."""
        votes: dict[str, float] = defaultdict(float)
        for size in range(min(MAX_SUFFIX_LENGTH, len(form) - 1) + 1):
            for share, cut, added in _parse_suffix_rules(self.endings.get(prefix + form[len(form) - size :], "")):
                votes[form[: len(form) - cut] + added] += share * 1.6**size
        return {lemma: 40 * vote if self.forms.get(prefix + lemma) == lemma else vote for lemma, vote in votes.items()}

    @cached_property
    def verb_form_counts(self) -> Counter[str]:
        """Count the forms that the treebanks have of each verb, as a proxy for its frequency."""
        return Counter(lemma for key, lemma in self.forms.items() if key.split(" ", 2)[1] in _VERB_TAGS)

    @cached_property
    def inferred_language(self) -> str | None:
        """Infer from its verbs whether a treebank that names no language is in one that has paradigms."""
        known = {
            language: len(load_verbs(language).infinitives & self.verb_form_counts.keys()) for language in LANGUAGES
        }
        best = max(known, key=known.__getitem__)
        return best if known[best] > 0.7 * len(self.verb_form_counts) else None


def find_unambiguous_verbs(forms: Table, words: Iterable[str], languages: Iterable[str]) -> Table:
    """Find which of a lemmatiser's verb forms, and of other common words, can be of just one verb.

    Most are, and so need not be analysed as they are met. Each language gets a line a verb: its lemma, then its forms.
    """
    attested = (key.split(" ") for key in forms)
    common = sorted(word for word in {*words, *(key[2] for key in attested if key[1] in _VERB_TAGS)} if word.isalpha())
    tables = {}
    for language in (language for language in languages if language in LANGUAGES):
        by_lemma = defaultdict(list)
        for word in common:  # with a capital, fewer analyses are guessed
            if len(lemmas := {analysis.lemma for analysis in analyse_verb(word.title(), language)}) == 1:
                by_lemma[lemmas.pop()].append(word)
        tables[language] = "\n".join(" ".join([lemma, *words]) for lemma, words in by_lemma.items())
    return tables


def can_be_verb(spelling: str, language: str) -> bool:
    """Return whether a token starts with a form of a known verb, or a plausible new one. With no paradigms, any can."""
    return language not in LANGUAGES or bool(analyse_verb(spelling.partition("_")[0], language))
