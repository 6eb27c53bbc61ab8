"""Write CoNLL-U: a file as it was read, or an analysis with its ids, text, roles and entities."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from urllib.parse import quote

from papeles.document import Document, Sentence, Token
from papeles.errors import FormatError
from papeles.io import common
from papeles.io.treebanks import conllu_cells as c
from papeles.io.treebanks.columns import join_rows
from papeles.io.treebanks.conllu_entities import DECLARATION, EntityWriter, compute_id_prefix
from papeles.io.treebanks.conllu_roles import PROPOSITION_DIALECTS, add_propositions, add_roles
from papeles.syntax.frames import remove_nominal_frames
from papeles.syntax.source_annotations import remove_analysis_items
from papeles.syntax.ud.conversion import convert_to_ud, iter_extended_sentences, tokenize_unparsed
from papeles.syntax.ud.morphology import get_simple_upos
from papeles.syntax.ud.scheme import ANCORA, SCHEMES, UD, detect_scheme
from papeles.syntax.ud.words import remove_markup

_FORBIDDEN_IN_SENTENCE_ID = re.compile(r"[\s/%\u0300-\u036f]")  # UD allows no space, slash or combining accent
# The anchor is in a lookbehind because a pattern that starts with a literal is searched for much faster.
_SENTENCE_ID = re.compile(rb"(# sent_id = (?<=^# sent_id = ).*)-s(\d+)$", re.MULTILINE)
_PREVERBAL_RELATIONS = ("aux", "expl")

type Note = tuple[int, str]  # a line that is not a word's, and the number of words before it


@lru_cache(maxsize=1 << 14)
def _collapse_whitespace(text: str) -> str:
    return " ".join(text.split()) or "_"


def _build_rows(tokens: Sequence[Token]) -> list[c.Cells]:
    rows = []
    for number, token in enumerate(tokens, 1):
        extra, upos, xpos = token.extra, token.pos, token.extra.get("xpos", "_")
        if len(upos) == 1 and (simple_upos := get_simple_upos(upos, token.feats)):
            upos, xpos = simple_upos, upos if xpos == "_" else xpos
        form, lemma = _collapse_whitespace(extra.get("form", token.text)), _collapse_whitespace(token.lemma)
        head, relation = "_" if token.head is None else str(token.head), token.relation or "_"
        deps, misc = extra.get("deps", "_"), extra.get("misc", "_")
        rows.append([str(number), form, lemma, upos, xpos, str(token.feats), head, relation, deps, misc])
    return rows


def _restore_source_columns(rows: list[c.Cells], tokens: Sequence[Token]) -> None:
    for row, token in zip(rows, tokens, strict=True):
        if "more" in token.extra:
            row.append(token.extra["more"])
        if token.extra.get("dialect") == "up-flagged":
            del row[c.MISC]


def _set_flat_tree(rows: list[c.Cells]) -> None:
    for row in rows:
        row[c.HEAD], row[c.DEPREL] = ("0", "root") if row is rows[0] else ("1", "dep")
        row[c.UPOS] = "X" if row[c.UPOS] == "_" else row[c.UPOS]


def _format_as_read(sentence: Sentence) -> str:
    rows = _build_rows(sentence.tokens)
    for row, token in zip(rows, sentence.tokens, strict=True):
        row += [token.extra["propositions"]] if "propositions" in token.extra else []
    if any(note == c.UNANNOTATED for _, note in sentence.notes):
        _set_flat_tree(rows)
    _restore_source_columns(rows, sentence.tokens)
    return join_rows(rows, sentence.notes)


def _mark_spacing(rows: list[c.Cells], tokens: Sequence[Token]) -> tuple[str, list[Note]]:
    """Add `SpaceAfter=No` and `Elliptic=Yes` to `rows`. Return the sentence's text and its multiword token lines."""
    first_indexes = []  # of each surface token's words
    for index, token in enumerate(tokens):
        if token.start == token.end:
            c.set_item(rows[index], "Elliptic=Yes")
        elif "continues" not in token.extra:
            first_indexes.append(index)
    pieces, multiword_lines = [], []
    for first, following in pairwise([*first_indexes, len(tokens)]):
        last, row = first, rows[first]
        while last + 1 < following and "continues" in tokens[last + 1].extra:
            last += 1
        if first < last:
            surface = remove_markup("".join(token.text for token in tokens[first : last + 1]))
            row = [f"{first + 1}-{last + 1}", _collapse_whitespace(surface), *["_"] * 8]
        if following < len(tokens) and tokens[following].start == tokens[last].end:
            c.set_item(row, "SpaceAfter=No")
            pieces.append(row[c.FORM])
        else:
            pieces.append(row[c.FORM] + " ")
        if first < last:
            multiword_lines.append((first, "\t".join(row)))
    return "".join(pieces).rstrip(), multiword_lines


def _number_empty_nodes(nodes_by_verb: dict[int, c.Cells], tokens: Sequence[Token]) -> list[Note]:
    """Put each empty node before its verb and that verb's auxiliaries."""
    lines: list[Note] = []
    for verb, cells in sorted(nodes_by_verb.items()):
        index = verb - 1
        while index and (
            "continues" in tokens[index].extra or (tokens[index - 1].relation or "").startswith(_PREVERBAL_RELATIONS)
        ):
            index -= 1
        cells[c.ID] = f"{index}.{1 + sum(other == index for other, _ in lines)}"
        lines.append((index, "\t".join(cells)))
    return lines


def _add_missing_comments(comments: list[str], defaults: dict[str, str]) -> list[str]:
    keys = {comment.lstrip("# ").replace("=", " ").partition(" ")[0] for comment in comments}
    missing = {key: line for key, line in defaults.items() if key not in keys}
    leading = [missing.pop(key) for key in ("global.Entity", "newdoc") if key in missing]
    return [*leading, *comments, *missing.values()]


def _format_analysis(sentence: Sentence, is_ud: bool, default_comments: dict[str, str], entities: EntityWriter) -> str:
    rows, dialect = _build_rows(sentence.tokens), sentence.tokens[0].extra.get("dialect", "papeles")
    comments = [note for _, note in sentence.notes if note[0] == "#" and note != c.UNANNOTATED]
    if is_ud and not sentence.is_parsed:
        _set_flat_tree(rows)
        comments.append(c.UNANNOTATED)
    # An empty node is attached in the enhanced graph, which a file has in every sentence or in none.
    has_enhanced_graph = is_ud and dialect in ("papeles", "argtem")
    for row in rows:
        row[c.DEPS] = f"{row[c.HEAD]}:{row[c.DEPREL]}" if has_enhanced_graph else "_"
        if row[c.MISC] != "_":
            row[c.MISC] = remove_analysis_items(row[c.MISC])
    text, multiword_lines = _mark_spacing(rows, sentence.tokens)
    empty_nodes = {} if dialect in PROPOSITION_DIALECTS else add_roles(rows, sentence, dialect, is_ud)
    entities.write_sentence(rows, empty_nodes, sentence)
    if dialect in PROPOSITION_DIALECTS:
        add_propositions(rows, sentence, dialect)
    _restore_source_columns(rows, sentence.tokens)
    notes = [(0, line) for line in _add_missing_comments(comments, default_comments | {"text": f"# text = {text}"})]
    notes += sorted(_number_empty_nodes(empty_nodes, sentence.tokens) + multiword_lines, key=itemgetter(0))
    block = join_rows(rows, notes)
    return unicodedata.normalize("NFC", block) if is_ud else block


def _iter_default_comments(document: Document) -> Iterator[dict[str, str]]:
    """Yield the comments that each sentence needs, by their keys."""
    name = "" if document.id is None else _collapse_whitespace(str(document.id))
    escaped = _FORBIDDEN_IN_SENTENCE_ID.sub(lambda match: quote(match[0], safe=""), str(document.id))
    prefix = escaped if name else compute_id_prefix(document)
    for number, sentence in enumerate(document.sentences, 1):
        lines = {}
        if number == 1 and document.entities:
            lines["global.Entity"] = DECLARATION
        if number == 1 and document.id != sentence.origin:
            lines["newdoc"] = f"# newdoc id = {name}" if name else "# newdoc"
        yield lines | {"sent_id": f"# sent_id = {prefix}-s{number}"}


class Writer(common.Writer):
    def __init__(self, options: common.WriterOptions) -> None:
        super().__init__(options)
        self._document_counts = Counter[bytes]()  # by id

    def _make_id_unique(self, match: re.Match[bytes]) -> bytes:
        prefix, number = match.groups()
        self._document_counts[prefix] += number == b"1"
        count = self._document_counts[prefix]
        return match[0] if count < 2 else b"%s-s%s.%d" % (prefix, number, count)

    def check_parts(self, parts: Iterable[bytes]) -> Iterable[bytes]:
        """Documents from separate runs may share an id, and sentences may not."""
        return (_SENTENCE_ID.sub(self._make_id_unique, part) for part in super().check_parts(parts))

    def _choose_scheme(self, sentence: Sentence) -> str | None:
        """Return the scheme to write: the one requested, else a treebank's own, and UD for raw text."""
        source = detect_scheme(sentence)
        target = self.options.scheme or (source if sentence.origin else UD)
        if source == target or not sentence.is_parsed or (source, target) == (ANCORA, UD):
            return target
        if self.options.scheme:
            raise FormatError(f"{sentence.origin}: this tree cannot be converted to {SCHEMES[self.options.scheme]}")
        return source

    def _iter_converted(self, document: Document) -> Iterator[tuple[Sentence, bool]]:
        """Yield each sentence in its output scheme, and whether that is UD."""
        sentences = iter_extended_sentences(document)
        kept = sentences if self.options.nouns else map(remove_nominal_frames, sentences)
        for scheme, group in groupby(kept, self._choose_scheme):
            for sentence in convert_to_ud(group) if scheme == UD else group:
                is_unparsed_text = scheme == UD and not sentence.origin and not sentence.is_parsed
                yield tokenize_unparsed(sentence) if is_unparsed_text else sentence, scheme == UD

    def render_parts(self, document: Document) -> Iterable[bytes]:
        entities = EntityWriter(document)
        for (sentence, is_ud), comments in zip(
            self._iter_converted(document), _iter_default_comments(document), strict=True
        ):
            if "deps" in sentence.tokens[0].extra and not self.options.filter:  # a system removes that cell
                yield _format_as_read(sentence).encode()
            else:
                yield _format_analysis(sentence, is_ud, comments, entities).encode()
