"""Put tags, lemmas, the UD tree and names on a spaCy Doc's own tokens, which need not be our words."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.util import filter_spans

from papeles.document import Document, Token
from papeles.syntax.trees import get_children, sort_top_down
from papeles.syntax.ud.conversion import convert_to_ud, iter_extended_sentences

_LABELS = {"person": "PER", "organization": "ORG", "location": "LOC", "other": "MISC"}  # those of spaCy's own models


class _Word(NamedTuple):
    depth: int
    token: Token
    head: int | None  # its index among the document's words


def _list_words(document: Document) -> list[_Word]:
    """A sentence that was left unanalysed is attached to its first word."""
    words: list[_Word] = []
    for sentence in convert_to_ud(iter_extended_sentences(document)):
        tokens, first = sentence.tokens, len(words)
        depths = {0: 0}
        for number in sort_top_down(get_children(tokens)):
            depths[number] = depths[tokens[number - 1].head or 0] + 1
        for number, token in enumerate(tokens, 1):
            head = min(number - 1, 1) if token.head is None else token.head
            words.append(_Word(depths.get(number, number), token, first + head - 1 if head else None))
    return words


def _align_words(doc: Doc, words: list[_Word]) -> tuple[list[int | None], dict[int, int]]:
    """Give each of spaCy's tokens its highest word, as `dar` in `dárselo`, and each word the token with most of it."""
    starts, ends = [word.token.start for word in words], [word.token.end for word in words]
    overlaps = [range(bisect_right(ends, token.idx), bisect_left(starts, token.idx + len(token))) for token in doc]
    owners, longest = dict[int, int](), dict[int, int]()
    for token, overlap in zip(doc, overlaps, strict=True):
        for word_index in overlap:
            shared = min(ends[word_index], token.idx + len(token)) - max(starts[word_index], token.idx)
            if shared > longest.get(word_index, -1):
                owners[word_index], longest[word_index] = token.i, shared
    chosen = [
        min(overlap, key=lambda word_index: (owners[word_index] != index, words[word_index].depth), default=None)
        for index, overlap in enumerate(overlaps)
    ]
    return chosen, owners


def _fill_tree(doc: Doc, words: list[_Word], chosen: list[int | None], owners: dict[int, int]) -> None:
    arcs, last = [], min(owners.values(), default=0)
    for index, word_index in enumerate(chosen):
        if word_index is None:  # white space
            head, relation = last, "ROOT" if last == index else "dep"
        elif owners[word_index] != index:
            head, relation = owners[word_index], "flat"
        elif (head_index := words[word_index].head) is None:
            head, relation = index, "ROOT"
        else:
            head, relation = owners[head_index], words[word_index].token.relation or "dep"
        last = last if word_index is None else index
        arcs.append(((head - index) % 2**64, doc.vocab.strings.add(relation)))
    doc.from_array(["HEAD", "DEP"], np.array(arcs, np.uint64))  # type: ignore[arg-type]


def fill_tokens(doc: Doc, analysed: Document) -> None:
    """Leave alone whatever another component has annotated."""
    missing = {name for name in ("POS", "MORPH", "LEMMA", "SENT_START") if not doc.has_annotation(name)}
    if len(doc) == 1 and not doc.has_annotation("DEP"):  # a first token always starts a sentence
        missing.add("SENT_START")
    if missing:
        words = _list_words(analysed)
        chosen, owners = _align_words(doc, words)
        for token, word_index in zip(doc, chosen, strict=True):
            word = Token(token.text, 0, 0) if word_index is None else words[word_index].token
            if "POS" in missing:
                token.pos_ = "SPACE" if token.is_space else word.pos if word.pos.isupper() else "X"
                token.tag_ = token.tag_ or token.pos_
            if "MORPH" in missing:
                token.set_morph(str(word.feats))  # type: ignore[attr-defined]
            if "LEMMA" in missing:
                token.lemma_ = token.text if word.lemma == "_" else word.lemma
        if "SENT_START" in missing:
            _fill_tree(doc, words, chosen, owners)
    if not doc.has_annotation("ENT_IOB") and (names := [name for s in analysed.sentences for name in s.names]):
        spans = (doc.char_span(name.start, name.end, _LABELS[name.type], alignment_mode="expand") for name in names)
        doc.set_ents(filter_spans(filter(None, spans)))
