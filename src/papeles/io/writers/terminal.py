"""For the terminal: each sentence with its frames under it, or a table in columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

from papeles.document import Document, Frame, Sentence
from papeles.events.filters import get_speaker_name
from papeles.events.participants import Entities, entities_by_id
from papeles.io import common
from papeles.io.treebanks.conll09 import join_sense
from papeles.io.writers.table import TableWriter
from papeles.io.writers.wording import make_mark
from papeles.syntax.roles import get_role_column, get_role_gloss

_UNPRINTABLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f]{2,}|[\x00-\x1f\x7f-\x9f]")
_BOLD, _DIM, _ALERT = "1", "2", "1;7;31"
_COLOURS = {"arg0": "34", "arg1": "32", "arg2": "35", "arg3": "35", "arg4": "35", "time": "33", "place": "36"}
_MAX_CELL_WIDTH = 36
_ALIGNED_ROW_COUNT = 1000


def make_printable(text: str) -> str:
    """Keep a text on one line, without control characters."""
    return _UNPRINTABLE.sub(" ", text)


def _truncate_cell(cell: str) -> str:
    """A path keeps its end, since files in one directory differ there."""
    if len(cell) <= _MAX_CELL_WIDTH:
        return cell
    return "…" + cell[1 - _MAX_CELL_WIDTH :] if re.match(r"\S*[/\\]", cell) else cell[: _MAX_CELL_WIDTH - 1] + "…"


def format_columns(names: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[str]:
    """Align a table by its first rows. A long cell is truncated, unless it is the last of its row."""

    def format_row(row: Sequence[Any]) -> list[str]:
        *cells, last = ("" if cell is None else make_printable(str(cell)) for cell in row)
        return [*map(_truncate_cell, cells), last]

    remaining = map(format_row, rows)
    first_rows = [list(names), *islice(remaining, _ALIGNED_ROW_COUNT)]
    widths = [max(map(len, column)) for column in zip(*first_rows, strict=True)]
    for row_group in (first_rows, remaining):
        for row in row_group:
            yield "  ".join(map(str.ljust, row, widths, strict=True)).rstrip() + "\n"


class ColumnWriter(TableWriter):
    """A table's main columns."""

    def __init__(self, options: common.WriterOptions) -> None:
        super().__init__(options)
        self.needs_meta, self.convert = False, self._write_columns

    def _write_columns(self, staging_path: Path, target: IO[bytes]) -> None:
        names = self.table.terminal_columns.split()
        indices = [self.names.index(name) for name in names]
        rows = ([row[index] for index in indices] for row in self.iter_rows(staging_path))
        target.writelines(line.encode() for line in format_columns(names, rows))


class ListingWriter(common.Writer):
    """With a filter, only the sentences that have a match."""

    def colorize(self, text: str, code: str) -> str:
        text = make_printable(text)
        return f"\x1b[{code}m{text}\x1b[0m" if self.options.colour and code else text

    def check_parts(self, parts: Iterable[bytes]) -> Iterable[bytes]:
        return parts  # their only escapes are `colorize`'s

    def format_heading(self, frame: Frame, entities: Entities) -> str:
        notes = [frame.text, *["negated"] * frame.negated, *([f"with {frame.modal}"] if frame.modal else [])]
        factuality = None if frame.factuality == "asserted" else frame.factuality
        speaker = get_speaker_name(frame.said_by, entities)
        parts = (
            factuality and self.colorize(factuality.upper(), _ALERT),
            self.colorize(join_sense(frame) if frame.sense else frame.lemma, _BOLD),
            self.colorize(f"({', '.join(notes)})", _DIM),
            frame.when and self.colorize(frame.when, _COLOURS["time"]),
            speaker and self.colorize(f"according to {speaker}", _BOLD),
        )
        return f"  {' '.join(filter(None, parts))}\n"

    def format_arguments(self, frame: Frame, sentence: Sentence, entities: Entities) -> Iterator[str]:
        for argument in frame.arguments:
            mark = make_mark(argument, sentence, entities)
            filler = make_printable(argument.text or mark.unspoken or "")
            if mark.meant:
                filler += f" → {make_printable(mark.meant)}" + (" " + self.colorize("(inferred)", _DIM)) * mark.inferred
            role = self.colorize(argument.role, _COLOURS.get(get_role_column(argument.role), ""))
            yield f"    {role}{' ' * (9 - len(argument.role))} {get_role_gloss(argument.role):<13} {filler}\n"

    def render_parts(self, document: Document) -> Iterator[bytes]:
        sentences = [sentence for sentence in document.sentences if sentence.frames or not self.options.filter]
        if self.options.filter and not sentences:
            return
        is_treebank_sentence = len(document.sentences) == 1 and document.sentences[0].origin == document.id
        if document.id is not None and not is_treebank_sentence:
            yield (self.colorize(f"# {document.id}", _DIM) + "\n").encode()
        entities = entities_by_id(document)
        for sentence in sentences:
            lines = [make_printable(sentence.text) + (" […]" if sentence.split else "") + "\n"]
            for frame in sentence.frames:
                lines += [self.format_heading(frame, entities), *self.format_arguments(frame, sentence, entities)]
            yield "".join([*lines, "\n"]).encode()


def Writer(options: common.WriterOptions) -> common.Writer:
    return ColumnWriter(options) if options.table else ListingWriter(options)
