"""Build a sentence's UD tokens from the converter's labels."""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

from papeles.document import NO_FEATURES, Features, Sentence, Token
from papeles.errors import MAX_SENTENCE_WORDS, FormatError
from papeles.syntax.node import Pos
from papeles.syntax.ud.converter import FORM, LOWERCASE_FORM, SOURCE_LEMMA, WordLabels, load_converter
from papeles.syntax.ud.features import build_source_tree
from papeles.syntax.ud.morphology import convert_finite_features, format_xpos, set_pronoun_agreement
from papeles.syntax.ud.words import Word, WordsByToken

_MAX_WORDS = 2 * MAX_SENTENCE_WORDS  # contractions can double the words that a model accepts
# UD's guidelines fix these. UD AnCora has few interjections, and labels most of them `dep` or `advcl`.
_RELATION_BY_UPOS = {"PUNCT": "punct", "INTJ": "discourse"}


class SplitSentence(NamedTuple):
    """A sentence in AnCora's scheme, and the words that its UD tree will have."""

    sentence: Sentence
    words: WordsByToken
    skipped_words: Sequence[Word] = ()  # those in no token, which depend on the top word


class ConvertedTree(NamedTuple):
    tokens: tuple[Token, ...]
    word_numbers: dict[int, int]  # of the first word of each non-elliptic source token, by token number


def convert_trees(sentences: Sequence[SplitSentence]) -> list[ConvertedTree]:
    trees = [build_source_tree(sentence, words) for sentence, words, _ in sentences]
    for (sentence, _, _), tree in zip(sentences, trees, strict=True):
        if len(tree.keys) - 1 > _MAX_WORDS:
            raise FormatError(f"{sentence.origin}: the sentence has more than {_MAX_WORDS} syntactic words")
    return list(map(_build_tree, sentences, load_converter().predict(trees), strict=True)) if trees else []


def apply_lemma_rule(rule: str, token: Token, word: Word) -> str:
    """Return the lemma of `word`, one of the words of `token`."""
    if rule == SOURCE_LEMMA and word.start == token.start:
        if word.end == token.end:
            return token.lemma
        if token.pos == Pos.VERB:
            return token.lemma.partition("_")[0]
    return word.form if rule == FORM else word.form.lower() if rule in (SOURCE_LEMMA, LOWERCASE_FORM) else rule


@lru_cache(maxsize=4096)
def _build_extra(source_pos: str | None, source_feats: str, form: str | None, continues: bool) -> Features:
    xpos = source_pos and format_xpos(source_pos, source_feats)
    items = {"xpos": xpos, "form": form, "continues": "yes" if continues else None}
    return Features({name: value for name, value in items.items() if value})


def _build_skipped_token(word: Word, head: int) -> Token:
    categories = {unicodedata.category(character)[0] for character in word.form}
    upos = "PUNCT" if categories == {"P"} else "SYM" if "S" in categories else "X"
    relation = {"PUNCT": "punct", "SYM": "discourse", "X": "dep"}[upos]
    return Token(word.form, word.start, word.end, word.form, upos, NO_FEATURES, head, relation)


def _build_tree(split: SplitSentence, labels: Sequence[WordLabels]) -> ConvertedTree:
    sentence, words, skipped_words = split
    numbers: Sequence[int] = range(len(labels) + 1)  # the converter's indexes do not count skipped words
    if starts := [word.start for word in skipped_words]:
        indexed_words = enumerate(chain.from_iterable(words.values()), 1)
        numbers = [0, *(index + bisect_left(starts, word.start) for index, word in indexed_words)]
    text, offset = sentence.text, sentence.start
    tokens, word_numbers = list[Token](), {}
    for token_number, token_words in words.items():
        source = sentence.tokens[token_number - 1]
        word_numbers[token_number] = numbers[len(tokens) + 1]
        source_pos: str | None = source.pos
        source_feats = str(source.feats)
        for word in token_words:
            head, relation, upos, lemma_rule, feats = labels[len(tokens)]
            lemma = apply_lemma_rule(lemma_rule, source, word)
            relation = _RELATION_BY_UPOS.get(upos, relation) if head else "root"
            # The training text has too few second-person forms for the network to learn all their features.
            if upos == "PRON":
                feats = set_pronoun_agreement(word.form, feats)
            elif source_pos == Pos.VERB and upos in ("VERB", "AUX"):
                feats = convert_finite_features(source_feats) or feats
            spelling = text[word.start - offset : word.end - offset]
            extra = _build_extra(source_pos, source_feats, None if word.form == spelling else word.form, word.continues)
            tokens.append(Token(spelling, word.start, word.end, lemma, upos, feats, numbers[head], relation, extra))
            source_pos = None  # only a token's first word has its XPOS
    if skipped_words:
        top_word = next(numbers[index] for index, token in enumerate(tokens, 1) if not token.head)
        tokens += [_build_skipped_token(word, top_word) for word in skipped_words]
        tokens.sort(key=attrgetter("start"))
    return ConvertedTree(tuple(tokens), word_numbers)
