"""Choose between verbs that share a form and its tags, such as `ser` and `ir` in `fue`, by the words around it."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from papeles.text.paradigms import strip_accents
from papeles.text.verbs import load_lemma_rules

HOMOGRAPHS = frozenset("ser ir ver sentir sentar estar venir vendre".split())
_LEFT_CONTEXT, _RIGHT_CONTEXT = 3, 7  # words


class _HomographRule(NamedTuple):
    default: str
    alternative: str
    condition: re.Pattern[str]


@cache
def _load_homograph_rules(language: str) -> dict[str, _HomographRule]:
    rules: dict[str, _HomographRule] = {}
    for entry in load_lemma_rules()["homographs"].get(language, ()):
        pattern = "|".join(entry["when"])
        for name, part in load_lemma_rules()["parts"].items():
            pattern = pattern.replace(f"{{{name}}}", part)
        rule = _HomographRule(entry["usually"], entry["then"], re.compile(strip_accents(pattern)))
        rules |= dict.fromkeys(entry["forms"].split(), rule)
    return rules


def disambiguate_lemma(lemma: str, words: Sequence[str], index: int, language: str) -> str:
    """Correct the lemma of the verb at `words[index]`.

    >>> disambiguate_lemma("ser", ["Ana", "fue", "al", "cine"], 1, "es")
    'ir'
    """
    rule = _load_homograph_rules(language).get(words[index].lower())
    if not rule or lemma not in (rule.default, rule.alternative):
        return lemma
    context = " ".join(
        [*words[max(0, index - _LEFT_CONTEXT) : index], "@", *words[index + 1 : index + 1 + _RIGHT_CONTEXT], ""]
    )
    return rule.alternative if rule.condition.search(strip_accents(context.lower())) else rule.default
