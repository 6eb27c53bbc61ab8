"""`papeles ask`."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from papeles.cli.shared import log
from papeles.errors import PapelesError
from papeles.io.common import replace_controls

StorePath = Annotated[Path, typer.Argument(metavar="STORE", help="What `papeles parse` wrote to a .db file.")]
TableFormat = Annotated[Literal["text", "csv"], typer.Option(help="csv has every cell whole.")]


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]], table_format: str) -> None:
    from papeles.io.writers import csv, terminal

    if table_format == "csv":
        sys.stdout.buffer.write(csv.encode_header(header, ","))
        sys.stdout.buffer.writelines(csv.encode_rows([map(csv.escape_formula, row)], ",") for row in rows)
    else:
        sys.stdout.buffer.writelines(line.encode() for line in terminal.format_columns(header, rows))


def check_text(*arguments: str | None) -> None:
    """Refuse an argument that the terminal sent in another encoding than Python's."""
    for argument in filter(None, arguments):
        try:
            argument.encode()
        except UnicodeEncodeError:
            raise PapelesError(f"{argument!a} is not valid UTF-8; set the terminal's encoding to UTF-8") from None


def ask(
    path: StorePath,
    question: Annotated[
        str,
        typer.Argument(
            help="profile, statements, quoted, accusations, critics, promises, denials, did, acts or place."
        ),
    ],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME]", help="A person, body or place; for statements, the words to find."),
    ] = None,
    speaker: Annotated[str | None, typer.Option(metavar="NAME", help="For statements: only this one's.")] = None,
    search: Annotated[str, typer.Option(metavar="WORDS", help="Only rows with these words, in any inflection.")] = "",
    limit: Annotated[int | None, typer.Option(min=1, help="The most rows to give, in each part of a profile.")] = None,
    to: TableFormat = "text",
) -> None:
    """Put one of the ready questions to a store."""
    from papeles.store.answer_tables import iter_answer_cells, list_columns
    from papeles.store.database import open_store
    from papeles.store.entities import UnknownNameError, describe_entity, find_entities, resolve_entity
    from papeles.store.questions import PROFILE_PARTS, QUESTIONS

    name = " ".join(arguments or ()).strip()
    check_text(name, speaker, search)
    if question not in (*QUESTIONS, "profile"):
        raise PapelesError(f"there is no question {question!r}; choose from {', '.join(QUESTIONS)}, profile")
    if question == "statements":
        name, search = speaker or "", f"{name} {search}"
    elif speaker:
        raise PapelesError(f"--speaker is for statements; give {question} a name after it")
    if not name and (question == "profile" or QUESTIONS[question].needs_entity):
        raise PapelesError(f"{question!r} needs a name after it")

    with open_store(path) as store:
        parts, entity = PROFILE_PARTS if question == "profile" else {question: question}, None
        try:
            entity = resolve_entity(store, name) if name else None
        except UnknownNameError as error:
            log.warning("%s", error)
            print_table(list_columns(question, to == "csv"), [], to)
            return
        if entity and (others := [other.name for other in find_entities(store, name, 6) if other.id != entity.id]):
            log.info("answering for %s; other entities with this name: %s", entity.name, ", ".join(others))

        def select_rows(part: str, columns: list[str]) -> Iterable[list[Any]]:
            rows = iter_answer_cells(store, parts[part], (entity and entity.id) or None, search, limit)
            return ([(row | {"part": part}).get(column) for column in columns] for row in rows)

        if entity and question == "profile" and to == "text":
            aliases = f"; also {', '.join(entity.aliases)}" if entity.aliases else ""
            sys.stdout.buffer.write(f"{replace_controls(describe_entity(entity) + aliases)}\n".encode())
            for part, key in parts.items():
                sys.stdout.buffer.write(f"\n{part.upper()}\n".encode())
                print_table(columns := list_columns(key, False), select_rows(part, columns), to)
        else:
            columns = list_columns(question, to == "csv")
            print_table(columns, (row for part in parts for row in select_rows(part, columns)), to)
