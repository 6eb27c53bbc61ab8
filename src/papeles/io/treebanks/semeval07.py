"""SemEval-2007 task 9: WORD TN TV LEMMA POS SYNTAX NE NS SC, then a column of spans for each target verb."""

import re
from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from papeles.document import NO_FEATURES, Document, Features, Layer, Sentence
from papeles.files import Source
from papeles.io import common
from papeles.io.treebanks.brackets import format_roles, locate_errors, read_roles
from papeles.io.treebanks.columns import Block, join_rows, read_blocks
from papeles.io.treebanks.constituent_conversion import Word, build_sentence
from papeles.io.treebanks.syntax_column import format_syntax_column, parse_syntax_column
from papeles.syntax.constituents import get_constituent_tree
from papeles.syntax.ellipsis import insert_elliptic_tokens
from papeles.syntax.frames import Predicate, Role, replace_frames
from papeles.syntax.tags import read_eagles, write_eagles
from papeles.syntax.trees import find_span_head
from papeles.text.spacing import ELLIPTIC

WORD, TN, TV, LEMMA, POS, SYNTAX, NE, NS, SC, ROLES = range(10)
_ROLE = re.compile(r"arg([0-9a-z])(?:-([a-z]+))?", re.IGNORECASE)


@lru_cache(maxsize=1024)
def _parse_role(role: str) -> str:
    """Spell `Arg1-TEM` as AnCora does: `arg1-tem`."""
    match = _ROLE.fullmatch(role) if role.startswith("Arg") else None
    return f"arg{match[1].upper()}-{(match[2] or 'null').lower()}" if match else role


def _format_role(role: str) -> str:
    match = _ROLE.fullmatch(role) if role.startswith("arg") else None
    return f"Arg{match[1]}-{(match[2] or 'null').upper()}".removesuffix("-NULL") if match else role


@lru_cache(maxsize=1 << 14)
def _build_extra(*cells: str) -> Features:
    """Keep the columns that the writer cannot derive."""
    return Features(zip(("tn", "eagles", "syntax", "ne", "ns"), cells, strict=True))


def _parse_sentence(block: Block) -> Sentence:
    block.check_column_count(ROLES, "WORD to SC")
    words, targets = [], []
    for row in block.rows:
        cells = row.cells
        extra = _build_extra(cells[TN], cells[POS], cells[SYNTAX], cells[NE], cells[NS])
        if cells[WORD] in ("_", "*0*"):
            words.append(Word(ELLIPTIC, "_", "p", NO_FEATURES, extra))
        else:
            words.append(Word(cells[WORD], cells[LEMMA], *read_eagles(cells[POS]), extra))
        if cells[TV] == "*":
            targets.append(Predicate(len(words), cells[LEMMA], None if cells[SC] == "-" else cells[SC]))
    with locate_errors(block, SYNTAX):
        tree = parse_syntax_column(block.get_column(SYNTAX), [word.pos for word in words])
    sentence = replace(build_sentence(tree, words, {}, 0), origin=block.origin)
    if targets and all(len(row.cells) == ROLES for row in block.rows):
        return replace_frames(sentence, targets)

    def make_role(label: str, span: tuple[int, int]) -> Role:
        return Role(_parse_role(label), find_span_head(sentence.tokens, *span), None, span)

    return replace_frames(sentence, read_roles(block, ROLES, targets, make_role), Layer.ROLES)


def read(source: Source) -> Iterator[Document]:
    for block in read_blocks(source, allow_comments=False):
        yield common.join_sentences([_parse_sentence(block)], block.origin)


def _format_rows(sentence: Sentence) -> list[list[str]]:
    token_count, frames = len(sentence.tokens), {frame.token: frame for frame in sentence.frames}
    syntax = format_syntax_column(get_constituent_tree(sentence))
    roles = [
        format_roles(frame, token_count, _format_role) for frame in sentence.frames if Layer.ROLES in sentence.layers
    ]
    rows = []
    for index, token in enumerate(sentence.tokens):
        frame, extra = frames.get(index + 1), token.extra
        tag = extra.get("eagles") or ("_" if token.elliptic else write_eagles(token.pos, token.feats))
        row = [token.form, extra.get("tn", "-"), "*" if frame else "-", "_".join(token.lemma.split()), tag]
        row += [
            extra.get("syntax", syntax[index]),
            extra.get("ne", "*"),
            extra.get("ns", "-"),
            (frame.sense if frame else None) or "-",
        ]
        rows.append(row + [column[index] for column in roles])
    return rows


class Writer(common.TreebankWriter):
    def format_sentence(self, sentence: Sentence) -> str:
        return join_rows(_format_rows(insert_elliptic_tokens(sentence)))
