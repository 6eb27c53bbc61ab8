"""How far each word and ending leans toward each language. A short sentence gives the network little else to go on."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from papeles.document import Sentence
from papeles.numbering import build_index
from papeles.systems.neural.vocabulary import get_token_words, list_word_features

MAX_PRIOR_WORDS = 16  # words
MAX_NATS = 5.0  # from one feature
_PRIOR_COUNT = 0.2
_WORD, _AFFIXES = 0, slice(4, None)  # among a word's features


def _select_informative_words(words: Sequence[str]) -> list[str]:
    """Names may come from anywhere."""
    return [word for position, word in enumerate(words) if word[:1].islower() or (not position and word.isalpha())]


def learn_language_priors(
    sentences: Sequence[Sentence], features: Sequence[str], languages: Sequence[str]
) -> np.ndarray:
    """Give a row of log likelihoods for each feature. A word counts each time it is used, and an affix once a word."""
    numbers, counts = build_index(features), np.zeros((len(features), len(languages)))
    for column, language in enumerate(languages):
        sentence_words = (
            [word for token in s.tokens for word in get_token_words(token)] for s in sentences if s.language == language
        )
        for word, count in Counter(
            word for words in sentence_words for word in _select_informative_words(words)
        ).items():
            rows = [numbers.get(name, 0) for name in list_word_features(word)]
            counts[rows[_WORD], column] += count
            counts[rows[_AFFIXES], column] += 1
    counts[0] = 0
    totals = counts.sum(0) + 1
    likelihoods = np.log(counts * totals.mean() / totals + _PRIOR_COUNT)
    return np.maximum(likelihoods - likelihoods.max(1, keepdims=True), -MAX_NATS).astype(np.float16)


def sum_language_priors(words: Sequence[str], numbers: Mapping[str, int], priors: np.ndarray) -> np.ndarray:
    """Add up a sentence's words. An unknown word is judged by its affixes, which say less."""
    rows, weights = [0], [0.0]
    for word in _select_informative_words(words):
        known = numbers.get("w" + word.lower())
        word_rows = [known] if known else [numbers.get(name, 0) for name in list_word_features(word)[_AFFIXES]]
        rows += word_rows
        weights += [1 / len(word_rows)] * len(word_rows)
    return np.dot(weights, priors[rows])
