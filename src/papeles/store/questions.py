"""The ready questions. Every answer leaves out states, and rows that name nobody."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from papeles.errors import PapelesError
from papeles.store.entities import NAMES_OF_ENTITY, list_entities
from papeles.store.full_text import TextQuery
from papeles.store.records import EventRow, Page, Statement
from papeles.store.rows import load_events, load_statements, select_in_order
from papeles.store.sql import Store

_BY_RANK = "rank DESC, day DESC, document, start"
_BY_DATE = "day IS NULL, day, document, start"
_NEWEST_FIRST = "day DESC, document DESC, start"
# What a speech verb with no object introduces is among the statements.
_IS_ACT = """event_type IS NOT 'state' AND (event_type IS NOT 'speech' OR whom IS NOT NULL)
    AND coalesce(category, '') NOT IN ('pledge', 'denial')"""
_MOST_QUOTED_COUNT, _QUOTES_PER_SPEAKER = 100, 3


class Question(NamedTuple):
    parts: tuple[str, ...]  # those that the entity may have in an event; none if the answer is statements
    condition: str = "1"
    order: str = _BY_RANK
    needs_entity: bool = False

    @property
    def gives_statements(self) -> bool:
        return not self.parts


QUESTIONS = {
    "quoted": Question((), "kind != 'claim'", _NEWEST_FIRST),
    "statements": Question((), "kind != 'fragment'"),
    "accusations": Question(("who", "criticised"), "category = 'accusation'"),
    "critics": Question(("criticised",), needs_entity=True),
    "did": Question(("who",), "event_type IS NOT 'state'", _BY_DATE, needs_entity=True),
    "acts": Question(("who",), _IS_ACT, needs_entity=True),
    "place": Question(("where",), "event_type IS NOT 'state'", _BY_DATE, needs_entity=True),
    "promises": Question(("author",), "category = 'pledge'"),
    "denials": Question(("author",), "category = 'denial'"),
}
PROFILE_PARTS = {
    "statements": "statements",
    "acts": "acts",
    "pledges": "promises",
    "denials": "denials",
    "critics": "critics",
}


def get_question(key: str) -> Question:
    if key not in QUESTIONS:
        raise PapelesError(f"there is no question {key!r}; choose from {', '.join(QUESTIONS)}")
    return QUESTIONS[key]


def list_answer_rows(store: Store, key: str, entity_id: int | None = None, words: str = "") -> list[int]:
    """Return the numbers of all the events or statements that answer a question, in the answer's order."""
    question, expression = get_question(key), TextQuery(store, words).expression
    if question.needs_entity and entity_id is None:
        raise PapelesError(f"{key!r} needs a name after it")
    if key == "quoted" and entity_id is None and not expression:
        speakers = list_entities(store, order="quotes", limit=_MOST_QUOTED_COUNT).items
        latest = (_select_rows(store, question, speaker.id, "", _QUOTES_PER_SPEAKER) for speaker in speakers)
        return list(dict.fromkeys(number for numbers in latest for number in numbers))
    return _select_rows(store, question, entity_id, expression)


def _select_rows(
    store: Store, question: Question, entity_id: int | None, expression: str, limit: int = -1
) -> list[int]:
    if question.gives_statements:
        table, entity_rows = "statements", f"SELECT statement FROM speakers WHERE name IN {NAMES_OF_ENTITY}"
        text_condition = "id IN (SELECT rowid FROM statements_fts WHERE statements_fts MATCH :expression)"
    else:
        parts = ", ".join(f"'{part}'" for part in question.parts)
        table = "events"
        entity_rows = f"SELECT event FROM participants WHERE name IN {NAMES_OF_ENTITY} AND part IN ({parts})"
        text_condition = "+sentence IN (SELECT rowid FROM sentences_fts WHERE sentences_fts MATCH :expression)"
    conditions = ["rank > 0", question.condition]
    conditions += [f"id IN ({entity_rows})"] * (entity_id is not None) + [text_condition] * bool(expression)
    sql = f"SELECT id FROM {table} WHERE {' AND '.join(conditions)} ORDER BY {question.order} LIMIT :limit"
    return [number for (number,) in store.execute(sql, {"entity": entity_id, "expression": expression, "limit": limit})]


def load_answer_rows(store: Store, key: str, numbers: Sequence[int]) -> list[EventRow] | list[Statement]:
    return load_statements(store, numbers) if get_question(key).gives_statements else load_events(store, numbers)


def answer_question(
    store: Store, key: str, entity_id: int | None = None, words: str = "", offset: int = 0, limit: int = 20
) -> Page[EventRow] | Page[Statement]:
    """Return one page of the answer to `QUESTIONS[key]`, about one entity or all, and with `words` if any are given.

    `quoted` with neither gives the three latest quotations of each of the hundred most quoted.
    """
    numbers = list_answer_rows(store, key, entity_id, words)
    shown = numbers[offset : offset + limit]
    if not get_question(key).gives_statements:
        return Page(load_events(store, shown), len(numbers), offset)
    text_query, rows = (
        TextQuery(store, words),
        select_in_order(store, "SELECT id, names FROM statements WHERE id", shown),
    )
    statements = []
    for statement, row in zip(load_statements(store, shown), rows, strict=True):
        is_verbatim = len(statement.text) == statement.end - statement.start  # a paraphrase may omit its speech verb
        highlights = text_query.find_highlights(statement.text, row["names"] if is_verbatim else "[]", statement.start)
        statements.append(replace(statement, highlights=highlights))
    return Page(statements, len(numbers), offset)
