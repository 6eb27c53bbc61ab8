"""The words of a direct quotation, without the reporting clause that may interrupt it: `«No —dijo—, es ilegal»`."""

import re
from itertools import islice, pairwise

from papeles.components.quotations.marks import MarkedSpan, Range, trim_range
from papeles.components.quotations.offsets import OffsetIndex
from papeles.components.word_classes import is_speech
from papeles.components.words import get_words
from papeles.syntax.clauses import get_verb_agreement
from papeles.syntax.node import Node, Pos, Relation

MARKS = "\"“”„«»‹›'‘’\x93\x94"
_DASHES = "—―–-"
_INNER_DASH = re.compile(r"(?:[—―–]|(?<=[\s,.?!])--?) ?(?=[a-zà-ÿ])")
_CLOSING_DASH = re.compile(r"[—―–]|--?(?=[\s,.;:]|$)")
_INNER_COMMA = re.compile(r", (?=[a-zà-ÿ])")
_INTERRUPTION = re.compile(rf"[{MARKS}],? ?[—―–-]? ?(?P<clause>[a-zà-ÿ][^.\n]{{1,120}})[,—―–-] ?[{MARKS}] ?")
_MIN_CLAUSE_WORDS, _MIN_PHRASE_WORDS, _MAX_TITLE_WORDS = 3, 5, 14


def _find_verb_at(offsets: OffsetIndex, offset: int) -> Node | None:
    """Return the third-person verb whose group starts at `offset`, after any clitics."""
    for node in islice(offsets.iter_nodes(offset, offset + 60), 6):
        if node.relation == Relation.AUXILIARY:
            continue
        if node.pos == Pos.VERB:
            return node if (get_verb_agreement(node) or ("",))[0] == "3" else None
        if node.pos != Pos.PRONOUN or len(node.text) > 3 or node.feats.get("postype") == "relative":
            break
    return None


def remove_reporting_clauses(span: MarkedSpan, offsets: OffsetIndex) -> list[Range]:
    """Return the parts of `span` less any reporting clause inside it, between dashes or after a missing mark."""
    text, parts = offsets.text, []
    for start, end in span.parts:
        for opening in (_INNER_DASH if span.closed else _INNER_COMMA).finditer(text, start, end):
            verb = _find_verb_at(offsets, opening.end()) if opening.start() > start else None
            if verb and (span.mark == "—" or is_speech(verb.lemma)):
                parts.append(trim_range(text, start, opening.start(), ","))
                closing = _CLOSING_DASH.search(text, verb.token.end, end) if span.closed else None
                start = closing.end() if closing else end
        if start == span.start or any(character.isalnum() for character in text[start:end]):
            parts.append(trim_range(text, start, end))
    return [part for part in parts if part[0] < part[1]] or span.parts


def is_interruption(offsets: OffsetIndex, start: int, end: int) -> bool:
    """Return whether a range holds only a reporting clause between two marks: `», dijo Ruiz, «`."""
    match = _INTERRUPTION.fullmatch(offsets.text, start, end)
    if not match or not (verb := _find_verb_at(offsets, match.start("clause"))):
        return False
    return not any(node.pos in (Pos.VERB, Pos.CONJUNCTION) for node in offsets.iter_nodes(verb.token.end, end))


def get_word_before(text: str, span_start: int) -> str:
    """Return the word or sign before a span's opening mark, or a line end if the span starts a paragraph."""
    before = text[max(span_start - 40, 0) : span_start].rstrip(" \xa0").rstrip(MARKS + _DASHES)
    stripped = before.rstrip()
    if not stripped or "\n" in before[len(stripped) :]:
        return "\n"
    return stripped.rsplit(None, 1)[-1].lower() if stripped[-1].isalnum() else stripped[-1]


def can_be_quotation(span: MarkedSpan, parts: list[Range], offsets: OffsetIndex) -> bool:
    """Rule out what has the form of a title, a nickname, a term or an item of a list, whoever the speaker is."""
    text = offsets.text
    word_count = sum(text.count(" ", start, end) + 1 for start, end in parts)
    before, is_interrupted = get_word_before(text, span.start), parts != span.parts
    if span.mark in _DASHES:
        return is_interrupted or (span.mark == "—" and text[span.end - 1] in ".?!…")
    is_followed = _find_verb_at(offsets, span.end + 1) is not None or text.startswith(",", span.end + 1)
    if not span.opened or not span.closed:
        return is_interrupted or (is_followed if not span.opened else word_count >= _MIN_PHRASE_WORDS)
    if before in "\n.!?…:" + MARKS:
        return True
    has_clause = any(
        node.pos == Pos.VERB and "person" in node.feats for node in offsets.iter_nodes(span.start, span.end)
    )
    if before in get_words("titles") and text[span.start].isupper() and word_count <= _MAX_TITLE_WORDS:
        return False
    if has_clause:
        return word_count >= _MIN_CLAUSE_WORDS or before == "que"
    is_name = any(word[:1].isupper() for word in text[span.start : span.end].split(None, 2)[:2])
    return word_count > _MAX_TITLE_WORDS or (word_count >= _MIN_PHRASE_WORDS and not is_name)


def join_parts(text: str, parts: list[Range]) -> str:
    """Join the parts by a space, or by a line end where a new paragraph separates them."""
    pieces = [text[parts[0][0] : parts[0][1]]]
    for (_, previous_end), (start, end) in pairwise(parts):
        pieces += ["\n" if "\n" in text[previous_end:start] else "" if text[start] in ",.;:" else " ", text[start:end]]
    return "".join(pieces)
