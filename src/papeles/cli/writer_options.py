"""From a command's options and inputs to its writer's options."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from papeles.cli.shared import guard_output, log
from papeles.errors import PapelesError
from papeles.events.columns import format_long_values_warning, infer_fields
from papeles.events.filters import Filter
from papeles.io.common import WriterOptions
from papeles.io.inputs import Inputs
from papeles.io.registry import EXTENSIONS, FORMATS, get_extension, writer

Delimiter = Annotated[str, typer.Option(help="For CSV output. Excel in Spain expects ';'.")]
TableName = Annotated[
    str | None, typer.Option("--table", metavar="TABLE", help="events, quotes, entities or links. Default: events.")
]
PageLanguage = Annotated[
    Literal["es", "ca", "en"] | None, typer.Option(help="For HTML output: the labels' language. Default: the locale's.")
]
Scheme = Annotated[
    Literal["ud", "ancora"] | None,
    typer.Option(help="For CoNLL-U output. Default: Universal Dependencies for raw text, and a treebank's own scheme."),
]


def make_writer_options(
    name: str,
    inputs: Inputs,
    output: Path | None,
    delimiter: str,
    table: str | None,
    event_filter: Filter,
    scheme: str | None = None,
) -> WriterOptions:
    """A table's header names the inputs' other fields, so for one this reads them all."""
    delimiter = "\t" if delimiter == r"\t" or (output and get_extension(output) == ".tsv") else delimiter
    if len(delimiter) != 1 or delimiter in '"\r\n':
        raise PapelesError(f"--delimiter must be one character, not {delimiter!r}")
    guard_output(output, (source.path for source in inputs.sources))
    on_terminal = output is None and sys.stdout.isatty()
    options = WriterOptions(
        on_terminal and not os.environ.get("NO_COLOR"), delimiter, {}, table and table.lower(), event_filter
    )
    if scheme == "ud" and name != "conllu":
        raise PapelesError(f"--scheme ud is for CoNLL-U output, not {name}")
    options = replace(options, on_terminal=on_terminal)
    trial_writer = writer(name, options := replace(options, scheme=scheme))
    if on_terminal and FORMATS[name].binary:
        raise PapelesError(f"{name} is not for a terminal; name a file with -o")
    if table and not trial_writer.takes_table:
        raise PapelesError(f"{name} output has no tables to choose from; --table is for text, CSV, Parquet and Excel")
    if not trial_writer.needs_meta:
        return options
    fields = infer_fields(inputs.read_metas())
    if warning := format_long_values_warning(fields):
        log.warning("%s", warning)
    if name == "parquet" and all(_is_parquet(inputs, source.path) for source in inputs.sources):
        from papeles.io.writers.parquet import add_arrow_types

        fields = add_arrow_types(fields, inputs.sources)
    return replace(options, meta=fields)


def _is_parquet(inputs: Inputs, path: Path) -> bool:
    return (inputs.options.format or EXTENSIONS.get(get_extension(path))) == "parquet"
