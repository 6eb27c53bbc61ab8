"""Shared parts of the formats with one token on each line: blocks of rows, and validation of their trees."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from papeles.document import Document, Sentence, Token
from papeles.errors import MAX_DOCUMENT_CHARACTERS, MAX_SENTENCE_TOKENS, FormatError
from papeles.files import Source
from papeles.io.common import get_next_offset, join_sentences
from papeles.syntax.trees import get_children, sort_top_down

NEW_DOCUMENT = re.compile(r"#\s*newdoc(?:\s+id\s*=\s*(.*))?")


class Row(Struct, gc=False):
    line_number: int
    cells: list[str]


class Block(NamedTuple):
    """One sentence's rows, and its comment lines (`notes`), each with the number of rows before it."""

    source_name: str
    rows: list[Row]
    notes: list[tuple[int, str]]

    @property
    def origin(self) -> str:
        return f"{self.source_name}:{self.rows[0].line_number}"

    def make_error(self, row: Row, message: str) -> FormatError:
        return FormatError(f"{self.source_name}:{row.line_number}: {message}")

    def get_column(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows]

    def check_column_count(self, min_count: int, description: str) -> None:
        for row in self.rows:
            if len(row.cells) < min_count:
                raise self.make_error(row, f"{len(row.cells)} columns where {min_count} are needed ({description})")

    def check_numbering(self) -> None:
        for number, row in enumerate(self.rows, 1):
            if row.cells[0] != str(number):
                hint = "check for a missing or stray blank line"
                raise self.make_error(row, f"ID {row.cells[0]!r} where {number} should be; {hint}")

    def parse_head(self, row: Row, column: int) -> int | None:
        cell = row.cells[column]
        if cell == "_":
            return None
        if cell.isdecimal() and len(cell) < 9 and (head := int(cell)) <= len(self.rows):
            return head
        hint = "check for a stray blank line inside this sentence"
        raise self.make_error(row, f"HEAD {cell} is outside 0..{len(self.rows)}; {hint}")

    def check_tree(self, tokens: Sequence[Token]) -> None:
        if error := find_tree_error(tokens):
            number, message = error
            raise self.make_error(self.rows[number - 1], message)


def find_tree_error(tokens: Sequence[Token]) -> tuple[int, str] | None:
    """Return the first token whose head makes the tree invalid, and a message. Having no heads at all is valid."""
    headless = [number for number, token in enumerate(tokens, 1) if token.head is None]
    if headless:
        return None if len(headless) == len(tokens) else (headless[0], "no HEAD, though other tokens have one")
    reachable = sort_top_down(get_children(tokens))
    if len(reachable) == len(tokens):
        return None
    number = min(set(range(1, len(tokens) + 1)).difference(reachable))
    return number, f"the heads form a cycle: token {number} never leads to the root"


def split_cells(line: str) -> list[str]:
    """Split a stripped line at its tabs or, if it has none, at its spaces. An empty cell becomes `_`."""
    cells = line.split("\t") if "\t" in line else line.split()
    return [cell.strip() or "_" for cell in cells] if " " in line or "\t\t" in line else cells


def read_blocks(source: Source, allow_comments: bool = True) -> Iterator[Block]:
    """Split a file at blank lines."""
    rows, notes = list[Row](), list[tuple[int, str]]()
    with source.open_text() as lines:
        for line_number, line in enumerate(lines, 1):
            line = line.strip()
            if not line:
                if rows:
                    yield Block(source.name, rows, notes)
                    rows, notes = [], []
            elif allow_comments and line[0] == "#":
                notes.append((len(rows), line))
            else:
                rows.append(Row(line_number, split_cells(line)))
                if len(rows) > MAX_SENTENCE_TOKENS:
                    raise FormatError(
                        f"{source.name}:{rows[0].line_number}: the sentence has more than {MAX_SENTENCE_TOKENS} "
                        "tokens; sentences must be separated by blank lines"
                    )
    if rows:
        yield Block(source.name, rows, notes)


def read_documents(source: Source, parse_sentence: Callable[[Block, int], Sentence]) -> Iterator[Document]:
    """Group sentences by `# newdoc` lines. Before the first such line, each sentence is a document.

    `parse_sentence` takes a block and the sentence's offset in its document.
    """
    sentences: list[Sentence] = []
    document_id = None
    for block in read_blocks(source):
        newdoc = next(filter(None, (NEW_DOCUMENT.fullmatch(note) for _, note in block.notes)), None)
        sentence = parse_sentence(block, 0 if newdoc else get_next_offset(sentences))
        # Some tools mark a whole corpus as one document. It continues in a second one with the same id.
        if sentences and (newdoc or sentence.end > MAX_DOCUMENT_CHARACTERS):
            yield join_sentences(sentences, document_id or "")
            sentences, sentence = [], sentence if newdoc else parse_sentence(block, 0)
        if newdoc:
            document_id = newdoc[1] or block.origin
        if document_id:
            sentences.append(sentence)
        else:
            yield join_sentences([sentence], block.origin)
    if sentences:
        yield join_sentences(sentences, document_id or "")


def join_rows(rows: Sequence[Sequence[str]], notes: Sequence[tuple[int, str]] = ()) -> str:
    """Format one sentence and the blank line after it."""
    lines = ["\t".join(row) for row in rows]
    for index, note in reversed(notes):
        lines.insert(index, note)
    return "\n".join(lines) + "\n\n"


def format_cell(value: object) -> str:
    return "_" if value is None else str(value)
