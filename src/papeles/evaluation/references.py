"""Score the event table against reference labels. Rows are matched by the offsets of their predicates.

A cell is right if each name in it is one of a labelled entity's. Of the rows that name someone in `who` or `whom`,
`row_precision` is the share with no wrong name and no false `asserted`. Of the labelled rows that name someone there,
`row_recall` is the share with every name, the speaker and `asserted` right.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from papeles.document import FACTUALITY_VALUES, Document, Entity, Frame
from papeles.events.participants import entities_by_id, participants
from papeles.io.references import Reference, ReferenceEvent
from papeles.text.names import NameKey, get_name_key

COLUMNS = ("who", "whom", "said_by")
HIGH_SCORE = 0.9
_UNLISTED = -1  # a name that the labels do not have


class JudgedRow(NamedTuple):
    event: ReferenceEvent
    frame: Frame | None
    counts: Counter[str]


def _contains(outer: NameKey, inner: NameKey) -> bool:
    return any(outer[index : index + len(inner)] == inner for index in range(len(outer)))


def _match_entity(entity: Entity, aliases: list[tuple[NameKey, int]]) -> int | None:
    """Return the labelled entity that a predicted one names. A name's boundary may differ, as in `Dra. Ribas`."""
    key = get_name_key(entity.name or entity.description or "")
    if exact := [entity_id for alias, entity_id in aliases if alias == key]:
        return exact[0]
    if not entity.name or entity.type == "other":
        return None
    overlaps = [
        (min(len(alias), len(key)), n) for alias, n in aliases if _contains(key, alias) or _contains(alias, key)
    ]
    return max(overlaps, key=lambda overlap: overlap[0])[1] if overlaps else _UNLISTED


def _count_row(event: ReferenceEvent, frame: Frame | None, cells: list[set[int]], named_ids: set[int]) -> Counter[str]:
    counts: Counter[str] = Counter()
    are_right, are_complete = [], []
    for column, predicted in zip(COLUMNS, cells, strict=True):
        alternatives = [set(ids) for ids in getattr(event, column)]
        is_required = all(ids & named_ids for ids in alternatives)
        are_right.append(predicted <= set().union(*alternatives))
        are_complete.append(are_right[-1] and any(ids & named_ids <= predicted for ids in alternatives))
        counts.update({f"{column}_predicted": bool(predicted), f"{column}_right": bool(predicted) and are_right[-1]})
        counts.update({f"{column}_expected": is_required, f"{column}_found": is_required and are_complete[-1]})
    value = frame.factuality if frame else None
    if value and event.factuality:
        counts.update({f"{value}_predicted": 1, f"{value}_right": value in event.factuality})
        if len(event.factuality) == 1:
            counts.update(
                {f"{event.factuality[0]}_expected": 1, f"{event.factuality[0]}_found": value in event.factuality}
            )
    is_false_fact = (
        value == "asserted" and value not in event.factuality and bool(event.factuality or not event.is_verb)
    )
    is_missed_fact = value != "asserted" and event.factuality == ["asserted"]
    if cells[0] or cells[1]:
        is_right = all(are_right) and not is_false_fact
        counts.update(row_predicted=1, row_right=is_right)
        if frame and (frame.score or 0) >= HIGH_SCORE:
            counts.update(high_score_predicted=1, high_score_right=is_right)
    if counts["who_expected"] or counts["whom_expected"]:
        counts.update(row_expected=1, row_found=all(are_complete) and not is_false_fact and not is_missed_fact)
    return counts


def judge_rows(document: Document, reference: Reference) -> Iterator[JudgedRow]:
    named = [entity for entity in reference.entities if entity.type != "description"]
    aliases = [(get_name_key(document.text[start:end]), entity.id) for entity in named for start, end in entity.names]
    entities = entities_by_id(document)
    matches = {entity.id: _match_entity(entity, aliases) for entity in document.entities}
    frames = {n: (f, s) for s in document.sentences for f in s.frames for n in range(f.start, f.end)}
    for event in reference.events:
        frame, sentence = frames.get(event.end - 1, (None, None))
        cells: list[set[int]] = [set(), set(), set()]
        if frame and sentence:
            parties = participants(frame, sentence, entities)
            source = entities.get(frame.said_by or 0)
            source_ids = source.members or (source.id,) if source else ()
            cells = [
                set(filter(None, map(matches.get, ids))) for ids in (parties.who_ids, parties.whom_ids, source_ids)
            ]
        yield JudgedRow(event, frame, _count_row(event, frame, cells, {entity.id for entity in named}))


def score_references(pairs: Iterable[tuple[Document, Reference]]) -> dict[str, Any]:
    """Return precision and recall, in percent, of whole rows, of each column and of each factuality value."""
    totals: Counter[str] = Counter()
    for document, reference in pairs:
        for row in judge_rows(document, reference):
            totals.update(row.counts)

    def get_percentage(numerator: str, denominator: str) -> float | None:
        return round(100 * totals[numerator] / totals[denominator], 1) if totals[denominator] else None

    scores: dict[str, Any] = {"rows": totals["row_expected"]}
    for name in ("row", *COLUMNS, *FACTUALITY_VALUES):
        scores[f"{name}_precision"] = get_percentage(f"{name}_right", f"{name}_predicted")
        scores[f"{name}_recall"] = get_percentage(f"{name}_found", f"{name}_expected")
    scores["high_score_precision"] = get_percentage("high_score_right", "high_score_predicted")
    scores["high_score_share"] = get_percentage("high_score_predicted", "row_predicted")
    return scores
