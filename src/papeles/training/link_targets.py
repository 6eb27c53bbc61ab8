"""What the link model should predict for a document: from reference labels, a treebank's chains or a teacher."""

from typing import NamedTuple

import numpy as np

from papeles.components.linking.candidates import CandidateFinder
from papeles.components.linking.features import PairFeatures, compute_token_features, find_neighbours
from papeles.components.linking.graph import Kind, LinkGraph, find_span_head
from papeles.components.linking.resolution import STOP, WRITER
from papeles.components.linking.tokens import TYPES, TokenTable
from papeles.components.sides import get_agent_and_patient
from papeles.document import FACTUALITY_VALUES, Argument, Document, Sentence
from papeles.io.references import UNKNOWN_SOURCE, Alternatives, Reference
from papeles.syntax.mention_heads import COORDINATION, PHRASE, iter_chains
from papeles.syntax.node import Node, get_content_head
from papeles.syntax.ud.as_ancora import in_ancora_terms
from papeles.text.names import get_name_key

# Where a path can end. The classes from FIRST_ENTITY_CLASS on are a document's labelled entities, and sets of them.
UNLISTED_CLASS, WRITER_CLASS, UNLISTED_NAME_CLASS, FIRST_ENTITY_CLASS = range(4)
_LATER_ALTERNATIVE = 0.5  # the weight of a label's other right answers, against its first
_CHAIN_WEIGHT, _ARGUMENT_WEIGHT, _TEACHER_WEIGHT = 1.5, 0.3, 2.0


class SoftTargets(NamedTuple):
    """A teacher's probabilities, in the shapes of `LinkPrediction`."""

    edges: np.ndarray
    factuality: np.ndarray


class LinkExample(NamedTuple):
    features: np.ndarray
    neighbours: np.ndarray
    sentences: np.ndarray
    node_rows: np.ndarray
    node_kinds: np.ndarray
    frame_rows: np.ndarray
    pairs: np.ndarray  # (pairs, 3): the source, its column and the target
    pair_features: np.ndarray
    edge_targets: np.ndarray  # (nodes, columns): the edges that are right, or their probabilities
    edge_weights: np.ndarray
    factuality_targets: np.ndarray
    node_classes: np.ndarray  # the class at which a path ends on reaching each node, or -1; empty with no reference
    slot_targets: np.ndarray  # (nodes, classes): the weight of each right class; empty likewise
    is_soft: np.ndarray


def build_link_example(document: Document, labels: Reference | SoftTargets | None) -> LinkExample:
    """With no `labels`, the document's own entities are the targets."""
    graph = LinkGraph(table := TokenTable(document))
    candidates = CandidateFinder(graph).find_candidates(np.arange(graph.node_count))
    targets = _TargetBuilder(graph, candidates)
    if isinstance(labels, SoftTargets):
        targets.edges, targets.factuality = labels
        targets.weights[~graph.is_absorbing[:-1]] = _TEACHER_WEIGHT
    elif labels:
        targets.add_reference(labels)
    else:
        targets.add_chains()
    sources, columns = np.nonzero(candidates >= 0)
    neighbours = find_neighbours(graph)
    return LinkExample(
        compute_token_features(graph),
        np.where(neighbours < 0, np.arange(table.row_count)[:, None], neighbours),
        table.sentence[:-1],
        graph.row[:-1],
        graph.kind[:-1],
        np.flatnonzero(table.frame_kind),
        np.column_stack([sources, columns, candidates[sources, columns]]).astype(np.int32),
        PairFeatures(graph).compute(sources, columns, candidates[sources, columns]),
        targets.edges,
        targets.weights,
        targets.factuality,
        targets.node_classes,
        targets.slot_targets,
        np.full(graph.node_count, isinstance(labels, SoftTargets)),
    )


class _TargetBuilder:
    def __init__(self, graph: LinkGraph, candidates: np.ndarray) -> None:
        self.graph, self.table, self.candidates = graph, graph.table, candidates
        self.edges = np.zeros((graph.node_count, WRITER + 1), np.float16)
        self.weights = np.zeros(graph.node_count, np.float32)
        self.factuality = np.zeros((len(graph.table.frames), len(FACTUALITY_VALUES) + 1), np.float16)
        self.node_classes, self.slot_targets = np.zeros(0, np.int64), np.zeros((0, 0), np.float32)
        self.clusters = np.full(graph.node_count + 1, -1)  # nodes with one value should point to one another

    def _mark_cluster_edges(self) -> None:
        """Make right each edge within a cluster. A mention with no such edge should stop, and a slot has no target."""
        clusters = self.clusters[:-1, None]
        self.edges[:, :STOP] = is_right = (self.clusters[self.candidates] == clusters) & (clusters >= 0)
        # A mention that points only to a slot of its own cluster could be pointed to by that slot in turn.
        is_mention = self.graph.kind[:-1] < Kind.WHO
        is_earlier = (self.graph.row[self.candidates] < self.graph.row[:-1, None]) | (
            self.graph.kind[self.candidates] < Kind.WHO
        )
        has_edge = (is_right & is_earlier).any(1)
        self.edges[~has_edge & is_mention, :STOP] = 0
        self.edges[~has_edge & (is_mention | (self.clusters[:-1] < 0)), STOP] = 1
        self.weights[self.graph.is_absorbing[:-1]] = 0

    def _list_sides(self) -> list[tuple[int, Argument | None, list[int]]]:
        """List each who and whom slot with the argument on its side, and the nodes of that argument's words."""
        sides = []
        for sentence, first_row in zip(self.table.sentences, self.table.first_rows, strict=False):
            for frame in sentence.frames:
                slots = [slot_at[first_row + frame.token - 1] for slot_at in (self.graph.who_at, self.graph.whom_at)]
                relabelled, context = in_ancora_terms(frame, sentence)
                for slot, argument in zip(slots, get_agent_and_patient(relabelled, context), strict=True):
                    sides.append((int(slot), argument, self._find_nodes(argument, context, first_row)))
        return sides

    def _find_nodes(self, argument: Argument | None, sentence: Sentence, first_row: int) -> list[int]:
        heads = [phrase.head for phrase in (argument, argument and argument.referent) if phrase and phrase.head]
        rows = [first_row + get_content_head(Node(sentence.tokens, head)).number - 1 for head in heads]
        return [node for node in self.graph.phrase_at[np.array(rows, np.int64)].tolist() if node >= 0]

    def _join_slot(self, slot: int, nodes: list[int]) -> None:
        """Put a slot and its argument's nodes in one cluster."""
        cluster = self.clusters[nodes[-1]] if self.clusters[nodes[-1]] >= 0 else 10**6 + nodes[-1]
        self.clusters[[slot, *nodes]] = cluster
        self.weights[slot] = _ARGUMENT_WEIGHT

    def add_chains(self) -> None:
        graph, table, clusters = self.graph, self.table, self.clusters
        first_rows = dict(zip(table.sentence_indices, table.first_rows, strict=False))
        for entity, heads in zip(table.document.entities, iter_chains(table.document), strict=True):
            for head in heads:
                if head.kind in (PHRASE, COORDINATION) and head.sentence in first_rows:
                    node_at = graph.phrase_at if head.kind == COORDINATION else graph.mention_at
                    clusters[node_at[first_rows[head.sentence] + head.token - 1]] = entity.id
        clusters[-1] = -1
        is_chained = clusters[:-1] >= 0
        # Chains have gaps: a name outside them takes the chain of its other forms, or of the noun that it follows.
        names = np.flatnonzero(graph.kind == Kind.NAME)
        hosts = graph.mention_at[table.head[graph.row[names]]]
        is_apposed = (graph.kind[hosts] == Kind.NOUN) & (graph.row[hosts] < graph.row[names])
        name_chains = np.full(len(clusters), -1)
        np.maximum.at(name_chains, graph.root[names], clusters[names])
        clusters[names] = np.where(clusters[names] >= 0, clusters[names], name_chains[graph.root[names]])
        self.weights[:] = _CHAIN_WEIGHT * ((graph.kind[:-1] == Kind.NOUN) | is_chained)
        self.weights[hosts[is_apposed & (clusters[hosts] != clusters[names]) | is_apposed & (clusters[hosts] < 0)]] = 0
        for slot, argument, nodes in self._list_sides():
            if argument and argument.entity and not argument.text:
                clusters[slot], self.weights[slot] = argument.entity, _CHAIN_WEIGHT
            elif nodes:
                self._join_slot(slot, nodes)
        self._mark_cluster_edges()

    def add_reference(self, reference: Reference) -> None:
        graph, table = self.graph, self.table
        entities = self._match_entities(reference)
        classes: dict[frozenset[int], int] = {}
        self.node_classes = np.where(graph.is_absorbing[:-1], UNLISTED_CLASS, -1)
        self.node_classes[graph.is_name[:-1] & (table.name_type[graph.row[:-1]] != TYPES["other"])] = (
            UNLISTED_NAME_CLASS
        )
        described = {entity.id for entity in reference.entities if entity.type == "description"}
        for node, ids in entities.items():
            self.node_classes[node] = classes.setdefault(ids, FIRST_ENTITY_CLASS + len(classes))
            if ids <= described:
                self.clusters[node], self.weights[node] = self.node_classes[node], _CHAIN_WEIGHT
        self.slot_targets = np.zeros((graph.node_count, FIRST_ENTITY_CLASS + len(classes)), np.float32)
        frame_indices = {row: index for index, row in enumerate(sorted(table.frames))}
        unlisted_slots = set()
        for event in reference.events:
            row = int(table.start.searchsorted(event.end - 1, "right")) - 1
            if row not in frame_indices or table.tokens[row].end <= event.start:
                continue
            self.factuality[frame_indices[row], -1] = not event.is_verb
            for rank, value in enumerate(event.factuality):
                self.factuality[frame_indices[row], FACTUALITY_VALUES.index(value)] = _LATER_ALTERNATIVE if rank else 1
            for slot, alternatives in ((graph.who_at[row], event.who), (graph.whom_at[row], event.whom)):
                self._set_slot_target(slot, alternatives, classes, [UNLISTED_CLASS, WRITER_CLASS])
                if alternatives == [[]] and event.is_verb:
                    unlisted_slots.add(int(slot))
            if event.is_verb:
                self._set_slot_target(graph.source_at[row], event.said_by, classes, [WRITER_CLASS])
        self._copy_sources_to_quotations()
        # The labels do not say which unlisted phrase a slot has, so the parser's argument stands in.
        for slot, argument, nodes in self._list_sides():
            if slot in unlisted_slots and nodes and (self.node_classes[nodes] <= UNLISTED_CLASS).all():
                self._join_slot(slot, nodes)
            elif (
                slot in unlisted_slots
                and not argument
                and (table.person[graph.row[slot]] or graph.kind[slot] == Kind.WHOM)
            ):
                self.weights[slot] = _ARGUMENT_WEIGHT
        self._mark_cluster_edges()

    def _set_slot_target(
        self, slot: int, alternatives: Alternatives, classes: dict[frozenset[int], int], empty_classes: list[int]
    ) -> None:
        """One member of a set of entities is a partly right answer. An entity with no node cannot be reached."""
        targets = self.slot_targets[slot]
        for rank, ids in reversed(list(enumerate(alternatives))):
            weight = _LATER_ALTERNATIVE if rank else 1.0
            for members, index in classes.items():
                if members <= set(ids):
                    targets[index] = max(targets[index], weight * (1 if len(members) == len(ids) else 0.2))
            if not ids or ids == [UNKNOWN_SOURCE]:
                targets[[UNLISTED_CLASS] if ids else empty_classes] = weight

    def _copy_sources_to_quotations(self) -> None:
        """A quotation whose head is no predicate takes the source of its first verb."""
        for span, row in zip(self.table.marked_spans, self.graph.span_heads, strict=True):
            slots = self.graph.source_at[self.table.get_rows(span.start, span.end)]
            labelled = [slot for slot in slots[slots >= 0] if self.slot_targets[slot].any()]
            if labelled and row >= 0 and not self.table.frame_kind[row]:
                self.slot_targets[self.graph.source_at[row]] = self.slot_targets[labelled[0]]

    def _match_entities(self, reference: Reference) -> dict[int, frozenset[int]]:
        """Map each node that is a labelled name or description to its entity, and each coordination to its members'."""
        graph, table = self.graph, self.table
        by_node: dict[int, int] = {}
        by_key = {}
        for entity in reference.entities:
            for start, end in entity.names:
                first = int(table.start.searchsorted(start, "right")) - 1
                if first < 0 or table.tokens[first].end <= start:
                    first += 1
                if first < table.row_count and (row := find_span_head(table, int(table.start[first]), end)) >= 0:
                    node = graph.mention_at[row]
                    if table.is_heading[row]:
                        node = graph.turn_speakers[table.turn[row]]
                    elif (phrase := graph.phrase_at[row]) != node and table.start[
                        graph.row[graph.members[phrase][-1]]
                    ] < end:
                        node = phrase
                    if node >= 0 and (entity.type != "description" or not graph.is_name[node]):
                        by_node[int(node)] = entity.id
                if entity.type != "description":
                    by_key[get_name_key(table.document.text[start:end])] = entity.id
        for node in np.flatnonzero(graph.kind[:-1] <= Kind.NOUN).tolist():
            text = table.tokens[graph.row[node]].text
            if (graph.is_name[node] or text[0].isupper()) and (entity_id := by_key.get(get_name_key(text))):
                by_node[node] = entity_id
        by_root = {graph.root[node]: entity_id for node, entity_id in sorted(by_node.items(), reverse=True)}
        by_root |= {
            root: by_key[key]
            for root, cluster in graph.clusters.items()
            if (key := get_name_key(cluster.name)) in by_key
        }
        matched = {node: by_node.get(node) or by_root.get(root) for node, root in enumerate(graph.root[:-1].tolist())}
        entities = {node: frozenset([entity_id]) for node, entity_id in matched.items() if entity_id}
        for node, members in graph.members.items():
            if node not in entities and (ids := frozenset(filter(None, map(matched.get, members)))):
                entities[node] = ids
        return entities
