"""Read and write the dialects in which CoNLL-U files hold roles.

- `argtem`, as in UD AnCora: `ArgTem=arg0:agt` in MISC is a role for the word's head, or for that head's copula. A
  dropped subject is an empty node.
- `up`, Universal Propositions: an eleventh column of senses, then a column of roles for each predicate.
- `up-flagged`, its Spanish and other projected files: `Y` in the ninth column, the sense in the tenth, then the roles.
- `finnish`, the Finnish PropBank: `PBSENSE=` in MISC, and `3:PBArg_0` in DEPS.
- `papeles`: `argtem`, with `Frame=firmar.a2` on each predicate. Where `ArgTem` is not enough, an argument has
  `Roles=3:arg0-agt`, and a predicate has `Dropped=arg0-agt` or `Span=7:5-9`.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from papeles.document import Frame, Layer, Sentence, Token, parse_features
from papeles.files import Source
from papeles.io.treebanks import conllu_cells as c
from papeles.io.treebanks.columns import Block, split_cells
from papeles.io.treebanks.conll09 import EMPTY, format_role_columns, has_unknown_roles, join_sense, split_sense
from papeles.syntax.frames import FrameBuilder, Predicate, Role, replace_frames
from papeles.syntax.node import Node

PROPOSITION_DIALECTS = ("up", "up-flagged")
_SENSE = re.compile(r"\S+\.\w+")
_FINNISH_ROLE = re.compile(r"(\d{1,6}):(PBArg\S*)")
_ANCORA_ROLE = re.compile(r"arg\w-[a-z]+")
_SPAN = re.compile(r"(\d{1,6}):(\d{1,6})-(\d{1,6})")
_NUMBERS = {"Sing": "sg", "Plur": "pl"}
_FUNCTION_WORD_RELATIONS = frozenset({"flat", "fixed", "det", "case", "mark", "aux", "aux:pass", "nummod"})
_PHRASE_INTERNAL_RELATIONS = frozenset({"nmod", "amod", "appos", "compound", "acl", "acl:relcl", "conj"})
_DIALECT_ITEMS = re.compile("Frame=|PBSENSE=")
_ROLE_ITEMS = re.compile("ArgTem=|Roles=|Dropped=")


def detect_dialect(source: Source) -> str | None:
    """Scan the whole file if need be: only the absence of the other dialects identifies `argtem`."""
    dialect = None
    with source.open_text() as lines:
        for line in lines:
            if line.count("\t") == c.MISC and not _DIALECT_ITEMS.search(line) and (dialect or "ArgTem=" not in line):
                continue  # most lines, which need not be split
            cells = [] if line.lstrip().startswith("#") else split_cells(line.strip())
            if len(cells) > c.ROLES and _SENSE.fullmatch(cells[c.SENSE]) and "V" in cells[c.ROLES :]:
                return "up"
            if len(cells) > c.SENSE and cells[c.DEPS] == "Y":
                return "up-flagged"
            misc = cells[c.MISC] if len(cells) > c.MISC else ""
            if _DIALECT_ITEMS.search(misc):
                return "finnish" if "PBSENSE=" in misc else "papeles"
            if "ArgTem=" in misc:
                dialect = "argtem"
    return dialect


class _ArgTemResolver:
    """Finds the arc of an `ArgTem`, which UD AnCora has on the word that headed the phrase in AnCora."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = tokens
        self.copulas = {token.head: n for n, token in enumerate(tokens, 1) if token.relation == "cop"}

    def _is_phrase_internal(self, node: Node, head: Node, role: str) -> bool:
        if node.relation not in _PHRASE_INTERNAL_RELATIONS:
            return node.relation in _FUNCTION_WORD_RELATIONS
        is_copular_clause = head.number in self.copulas and role != "arg2-atr"
        return not (is_copular_clause or "VerbForm" in head.feats or head.pos == "VERB")

    def find_arc(self, number: int, role: str) -> tuple[int, int]:
        """Return the predicate (0 if there is none) and the argument's head, for `role` on word `number`."""
        node = Node(self.tokens, number)
        if node.relation == "cop" and node.head:  # a copula has the role of its whole clause
            node = node.head
        else:
            while True:
                if role == "arg2-atr" and node.number in self.copulas:
                    return self.copulas[node.number], node.number
                if not (parent := node.head) or not self._is_phrase_internal(node, parent, role):
                    break
                node = parent
        head = node.token.head or 0
        return head and self.copulas.get(head, head), node.number

    def find_word(self, predicate: int, head: int, role: str) -> int | None:
        """Return a word on which `ArgTem` would be read back as this arc, if there is one."""
        words = (self.copulas.get(head, head), head) if _ANCORA_ROLE.fullmatch(role) else ()
        return next((word for word in words if self.find_arc(word, role) == (predicate, head)), None)


def _parse_argtem(misc: str) -> list[str]:
    roles = (f"{value}null" if value.endswith(":") else value for value in c.get_values(misc, "ArgTem"))
    return list(dict.fromkeys(role.replace(":", "-") for role in roles))


def _format_argtem(role: str) -> str:
    return role.replace("-", ":").removesuffix("null")


def iter_dropped_subjects(sentence: Sentence) -> Iterator[tuple[int, c.Cells]]:
    """Yield the verb and the cells of each empty node."""
    for _, cells in c.iter_empty_nodes(sentence):
        if head := c.parse_word_number(cells[c.DEPS].partition(":")[0], len(sentence.tokens)):
            yield _ArgTemResolver(sentence.tokens).copulas.get(head, head), cells


def find_argtem_roles(sentence: Sentence) -> Iterator[tuple[int, int | None, str]]:
    """Yield each role's predicate (or 0), the word that has the `ArgTem` (None if an empty node), and the role."""
    resolver = _ArgTemResolver(sentence.tokens)
    for verb, cells in iter_dropped_subjects(sentence):
        yield from ((verb, None, role) for role in _parse_argtem(cells[c.MISC]))
    for number, token in enumerate(sentence.tokens, 1):
        for role in _parse_argtem(token.extra.get("misc", "_")):
            yield resolver.find_arc(number, role)[0], number, role


def _iter_explicit_roles(cells: c.Cells, number: int, propositions: list[int], dialect: str) -> Iterator[Sequence[str]]:
    """Yield the predicate's number, as text, and the role, for the roles of word `number` that name their predicate."""
    for predicate, cell in zip(propositions, cells[c.ROLES :], strict=False):
        yield from ((str(predicate), role) for role in c.split_items(cell) if (role, predicate) != ("V", number))
    if dialect == "finnish":
        yield from (match.groups() for match in map(_FINNISH_ROLE.fullmatch, c.split_items(cells[c.DEPS])) if match)
    for value in c.get_values(cells[c.MISC], "Roles"):
        yield value.partition(":")[::2]


def _iter_roles(sentence: Sentence, block: Block, propositions: list[int], dialect: str) -> Iterator[tuple[int, Role]]:
    """Yield each role after its predicate. `propositions` are the predicates that have a column of roles."""
    word_count, resolver = len(sentence.tokens), _ArgTemResolver(sentence.tokens)
    for verb, cells in iter_dropped_subjects(sentence):
        yield from ((verb, Role(role, None)) for role in _parse_argtem(cells[c.MISC]))
    for number, row in enumerate(block.rows, 1):
        misc = row.cells[c.MISC]
        if not (propositions or dialect == "finnish" or (misc != "_" and _ROLE_ITEMS.search(misc))):
            continue
        for predicate_cell, role in _iter_explicit_roles(row.cells, number, propositions, dialect):
            if not (predicate := c.parse_word_number(predicate_cell, word_count)):
                raise block.make_error(row, f"the role {role} is for a predicate outside 1..{word_count}")
            yield predicate, Role(role, number)
        for role in _parse_argtem(misc):
            predicate, head = resolver.find_arc(number, role)
            if predicate:
                yield predicate, Role(role, head)
        for role in c.get_values(misc, "Dropped"):
            yield number, Role(role, None)


def _is_proposition(cells: c.Cells, dialect: str) -> bool:
    is_flagged = dialect == "up-flagged" and cells[c.DEPS] == "Y"
    return is_flagged or (len(cells) > c.SENSE and cells[c.SENSE] not in EMPTY)


def _build_predicate(node: Node, sense_cell: str, roles: list[Role]) -> Predicate:
    roles = sorted(dict.fromkeys(roles), key=lambda role: role.head or 0)
    if span_values := c.get_values(node.token.extra["misc"], "Span"):
        spans = {int(m[1]): (int(m[2]), int(m[3])) for m in map(_SPAN.fullmatch, span_values) if m}
        roles = [role._replace(span=spans.get(role.head or 0)) for role in roles]
    lemma, sense = split_sense(sense_cell, node.lemma) if sense_cell else (node.lemma, "")
    return Predicate(node.number, lemma, sense, roles)


def read_frames(sentence: Sentence, block: Block, dialect: str) -> Sentence:
    """Return `sentence` with the frames that `block` has in `dialect`."""
    tokens, sense_cells, propositions = sentence.tokens, {}, []
    for number, (token, row) in enumerate(zip(tokens, block.rows, strict=True), 1):
        misc = row.cells[c.MISC]
        if dialect in PROPOSITION_DIALECTS and _is_proposition(row.cells, dialect):
            sense_cells[number] = row.cells[c.SENSE]
            propositions.append(number)
        elif dialect == "argtem":
            if token.pos == "VERB" or token.relation == "cop":
                sense_cells[number] = ""
        elif sense_cell := c.get_value(misc, "Frame") or c.get_value(misc, "PBSENSE"):
            sense_cells[number] = sense_cell
    if propositions:
        block.check_column_count(c.ROLES + len(propositions), f"11, and one for each of {len(propositions)} predicates")
    roles: dict[int, list[Role]] = {number: [] for number in sense_cells}
    for number, role in _iter_roles(sentence, block, propositions, dialect):
        roles.setdefault(number, []).append(role)
    predicates = [_build_predicate(Node(tokens, n), sense_cells.get(n, ""), roles[n]) for n in sorted(roles)]
    for predicate in predicates:
        if any(r.span and not 1 <= r.span[0] <= r.span[1] <= len(tokens) for r in predicate.roles):
            raise block.make_error(block.rows[predicate.token - 1], f"a Span is outside 1..{len(tokens)}")
    layers = Layer.PREDICATES if has_unknown_roles(predicates) else Layer.PREDICATES | Layer.ROLES
    annotated = replace_frames(sentence, predicates, layers)
    agreements = {
        verb: _get_agreement(annotated, verb, cells[c.FEATS]) for verb, cells in iter_dropped_subjects(sentence)
    }
    frames = (_set_agreement(f, *agreements[f.token]) if f.token in agreements else f for f in annotated.frames)
    return replace(annotated, frames=tuple(frames))


def _get_agreement(sentence: Sentence, verb: int, feats_cell: str) -> tuple[str | None, str | None]:
    """Return an empty node's person and number, or else its verb's. A copula's auxiliaries depend on the attribute."""
    feats, node = parse_features(feats_cell), Node(sentence.tokens, verb)
    if "Person" in feats:
        return feats["Person"], _NUMBERS.get(feats.get("Number", ""))
    return FrameBuilder(sentence).get_agreement(node.head.number if node.relation == "cop" and node.head else verb)


def _set_agreement(frame: Frame, person: str | None, number: str | None) -> Frame:
    arguments = (a if a.span else replace(a, person=person, number=number) for a in frame.arguments)
    return replace(frame, arguments=tuple(arguments))


def add_propositions(rows: list[c.Cells], sentence: Sentence, dialect: str) -> None:
    senses, columns = {frame.token: join_sense(frame) for frame in sentence.frames}, format_role_columns(sentence)
    for frame, column in zip(sentence.frames, columns, strict=True):
        if dialect == "up-flagged":
            rows[frame.token - 1][c.DEPS] = "Y"
        elif column[frame.token - 1] == "_":
            column[frame.token - 1] = "V"
    for index, row in enumerate(rows):
        row += senses.get(index + 1, "_"), *(column[index] for column in columns)


def add_roles(rows: list[c.Cells], sentence: Sentence, dialect: str, is_ud: bool) -> dict[int, c.Cells]:
    """Write the frames into `rows`. Return the unnumbered empty nodes of dropped subjects, by their verbs."""
    resolver, builder, nodes = _ArgTemResolver(sentence.tokens), FrameBuilder(sentence), dict[int, c.Cells]()
    is_argtem = is_ud and dialect != "finnish"
    for frame in sentence.frames:
        verb, verb_row = frame.token, rows[frame.token - 1]
        c.add_value(
            verb_row, c.MISC, "PBSENSE=" if dialect == "finnish" else "Frame=", join_sense(frame).replace("|", "/")
        )
        for argument in frame.arguments:
            role, head, span = argument.role, argument.head, argument.span
            if head is None and argument.clitic:
                continue  # in AnCora's scheme it has no word to be marked on
            if head is None and argument.person and is_argtem and _ANCORA_ROLE.fullmatch(role):
                node = nodes.setdefault(verb, ["", "_", "_", "PRON", "p", "_", "_", "_", f"{verb}:nsubj", "_"])
                numbers = [f"Number={name}" for name, short in _NUMBERS.items() if short == argument.number]
                node[c.FEATS] = "|".join([*numbers, f"Person={argument.person}"])
                c.add_value(node, c.MISC, "ArgTem=", _format_argtem(role))
            elif head is None:
                c.add_value(verb_row, c.MISC, "Dropped=", role)
            elif dialect == "finnish" and role.startswith("PBArg"):
                c.add_value(rows[head - 1], c.DEPS, "", f"{verb}:{role}")
            elif is_argtem and (word := resolver.find_word(verb, head, role)):
                c.add_value(rows[word - 1], c.MISC, "ArgTem=", _format_argtem(role))
            else:
                c.add_value(rows[head - 1], c.MISC, "Roles=", f"{verb}:{role}")
            if not head or not span or span == (subtree_span := builder.get_argument_span(head, verb)):
                continue
            if builder.trim_span(*span) != builder.trim_span(*subtree_span):
                c.add_value(verb_row, c.MISC, "Span=", f"{head}:{span[0]}-{span[1]}")
    return nodes
