"""CoNLL-2009: ID FORM LEMMA PLEMMA POS PPOS FEAT PFEAT HEAD PHEAD DEPREL PDEPREL FILLPRED PRED APRED…"""

from collections.abc import Iterator, Sequence
from functools import partial

from papeles.document import NO_FEATURES, Document, Features, Frame, Layer, Sentence, Token, parse_features
from papeles.errors import FormatError
from papeles.files import Source
from papeles.io import common
from papeles.io.treebanks.columns import Block, format_cell, join_rows, read_blocks, read_documents
from papeles.syntax.ellipsis import insert_elliptic_tokens
from papeles.syntax.frames import Predicate, Role, replace_frames
from papeles.text.spacing import ELLIPTIC, detokenize

HEAD, FILLPRED, PRED, APRED = 8, 12, 13, 14
EMPTY = ("_", "-")
_PREDICTED = {"plemma": 3, "ppos": 5, "pfeat": 7, "phead": 9, "pdeprel": 11}  # each follows its gold column


def split_sense(cell: str, lemma: str) -> tuple[str, str | None]:
    """Split `firmar.a2`. A cell with no inner dot is all lemma, with an empty sense."""
    if cell in EMPTY:
        return lemma, None
    lemma, _, sense = cell.rpartition(".")
    return (lemma, sense) if lemma and sense else (cell, "")


def join_sense(frame: Frame) -> str:
    if frame.sense is None:
        return "_"
    lemma = "_".join(frame.lemma.split())
    return f"{lemma}.{frame.sense}" if frame.sense else lemma


def has_unknown_roles(predicates: Sequence[Predicate]) -> bool:
    """A sentence without the roles layer is written with its predicates marked, and no senses or roles."""
    return bool(predicates) and all(predicate.sense is None and not predicate.roles for predicate in predicates)


def _detect_layers(source: Source) -> tuple[Layer, bool]:
    """Return the file's layers, and whether it has trees.

    This scans the file, since in one sentence an absent layer looks the same as an empty one.
    """
    layers, has_trees = Layer.ELLIPSIS, False
    for block in read_blocks(source):
        for cells in (row.cells for row in block.rows):
            has_trees = has_trees or any(value != "_" for value in cells[HEAD : HEAD + 1])
            if any(value not in EMPTY for value in cells[FILLPRED:APRED]):
                layers |= Layer.PREDICATES
            if any(value not in EMPTY for value in cells[APRED:]):
                return layers | Layer.PREDICATES | Layer.ROLES, has_trees
    return layers, has_trees


def _build_extra(cells: list[str]) -> Features:
    """Keep the columns that the writer cannot derive."""
    extra = {name: cells[column] for name, column in _PREDICTED.items() if cells[column] != cells[column - 1]}
    if cells[FILLPRED] != "Y" and (cells[FILLPRED] != "_" or cells[PRED] not in EMPTY):
        extra["fillpred"] = cells[FILLPRED]
    return Features(extra) if extra else NO_FEATURES


def _parse_predicates(block: Block) -> list[Predicate]:
    predicate_rows = [row for row in block.rows if row.cells[PRED] not in EMPTY or row.cells[FILLPRED].upper() == "Y"]
    widest_row = max(block.rows, key=lambda row: len(row.cells))
    column_count = len(widest_row.cells) - APRED
    # A system's output may leave PRED empty under FILLPRED; then only the rows with a PRED have a column.
    column_rows = (
        predicate_rows
        if column_count == len(predicate_rows)
        else [row for row in predicate_rows if row.cells[PRED] not in EMPTY]
    )
    if column_count:
        block.check_column_count(APRED + len(column_rows), f"14, and one for each of {len(column_rows)} predicates")
    roles: dict[int, list[Role]] = {row.line_number: [] for row in predicate_rows}
    for number, row in enumerate(block.rows, 1):
        for column, labels in enumerate(row.cells[APRED:]):
            if labels not in EMPTY:
                if column >= len(column_rows):
                    raise block.make_error(
                        row, f"a role in APRED column {column + 1}, but only {len(column_rows)} predicates"
                    )
                roles[column_rows[column].line_number] += [Role(label, number) for label in labels.split("|")]
    return [
        Predicate(int(row.cells[0]), *split_sense(row.cells[PRED], row.cells[2]), roles[row.line_number])
        for row in predicate_rows
    ]


def _parse_sentence(layers: Layer, has_trees: bool, block: Block, offset: int) -> Sentence:
    block.check_column_count(APRED, "ID to PRED")
    block.check_numbering()
    forms = [ELLIPTIC if row.cells[1] == "_" and row.cells[4] in ("p", "_") else row.cells[1] for row in block.rows]
    text, offsets = detokenize(forms, offset)
    tokens = []
    for row, (start, end) in zip(block.rows, offsets, strict=True):
        cells = row.cells
        head, relation = block.parse_head(row, HEAD), None if cells[10] == "_" else cells[10]
        feats = parse_features(cells[6])
        tokens.append(Token(cells[1], start, end, cells[2], cells[4], feats, head, relation, _build_extra(cells)))
    block.check_tree(tokens)
    sentence = Sentence(text, offset, tuple(tokens), notes=tuple(block.notes), origin=block.origin)
    predicates = _parse_predicates(block)
    if has_trees and not predicates and not sentence.is_parsed:  # it was never analysed
        return sentence
    return replace_frames(sentence, predicates, layers & ~Layer.ROLES if has_unknown_roles(predicates) else layers)


def read(source: Source) -> Iterator[Document]:
    return read_documents(source, partial(_parse_sentence, *_detect_layers(source)))


def format_role_columns(sentence: Sentence) -> list[list[str]]:
    """Return a column for each frame, with its roles on their head words."""
    columns = []
    for frame in sentence.frames:
        column = ["_"] * len(sentence.tokens)
        for argument in frame.arguments:
            if argument.span and not argument.head:
                raise FormatError(
                    f"{sentence.origin}: its arguments are spans with no head words; write props or jsonl"
                )
            if argument.head:
                existing = column[argument.head - 1]
                column[argument.head - 1] = argument.role if existing == "_" else f"{existing}|{argument.role}"
        columns.append(column)
    return columns


def _format_rows(sentence: Sentence) -> list[list[str]]:
    frames = {frame.token: frame for frame in sentence.frames}
    is_blind = Layer.ROLES not in sentence.layers and all(frame.sense is None for frame in sentence.frames)
    columns = [] if is_blind else format_role_columns(sentence)
    rows = []
    for number, token in enumerate(sentence.tokens, 1):
        row = [str(number), token.form]
        gold = (
            "_".join(token.lemma.split()),
            token.pos,
            str(token.feats),
            format_cell(token.head),
            format_cell(token.relation),
        )
        for value, name in zip(gold, _PREDICTED, strict=True):
            row += value, token.extra.get(name, value)
        frame = frames.get(number)
        row += token.extra.get("fillpred", "Y" if frame else "_"), join_sense(frame) if frame else "_"
        rows.append(row + [column[number - 1] for column in columns])
    return rows


class Writer(common.TreebankWriter):
    def format_sentence(self, sentence: Sentence) -> str:
        is_conllu = "dialect" in sentence.tokens[0].extra  # the official scorer fails on its comments
        return join_rows(_format_rows(insert_elliptic_tokens(sentence)), () if is_conllu else sentence.notes)
