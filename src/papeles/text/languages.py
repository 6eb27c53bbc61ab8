"""Identify each sentence's language in context, and detect languages that a model does not support."""

from collections.abc import Callable, Collection, Sequence
from functools import cache
from typing import Any

from papeles.text.paradigms import LANGUAGES, analyse

MIN_UNKNOWN_RATIO = 0.25  # below this share of unknown or foreign words, the slower identifier is not asked
SWITCH_COST, MAX_WORD_EVIDENCE = 2.5, 1.5  # in nats
MARGIN = 9.0  # how much likelier, in nats, the other language must be
# Short Spanish and Catalan sentences often look like these.
_MARGIN_MULTIPLIERS = {"an": 6.0, "oc": 6.0, "ext": 6.0, "lad": 6.0, "ast": 6.0, "gl": 2.0}
# Other languages' commonest words, which a model knows from quoted titles.
_FOREIGN_STOPWORDS = frozenset(
    "the of and to is in it for that this with you are be was we from at an not my est une du pour dans "
    "have will would they very much what were been there "
    "der die das und ist von il che della não um uma do ao também".split()
)
_LAST_LATIN = "\u024f"


@cache
def _load_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_pickled_model(MODEL_FILE)


def identify_language(text: str, languages: Collection[str]) -> str | None:
    return next((language for language, _ in _load_identifier().rank(text) if language in languages), None)


def decode_viterbi(scores: Sequence[Sequence[float]], switch_cost: float) -> list[int]:
    """Choose an option at each step so that the sum of their scores, less a cost for each change, is highest."""
    options, totals, backpointers = range(len(scores[0])), list(scores[0]), []
    for step in scores[1:]:
        best = max(options, key=totals.__getitem__)
        backpointers.append([n if totals[n] >= totals[best] - switch_cost else best for n in options])
        totals = [max(totals[n], totals[best] - switch_cost) + step[n] for n in options]
    path = [max(options, key=totals.__getitem__)]
    for choices in reversed(backpointers):
        path.append(choices[path[-1]])
    return path[::-1]


def smooth_languages(scores: Sequence[Sequence[float]], lengths: Sequence[int]) -> list[int]:
    """Choose each sentence's language from a model's logits, which are clipped in proportion to its length."""
    clipped = [
        [max(score - max(logits), -MAX_WORD_EVIDENCE * length) for score in logits]
        for logits, length in zip(scores, lengths, strict=True)
    ]
    return decode_viterbi(clipped, SWITCH_COST)


def _remove_quoted(words: Sequence[str]) -> list[str]:
    segments = " ".join(words).split('"')
    return " ".join(segments[::2]).split()


def _is_verb_form(word: str, languages: Collection[str]) -> bool:
    return len(word) > 4 and any(analyse(word, language) for language in LANGUAGES if language in languages)


def _score_foreign(words: Sequence[str], knows: Callable[[str], bool], languages: Collection[str]) -> float:
    """Return the evidence, in nats, that a sentence is foreign. Names and titles may come from anywhere."""
    common = [word for word in words if word.isalpha() and not word[0].isupper()]
    unknown = [word for word in common if word in _FOREIGN_STOPWORDS or not knows(word)]
    if unknown and len(unknown) >= MIN_UNKNOWN_RATIO * len(common):  # rare, so these slower tests cost little
        if '"' in words and len(unquoted := _remove_quoted(words)) > 2:
            return _score_foreign(unquoted, knows, languages)
        unknown = [word for word in unknown if word in _FOREIGN_STOPWORDS or not _is_verb_form(word, languages)]
    native_evidence = -MAX_WORD_EVIDENCE * (len(common) - len(unknown))
    if not unknown or len(unknown) < MIN_UNKNOWN_RATIO * len(common):
        return native_evidence
    if 2 * sum(word[0] > _LAST_LATIN for word in unknown) > len(common):
        return 1e3
    if len(unknown) < 2 and unknown[0] not in _FOREIGN_STOPWORDS:
        return native_evidence
    ranking = _load_identifier().rank(" ".join([words[0], *common] if words[0].istitle() else common))
    native_score = max(score for language, score in ranking if language in languages)
    return max(
        score - native_score - MARGIN * _MARGIN_MULTIPLIERS.get(language, 1.0) for language, score in ranking[:5]
    )


def detect_foreign_sentences(
    sentences: Sequence[Sequence[str]], knows: Callable[[str], bool], languages: Collection[str]
) -> list[bool]:
    evidence = [_score_foreign(words, knows, languages) for words in sentences]
    if max(evidence, default=0) <= 0:
        return [False] * len(sentences)
    return [*map(bool, decode_viterbi([(0.0, score) for score in evidence], SWITCH_COST))]
