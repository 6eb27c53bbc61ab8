"""The routes that read the store and render a page."""

from collections.abc import Callable
from functools import wraps

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from papeles.document import NAME_TYPES
from papeles.store import documents, entities
from papeles.store.aliases import list_separable_aliases
from papeles.store.corrections import list_corrections
from papeles.store.database import open_store
from papeles.store.questions import PROFILE_PARTS, QUESTIONS, answer_question
from papeles.store.records import EntityInfo, Page
from papeles.store.search import MAX_FACET_SENTENCES, search_sentences
from papeles.store.sql import Store
from papeles.web.addresses import get_local_address
from papeles.web.charts import build_timeline
from papeles.web.parameters import (
    UnresolvedNameError,
    describe_filters,
    get_filters,
    get_page_index,
    make_query,
    resolve_entities,
)
from papeles.web.reader import Reader, get_form_values
from papeles.web.rendering import render_page

ROWS_PER_PAGE = 20
ITEMS_PER_PAGE = 50
_PREVIEW_ROWS = 3
_PREVIEW_ITEMS = 8


def read_store(route: Callable[[Request, Store], Response]) -> Callable[[Request], Response]:
    """Give `route` one snapshot of the store. A parameter whose name fits no single entity gets a page of choices."""

    @wraps(route)
    def run_route(request: Request) -> Response:
        try:
            with open_store(request.app.state.store_path) as store:
                return route(request, store)
        except UnresolvedNameError as error:
            return render_page(request, "choices.html", error=error)

    return run_route


def _require[Item](item: Item | None) -> Item:
    if item is None:
        raise HTTPException(404)
    return item


def _get_entity(request: Request, store: Store) -> EntityInfo:
    return _require(entities.get_entity(store, request.path_params["entity_id"]))


@read_store
def show_home(request: Request, store: Store) -> Response:
    totals = documents.get_totals(store)
    if not totals.document_count:
        return RedirectResponse("/add", 303)
    names = {kind: entities.list_entities(store, kind, limit=_PREVIEW_ITEMS).items for kind in NAME_TYPES[:3]}
    latest = documents.list_documents(store, limit=_PREVIEW_ITEMS).items
    return render_page(request, "home.html", totals=totals, names=names, latest=latest)


@read_store
def show_search(request: Request, store: Store) -> Response:
    filters, page_index = get_filters(request.query_params), get_page_index(request.query_params)
    named = resolve_entities(store, filters)
    query = make_query(filters, named)
    described = describe_filters(query, named)
    return render_page(
        request,
        "search.html",
        query=query,
        result=search_sentences(store, query, page_index * ROWS_PER_PAGE, ROWS_PER_PAGE),
        filters=described,
        parameters={name: [value for value, _ in values] for name, values in described.items()},
        matches=[] if page_index else entities.find_entities(store, query.words, 4),
        page_size=ROWS_PER_PAGE,
        max_facet_sentences=MAX_FACET_SENTENCES,
    )


@read_store
def show_entities(request: Request, store: Store) -> Response:
    entity_type, words = request.query_params.get("type") or None, request.query_params.get("q", "").strip()
    offset = get_page_index(request.query_params) * ITEMS_PER_PAGE
    if words:
        matching_entities = [
            entity for entity in entities.find_entities(store, words, None) if entity_type in (None, entity.type)
        ]
        page = Page(matching_entities[offset : offset + ITEMS_PER_PAGE], len(matching_entities), offset)
    else:
        page = entities.list_entities(store, entity_type, offset=offset, limit=ITEMS_PER_PAGE)
    return render_page(request, "entities.html", page=page, kind=entity_type, words=words, page_size=ITEMS_PER_PAGE)


@read_store
def show_entity(request: Request, store: Store) -> Response:
    entity = _get_entity(request, store)
    keys = ["place"] * (entity.type == "location") + list(PROFILE_PARTS.values())
    return render_page(
        request,
        "entity.html",
        entity=entity,
        parts={key: answer_question(store, key, entity.id, limit=_PREVIEW_ROWS) for key in keys},
        bars=build_timeline(entities.count_mentions_by_month(store, entity.id)),
        targets=entities.list_neighbours(store, entity.id, "who", 5),
        sources=entities.list_neighbours(store, entity.id, "whom", 5),
    )


@read_store
def show_entity_editor(request: Request, store: Store) -> Response:
    entity = _get_entity(request, store)
    words = request.query_params.get("q", entity.name.rpartition(" ")[2])
    candidates = [other for other in entities.find_entities(store, words) if other.id != entity.id]
    aliases = list_separable_aliases(store, entity)
    return render_page(
        request, "entity_editor.html", entity=entity, words=words, candidates=candidates, aliases=aliases
    )


def show_questions(request: Request) -> Response:
    return render_page(request, "questions.html")


@read_store
def show_answer(request: Request, store: Store) -> Response:
    key, filters = request.path_params["key"], get_filters(request.query_params, ("q", "name"))
    question, words = _require(QUESTIONS.get(key)), " ".join(filters.get("q", ()))
    entity = next(iter(resolve_entities(store, filters, ("name",)).get("name", ())), None)
    offset = get_page_index(request.query_params) * ROWS_PER_PAGE
    page, suggestions = None, []
    if entity or not question.needs_entity:
        page = answer_question(store, key, entity.id if entity else None, words, offset, ROWS_PER_PAGE)
    if not entity and not offset and not words and (question.needs_entity or key == "quoted"):
        entity_type = {"quoted": None, "place": "location"}.get(key, "person")
        order = "quotes" if key == "quoted" else "mentions"
        suggestions = entities.list_entities(store, entity_type, order, limit=12).items  # type: ignore[arg-type]
    context = {"key": key, "question": question, "entity": entity, "words": words, "suggestions": suggestions}
    return render_page(request, "answer.html", page=page, page_size=ROWS_PER_PAGE, **context)


@read_store
def show_documents(request: Request, store: Store) -> Response:
    page = documents.list_documents(store, get_page_index(request.query_params) * ITEMS_PER_PAGE, ITEMS_PER_PAGE)
    return render_page(request, "documents.html", page=page, page_size=ITEMS_PER_PAGE)


@read_store
def show_document(request: Request, store: Store) -> Response:
    """`at` is an offset in the text, whose sentence is marked. A long document opens on the part that has it."""
    view = _require(documents.get_document(store, request.path_params["key"]))
    offset = request.query_params.get("at", "")
    reader = Reader(view, offset=int(offset) if offset.isdecimal() and len(offset) < 10 else None)
    return render_page(request, "reader.html", view=view, reader=reader, row=None)


@read_store
def show_row(request: Request, store: Store) -> Response:
    row = _require(documents.get_row(store, request.path_params["row_id"]))
    view = _require(documents.get_document(store, row.document.key))
    return render_page(
        request,
        "reader.html",
        view=view,
        reader=Reader(view, row),
        row=row,
        values=get_form_values(row),
        is_editing="edit" in request.query_params,
        return_address=get_local_address(request.query_params.get("next"), ""),
    )


@read_store
def show_corrections(request: Request, store: Store) -> Response:
    page = list_corrections(store, get_page_index(request.query_params) * ITEMS_PER_PAGE, ITEMS_PER_PAGE)
    return render_page(request, "corrections.html", page=page, page_size=ITEMS_PER_PAGE)
