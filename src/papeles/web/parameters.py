"""Read a request's query parameters as the store's types."""

import re

from starlette.datastructures import QueryParams

from papeles.errors import PapelesError
from papeles.events.filters import Filter
from papeles.store.entities import AmbiguousNameError, UnknownNameError, resolve_entity
from papeles.store.records import EntityInfo, Query
from papeles.store.sql import Store

ENTITY_FILTERS = ("person", "who", "whom", "speaker", "where")
FILTERS = ("q", *ENTITY_FILTERS, "factuality", "event_type", "lemma", "since", "until", "min_score")

type Filters = dict[str, list[str]]
type Entities = dict[str, list[EntityInfo]]


class UnresolvedNameError(PapelesError):
    """The parameter `field` has a `name` with no entity, or with several `choices`."""

    def __init__(self, field: str, name: str, error: PapelesError) -> None:
        super().__init__(str(error))
        self.field, self.name = field, name
        self.choices = error.choices if isinstance(error, AmbiguousNameError) else []


def get_filters(parameters: QueryParams, names: tuple[str, ...] = FILTERS) -> Filters:
    """Leave out blank values, which a form sends for its unused fields."""
    filters = {name: [value.strip() for value in parameters.getlist(name) if value.strip()] for name in names}
    return {name: values for name, values in filters.items() if values}


def get_page_index(parameters: QueryParams) -> int:
    """Return the `page` parameter, counted from 0."""
    page = parameters.get("page", "1")
    if not re.fullmatch(r"[1-9][0-9]{0,8}", page):
        raise PapelesError(f"page must be a positive integer, got {page!r}")
    return int(page) - 1


def resolve_entities(store: Store, filters: Filters, fields: tuple[str, ...] = ENTITY_FILTERS) -> Entities:
    """Return the entity that each value of `fields` stands for, be it a name or an id."""
    entities: Entities = {}
    for field in fields:
        for name in filters.get(field, ()):
            try:
                entities.setdefault(field, []).append(resolve_entity(store, name))
            except (AmbiguousNameError, UnknownNameError) as error:
                raise UnresolvedNameError(field, name, error) from error
    return entities


def make_query(filters: Filters, entities: Entities) -> Query:
    """Validate the filters as the command does."""
    since, until, min_score = (filters.get(name, [None])[-1] for name in ("since", "until", "min_score"))
    try:
        score = None if min_score is None else float(min_score)
    except ValueError:
        raise PapelesError(f"min_score must be a number between 0 and 1, got {min_score!r}") from None
    checked = Filter.of(
        factuality=filters.get("factuality"),
        event_type=filters.get("event_type"),
        since=since,
        until=until,
        min_score=score,
    )
    person, who, whom, speaker, where = (tuple(e.id for e in entities.get(field, ())) for field in ENTITY_FILTERS)
    return Query(
        words=" ".join(filters.get("q", ())),
        person=person,
        who=who,
        whom=whom,
        speaker=speaker,
        where=where,
        lemma=tuple(filters.get("lemma", ())),
        factuality=checked.factuality,
        event_type=checked.event_type,
        since=checked.since,
        until=checked.until,
        min_score=checked.min_score,
    )


def describe_filters(query: Query, entities: Entities) -> dict[str, list[tuple[object, str]]]:
    """Return each filter in use, with the value and the label of each of its alternatives."""
    described: dict[str, list[tuple[object, str]]] = {"q": [(query.words, query.words)] * bool(query.words)}
    for name in FILTERS[1:]:
        value = getattr(query, name)
        if name in ENTITY_FILTERS:
            described[name] = [(entity.id, entity.name) for entity in entities.get(name, ())]
        elif value is not None:
            described[name] = [(item, str(item)) for item in (value if isinstance(value, tuple) else [value])]
    return {name: values for name, values in described.items() if values}
