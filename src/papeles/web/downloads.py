"""`GET /export.csv`, `/export.xlsx` and `/export.html`."""

from collections.abc import AsyncIterator
from contextlib import aclosing

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from papeles.errors import PapelesError
from papeles.events.filters import Filter
from papeles.events.tables import get_table
from papeles.io.common import WriterOptions
from papeles.store.database import open_store
from papeles.store.questions import get_question
from papeles.web.exporting import Export, run_export
from papeles.web.parameters import FILTERS, describe_filters, get_filters, make_query, resolve_entities
from papeles.web.processes import iter_in_process
from papeles.web.rendering import get_environment, select_language

_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "html": "text/html; charset=utf-8",
}
_NAME_FILTERS = ("who", "whom", "speaker", "where")
_COMMON_PARAMETERS = ("table", "delimiter", "lang", "token", "page")


def _check_parameters(request: Request) -> None:
    """Refuse a parameter that would be ignored, since the file would have more rows than were asked for."""
    parameters = request.query_params
    if "question" in parameters:
        allowed: tuple[str, ...] = ("question", "name", "q")
    else:
        allowed = ("document",) if "document" in parameters else (*FILTERS, "search", "role")
    if unknown := [name for name in parameters if name not in (*allowed, *_COMMON_PARAMETERS)]:
        raise PapelesError(f"there is no parameter {unknown[0]!r} here; choose from {', '.join(allowed)}, table")
    if len(delimiter := parameters.get("delimiter", ",")) != 1 or delimiter in '"\r\n':
        raise PapelesError(f"delimiter must be one character, got {delimiter!r}")


def _prepare_export(request: Request) -> Export:
    """An entity's id selects exactly that entity. A name matches as it does in the command's filters."""
    _check_parameters(request)
    parameters, language = request.query_params, select_language(request)
    filters = get_filters(parameters, (*FILTERS, "search", "role", "name"))
    filters["q"] = filters.get("q", []) + filters.pop("search", [])
    by_text = {name: filters.pop(name) for name in _NAME_FILTERS if not all(map(str.isdecimal, filters.get(name, ())))}
    by_text |= {"role": filters["role"]} if "role" in filters else {}
    with open_store(request.app.state.store_path) as store:
        entities = resolve_entities(store, filters)
        entity = next(iter(resolve_entities(store, filters, ("name",)).get("name", ())), None)
    query = make_query(filters, entities)
    table, title = get_table(parameters.get("table")).name, None
    if key := parameters.get("question"):
        table = "quotes" if get_question(key).gives_statements else "events"
        title = get_environment(language).get_template("labels.html").module.questions[key][0]  # type: ignore[attr-defined]
    described = describe_filters(query, {"person": [entity]} if entity else entities)
    return Export(
        request.app.state.store_path,
        request.path_params["format"],
        WriterOptions(delimiter=parameters.get("delimiter", ","), table=table, page_language=language),
        query,
        Filter.of(**by_text),  # type: ignore[arg-type]
        question=key,
        entity_id=entity.id if entity else None,
        document_key=parameters.get("document"),
        title=title,
        conditions={name: [label for _, label in values] for name, values in described.items()} | by_text,
    )


async def download_rows(request: Request) -> Response:
    if (file_format := request.path_params["format"]) not in _MEDIA_TYPES:
        raise HTTPException(404)
    export = await run_in_threadpool(_prepare_export, request)
    chunks = iter_in_process(run_export, export)
    first_chunk = await anext(chunks)  # before the response starts, so that an error can still set its status

    async def iter_chunks() -> AsyncIterator[bytes]:
        async with aclosing(chunks):
            yield first_chunk
            async for chunk in chunks:
                yield chunk

    disposition = f'attachment; filename="papeles-{export.question or export.options.table}.{file_format}"'
    return StreamingResponse(iter_chunks(), 200, {"Content-Disposition": disposition}, _MEDIA_TYPES[file_format])
