"""The page that adds files or pasted text, and the queue of imports behind it."""

import asyncio
import re
import shutil
import tempfile
from contextlib import aclosing
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Literal

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from papeles.document import Document
from papeles.errors import MAX_DOCUMENT_CHARACTERS, PapelesError
from papeles.io.inputs import ReadOptions
from papeles.store.documents import get_totals
from papeles.store.sql import Store
from papeles.text.calendar import read_date
from papeles.web.importing import ImportJob, Progress, run_import
from papeles.web.pages import read_store
from papeles.web.processes import iter_in_process
from papeles.web.rendering import render_page

MAX_UPLOAD_MEGABYTES = 200
MAX_UPLOAD_FILES = 1000
_MAX_LISTED_IMPORTS = 20
_MAX_FILE_NAME_BYTES = 240
_MAX_TITLE_LENGTH = 70  # of one taken from pasted text
_RESERVED_CHARACTERS = re.compile(r'[\x00-\x1f<>:"|?*]')


@dataclass
class Import:
    names: list[str]
    state: Literal["waiting", "running", "finished", "failed", "stopped"] = "waiting"
    progress: Progress = field(default_factory=Progress)
    error: str | None = None


class ImportQueue:
    """Runs one import at a time. An import's id is its index in `imports`."""

    def __init__(self) -> None:
        self.imports: list[Import] = []
        self.tasks: list[asyncio.Task[None]] = []
        self._lock = asyncio.Lock()

    def submit(self, job: ImportJob, directory: tempfile.TemporaryDirectory[str]) -> None:
        """`directory` has the job's files, and is deleted when it ends."""
        names = [path.name for path in job.paths] + [document.meta["title"] for document in job.pasted]
        self.imports.append(item := Import(names))
        self.tasks.append(asyncio.create_task(self._run(item, job, directory)))

    async def _run(self, item: Import, job: ImportJob, directory: tempfile.TemporaryDirectory[str]) -> None:
        try:
            async with self._lock, aclosing(iter_in_process(run_import, job)) as updates:
                item.state = "running"
                async for progress in updates:
                    item.progress = progress
            item.state = "finished"
        except (PapelesError, OSError) as error:
            item.state, item.error = "failed", str(error)
        except asyncio.CancelledError:
            item.state = "stopped"
        finally:
            directory.cleanup()

    async def stop(self, tasks: list[asyncio.Task[None]]) -> None:
        """What an import has committed stays in the store."""
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def list_recent(self) -> list[tuple[int, Import]]:
        return list(enumerate(self.imports))[: -_MAX_LISTED_IMPORTS - 1 : -1]


def _save_upload(upload: UploadFile, directory: Path) -> Path:
    """Keep only the last component of the file's name, and its end if it is too long for a file system."""
    name = _RESERVED_CHARACTERS.sub("_", PureWindowsPath(upload.filename or "").name).rstrip(". ")
    directory.mkdir()
    path = directory / (name.encode(errors="replace")[-_MAX_FILE_NAME_BYTES:].decode(errors="ignore") or "file")
    with path.open("wb") as target:
        shutil.copyfileobj(upload.file, target)
    return path


def _make_pasted_document(text: str, title: str) -> Document:
    text = text.replace("\r\n", "\n")  # a form sends every line break as CRLF
    if len(text) > MAX_DOCUMENT_CHARACTERS:
        raise PapelesError(f"text may have up to {MAX_DOCUMENT_CHARACTERS:,} characters, got {len(text):,}")
    first_line = text.strip().partition("\n")[0]
    if not title and len(title := first_line) > _MAX_TITLE_LENGTH:
        title = first_line[:_MAX_TITLE_LENGTH].rpartition(" ")[0] + "…"
    return Document(text, meta={"title": title})


async def add_documents(request: Request) -> Response:
    async with request.form(max_files=MAX_UPLOAD_FILES, max_part_size=4 * MAX_DOCUMENT_CHARACTERS) as form:
        fields = {name: value.strip() for name, value in form.items() if isinstance(value, str) and value.strip()}
        uploads = [item for item in form.getlist("files") if isinstance(item, UploadFile) and item.filename]
        pasted = [_make_pasted_document(fields["text"], fields.get("title", ""))] if "text" in fields else []
        if not uploads and not pasted:
            raise PapelesError("give at least one file, or some text")
        default_date = read_date(fields.get("date"))
        directory = tempfile.TemporaryDirectory(prefix="papeles-", ignore_cleanup_errors=True)
        paths = [
            await run_in_threadpool(_save_upload, upload, Path(directory.name, str(index)))
            for index, upload in enumerate(uploads)
        ]
    options = ReadOptions(text_column=fields.get("text_column"), date_column=fields.get("date_column"))
    state = request.app.state
    state.import_queue.submit(ImportJob(state.store_path, state.model, paths, pasted, options, default_date), directory)
    return RedirectResponse("/add", 303)


async def stop_import(request: Request) -> Response:
    queue, import_id = request.app.state.import_queue, request.path_params["import_id"]
    if import_id >= len(queue.tasks):
        raise HTTPException(404)
    await queue.stop([queue.tasks[import_id]])
    return RedirectResponse("/add", 303)


@read_store
def show_upload_form(request: Request, store: Store) -> Response:
    return render_page(
        request,
        "add.html",
        imports=request.app.state.import_queue.list_recent(),
        is_empty=not get_totals(store).document_count,
        max_megabytes=MAX_UPLOAD_MEGABYTES,
        max_files=MAX_UPLOAD_FILES,
    )


def show_imports(request: Request) -> Response:
    """Render the list alone, which the page polls while an import runs."""
    return render_page(request, "imports.html", imports=request.app.state.import_queue.list_recent())
