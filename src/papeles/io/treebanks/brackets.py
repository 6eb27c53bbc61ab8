"""Start-end columns, as in `(arg0-agt*`, `*`, `*)`, where `*` stands for the token."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from papeles.document import Frame
from papeles.io.treebanks.columns import Block
from papeles.syntax.frames import Predicate, Role

_CELL = re.compile(r"((?:\([^()]+?)*)\*([^()*]*\)(?:[^()*]*\))*)?")
type LabelledSpan = tuple[str, int, int]  # label, first token, last token


class BracketError(ValueError):
    """The cell of token `number` is malformed."""

    def __init__(self, number: int, message: str) -> None:
        super().__init__(message)
        self.number = number


@contextmanager
def locate_errors(block: Block, column: int) -> Iterator[None]:
    """Turn a `BracketError` into a `FormatError` with the file, line and column."""
    try:
        yield
    except BracketError as error:
        raise block.make_error(block.rows[error.number - 1], f"{error} (column {column + 1})") from error


@lru_cache(maxsize=1 << 14)
def _parse_cell(cell: str) -> tuple[tuple[str, ...], int] | None:
    """Return the labels that `cell` opens, and how many it closes."""
    match = _CELL.fullmatch(cell)
    return (tuple(match[1].split("(")[1:]), (match[2] or "").count(")")) if match else None


def iter_brackets(cells: Sequence[str]) -> Iterator[tuple[int, tuple[str, ...], int]]:
    """Yield the number of each cell with brackets, the labels it opens and how many it closes. They must balance."""
    depth, outermost = 0, (1, "")
    for number, cell in enumerate(cells, 1):
        if cell == "*":
            continue
        if (brackets := _parse_cell(cell)) is None:
            raise BracketError(number, f"{cell!r} is not of the form (LABEL*, * or *)")
        labels, close_count = brackets
        if labels and not depth:
            outermost = number, labels[0]
        if (depth := depth + len(labels) - close_count) < 0:
            raise BracketError(number, "unbalanced brackets: this cell closes one that is not open")
        yield number, labels, close_count
    if depth:
        raise BracketError(outermost[0], f"unbalanced brackets: ({outermost[1]} is never closed")


def read_spans(block: Block, column: int) -> list[LabelledSpan]:
    """List a column's spans, each after those inside it."""
    spans, stack = [], []
    with locate_errors(block, column):
        for number, labels, close_count in iter_brackets(block.get_column(column)):
            stack += [(label, number) for label in labels]
            spans += [(*stack.pop(), number) for _ in range(close_count)]
    return spans


def format_spans(spans: Iterable[LabelledSpan], token_count: int) -> list[str]:
    """Return a cell for each token. Each of `spans` must come before those inside it."""
    openings, closings = [""] * token_count, [""] * token_count
    for label, first, last in spans:
        openings[first - 1] += f"({label}"
        closings[last - 1] += ")"
    return [f"{opening}*{closing}" for opening, closing in zip(openings, closings, strict=True)]


def read_roles(
    block: Block, first_column: int, predicates: list[Predicate], make_role: Callable[[str, tuple[int, int]], Role]
) -> list[Predicate]:
    """Return `predicates` with their roles: the nth has the spans of the nth role column."""
    block.check_column_count(
        first_column + len(predicates), f"{first_column}, and one for each of {len(predicates)} predicates"
    )
    for row in block.rows:
        if (column_count := len(row.cells) - first_column) > len(predicates):
            raise block.make_error(row, f"{column_count} role columns, but only {len(predicates)} predicates")
    return [
        Predicate(
            *predicate[:3], [make_role(label, (a, b)) for label, a, b in read_spans(block, column) if label != "V"]
        )
        for column, predicate in enumerate(predicates, first_column)
    ]


def format_roles(frame: Frame, token_count: int, format_role: Callable[[str], str] = str) -> list[str]:
    spans = [(format_role(a.role), *a.span) for a in frame.arguments if a.span] + [("V", frame.token, frame.token)]
    return format_spans(sorted(spans, key=lambda span: (span[1], -span[2])), token_count)
