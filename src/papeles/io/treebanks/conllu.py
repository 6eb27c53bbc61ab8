"""Read CoNLL-U. Comments, empty nodes and unknown columns are kept, so that a file is written back as it was."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from msgspec import Struct
from msgspec.structs import replace

from papeles.document import Document, Features, Layer, Sentence, Token, parse_features
from papeles.errors import FormatError
from papeles.files import Source
from papeles.io.treebanks import conllu_cells as c
from papeles.io.treebanks.columns import Block, Row, read_blocks, read_documents
from papeles.io.treebanks.conllu_entities import read_names_and_entities
from papeles.io.treebanks.conllu_roles import PROPOSITION_DIALECTS, detect_dialect, read_frames
from papeles.io.treebanks.news_dates import add_date
from papeles.syntax.ud.morphology import get_simple_upos
from papeles.syntax.ud.words import compute_word_spans

_EXTRA_NODE = re.compile(r"\d+[-.]\d+")
_RANGE = re.compile(r"(\d{1,6})-(\d{1,6})\t")
_TEXT = re.compile(r"#\s*text\s*=\s*(.*)")
_COLUMNS = re.compile(r"#\s*global\.columns\s*=\s*(.*)")


class _SurfaceToken(Struct, gc=False):
    """A token as the text spells it, and the rows of its words: `del` has `de` and `el`."""

    text: str
    has_space_after: bool
    rows: list[Row]


def _move_extra_nodes_to_notes(block: Block) -> Block:
    """Keep the lines of multiword tokens and empty nodes as notes, to be written back unchanged."""
    rows, notes = list[Row](), list[tuple[int, str]]()
    comments = block.notes[::-1]
    for index, row in enumerate(block.rows):
        while comments and comments[-1][0] <= index:
            notes.append((len(rows), comments.pop()[1]))
        if not row.cells[c.ID].isdecimal() and _EXTRA_NODE.fullmatch(row.cells[c.ID]):
            notes.append((len(rows), "\t".join(row.cells)))
        else:
            rows.append(row)
    if not rows:
        raise block.make_error(block.rows[0], "the sentence has no words")
    return Block(block.source_name, rows, notes + [(len(rows), comment) for _, comment in reversed(comments)])


def _get_surface_tokens(block: Block) -> list[_SurfaceToken]:
    """A multiword token is ignored if its range is outside the sentence, or has more words than it has characters."""
    ranges = {int(m[1]): (int(m[2]), note.split("\t")) for _, note in block.notes if (m := _RANGE.match(note))}
    surface_tokens, last = [], 0
    for first, row in enumerate(block.rows, 1):
        if first <= last:
            continue
        cells, rows = row.cells, [row]
        if first in ranges:
            range_last, range_cells = ranges[first]
            if first <= range_last <= min(len(block.rows), first + len(range_cells[c.FORM]) - 1):
                last, cells, rows = range_last, range_cells, block.rows[first - 1 : range_last]
        text = "" if "Elliptic=Yes" in cells[c.MISC] and len(rows) == 1 else cells[c.FORM]
        has_space_after = "SpaceAfter=No" not in cells[c.MISC] and "SpaceAfter=No" not in rows[-1].cells[c.MISC]
        surface_tokens.append(_SurfaceToken(text, has_space_after, rows))
    return surface_tokens


def _find_offsets(text: str, surface_tokens: list[_SurfaceToken]) -> list[int] | None:
    """Return each token's offset in `text`, or None unless `text` is those tokens and whitespace."""
    starts, offset = [], 0
    for token in surface_tokens:
        while text[offset : offset + 1].isspace():
            offset += 1
        if not text.startswith(token.text, offset):
            return None
        starts.append(offset)
        offset += len(token.text)
    return starts if offset == len(text) else None


def _get_text_and_offsets(block: Block, surface_tokens: list[_SurfaceToken]) -> tuple[str, list[int]]:
    """Use the `# text` comment if it matches the tokens, and otherwise join them."""
    for _, note in block.notes:
        if (comment := _TEXT.fullmatch(note)) and (starts := _find_offsets(comment[1], surface_tokens)):
            return comment[1], starts
    text = "".join(token.text + " " * bool(token.text and token.has_space_after) for token in surface_tokens).rstrip()
    return text, _find_offsets(text, surface_tokens) or []


@lru_cache(maxsize=1 << 14)
def _build_extra(xpos: str, deps: str, misc: str, dialect: str | None) -> Features:
    return Features(xpos=xpos, deps=deps, misc=misc, dialect=dialect or "papeles")


def _parse_token(block: Block, row: Row, text: str, start: int, is_continuation: bool, dialect: str | None) -> Token:
    """`text` is the word's part of its surface token, and `is_continuation` is true for all parts but the first."""
    cells = row.cells
    extra = _build_extra(cells[c.XPOS], cells[c.DEPS], cells[c.MISC], dialect)
    if len(cells) > c.SENSE:
        name = "propositions" if dialect in PROPOSITION_DIALECTS else "more"
        extra = Features(extra | {name: "\t".join(cells[c.SENSE :])})
    if text and text != cells[c.FORM]:
        extra = Features(extra, form=cells[c.FORM])
    if is_continuation:
        extra = Features(extra, continues="yes")
    return Token(
        text or cells[c.FORM],
        start,
        start + len(text),
        cells[c.LEMMA],
        cells[c.UPOS],
        parse_features(cells[c.FEATS]),
        block.parse_head(row, c.HEAD),
        None if cells[c.DEPREL] == "_" else cells[c.DEPREL],
        extra,
    )


def _restore_ancora_tag(token: Token) -> Token:
    """In AnCora's scheme the tag is in XPOS, and UPOS is derived from it."""
    tag = token.extra["xpos"]
    return replace(token, pos=tag) if len(tag) == 1 and get_simple_upos(tag, token.feats) == token.pos else token


def _parse_tokens(block: Block, offset: int, dialect: str | None) -> tuple[str, tuple[Token, ...]]:
    """Return the sentence's text and its words."""
    surface_tokens, tokens = _get_surface_tokens(block), []
    text, starts = _get_text_and_offsets(block, surface_tokens)
    for surface, start in zip(surface_tokens, starts, strict=True):
        if len(surface.rows) == 1:
            tokens.append(_parse_token(block, surface.rows[0], surface.text, offset + start, False, dialect))
            continue
        parts = compute_word_spans(surface.text, [row.cells[c.FORM] for row in surface.rows])
        for row, (left, right) in zip(surface.rows, parts, strict=True):
            tokens.append(_parse_token(block, row, surface.text[left:right], offset + start + left, left > 0, dialect))
    is_ancora = "sentence" in block.get_column(c.DEPREL)
    return text, tuple(map(_restore_ancora_tag, tokens) if is_ancora else tokens)


def _parse_sentence(dialect: str | None, block: Block, offset: int) -> Sentence:
    block.check_column_count(c.SENSE, "ID to MISC")
    block = _move_extra_nodes_to_notes(block)
    if dialect == "up-flagged":
        for row in block.rows:
            row.cells.insert(c.MISC, "_")  # this dialect has no MISC column
    block.check_numbering()
    text, tokens = _parse_tokens(block, offset, dialect)
    block.check_tree(tokens)
    sentence = Sentence(text, offset, tokens, notes=tuple(block.notes), origin=block.origin)
    if any(note == c.UNANNOTATED for _, note in block.notes):
        unparsed = (replace(t, head=None, relation=None, pos="_" if t.pos == "X" else t.pos) for t in tokens)
        return replace(sentence, tokens=tuple(unparsed))
    if any(token.start == token.end for token in tokens):
        sentence = replace(sentence, layers=Layer.ELLIPSIS)
    annotated = read_frames(sentence, block, dialect) if dialect else sentence
    return annotated if annotated.frames or sentence.is_parsed else sentence  # with neither, it was never analysed


def _check_columns(source: Source) -> None:
    first_block = next(read_blocks(source), None)
    for _, note in first_block.notes if first_block else ():
        if (declaration := _COLUMNS.fullmatch(note)) and declaration[1].split()[: c.SENSE] != c.NAMES:
            raise FormatError(
                f"{source.name}:1: this is CoNLL-U Plus, with the columns {declaration[1][:100]}. Only CoNLL-U's ten "
                "are read; Universal Propositions 2.0 has no words or trees of its own, so use release 1.0"
            )


def read(source: Source) -> Iterator[Document]:
    _check_columns(source)
    for document in read_documents(source, partial(_parse_sentence, detect_dialect(source))):
        yield add_date(read_names_and_entities(document), str(document.id))
