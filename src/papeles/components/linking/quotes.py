"""A document's quotations. The text's form gives their spans, and the link model their speakers."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from papeles.components.linking.graph import LinkGraph
from papeles.components.linking.tokens import VERB_FRAME
from papeles.components.quotations.marks import Range, trim_range
from papeles.components.quotations.offsets import OffsetIndex
from papeles.components.quotations.spans import can_be_quotation, is_interruption, join_parts, remove_reporting_clauses
from papeles.components.word_classes import get_classes_by_lemma, get_word_class
from papeles.document import Document, Frame, Quote
from papeles.syntax.node import Node, Pos, Relation, get_content_head

_MIN_OWN_WORDS = 3  # of an indirect quotation, beside those in quotation marks
_STATING = frozenset(
    "saying announcing saying_what_is_taken_as_true celebrating admitting arguing_for accusing promising "
    "believing".split()
)


class Speaker(NamedTuple):
    entity: int | None  # None if unknown
    probability: float
    is_writer: bool = False


type GetSpeaker = Callable[[int], Speaker]  # takes a node


def find_quotes(document: Document, graph: LinkGraph, get_speaker: GetSpeaker) -> tuple[Quote, ...]:
    """A quotation that lies inside another with the same speaker is part of that one."""
    direct = list(_iter_direct_quotes(document, graph, get_speaker))
    is_quoted = np.zeros(graph.table.row_count + 1, bool)
    for quote in direct:
        is_quoted[graph.table.get_rows(quote.start, quote.end)] = True
    quotes = [
        *_iter_turns(graph, get_speaker),
        *direct,
        *_iter_indirect_quotes(document, graph, get_speaker, is_quoted),
    ]
    kept: list[Quote] = []
    enclosing: list[Quote] = []
    for quote in sorted(quotes, key=lambda quote: (quote.start, -quote.end)):
        enclosing = [outer for outer in enclosing if outer.end >= quote.end]
        if not any(quote.said_by in (outer.said_by, None) for outer in enclosing):
            kept.append(quote)
            enclosing.append(quote)
    return tuple(kept)


def _build_quote(text: str, parts: list[Range], speaker: Speaker, is_direct: bool) -> Quote:
    score = round(speaker.probability, 3) if speaker.entity else None
    return Quote(join_parts(text, parts), parts[0][0], parts[-1][1], speaker.entity, is_direct, score)


def _iter_turns(graph: LinkGraph, get_speaker: GetSpeaker) -> Iterator[Quote]:
    text = graph.table.document.text
    for turn, node in zip(graph.table.turns, graph.turn_speakers.tolist(), strict=False):
        start, end = trim_range(text, turn.start, turn.end)
        if start < end:
            yield _build_quote(text, [(start, end)], get_speaker(node), True)


def _iter_direct_quotes(document: Document, graph: LinkGraph, get_speaker: GetSpeaker) -> Iterator[Quote]:
    table, offsets = graph.table, OffsetIndex(document)
    quotations: list[tuple[list[Range], Speaker]] = []
    for span, head_row in zip(table.marked_spans, graph.span_heads, strict=True):
        if head_row < 0 or (quotations and span.start < quotations[-1][0][-1][1]):
            continue
        parts = remove_reporting_clauses(span, offsets)
        if quotations and is_interruption(offsets, quotations[-1][0][-1][1], span.start):
            quotations[-1][0].extend(parts)
        elif can_be_quotation(span, parts, offsets):
            rows = table.get_rows(*parts[0])
            is_main = (table.verb_above[rows] < rows.start) | (table.verb_above[rows] >= rows.stop)
            verb_rows = rows.start + np.flatnonzero(is_main & (table.frame_kind[rows] == VERB_FRAME))
            speakers = map(get_speaker, graph.source_at[verb_rows if len(verb_rows) else [head_row]].tolist())
            speaker = max(
                speakers, key=lambda option: (not option.is_writer, option.entity is not None, option.probability)
            )
            if not speaker.is_writer:
                quotations.append((parts, speaker))
    return (_build_quote(document.text, parts, speaker, True) for parts, speaker in quotations)


def _iter_indirect_quotes(
    document: Document, graph: LinkGraph, get_speaker: GetSpeaker, is_quoted: np.ndarray
) -> Iterator[Quote]:
    table = graph.table
    for index, tokens, first_row in zip(table.sentence_indices, table.sentence_tokens, table.first_rows, strict=False):
        sentence = document.sentences[index]
        frames = {frame.token: frame for frame in sentence.frames if not frame.nominal}
        for frame in frames.values():
            if frame.said_by is None:
                continue
            reported = _find_reported_words(Node(tokens, frame.token), frame, frames)
            if sum(not is_quoted[first_row + n.number - 1] and not n.is_punctuation for n in reported) < (
                _MIN_OWN_WORDS if any(is_quoted[first_row + n.number - 1] for n in reported) else 1
            ):
                continue
            speaker = get_speaker(graph.source_at[first_row + frame.token - 1])
            if speaker.entity and (parts := _group_into_ranges(reported, document.text)):
                yield _build_quote(document.text, parts, speaker, False)


def _find_reported_words(verb: Node, frame: Frame, frames: dict[int, Frame]) -> list[Node]:
    """Return the clause of `verb` if it is the object of a verb of stating, or has a phrase such as `según Ruiz`."""
    top = verb.head if verb.head and verb.head.pos == Pos.PREPOSITION else verb
    reporting = frames.get(top.head.number) if top.head else None
    if reporting and reporting.said_by == frame.said_by:
        return []
    cues = [child for child in verb.children if _is_source_phrase(child, frames, frame)]
    is_object = top.relation in (Relation.DIRECT_OBJECT, Relation.PREPOSITIONAL_OBJECT)
    if not cues and not (is_object and reporting and _is_statement(reporting)):
        return []
    omitted = {node for cue in cues for node in cue.subtree}
    words = [node for node in verb.subtree if node not in omitted]
    while words[0] != verb and (words[0].is_punctuation or words[0].relation == Relation.SUBORDINATOR):
        if words[0].is_punctuation and words[0].text not in ",;:—–-":
            break
        del words[0]
    return words


def _is_statement(frame: Frame) -> bool:
    """What is denied, asked for or not yet said quotes nobody: `negó que cobrara`, `dirá que cobró`."""
    word_class = get_word_class(frame.lemma)
    return bool(word_class and word_class.name in _STATING) and frame.factuality == "asserted"


def _is_source_phrase(node: Node, frames: dict[int, Frame], reported: Frame) -> bool:
    """Match `según Ruiz`, and a reporting clause that is not itself reported: `como dijo Ruiz`."""
    classes = get_classes_by_lemma()
    if classes.get(node.lemma.lower()) is classes["según"]:
        return True
    frame = frames.get(get_content_head(node).number)
    return (
        frame is not None
        and frame.said_by != reported.said_by
        and frame.who == reported.said_by
        and _is_statement(frame)
    )


def _group_into_ranges(nodes: list[Node], text: str) -> list[Range]:
    ranges: list[Range] = []
    for previous, node in zip([None, *nodes], nodes, strict=False):
        is_adjacent = previous is not None and previous.number + 1 == node.number
        ranges.append((ranges.pop()[0] if is_adjacent else node.token.start, node.token.end))
    trimmed = (trim_range(text, start, end, ",;:.—–") for start, end in ranges)
    return [(start, end) for start, end in trimmed if start < end]
