"""Names and coreference in CoNLL-U.

`Entity=` holds CorefUD's brackets: `(id-type-head-other` opens a mention and `id)` closes it. In UD AnCora the id
`NOCOREF` marks a mention that is in no chain, and a name is identified by its XPOS and `MWE=`. papeles marks names with
`Name=B-person` and `Name=I-person`. An argument is the entity whose mention has the same head, unless its predicate
overrides that with `Refers=7:id`. The head 0 is a dropped subject with no node, and `0:(id)` makes it a mention.
"""

import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from msgspec.structs import replace

from papeles.document import NAME_TYPES, Document, Entity, Frame, Layer, Mention, Name, Sentence
from papeles.io.treebanks import conllu_cells as c
from papeles.io.treebanks.conllu_roles import iter_dropped_subjects
from papeles.syntax.node import Node
from papeles.syntax.trees import find_span_head

DECLARATION = "# global.Entity = eid-etype-head-other"
_BRACKET = re.compile(r"\(([^()]+)(\))?|([^()]+)\)")
_PART = re.compile(r"\[\d+/\d+\]")  # of a discontinuous mention
_PAPELES_ID = re.compile(r"d[0-9a-f]{8}e(\d{1,9})")
_RESERVED = re.compile(r"[\s%()|,:=+\[\]-]")
_TYPES = {"person": "person", "organization": "organization", "place": "location", "other": "other"}
_TYPE_NAMES = {entity_type: name for name, entity_type in _TYPES.items()}
_TAG_TYPES = {"np0000p": "person", "np0000o": "organization", "np0000l": "location", "np0000a": "other"}


@dataclass
class _Annotation:
    """A mention as the file annotates it. That of a dropped subject `is_empty`, and its `head` is its verb."""

    chain: str
    type: str | None
    other: str  # `name:value` pairs, separated by commas
    mention: Mention
    head: int
    is_empty: bool = False


def _parse_annotation(fields: str, sentence: Sentence, first: int, last: int) -> _Annotation:
    chain, entity_type, _, other = [*fields.split("-", 3), "", "", ""][:4]
    mention = Mention(sentence.tokens[first - 1].start, sentence.tokens[last - 1].end)
    chain = f"NOCOREF {mention.start} {mention.end}" if chain.startswith("NOCOREF") else _PART.sub("", chain)
    return _Annotation(chain, _TYPES.get(entity_type), other, mention, find_span_head(sentence.tokens, first, last))


def _iter_annotations(sentence: Sentence) -> Iterator[_Annotation]:
    verbs = {cells[c.ID]: verb for verb, cells in iter_dropped_subjects(sentence)}
    nodes = [(n, False, n, misc) for n, t in enumerate(sentence.tokens, 1) if "Entity=" in (misc := t.extra["misc"])]
    nodes += [(index, True, verbs.get(cells[c.ID], 0), cells[c.MISC]) for index, cells in c.iter_empty_nodes(sentence)]
    for frame in sentence.frames:
        if (chain := _read_refers_items(frame, sentence).get("0", "")).startswith("("):
            yield _Annotation(chain.strip("()"), None, "", Mention(frame.start, frame.start), frame.token, True)
    unclosed: dict[str, list[tuple[str, int]]] = {}
    for index, is_empty, head, misc in sorted(nodes):
        for fields, is_closed, closed in _BRACKET.findall(c.get_value(misc, "Entity")):
            if is_closed and head:
                annotation = _parse_annotation(fields, sentence, head, head)
                if is_empty:
                    annotation.mention = Mention(annotation.mention.start, annotation.mention.start)
                    annotation.is_empty = True
                yield annotation
            elif fields and not is_closed:
                unclosed.setdefault(fields.partition("-")[0], []).append((fields, index + is_empty))
            elif unclosed.get(closed):
                fields, first = unclosed[closed].pop()
                if first <= index:
                    yield _parse_annotation(fields, sentence, first, index)


def _remove_duplicates(annotations: Sequence[_Annotation]) -> list[_Annotation]:
    """A `NOCOREF` mention with the head of one in a chain is a duplicate."""
    chained = {m.head for m in annotations if not m.is_empty and not m.chain.startswith("NOCOREF")}
    return [m for m in annotations if not (m.chain.startswith("NOCOREF") and m.head in chained)]


def _build_name(sentence: Sentence, first: int, last: int, entity_type: str) -> Name:
    start, end = sentence.tokens[first - 1].start, sentence.tokens[last - 1].end
    return Name(sentence.text[start - sentence.start : end - sentence.start], start, end, entity_type)


def _read_name_items(sentence: Sentence) -> list[Name]:
    spans: list[tuple[int, int, str]] = []
    for number, token in enumerate(sentence.tokens, 1):
        prefix, _, entity_type = c.get_value(token.extra["misc"], "Name").partition("-")
        if prefix == "I" and spans and spans[-1][1] == number - 1:
            spans[-1] = (spans[-1][0], number, spans[-1][2])
        elif entity_type in NAME_TYPES:
            spans.append((number, number, entity_type))
    return [_build_name(sentence, *span) for span in spans]


def _read_tagged_names(sentence: Sentence, annotations: Sequence[_Annotation]) -> list[Name]:
    """Find names as UD AnCora has them. A name with no type in its tag takes that of a mention that it heads."""
    tokens, names, last = sentence.tokens, [], 0
    for first, token in enumerate(tokens, 1):
        if first <= last or not (token.pos == "PROPN" or token.extra["xpos"].startswith("np")):
            continue
        last, remaining_length = first, len(c.get_value(token.extra["misc"], "MWE").replace("_", "")) - len(token.text)
        while last < len(tokens) and (remaining_length > 0 or (tokens[last].relation or "").startswith("flat")):
            if remaining_length <= 0 and (tokens[last].head != first or tokens[last].extra["xpos"].startswith("np")):
                break
            remaining_length, last = remaining_length - len(tokens[last].text), last + 1
        mention_types = (m.type for m in annotations if first <= m.head <= last and not m.is_empty and m.type)
        if entity_type := _TAG_TYPES.get(token.extra["xpos"]) or next(mention_types, None):
            names.append(_build_name(sentence, first, last, entity_type))
    return names


def _number_chains(chains: Sequence[str]) -> dict[str, int]:
    papeles_numbers = {chain: int(match[1]) for chain in chains if (match := _PAPELES_ID.fullmatch(chain))}
    is_papeles_output = len(set(papeles_numbers.values())) == len(chains)
    return papeles_numbers if is_papeles_output else {chain: number for number, chain in enumerate(chains, 1)}


def _build_entity(number: int, chain: Sequence[tuple[_Annotation, Name | None]], numbers: dict[str, int]) -> Entity:
    mentions = tuple(sorted({annotation.mention for annotation, _ in chain}, key=lambda m: (m.start, -m.end)))
    if _PAPELES_ID.fullmatch(chain[0][0].chain):
        attributes = dict(item.partition(":")[::2] for annotation, _ in chain for item in annotation.other.split(","))
        name, description = (unquote(attributes[key]) if key in attributes else None for key in ("name", "description"))
        members = tuple(numbers[member] for member in attributes.get("members", "").split("+") if member in numbers)
        entity_type = next(filter(None, (annotation.type for annotation, _ in chain)), None)
        return Entity(number, name, entity_type, mentions, description, members)
    longest_name = max((name for _, name in chain if name), key=lambda name: len(name.text), default=None)
    if longest_name is None:
        return Entity(number, mentions=mentions)
    return Entity(number, longest_name.text, longest_name.type, mentions)


def _index_chains_by_head(annotations: Sequence[_Annotation]) -> dict[tuple[int, bool], str]:
    """Of two mentions with one head, the longer is the whole phrase."""
    return {(m.head, m.is_empty): m.chain for m in sorted(annotations, key=lambda m: m.mention.end - m.mention.start)}


def _read_refers_items(frame: Frame, sentence: Sentence) -> dict[str, str]:
    values = c.get_values(Node(sentence.tokens, frame.token).token.extra["misc"], "Refers")
    return dict(value.partition(":")[::2] for value in values) if values else {}


def _link_arguments(
    frame: Frame, sentence: Sentence, chains: dict[tuple[int, bool], str], numbers: dict[str, int]
) -> Frame:
    references, arguments = _read_refers_items(frame, sentence), []
    for argument in frame.arguments:
        inferred_chain = chains.get((argument.head or frame.token, not argument.head), "")
        chain = references.get(str(argument.head or 0), inferred_chain)
        arguments.append(replace(argument, entity=numbers.get(chain.strip("()"))))
    return replace(frame, arguments=tuple(arguments))


def read_names_and_entities(document: Document) -> Document:
    misc = "".join([token.extra["misc"] for sentence in document.sentences for token in sentence.tokens])
    is_papeles_output = "Name=B-" in misc or "Frame=" in misc
    has_mentions = is_papeles_output or "Entity=" in misc
    chains: dict[str, list[tuple[_Annotation, Name | None]]] = {}
    parsed: list[tuple[Sentence, list[_Annotation], list[Name]]] = []
    for sentence in document.sentences:
        annotations = _remove_duplicates([*_iter_annotations(sentence)]) if has_mentions else []
        names = _read_name_items(sentence) if is_papeles_output else _read_tagged_names(sentence, annotations)
        parsed.append((sentence, annotations, names))
        for annotation in sorted(annotations, key=lambda annotation: annotation.mention.start):
            offset = Node(sentence.tokens, annotation.head).token.start
            name = None if annotation.is_empty else next((n for n in names if n.start <= offset < n.end), None)
            if name or not annotation.chain.startswith("NOCOREF"):
                chains.setdefault(annotation.chain, []).append((annotation, name))
    has_names = any(names for _, _, names in parsed)
    if not chains and not has_names:
        return document
    numbers = _number_chains(list(chains))
    layers = (Layer.NAMES if has_names else Layer.NONE) | (Layer.ENTITIES if chains else Layer.NONE)
    sentences = []
    for sentence, annotations, names in parsed:
        by_head = _index_chains_by_head(annotations)
        frames = tuple(_link_arguments(frame, sentence, by_head, numbers) for frame in sentence.frames)
        added = layers if sentence.is_parsed or names or annotations else Layer.NONE
        sentences.append(replace(sentence, frames=frames, names=tuple(names), layers=sentence.layers | added))
    entities = [_build_entity(numbers[key], chains[key], numbers) for key in sorted(chains, key=numbers.__getitem__)]
    return replace(document, sentences=tuple(sentences), entities=tuple(entities))


def compute_id_prefix(document: Document) -> str:
    """Return a prefix for ids that is unique in the file, although each document is rendered separately."""
    return f"d{zlib.crc32(f'{document.id} {document.text}'.encode(errors='replace')):08x}"


class EntityWriter:
    """Writes one document's names and entities into its sentences' rows."""

    def __init__(self, document: Document) -> None:
        self.prefix = f"{compute_id_prefix(document)}e"
        self.entities = {entity.id: entity for entity in document.entities}
        self.mentions = sorted((m.start, -m.end, entity.id) for entity in document.entities for m in entity.mentions)
        self.empty_mentions = {(start, entity) for start, minus_end, entity in self.mentions if start == -minus_end}
        self.described: set[int] = set()  # entities whose attributes have been written

    def _format_opening(self, number: int, head: int) -> str:
        entity = self.entities[number]
        entity_type = _TYPE_NAMES.get(entity.type or "", "")
        opening = f"({self.prefix}{number}-{entity_type}-{head}"
        if number in self.described:
            return opening
        attributes = {name: _escape_value(getattr(entity, name) or "") for name in ("name", "description")}
        attributes["members"] = "+".join(f"{self.prefix}{member}" for member in entity.members)
        items = [f"{name}:{text}" for name, text in attributes.items() if text]
        self.described.add(number)
        return opening + ("-" + ",".join(items) if items else "")

    def _get_mention_spans(self, sentence: Sentence, starts: list[int], ends: list[int]) -> list[tuple[int, int, int]]:
        """List the first and last word of each mention that has words, the outer before the inner."""
        mentions = self.mentions[
            bisect_left(self.mentions, (sentence.start,)) : bisect_left(self.mentions, (sentence.end + 1,))
        ]
        elliptic = {token.start: number for number, token in enumerate(sentence.tokens, 1) if token.elliptic}
        spans = []
        for start, minus_end, entity in mentions:
            if start < -minus_end:
                spans.append((bisect_right(ends, start) + 1, bisect_left(starts, -minus_end), entity))
            elif start in elliptic:
                spans.append((elliptic[start], elliptic[start], entity))
        return sorted({span for span in spans if span[0] <= span[1]}, key=lambda span: (span[0], -span[1], span[2]))

    def write_sentence(self, rows: list[c.Cells], empty_nodes: dict[int, c.Cells], sentence: Sentence) -> None:
        starts, ends = [token.start for token in sentence.tokens], [token.end for token in sentence.tokens]
        for name in sentence.names:
            for count, row in enumerate(rows[bisect_right(ends, name.start) : bisect_left(starts, name.end)]):
                c.add_value(row, c.MISC, "Name=", f"{'I' if count else 'B'}-{name.type}")
        openings, singles, closings = ([""] * len(rows) for _ in range(3))
        implied: dict[int, int] = {}  # the entity that a reader infers for each head
        for first, last, entity in self._get_mention_spans(sentence, starts, ends):
            head = find_span_head(sentence.tokens, first, last)
            implied.setdefault(head, entity)
            opening = self._format_opening(entity, head - first + 1)
            if first == last:
                singles[first - 1] += opening + ")"
            else:
                openings[first - 1] += opening
                closings[last - 1] = f"{self.prefix}{entity})" + closings[last - 1]
        for row, opening, single, closing in zip(rows, openings, singles, closings, strict=True):
            if brackets := closing + opening + single if opening else single + closing:
                c.add_value(row, c.MISC, "Entity=", brackets)
        for frame in sentence.frames:
            for head, entity_id in {a.head or 0: a.entity for a in frame.arguments if a.head or not a.clitic}.items():
                if not head and entity_id in self.entities and frame.token in empty_nodes:
                    c.add_value(empty_nodes[frame.token], c.MISC, "Entity=", self._format_opening(entity_id, 1) + ")")
                elif entity_id != implied.get(head):
                    chain = f"{self.prefix}{entity_id}" if entity_id else "_"
                    chain = f"({chain})" if not head and (frame.start, entity_id) in self.empty_mentions else chain
                    c.add_value(rows[frame.token - 1], c.MISC, "Refers=", f"{head}:{chain}")


def _escape_value(text: str) -> str:
    return _RESERVED.sub(lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), text)
