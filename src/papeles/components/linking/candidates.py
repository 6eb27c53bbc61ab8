"""The nodes that each node may point to. Their number is fixed, so the work is linear in the document."""

from collections import deque

import numpy as np

from papeles.components.linking.graph import Kind, LinkGraph
from papeles.components.linking.tokens import RELATIONS, VERB_FRAME
from papeles.components.words import get_words

CANDIDATE_COUNT = 76
_RECENT_NAMES = 10


class CandidateFinder:
    """Each column of the result is one way of choosing a candidate, and the model knows it by its index."""

    def __init__(self, graph: LinkGraph) -> None:
        self.graph, self.table = graph, graph.table
        table, self.mentions = graph.table, np.arange(graph.mention_count)
        rows, kinds = graph.row[self.mentions], graph.kind[self.mentions]
        is_described = (kinds != Kind.PRONOUN) & (kinds != Kind.POSSESSIVE)
        self.subjects = self.mentions[is_described & (table.function[rows] == RELATIONS["suj"])]
        self.names = self.mentions[kinds == Kind.NAME]
        self.sources = self.mentions[table.is_according_to[table.head[rows]]]
        verbs = np.flatnonzero(table.frame_kind == VERB_FRAME)
        self.verbs = graph.who_at[verbs]
        self.main_verbs = self.verbs[table.verb_above[verbs] < 0]
        self.speech_verbs = self.verbs[table.is_speech[verbs] & (table.quotation_depth[verbs] % 3 == 0)]
        self.arguments = [
            self._index_arguments(*relations)
            for relations in (["spec", "suj"], ["sp", "cd"], ["ci"], ["atr", "creg", "cag"])
        ]
        weather_rows = [row for row, frame in table.frames.items() if frame.lemma in get_words("weather")]
        self.is_weather_subject = np.zeros(graph.node_count, bool)
        self.is_weather_subject[graph.who_at[weather_rows]] = True
        self.recent_names = self._list_recent_names()
        roots, counts = np.unique(graph.root[self.names], return_counts=True)
        self.frequent_names = np.append(roots[np.argsort(-counts, kind="stable")], [-1, -1])[:2]
        self.same_lemma = self._find_previous_with_same_lemma()
        self.quoted_source = np.append(graph.source_at[np.array(graph.span_heads, np.int64)], -1)

    def _index_arguments(self, *relations: str) -> np.ndarray:
        """Give each token its first dependent mention with one of `relations`, of which the last takes precedence."""
        graph, table = self.graph, self.table
        arguments, rows = np.full(table.row_count + 1, -1), graph.row[self.mentions][::-1]
        for relation in relations:
            matching = rows[table.function[rows] == RELATIONS[relation]]
            arguments[table.governor[matching]] = graph.phrase_at[matching]
        arguments[-1] = -1
        return arguments

    def _list_recent_names(self) -> np.ndarray:
        """Row `n` has the last mentions of the most recent distinct names among the first `n` names."""
        recent, rows = deque([-1] * _RECENT_NAMES, _RECENT_NAMES), [[-1] * _RECENT_NAMES]
        last_mentions: dict[int, int] = {}
        for node, root in zip(self.names.tolist(), self.graph.root[self.names].tolist(), strict=True):
            if root in last_mentions and last_mentions[root] in recent:
                recent.remove(last_mentions[root])
            recent.appendleft(node)
            last_mentions[root] = node
            rows.append(list(recent))
        return np.array(rows)

    def _find_previous_with_same_lemma(self) -> np.ndarray:
        graph = self.graph
        nouns = np.flatnonzero(graph.kind == Kind.NOUN)
        nouns = nouns[self.table.lemma[graph.row[nouns]].argsort(kind="stable")]
        is_repeat = np.diff(self.table.lemma[graph.row[nouns]]) == 0
        previous = np.full(graph.node_count + 1, -1)
        previous[nouns[1:][is_repeat]] = nouns[:-1][is_repeat]
        return previous

    def _find_nearest(self, pool: np.ndarray, rows: np.ndarray, before: int, after: int = 0) -> np.ndarray:
        """Return, for each of `rows`, so many nodes of `pool` before it and from it on."""
        indices = self.graph.row[pool].searchsorted(rows)[:, None] + np.arange(-before, after)
        return np.append(pool, -1)[np.clip(indices, -1, len(pool))]

    def find_candidates(self, nodes: np.ndarray) -> np.ndarray:
        """Return an array of (nodes, CANDIDATE_COUNT), with -1 for no candidate."""
        graph, table, rows = self.graph, self.table, self.graph.row[nodes]
        is_slot = graph.kind[nodes] >= Kind.WHO
        slots = (graph.who_at, graph.whom_at, graph.source_at)
        above, governor = table.verb_above[rows], table.governor[rows]
        second_above, predicate = table.verb_above[above], np.where(is_slot, rows, above)
        verbs = self._find_nearest(self.verbs, rows + is_slot, 3, 2)
        main_verbs = self._find_nearest(self.main_verbs, np.array(table.first_rows)[table.sentence[rows]], 4)
        previous_noun = self.same_lemma[nodes]
        candidates = np.column_stack([
            self._find_nearest(self.mentions, rows, 12, 5),
            *(arguments[predicate] for arguments in self.arguments),
            *(slot_at[above] for slot_at in slots),
            *(slot_at[second_above] for slot_at in slots),
            graph.who_at[table.verb_above[second_above]],
            graph.phrase_at[governor], graph.phrase_at[table.governor[governor]], graph.who_at[governor],
            graph.who_at[rows], graph.source_at[rows],
            verbs, graph.whom_at[graph.row[verbs[:, 1]]], graph.source_at[graph.row[verbs[:, 1]]],
            self._find_nearest(self.speech_verbs, rows, 2, 2),
            main_verbs, graph.source_at[graph.row[main_verbs[:, -2:]]], graph.whom_at[graph.row[main_verbs[:, -1]]],
            self.recent_names[graph.row[self.names].searchsorted(rows)],
            self._find_nearest(self.names, rows, 0, 3),
            np.broadcast_to(self.frequent_names, (len(nodes), 2)),
            previous_noun, self.same_lemma[previous_noun],
            self._find_nearest(self.subjects, rows, 3),
            self._find_nearest(self.sources, rows, 1, 1),
            graph.turn_speakers[table.turn[rows]], graph.turn_speakers[np.maximum(table.turn[rows] - 1, -1)],
            self.quoted_source[table.marked_span[rows]],
        ])  # fmt: skip
        # A mention points forward only to a name, so that a chain of descriptions ends at its first.
        is_forward = (candidates >= nodes[:, None]) & (candidates < graph.mention_count)
        candidates[(is_forward & ~graph.is_absorbing[candidates]) | (candidates == nodes[:, None])] = -1
        is_other_turn = table.turn[graph.row[candidates]] != table.turn[rows, None]
        candidates[is_other_turn & (graph.kind[nodes, None] == Kind.SOURCE)] = -1  # a turn's claims are made within it
        candidates[graph.is_absorbing[nodes] | self.is_weather_subject[nodes]] = -1
        return candidates
