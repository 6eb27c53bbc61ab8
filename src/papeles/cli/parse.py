"""`papeles parse` and `papeles convert`."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from papeles.batch.overwrite import check_replaceable
from papeles.cli.filters import add_filter_options
from papeles.cli.projection import AnnotationsFrom, project_annotations
from papeles.cli.shared import (
    Encoding,
    From,
    InputReader,
    Output,
    Overwrite,
    To,
    guard_output,
    log,
    report_counts,
    report_left_out,
)
from papeles.cli.writer_options import Delimiter, PageLanguage, Scheme, TableName, make_writer_options
from papeles.document import Document
from papeles.errors import PapelesError
from papeles.events.filters import NO_FILTER, Filter
from papeles.io.common import get_sentences, select_noun_frames
from papeles.io.inputs import Inputs, ReadOptions
from papeles.io.registry import OUTPUT_EXTENSIONS, get_extension, writer
from papeles.io.treebanks.constituent_conversion import count_omitted_roles
from papeles.progress import show_progress, track_progress
from papeles.text.calendar import read_date

TextColumn = Annotated[str | None, typer.Option(help="The column or field that holds the text.")]
IdColumn = Annotated[str | None, typer.Option(help="The column or field that names each document.")]
DateColumn = Annotated[str | None, typer.Option(help="The column or field that says when each was written.")]
Nouns = Annotated[
    bool | None,
    typer.Option("--nouns/--no-nouns", help="The frames of nouns. Default: given, except in treebank formats."),
]


def get_output_format(given: str | None, output: Path | None, default: str | None) -> str:
    if given:
        return given.lower()
    if output and (suffix := get_extension(output)):
        if suffix not in OUTPUT_EXTENSIONS:
            choices = ", ".join(OUTPUT_EXTENSIONS)
            raise PapelesError(f"cannot write a {suffix} file; end its name in one of {choices}, or give --to")
        return OUTPUT_EXTENSIONS[suffix]
    if default is None:
        raise PapelesError("name the output's format with --to")
    return default


@add_filter_options
def parse(
    paths: Annotated[
        list[Path] | None, typer.Argument(metavar="[INPUT]...", help="Files, directories, or - for standard input.")
    ] = None,
    text: Annotated[str | None, typer.Option(help="Parse this text.")] = None,
    model: Annotated[str, typer.Option(help="fast, large, or a model file.")] = "fast",
    source_format: From = None,
    to: To = None,
    output: Output = None,
    overwrite: Overwrite = False,
    language: Annotated[
        str | None, typer.Option(metavar="CODE", help="Take all text to be in this language: es or ca.")
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Cores to use. Default: all, on a large input.")] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    stage: Annotated[str | None, typer.Option(help="For a stack model: the stage whose output to give.")] = None,
    encoding: Encoding = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    date_column: DateColumn = None,
    date: Annotated[
        str | None,
        typer.Option("--date", metavar="DATE", help="When --text, or any document with no date, was written."),
    ] = None,
    table: TableName = None,
    delimiter: Delimiter = ",",
    event_filter: Filter = NO_FILTER,
    layers: Annotated[
        str,
        typer.Option(
            metavar="NAMES",
            help="all; roles, for only trees and verbs' roles; or some of names, nouns, entities, attribution, "
            "factuality and dates, with commas between.",
        ),
    ] = "all",
    nouns: Nouns = None,
    scheme: Scheme = None,
    page_language: PageLanguage = None,
) -> None:
    """Find each sentence's tree, and who did what to whom."""
    from papeles.batch.job import Job, PipelineConfig, get_model_identity
    from papeles.batch.run import compute_fingerprint, run_job, update_store
    from papeles.pipeline import make_document, parse_layers
    from papeles.systems import BUILT_IN, get_model_path

    if text is not None and paths:
        raise PapelesError("give either --text or inputs, not both")
    if text is None and not paths and sys.stdin.isatty():
        raise PapelesError('give a file, a directory, or --text "…"')
    guard_output(output, [get_model_path(model)])
    parse_layers(layers)  # fails before any work
    default_date = read_date(date)
    format_name, reader = get_output_format(to, output, "text"), InputReader()
    read_options = ReadOptions(
        source_format and source_format.lower(),
        encoding,
        text_column,
        id_column,
        date_column,
        use_stated_dates=not default_date,
    )
    with (
        Inputs(paths or ([] if text is not None else ["-"]), read_options) as inputs,
        show_progress(bool(output) or not sys.stdout.isatty()),
    ):
        model = model if model in BUILT_IN else str(Path(model).absolute())
        options = make_writer_options(format_name, inputs, output, delimiter, table, event_filter, scheme)
        check_replaceable(output, format_name, overwrite)
        config = PipelineConfig(model, get_model_identity(model), language, stage, layers, nouns is not False, scheme)
        job = Job(config, format_name, replace(options, nouns=nouns, page_language=page_language))
        documents: Iterable[Document]
        if text is None:
            documents, fingerprint = reader.iter_documents(inputs), f"{compute_fingerprint(job, inputs)} {default_date}"
        else:
            documents, fingerprint, reader.counts.read = [make_document(text)], "", 1
        if default_date:
            documents = (make_document(document, document.date or default_date) for document in documents)
        if format_name == "sqlite":
            from papeles.batch.store_sink import StoreSink

            sink = StoreSink(output, overwrite=overwrite)
            foreign_count = update_store(job, documents, reader.counts, sink, jobs=jobs, scheduler=scheduler)
        else:
            foreign_count = run_job(
                job,
                documents,
                reader.counts,
                output,
                jobs=jobs,
                scheduler=scheduler,
                fingerprint=fingerprint,
                expected_characters=inputs.estimate_character_count(),
            )
    if foreign_count:
        plural = "s" * (foreign_count > 1)
        log.warning("in all, %d sentence%s got no frames; --language overrides this", foreign_count, plural)
    report_counts(reader.counts)


@add_filter_options
def convert(
    paths: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Files, directories, or - for standard input.")
    ],
    source_format: From = None,
    to: To = None,
    output: Output = None,
    overwrite: Overwrite = False,
    encoding: Encoding = None,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    date_column: DateColumn = None,
    table: TableName = None,
    delimiter: Delimiter = ",",
    event_filter: Filter = NO_FILTER,
    nouns: Nouns = None,
    scheme: Scheme = None,
    page_language: PageLanguage = None,
    annotations_from: AnnotationsFrom = None,
) -> None:
    """Write a treebank, or papeles' own output, in another format."""
    from papeles.batch.output import open_sink
    from papeles.batch.results import render_document

    format_name = get_output_format(to, output, "text" if table or event_filter else None)
    read_options = ReadOptions(source_format and source_format.lower(), encoding, text_column, id_column, date_column)
    reader, left_out_count = InputReader(), 0

    def select_frames(document: Document) -> Document:
        nonlocal left_out_count
        document = select_noun_frames(document, nouns)
        allows_raw_text = format_name == "jsonl" and not event_filter
        sentences = document.sentences if allows_raw_text else get_sentences(document, nouns=True)
        left_out_count += sum(map(count_omitted_roles, sentences))
        return event_filter(document)

    with Inputs(paths, read_options) as inputs, show_progress(bool(output) or not sys.stdout.isatty()):
        options = make_writer_options(format_name, inputs, output, delimiter, table, event_filter, scheme)
        guard_output(output, [annotations_from])
        check_replaceable(output, format_name, overwrite)
        output_writer = writer(format_name, replace(options, nouns=nouns, page_language=page_language))
        if annotations_from:
            documents = project_annotations(inputs, annotations_from, reader.counts)
        else:
            documents = track_progress(reader.iter_documents(inputs), "Converting")
        render = partial(render_document, writer=output_writer, transform=select_frames)
        if format_name == "sqlite":
            from papeles.batch.store_sink import StoreSink

            store_sink = StoreSink(output, overwrite=overwrite)
            new_documents = store_sink.select_new(documents, reader.counts)
            store_sink.write_results([(render(document) for document in new_documents)], reader.counts)
        else:
            with open_sink(output, output_writer) as sink:
                sink.write_results([(render(document) for document in documents)], reader.counts)
    report_left_out(left_out_count)
    report_counts(reader.counts)
