"""`papeles entities`, `papeles corrections` and `papeles documents`, which edit a store."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from papeles.cli.ask import StorePath, TableFormat, check_text, print_table
from papeles.cli.shared import Overwrite, log, report_counts
from papeles.errors import PapelesError

if TYPE_CHECKING:
    from papeles.store.records import Correction
    from papeles.store.sql import Store

entities_app = typer.Typer(no_args_is_help=True, help="List, merge, split and rename the entities of a store.")
corrections_app = typer.Typer(
    no_args_is_help=True, help="Confirm, edit or reject a store's rows, and undo corrections."
)
documents_app = typer.Typer(no_args_is_help=True, help="List or remove a store's documents, or analyse them again.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="A name, an alias, or an entity's id.")]
RowId = Annotated[str, typer.Argument(metavar="ID", help="A row's event_id or quote_id.")]
_ALL_ROWS = -1  # as an SQL LIMIT


@contextmanager
def _edit_store(path: Path, *arguments: str | None) -> Iterator[Store]:
    from papeles.store.database import open_store

    check_text(*arguments)
    with open_store(path, write=True) as store:
        yield store


def _report(correction: Correction, verb: str = "saved") -> None:
    value = f" → {correction.value}" if correction.value else ""
    log.info("%s correction %d: %s %s%s", verb, correction.id, correction.action, correction.subject, value)


def _get_document_key(store: Store, name: str) -> str:
    from papeles.store.documents import find_documents

    documents = find_documents(store, name)
    if not documents:
        raise PapelesError(f"the store has no document {name!r}")
    if len(documents) > 1:
        lines = [f"  {item.key}  {item.date or ''}  {item.title or ''}".rstrip() for item in documents]
        raise PapelesError("\n".join([f"several documents have the id {name!r}; give the key of one:", *lines]))
    return documents[0].key


@entities_app.command("list")
def list_entities(
    path: StorePath,
    words: Annotated[str, typer.Argument(metavar="[WORDS]", help="Only those with these words in a name.")] = "",
    to: TableFormat = "text",
) -> None:
    """List entities, most mentioned first."""
    from papeles.events.participants import SEPARATOR
    from papeles.store import entities
    from papeles.store.database import open_store

    check_text(words)
    with open_store(path) as store:
        found = (
            entities.find_entities(store, words, None)
            if words
            else entities.list_entities(store, limit=_ALL_ROWS).items
        )
    rows = ((e.id, e.name, e.type, e.document_count, e.description, SEPARATOR.join(e.aliases)) for e in found)
    print_table(["id", "name", "type", "documents", "description", "aliases"], rows, to)


@entities_app.command()
def merge(
    path: StorePath, name: Name, canonical_name: Annotated[str, typer.Argument(metavar="CANONICAL_NAME")]
) -> None:
    """Make NAME an alias of CANONICAL_NAME."""
    from papeles.store.corrections import merge_entities
    from papeles.store.entities import UnknownNameError, resolve_entity

    with _edit_store(path, name, canonical_name) as store:
        entity = resolve_entity(store, name, prefer_exact=True)
        try:
            canonical = resolve_entity(store, canonical_name, prefer_exact=True)
        except UnknownNameError as error:
            raise PapelesError(f"{error}; to give {entity.name} a new name, use `papeles entities rename`") from None
        if canonical.id == entity.id:
            log.info("%s and %s are already one entity, %s", name, canonical_name, entity.name)
        else:
            _report(merge_entities(store, entity.id, canonical.id))


@entities_app.command()
def split(
    path: StorePath,
    name: Name,
    new_name: Annotated[str | None, typer.Argument(metavar="[NEW_NAME]", help="What to call the new entity.")] = None,
    document: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="A document in which NAME is someone else. Repeatable.")
    ] = None,
) -> None:
    """Separate the alias NAME from its entity or, with --document, a namesake from the others."""
    from papeles.store.corrections import split_documents, split_entity
    from papeles.store.entities import resolve_entity

    with _edit_store(path, name, new_name, *document or ()) as store:
        entity = resolve_entity(store, name, prefer_exact=True)
        if document:
            keys = [_get_document_key(store, item) for item in document]
            _report(split_documents(store, entity.id, keys, new_name or entity.name))
        else:
            _report(split_entity(store, entity.id, name, new_name))


@entities_app.command()
def rename(path: StorePath, name: Name, new_name: Annotated[str, typer.Argument(metavar="NEW_NAME")]) -> None:
    """Show an entity under another name."""
    from papeles.store.corrections import rename_entity
    from papeles.store.entities import resolve_entity

    with _edit_store(path, name, new_name) as store:
        _report(rename_entity(store, resolve_entity(store, name, prefer_exact=True).id, new_name))


@corrections_app.command()
def confirm(path: StorePath, row_id: RowId) -> None:
    """Keep a row as it is, whatever a later model finds."""
    from papeles.store.corrections import confirm_row

    with _edit_store(path, row_id) as store:
        _report(confirm_row(store, row_id))


@corrections_app.command()
def edit(
    path: StorePath,
    row_id: RowId,
    assignments: Annotated[
        list[str],
        typer.Argument(
            metavar="COLUMN=VALUE...", help="who, whom, said_by, where, when, factuality, event_type or verb."
        ),
    ],
) -> None:
    """Change some cells of a row, and confirm the rest."""
    from papeles.store.corrections import edit_row

    if invalid := [assignment for assignment in assignments if "=" not in assignment]:
        raise PapelesError(f'expected COLUMN=VALUE, such as "who=Ana Gil", got {invalid[0]!r}')
    with _edit_store(path, row_id, *assignments) as store:
        _report(edit_row(store, row_id, dict(assignment.partition("=")[::2] for assignment in assignments)))


@corrections_app.command()
def reject(path: StorePath, row_id: RowId) -> None:
    """Leave a row out of every answer and export."""
    from papeles.store.corrections import reject_row

    with _edit_store(path, row_id) as store:
        _report(reject_row(store, row_id))


@corrections_app.command()
def undo(
    path: StorePath,
    number: Annotated[int | None, typer.Argument(metavar="[NUMBER]", help="Default: the latest.")] = None,
) -> None:
    """Undo a correction, a merge, a split or a rename."""
    from papeles.store.corrections import undo_correction

    with _edit_store(path) as store:
        _report(undo_correction(store, number), "undid")


@corrections_app.command("list")
def list_corrections(path: StorePath, to: TableFormat = "text") -> None:
    """List the corrections in force, latest first."""
    from papeles.store import corrections
    from papeles.store.database import open_store

    with open_store(path) as store:
        items = corrections.list_corrections(store, limit=_ALL_ROWS).items
    rows = ((item.id, item.created, item.action, item.row_id, item.subject, item.value) for item in items)
    print_table(["number", "created", "action", "row", "subject", "value"], rows, to)


@corrections_app.command()
def export(
    path: StorePath,
    prefix: Annotated[Path, typer.Argument(metavar="PREFIX", help="The start of the two files' paths.")],
    overwrite: Overwrite = False,
) -> None:
    """Write the confirmed and edited events as PREFIX.documents.jsonl and PREFIX.reference.jsonl, for training."""
    import msgspec

    from papeles.files import atomic_write
    from papeles.store.database import open_store
    from papeles.store.reference_labels import iter_reference_labels

    paths = [Path(f"{prefix}.{name}.jsonl") for name in ("documents", "reference")]
    if not overwrite and (existing := [item for item in paths if item.exists()]):
        raise PapelesError(f"{existing[0]} exists; give another prefix, or --overwrite")
    event_count = 0
    with open_store(path) as store, atomic_write(paths[0]) as documents, atomic_write(paths[1]) as references:
        for document, reference in iter_reference_labels(store):
            documents.write(msgspec.json.encode(document) + b"\n")
            references.write(msgspec.json.encode(reference) + b"\n")
            event_count += len(reference["events"])
    log.info("wrote %d labelled event%s to %s", event_count, "s" * (event_count != 1), paths[1])


@documents_app.command("list")
def list_documents(path: StorePath, to: TableFormat = "text") -> None:
    """List the documents, newest first."""
    from papeles.store import documents
    from papeles.store.database import open_store

    with open_store(path) as store:
        items = documents.list_documents(store, limit=_ALL_ROWS).items
    print_table(["key", "id", "date", "model", "title"], ((d.key, d.name, d.date, d.model, d.title) for d in items), to)


@documents_app.command()
def remove(
    path: StorePath, names: Annotated[list[str], typer.Argument(metavar="ID...", help="Documents' ids or keys.")]
) -> None:
    """Remove documents and their rows."""
    from papeles.store.updates import remove_documents

    with _edit_store(path, *names) as store:
        count = remove_documents(store, [_get_document_key(store, name) for name in names])
    log.info("removed %d document%s", count, "s" * (count != 1))


@documents_app.command()
def reanalyse(
    path: StorePath,
    model: Annotated[str, typer.Option(help="fast, large, or a model file.")] = "fast",
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Take all text to be es or ca.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Also those that a model of this name analysed.")] = False,
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use. Default: all, on a large store.")] = None,
) -> None:
    """Analyse again the documents that another model analysed. Corrections and ids stay."""
    from papeles.batch.counts import DocumentCounts
    from papeles.batch.job import Job, PipelineConfig, get_model_identity
    from papeles.batch.run import update_store
    from papeles.batch.store_sink import StoreSink
    from papeles.io.common import WriterOptions
    from papeles.progress import show_progress
    from papeles.store.documents import list_documents_to_reanalyse, load_raw_document
    from papeles.systems import BUILT_IN, get_model_path
    from papeles.systems.model_file import read_manifest

    model = model if model in BUILT_IN else str(Path(model).absolute())
    job = Job(PipelineConfig(model, get_model_identity(model), language), "sqlite", WriterOptions())
    with _edit_store(path) as store, show_progress(True):
        numbers = list_documents_to_reanalyse(store, None if everything else read_manifest(get_model_path(model)).name)
        counts, documents = DocumentCounts(read=len(numbers)), (load_raw_document(store, n) for n in numbers)
        update_store(job, documents, counts, StoreSink(path, replace=True), jobs=jobs)
    report_counts(counts)
