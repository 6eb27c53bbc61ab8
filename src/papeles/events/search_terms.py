"""The terms of a full-text search, and the lemmas that a search word may have."""

import re
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from papeles.document import Document, Sentence
from papeles.text.names import fold_text, get_name_key
from papeles.text.paradigms import LANGUAGES
from papeles.text.verbs import analyse_verb

_PHRASE_OR_WORD = re.compile(r'["“«]([^"”»]*)["”»]|(\S+)')
_NOUN_ENDINGS = {"s": [""], "es": ["", "a"], "ces": ["z"], "ns": [""], "a": ["o", ""], "as": ["o"]}
_MIN_STEM_LENGTH = 3


class Term(NamedTuple):
    text: str
    is_phrase: bool  # it was in quotation marks


def split_terms(words: str) -> list[Term]:
    """Split a search at spaces outside quotation marks, and drop the terms that have no letter or digit."""
    terms = [Term(phrase or word, bool(phrase)) for phrase, word in _PHRASE_OR_WORD.findall(words.replace("\xad", ""))]
    return [term for term in terms if fold_text(term.text)]


@lru_cache(maxsize=256)
def guess_lemmas(word: str) -> frozenset[str]:
    """Return the folded lemmas that `word` has as a verb, or would have as a regular noun or adjective."""
    form = fold_text(word)
    lemmas = {form, *(fold_text(reading.lemma) for language in LANGUAGES for reading in analyse_verb(word, language))}
    for ending, replacements in _NOUN_ENDINGS.items():
        if form.endswith(ending) and len(form) >= len(ending) + _MIN_STEM_LENGTH - (ending == "ces"):
            lemmas.update(form.removesuffix(ending) + replacement for replacement in replacements)
    return frozenset(lemmas)


def find_matching_sentences(words: str, document: Document) -> set[int]:
    """Return the start offsets of the sentences that have every term, or an alias of the name that the terms spell."""
    terms, matches = split_terms(words), dict[int, set[int]]()  # the terms that a sentence has through a name
    for first, last in combinations(range(len(terms) + 1), 2) if any(e.aliases for e in document.entities) else ():
        if not any(term.is_phrase for term in terms[first:last]):
            keys = _get_alias_keys(" ".join(term.text for term in terms[first:last]), document)
            for sentence in document.sentences if keys else ():
                if any(get_name_key(name.text) in keys for name in sentence.names):
                    matches.setdefault(sentence.start, set()).update(range(first, last))
    return {
        sentence.start
        for sentence in document.sentences
        if all(
            index in matches.get(sentence.start, ()) or _has_term(sentence, term) for index, term in enumerate(terms)
        )
    }


def _get_alias_keys(name: str, document: Document) -> set[tuple[str, ...]]:
    groups = ({*map(get_name_key, (e.name, *e.aliases))} for e in document.entities if e.name and e.aliases)
    return {key for keys in groups if get_name_key(name) in keys for key in keys}


def _has_term(sentence: Sentence, term: Term) -> bool:
    if f" {fold_text(term.text)} " in f" {fold_text(sentence.text.replace('\xad', ''))} ":
        return True
    lemmas = () if term.is_phrase else guess_lemmas(term.text)
    return any(fold_text(token.lemma) in lemmas for token in sentence.tokens)
