"""Where capitals tell nothing, as in shouted or lower-case text, give words the case that they usually have."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import groupby

MIN_UPPER_CASE_RUN = 3  # words in a row; fewer are likelier acronyms
MAX_ACRONYM_LENGTH = 4


def list_capitalised_words(sentences: Iterable[Sequence[str]]) -> list[str]:
    """List the words whose commonest spelling inside a sentence has a capital."""
    counts = Counter(word for words in sentences for word in words[1:])
    usual = {word.lower(): word for word, count in reversed(counts.most_common()) if count > 1}
    return sorted(word for lower, word in usual.items() if word != lower and word.isalpha())


class Caser:
    def __init__(self, capitalised: Sequence[str], is_known: Callable[[str], bool]) -> None:
        self.capitalised, self.is_known = capitalised, is_known

    @cached_property
    def usual(self) -> dict[str, str]:
        return {word.lower(): word for word in self.capitalised}

    def __call__(self, words: Sequence[str]) -> Sequence[str]:
        if self.capitalised and "".join(words).islower():
            cased = [self.usual.get(word, word) for word in words]
        elif sum(map(str.isupper, words)) >= MIN_UPPER_CASE_RUN:
            cased = []
            for has_no_lower_case, group in groupby(words, lambda word: word == word.upper()):
                run = list(group)
                is_upper_case_run = has_no_lower_case and sum(map(str.isupper, run)) >= MIN_UPPER_CASE_RUN
                cased += map(self.restore_case, run) if is_upper_case_run else run
        else:
            return words
        first = next((index for index, word in enumerate(cased) if word.lower() != word.upper()), None)
        if first is None:  # `º` is lower case, but has no capital
            return cased
        cased[first] = cased[first][0].upper() + cased[first][1:]
        return cased

    def restore_case(self, word: str) -> str:
        lower = word.lower()
        if lower in self.usual or self.is_known(lower):
            return self.usual.get(lower, lower)
        return word.capitalize() if len(word) > MAX_ACRONYM_LENGTH else word
