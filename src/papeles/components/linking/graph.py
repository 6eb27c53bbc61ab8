"""The nodes of a document's link graph: its mentions, and three slots for each frame."""

from enum import IntEnum

import numpy as np

from papeles.components.linking.names import NameCluster, cluster_names, is_acronym
from papeles.components.linking.tokens import POS, POS_TYPES, RELATIONS, TokenTable
from papeles.syntax.node import Node, Pos, Relation, get_content_head
from papeles.text.markup import get_display_text
from papeles.text.names import REDACTION_PLACEHOLDER, get_name_key

_NOUN_PHRASES = (Relation.NOUN_PHRASE, Relation.NOMINAL_GROUP)


class Kind(IntEnum):
    NAME = 0
    NOUN = 1
    PRONOUN = 2
    POSSESSIVE = 3
    COORDINATION = 4
    SPEAKER = 5  # the heading of a transcript's turn
    WHO = 6
    WHOM = 7
    SOURCE = 8


class LinkGraph:
    """Nodes are in this order: mentions as the text has them, speakers, then the who, whom and source slots.

    An array over nodes has one more item at its end, which the node index -1 selects: it stands for "no node".
    """

    def __init__(self, table: TokenTable) -> None:
        self.table = table
        mention_kinds = _find_mention_kinds(table)
        is_mention = mention_kinds >= 0
        coordinations = _find_coordinations(table, is_mention)
        rows = np.concatenate([np.array(list(coordinations), np.int64), np.flatnonzero(is_mention)])
        kinds = np.concatenate([np.full(len(coordinations), Kind.COORDINATION), mention_kinds[is_mention]])
        order = rows.argsort(kind="stable")
        self.mention_count = len(rows)

        heading_rows = table.start.searchsorted([turn.heading_start for turn in table.turns])
        frame_rows = np.flatnonzero(table.frame_kind)
        self.span_heads = [find_span_head(table, span.start, span.end) for span in table.marked_spans]
        source_rows = np.union1d(frame_rows, [row for row in self.span_heads if row >= 0]).astype(np.int64)
        groups = [np.minimum(heading_rows, table.row_count - 1), frame_rows, frame_rows, source_rows]
        group_kinds = np.repeat([Kind.SPEAKER, Kind.WHO, Kind.WHOM, Kind.SOURCE], [*map(len, groups)])
        self.row = np.concatenate([rows[order], *groups, [-1]])
        self.kind = np.concatenate([kinds[order], group_kinds, [-1]])
        self.node_count = len(self.row) - 1

        # Each of these gives a token's node, or -1.
        self.mention_at = self._index_by_row((self.kind >= 0) & (self.kind < Kind.COORDINATION))
        self.phrase_at = np.where(
            (coordination_at := self._index_by_row(self.kind == Kind.COORDINATION)) >= 0,
            coordination_at,
            self.mention_at,
        )
        self.who_at, self.whom_at, self.source_at = (
            self._index_by_row(self.kind == kind) for kind in (Kind.WHO, Kind.WHOM, Kind.SOURCE)
        )
        self.turn_speakers = np.append(np.flatnonzero(self.kind == Kind.SPEAKER), -1)
        self.members = {
            int(coordination_at[row]): self.mention_at[rows].tolist() for row, rows in coordinations.items()
        }
        self.allows_writer = (self.kind == Kind.SOURCE) & (table.turn[self.row] < 0)
        self._cluster_names()

    def _index_by_row(self, is_selected: np.ndarray) -> np.ndarray:
        nodes = np.full(self.table.row_count + 1, -1)
        nodes[self.row[is_selected]] = np.flatnonzero(is_selected)
        return nodes

    def _cluster_names(self) -> None:
        """Set `root`, which is the first node of a name's cluster and otherwise the node itself."""
        table, nodes = self.table, np.flatnonzero(self.kind == Kind.NAME)
        names: dict[int, tuple[str, str | None]] = {}
        aliases = []
        for node, row in zip(nodes.tolist(), self.row[nodes].tolist(), strict=True):
            name = table.names.get(row)
            text, name_type = get_display_text((name or table.tokens[row]).text), name.type if name else None
            if REDACTION_PLACEHOLDER in text:  # each may hide someone else
                continue
            names[node] = text, name_type
            follows_name = node - 1 in names and self.row[node - 1] == row - 2 and table.tokens[row - 1].text == "("
            if follows_name and names[node - 1][1] == name_type != "person" and is_acronym(text):
                aliases.append((text, names[node - 1][0]))
        self.root = np.arange(self.node_count + 1)
        by_description: dict[str | None, int] = {}
        for node, turn in zip(self.turn_speakers.tolist(), table.turns, strict=False):
            if turn.name:
                names[node] = turn.name, "person"
            elif not turn.is_anonymous:
                self.root[node] = by_description.setdefault(turn.description, node)
        clusters = cluster_names(names.values(), aliases)
        first_nodes: dict[NameCluster, int] = {}
        self.root[list(names)] = [
            first_nodes.setdefault(clusters[get_name_key(text)], node) for node, (text, _) in names.items()
        ]
        self.clusters = {node: cluster for cluster, node in first_nodes.items()}  # by root
        self.is_name = np.zeros(self.node_count + 1, bool)
        self.is_name[list(names)] = True
        # A node that has no edges of its own.
        self.is_absorbing = (self.kind == Kind.NAME) | (self.kind == Kind.COORDINATION) | self.is_name
        self.is_absorbing |= self.root != np.arange(len(self.root))


def _find_mention_kinds(table: TokenTable) -> np.ndarray:
    """Return the `Kind` of the mention that each token heads, or -1."""
    pos, pos_type = table.pos, table.pos_type
    has_determiner = np.zeros(len(pos), bool)
    has_determiner[table.head[pos == POS["d"]]] = True
    is_nominal_function = _is_any(table.relation, "suj", "cd", "sn")
    is_noun = (pos == POS["n"]) | ((pos == POS["a"]) & (has_determiner | (table.relation == RELATIONS["suj"])))
    is_noun |= ((pos == POS["z"]) | (pos == POS["d"])) & is_nominal_function
    is_marker = _is_any(table.relation, "pass", "impers", "morfema.pronominal") & (table.person % 3 == 0)
    kinds = np.full(len(pos), -1)
    kinds[is_noun] = Kind.NOUN
    kinds[(pos == POS["p"]) & ~is_marker] = Kind.PRONOUN
    kinds[(pos == POS["d"]) & (pos_type == POS_TYPES["possessive"])] = Kind.POSSESSIVE
    kinds[(table.name_type > 0) | ((pos == POS["n"]) & (pos_type == POS_TYPES["proper"]))] = Kind.NAME
    kinds[table.is_heading] = -1
    kinds[:-1][table.start[:-1] == table.start[1:]] = -1  # elliptic tokens
    return kinds


def _is_any(relations: np.ndarray, *names: str) -> np.ndarray:
    is_named = np.zeros(len(RELATIONS), bool)
    is_named[[RELATIONS[name] for name in names]] = True
    return is_named[relations]


def _find_coordinations(table: TokenTable, is_mention: np.ndarray) -> dict[int, list[int]]:
    """Map the row of each coordination's first member to the rows of all its members."""
    coordinations = {}
    heads = np.unique(table.head[table.relation == RELATIONS["coord"]])
    heads = heads[is_mention[heads] | (table.pos[heads] == POS["s"])]
    for row, sentence in zip(heads.tolist(), table.sentence[heads].tolist(), strict=True):
        offset = table.first_rows[sentence] - 1
        first = Node(table.sentence_tokens[sentence], row - offset)
        rows = [offset + get_content_head(conjunct).number for conjunct in [first, *_list_later_conjuncts(first)]]
        if len(rows := [row for row in rows if is_mention[row]]) > 1:
            coordinations[rows[0]] = rows
    return coordinations


def _list_later_conjuncts(first: Node) -> list[Node]:
    """In `el juez, Luis Gil, y su hija` and in `el juez Gil y su hija`, the name is no conjunct."""
    children = first.right_children
    coordinator = max((child.number for child in children if child.relation == Relation.COORDINATOR), default=0)
    relations = (Relation.PREPOSITIONAL_PHRASE,) if first.pos == Pos.PREPOSITION else _NOUN_PHRASES
    phrases = [child for child in children if child.relation in relations]
    if not coordinator or not phrases or phrases[-1].number < coordinator:
        return []
    return [phrase for phrase in phrases if phrase.number > coordinator or not _is_apposition(first, phrase)]


def _is_apposition(head: Node, phrase: Node) -> bool:
    previous, children = phrase.previous, phrase.children
    is_name_after_noun = phrase.feats.get("postype") == "proper" != head.feats.get("postype")
    if is_name_after_noun and previous and previous.pos not in (Pos.PUNCTUATION, Pos.DETERMINER):
        return True
    is_enclosed = bool(children) and children[0].number < phrase.number < children[-1].number
    return is_enclosed and children[0].is_punctuation and children[-1].is_punctuation


def find_span_head(table: TokenTable, start: int, end: int) -> int:
    """Return the row of the first word of a span whose head is outside it, or -1."""
    rows = table.get_rows(start, end)
    heads = table.head[rows]
    is_top = ((heads < rows.start) | (heads >= rows.stop)) & (table.pos[rows] != POS["f"])
    return rows.start + int(is_top.argmax()) if is_top.any() else -1
