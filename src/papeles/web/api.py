"""`POST /api/parse`: one text in, and its JSON Lines record out. The store is not changed."""

import threading
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from papeles.errors import PapelesError
from papeles.io import jsonl
from papeles.io.common import WriterOptions
from papeles.shards import iter_shards

if TYPE_CHECKING:
    from papeles.pipeline import Pipeline


class ParseRequest(msgspec.Struct, forbid_unknown_fields=True):
    text: str
    date: str | None = None
    id: str | int | None = None


class Parser:
    """Loads `model` at the first request, and analyses one text at a time."""

    def __init__(self, model: str) -> None:
        self.model, self._lock = model, threading.Lock()

    @cached_property
    def pipeline(self) -> Pipeline:
        from papeles.pipeline import Pipeline
        from papeles.systems import open_system

        return Pipeline(open_system(self.model))

    def parse(self, request: ParseRequest) -> bytes:
        from papeles.pipeline import make_document

        document = msgspec.structs.replace(make_document(request.text, request.date or None), id=request.id)
        [shard] = iter_shards([document])
        with self._lock:
            [document] = self.pipeline.analyse(shard)
        return jsonl.Writer(WriterOptions()).render_document(document)


async def parse_text(request: Request) -> Response:
    try:
        body = msgspec.json.decode(await request.body(), type=ParseRequest)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise PapelesError(f'the body must be JSON such as {{"text": "…", "date": "2024-03-07"}}: {error}') from error
    return Response(await run_in_threadpool(request.app.state.parser.parse, body), media_type="application/json")
