"""The ASGI application: its routes, middleware and error handlers."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from papeles.errors import PapelesError
from papeles.web import api, downloads, pages, review, uploads
from papeles.web.rendering import render_error, render_refusal
from papeles.web.security import AccessMiddleware

MAX_BODY_BYTES = 2_000_000  # of any request but an upload


def _create_routes() -> list[Route | Mount]:
    readers = {
        "/": pages.show_home,
        "/search": pages.show_search,
        "/entities": pages.show_entities,
        "/entities/{entity_id:int}": pages.show_entity,
        "/entities/{entity_id:int}/edit": pages.show_entity_editor,
        "/questions": pages.show_questions,
        "/questions/{key}": pages.show_answer,
        "/documents": pages.show_documents,
        "/documents/{key}": pages.show_document,
        "/rows/{row_id}": pages.show_row,
        "/corrections": pages.show_corrections,
        "/add": uploads.show_upload_form,
        "/imports": uploads.show_imports,
        "/export.{format}": downloads.download_rows,
    }
    writers = {
        "/rows/{row_id}/{action}": review.review_row,
        "/entities/{entity_id:int}/merge": review.merge_entities,
        "/entities/{entity_id:int}/rename": review.rename_entity,
        "/entities/{entity_id:int}/split": review.split_entity,
        "/corrections/{correction_id:int}/undo": review.undo_correction,
        "/documents/{key}/split": review.split_namesake,
        "/documents/{key}/remove": review.remove_document,
        "/imports/{import_id:int}/stop": uploads.stop_import,
        "/api/parse": api.parse_text,
    }
    return [
        *(Route(path, route) for path, route in readers.items()),
        *(Route(path, route, methods=["POST"], max_body_size=MAX_BODY_BYTES) for path, route in writers.items()),
        Route("/add", uploads.add_documents, methods=["POST"], max_body_size=uploads.MAX_UPLOAD_MEGABYTES * 1_000_000),
        Mount("/static", StaticFiles(packages=[("papeles.web", "static"), ("papeles.io.writers", "templates")])),
    ]


@asynccontextmanager
async def _manage_imports(app: Starlette) -> AsyncIterator[None]:
    queue = app.state.import_queue = uploads.ImportQueue()
    yield
    await queue.stop(queue.tasks)


def create_app(store_path: Path, token: str, allowed_hosts: Sequence[str], model: str = "fast") -> Starlette:
    """`allowed_hosts` are the names that a request's `Host` may have, or `*`. `model` analyses what is added."""
    app = Starlette(
        routes=_create_routes(),
        middleware=[
            Middleware(TrustedHostMiddleware, allowed_hosts=allowed_hosts, www_redirect=False),
            Middleware(AccessMiddleware, token=token, render_refusal=render_refusal),
        ],
        exception_handlers={HTTPException: render_error, PapelesError: render_error, OSError: render_error},
        lifespan=_manage_imports,
    )
    app.state.store_path, app.state.model, app.state.parser = store_path, model, api.Parser(model)
    return app
