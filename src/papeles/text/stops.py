"""Decide which stops end a sentence, by logistic regression on the words around each.

`benchmarks/train_stops.py` learns `data/stops.json`.
"""

import json
import re
import tomllib
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from papeles.text.paradigms import DATA

MODEL_PATH = DATA / "stops.json"
MAX_SHORT_WORD_LENGTH = 6  # letters; the model lists the words up to this length, to tell them from abbreviations

# Added to the log odds of an end before a capital, as training has more unlisted abbreviations than real text.
_CAPITAL_BIAS = 1.5

_STOPS = frozenset(".?!")
_OPENERS = frozenset([*'¿¡"(-[*', "..."])
_CLOSERS = frozenset('")]-*')
_NUMBER_SIGNS = ("nº", "n°", "n.º")
_INITIALS = re.compile(r"(?:[A-Z]\.){2,}")
_INTERVIEW_TURNS = ("P.", "R.")

type Spans = list[tuple[int, int]]


class Stop(NamedTuple):
    position: int  # its index among the words
    end: int  # the index after its closing quotes and brackets, where the next sentence would start
    following: int  # the index of that sentence's first word, or 0 if none can start


def find_first_word(words: list[str], index: int) -> int | None:
    """Return the index of the first word after any opening marks, or None if no sentence can start at `index`."""
    for candidate, word in enumerate(words[index : index + 4], index):
        if word not in _OPENERS:
            return candidate if word[0].isalnum() or (len(word) > 1 and word[0] in "@#+-") else None
    return None


def _skip_closers(words: list[str], spans: Spans, index: int) -> int:
    """Skip the further stops, quotes and brackets that belong to the sentence just ended."""
    while index < len(words):
        word = words[index]
        touches = spans[index][0] == spans[index - 1][1]
        opens_next = index + 1 < len(words) and spans[index][1] == spans[index + 1][0] and words[index + 1][0].isalnum()
        if not (word[0] in _STOPS or (touches and word in _CLOSERS and not opens_next)):
            break
        index += 1
    return index


def find_stops(words: list[str], spans: Spans) -> Iterator[Stop]:
    """Yield a paragraph's stops, taking a run of them as one."""
    end = 1
    for index in [index for index, word in enumerate(words) if word[-1] in _STOPS]:
        if index < end and (index or words[0][0] in _STOPS):
            continue
        end = _skip_closers(words, spans, index + 1)
        yield Stop(index, end, find_first_word(words, end) or 0)


@cache
def load_abbreviations() -> dict[str, str]:
    """Map each listed abbreviation to `leading` or `final`."""
    lists = tomllib.loads((DATA / "abbreviations.toml").read_text("utf-8"))
    return {word: kind for kind, words in lists.items() for word in words.split()}


def _get_casing_style(words: list[str], start: int, stop: Stop) -> str:
    """Classify a sentence's first words as lower case, upper case or mixed."""
    prefix = "".join(words[start : min(stop.position + 1, start + 6)])
    return "x" if prefix.islower() else "XX" if prefix.isupper() else "Xx"


def _is_initial(word: str) -> bool:
    return len(word) == 2 and word[0].isupper() and word[1] == "."


def _get_word_shape(word: str) -> str:
    if not word[0].isalpha():
        return "0" * min(len(word), 3) if word[0].isdigit() else word[0]
    return "x" if word[0].islower() else "X" if len(word) == 1 else "XX" if word.isupper() else "Xx"


class StopModel(NamedTuple):
    common: frozenset[str]  # short words that are written in lower case
    names: frozenset[str]  # the other short words
    openers: frozenset[str]  # words of any length that often start a sentence, and are no names
    weights: dict[str, float]

    def classify_word(self, word: str) -> str:
        lower = word.lower()
        if not word.isalpha():
            return _get_word_shape(word) + ("." if word[0].isalpha() and "." in word else "")
        if lower in self.openers:
            return _get_word_shape(word) + "opener"
        if lower in load_abbreviations():
            return _get_word_shape(word) + "abbreviation"
        if not 1 < len(word) <= MAX_SHORT_WORD_LENGTH:
            return _get_word_shape(word) + ("long" if len(word) > 1 else "letter")
        return _get_word_shape(word) + (
            "common" if lower in self.common else "name" if lower in self.names else "unknown"
        )

    def extract_features(self, words: list[str], spans: Spans, start: int, stop: Stop) -> list[str]:
        """Describe a stop in the sentence that began at `start`."""
        index, end, following = stop
        is_attached = words[index][0] not in _STOPS
        last_index = index if is_attached else index - 1
        last = words[last_index][:-1] if is_attached else words[last_index]
        mark = ("attached" if is_attached else words[index][:2]) + "".join(words[index + 1 : end][:2])
        previous_word = words[last_index - 1] if last_index > start else "^"
        next_word = words[following + 1] if following + 1 < len(words) else "$"
        before, after = f"{mark} {self.classify_word(last)}", self.classify_word(words[following])
        style = _get_casing_style(words, start, stop)
        opening = "".join(words[end:following]) + ("" if spans[end][0] > spans[end - 1][1] else "touching")
        last, word, case = last.lower(), words[following].lower(), _get_word_shape(words[following])
        return [
            f"a {before}",
            f"b {before} {after}",
            f"c {before} {case} {style}",
            f"d {mark} {opening} {case} {style}",
            f"e {mark} {last}",
            f"f {before} {last[-1:]}",
            f"g {before} {len(last[:MAX_SHORT_WORD_LENGTH])} {any(letter in last for letter in 'aeiou')}",
            f"h {before} {previous_word.lower()}",
            f"i {before} {self.classify_word(previous_word)} {case}",
            f"j {before} {min(max(last_index - start, 0), 8).bit_length()}",
            f"k {word} {case}",
            f"l {mark} {word}",
            f"m {mark} {after} {self.classify_word(next_word)}",
            f"n {mark} {case} {next_word.lower()}",
            f"o {mark} {last[-2:]}",
            f"p {mark} {word[-2:]} {case}",
        ]

    def decide_by_rule(self, words: list[str], spans: Spans, start: int, stop: Stop) -> bool | None:
        """Return whether `stop` ends its sentence, or None if the classifier must decide. Rules decide most."""
        index, end, following = stop
        if not following:
            return False
        mark, last, word = words[index], words[index - 1], words[following]
        is_bare, is_attached = mark == "." and end == index + 1, mark[0] not in _STOPS
        if is_bare and (load_abbreviations().get(last.lower()) == "leading" or word.lower() in _NUMBER_SIGNS):
            return False
        if is_attached and end == following and _is_initial(word) and len(mark) == 2:
            return False
        if end == following and _INITIALS.fullmatch(mark) and word.istitle() and word.lower() not in self.openers:
            ends_name = index > start + 1 and last[0].isupper()  # `Acme S.A.` may end a sentence
            if not ends_name:  # `el F.C. Barcelona`
                return False
        is_inverted = words[end] in "¿¡"
        if spans[end][0] == spans[end - 1][1] and not is_inverted:  # `X.25`, `S.A. de C.V`
            if not word[0].isupper() or (is_attached and word.isupper()) or end < following:
                return False
        elif mark in _INTERVIEW_TURNS and index == start and (is_inverted or word.lower() in self.openers):
            return True
        if word[0].isupper() and not is_attached:
            is_whole_word = (
                len(last) > MAX_SHORT_WORD_LENGTH or not last.isalpha() or (len(last) > 2 and last in self.common)
            )
            return True if is_whole_word or not is_bare else None
        if (
            word[0].isdigit()
            and is_bare
            and len(last) > 4
            and (len(last) > MAX_SHORT_WORD_LENGTH or last in self.common)
        ):
            return True
        if word[0].islower() and not (is_bare or is_inverted) and _get_casing_style(words, start, stop) != "x":
            return False
        return None

    def ends_sentence(self, words: list[str], spans: Spans, start: int, stop: Stop) -> bool:
        if (answer := self.decide_by_rule(words, spans, start, stop)) is not None:
            return answer
        log_odds = sum(filter(None, map(self.weights.get, self.extract_features(words, spans, start, stop))))
        is_before_a_capital = words[stop.position] == "." and words[stop.following].istitle()
        return log_odds + _CAPITAL_BIAS * is_before_a_capital > 0


@cache
def load_stop_model() -> StopModel:
    stored = json.loads(MODEL_PATH.read_bytes())
    common, names, openers = (frozenset(stored[name].split()) for name in StopModel._fields[:-1])
    return StopModel(common, names, openers, stored["weights"])
