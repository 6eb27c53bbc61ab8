"""The routes that correct the store. Each redirects to a page, which reports the change and offers to undo it."""

from collections.abc import Awaitable, Callable, Mapping
from functools import wraps
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from papeles.errors import PapelesError
from papeles.store import corrections
from papeles.store.database import open_store
from papeles.store.documents import get_row
from papeles.store.records import Correction
from papeles.store.sql import Store
from papeles.store.updates import remove_documents
from papeles.web.addresses import get_local_address
from papeles.web.reader import get_form_values
from papeles.web.rendering import set_notice

_MAX_ID_DIGITS = 19

type Form = Mapping[str, str]
type Outcome = Correction | str  # a correction that can be undone, or the name of an action that cannot


def change_store(route: Callable[..., Outcome]) -> Callable[[Request], Awaitable[Response]]:
    """Call `route` with the store, the form and the path's parameters. Then redirect to the form's `next`."""

    def apply_change(store_path: str, form: Form, path_parameters: Mapping[str, Any]) -> Outcome:
        with open_store(store_path, write=True) as store:
            return route(store, form, **path_parameters)

    @wraps(route)
    async def run_route(request: Request) -> Response:
        async with request.form(max_files=0) as submitted:
            form = {name: str(value) for name, value in submitted.items()}
        outcome = await run_in_threadpool(apply_change, request.app.state.store_path, form, request.path_params)
        response = RedirectResponse(get_local_address(form.get("next"), "/corrections"), 303)
        if isinstance(outcome, Correction):
            set_notice(request, response, outcome.action, outcome.id)
        else:
            set_notice(request, response, outcome)
        return response

    return run_route


def _get_entity_id(form: Form, field: str) -> int:
    value = form.get(field, "")
    if not value.isdecimal() or len(value) > _MAX_ID_DIGITS:
        raise PapelesError(f"{field} must be an entity's id, got {value!r}")
    return int(value)


@change_store
def review_row(store: Store, form: Form, row_id: str, action: str) -> Outcome:
    """An edit that changes no cell confirms the row."""
    row = get_row(store, row_id)
    if row is None or action not in ("confirm", "edit", "reject"):
        raise HTTPException(404)
    if action == "reject":
        return corrections.reject_row(store, row_id)
    values = get_form_values(row) if action == "edit" else {}
    cells = {name: form[name] for name, value in values.items() if form.get(name, value).strip() != value}
    return corrections.edit_row(store, row_id, cells) if cells else corrections.confirm_row(store, row_id)


@change_store
def merge_entities(store: Store, form: Form, entity_id: int) -> Outcome:
    return corrections.merge_entities(store, _get_entity_id(form, "other"), entity_id)


@change_store
def rename_entity(store: Store, form: Form, entity_id: int) -> Outcome:
    return corrections.rename_entity(store, entity_id, form.get("name", ""))


@change_store
def split_entity(store: Store, form: Form, entity_id: int) -> Outcome:
    return corrections.split_entity(store, entity_id, form.get("alias", ""))


@change_store
def split_namesake(store: Store, form: Form, key: str) -> Outcome:
    return corrections.split_documents(store, _get_entity_id(form, "entity"), [key], form.get("name", ""))


@change_store
def undo_correction(store: Store, form: Form, correction_id: int) -> Outcome:
    corrections.undo_correction(store, correction_id)
    return "undo"


@change_store
def remove_document(store: Store, form: Form, key: str) -> Outcome:
    if not remove_documents(store, [key]):
        raise HTTPException(404)
    return "remove"
