"""The categorical inputs of the link model. Each feature's values have their own rows in one embedding table."""

import numpy as np

from papeles.components.linking.candidates import CANDIDATE_COUNT
from papeles.components.linking.graph import Kind, LinkGraph
from papeles.components.linking.implications import IMPLICATION_COUNT
from papeles.components.linking.tokens import POS, POS_TYPES, RELATIONS, ROLE_COUNT, TAG_VALUES, TYPES
from papeles.jit import kernel_with_cost

_WORD_CLASS_COUNT = 48  # with room for new classes
TOKEN_FEATURE_SIZES = (
    len(POS), len(POS_TYPES), len(RELATIONS), *map(len, TAG_VALUES.values()),
    len(RELATIONS), ROLE_COUNT, len(TYPES), _WORD_CLASS_COUNT, 3, 4, 3, 12, 6, 4, 5,
    *[IMPLICATION_COUNT] * 3,
)  # fmt: skip
PAIR_FEATURE_SIZES = (CANDIDATE_COUNT * 4, len(Kind) ** 2, 23, 11 * 3, 8, 10, 9 * 9, 16, 6, 9 * 5)
NEIGHBOUR_COUNT = 3
_TOKEN_FEATURE_OFFSETS, _PAIR_FEATURE_OFFSETS = (
    np.cumsum([0, *sizes[:-1]]) for sizes in (TOKEN_FEATURE_SIZES, PAIR_FEATURE_SIZES)
)
_KIND_COUNT, _LAST_MENTION_KIND = len(Kind), int(Kind.SPEAKER)
# A node's attributes. The last two are running counts, whose difference says how many lie between two nodes.
(
    _KIND, _ROW, _SENTENCE, _PARAGRAPH, _GOVERNOR, _VERB, _SPAN, _TURN, _AGREEMENT, _PERSON, _LEMMA, _MODIFIER,
    _SUBJECTS, _PEOPLE,
) = range(14)  # fmt: skip


def _build_buckets(bounds: list[int]) -> np.ndarray:
    """Return a table from each value in -limit..limit, shifted to start at 0, to its signed bucket."""
    values = np.arange(-bounds[-1], bounds[-1] + 1)
    return len(bounds) + np.sign(values) * np.searchsorted(bounds, np.abs(values), "right")


_TOKEN_DISTANCES = _build_buckets([1, 2, 3, 4, 6, 9, 14, 24, 48, 100, 300])
_SENTENCE_DISTANCES = _build_buckets([1, 2, 3, 5, 10])
_COUNTS = _build_buckets([1, 2, 3, 5])


def compute_token_features(graph: LinkGraph) -> np.ndarray:
    """Return an array of (tokens, features)."""
    table = graph.table
    mention_counts = np.bincount(graph.root[graph.is_name], minlength=graph.node_count + 1)
    frequency = np.searchsorted([1, 2, 3, 5, 9], mention_counts[graph.root[graph.mention_at]], "right")
    is_first_sentence = table.paragraph != table.paragraph[np.array(table.first_rows)[table.sentence] - 1]
    position = 2 * np.searchsorted([1, 2, 3, 5, 10], table.sentence, "right") + is_first_sentence
    features = [
        *table.tags.T[:3], table.gender, table.number, table.person, *table.tags.T[6:],
        table.function, table.role, table.name_type, table.word_class, table.frame_kind, table.quotation_depth,
        (table.turn >= 0) * (1 + table.is_heading), position, frequency, table.polarity, table.clitic,
        *table.implications,
    ]  # fmt: skip
    return np.array(features, np.int16).T[:-1] + _TOKEN_FEATURE_OFFSETS


def find_neighbours(graph: LinkGraph) -> np.ndarray:
    """Return an array of (tokens, 3): the rows of each token's head, its verb, and the first mention of its name."""
    table = graph.table
    first_mention = np.where(graph.is_name[graph.mention_at], graph.row[graph.root[graph.mention_at]], table.governor)
    return np.column_stack([table.head, table.verb_above, first_mention])[:-1]


class PairFeatures:
    def __init__(self, graph: LinkGraph) -> None:
        table, rows = graph.table, graph.row
        is_mention = graph.mention_at >= 0
        is_modifier = (table.name_type > 0) | (table.pos == POS["a"]) | (table.function == RELATIONS["sp"])
        modifier_rows = np.flatnonzero(is_modifier & (is_mention | (table.pos == POS["a"])))
        modifier = np.full(table.row_count + 1, -1)
        modifier[table.governor[modifier_rows]] = table.lemma[modifier_rows]
        is_coordination, is_speaker = graph.kind == Kind.COORDINATION, graph.kind == Kind.SPEAKER
        agreement = np.where(is_coordination, 2, 3 * table.gender[rows] + table.number[rows]) * ~is_speaker
        columns = [
            graph.kind, rows, table.sentence[rows], table.paragraph[rows], table.governor[rows], table.verb_above[rows],
            table.marked_span[rows], table.turn[rows], agreement, table.person[rows] * ~is_speaker, table.lemma[rows],
            modifier[rows], np.cumsum(is_mention & (table.function == RELATIONS["suj"]))[rows],
            np.cumsum(table.name_type == TYPES["person"])[rows],
        ]  # fmt: skip
        self.attributes = np.array(columns, np.int32).T.copy()

    def compute(self, sources: np.ndarray, columns: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """Return an array of (pairs, features). `columns` says which candidate of its source each target is."""
        return _compute_pair_features(self.attributes, sources, columns, targets, _PAIR_FEATURE_OFFSETS)


@kernel_with_cost(lambda attributes, sources, *_: 60 * len(sources))
def _compute_pair_features(
    attributes: np.ndarray, sources: np.ndarray, columns: np.ndarray, targets: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    features = np.empty((len(sources), len(offsets)), np.int16)
    for pair in range(len(sources)):
        a, b = attributes[sources[pair]], attributes[targets[pair]]
        if a[_SENTENCE] != b[_SENTENCE]:
            tree_relation = 0
        elif b[_GOVERNOR] == a[_ROW]:
            tree_relation = 1
        elif a[_GOVERNOR] == b[_ROW]:
            tree_relation = 2
        elif a[_GOVERNOR] == b[_GOVERNOR]:
            tree_relation = 3
        elif b[_VERB] == a[_ROW] or a[_VERB] == b[_ROW]:
            tree_relation = 4
        else:
            tree_relation = 5 if a[_VERB] == b[_VERB] else 7
        is_quoted = 1 if a[_SPAN] >= 0 else 0
        quotation = is_quoted if a[_SPAN] == b[_SPAN] else 1 + is_quoted + 2 * (b[_SPAN] >= 0)
        same_modifier = 0 if min(a[_MODIFIER], b[_MODIFIER]) < 0 else 1 + (a[_MODIFIER] == b[_MODIFIER])
        sentence_distance = _SENTENCE_DISTANCES[min(max(a[_SENTENCE] - b[_SENTENCE], -10), 10) + 10]
        subjects_between = _COUNTS[min(max(a[_SUBJECTS] - b[_SUBJECTS], -5), 5) + 5]
        row = features[pair]
        row[0] = 4 * columns[pair] + max(a[_KIND] - _LAST_MENTION_KIND, 0)
        row[1] = _KIND_COUNT * a[_KIND] + b[_KIND]
        row[2] = _TOKEN_DISTANCES[min(max(a[_ROW] - b[_ROW], -300), 300) + 300]
        row[3] = 3 * sentence_distance + min(abs(a[_PARAGRAPH] - b[_PARAGRAPH]), 2)
        row[4] = tree_relation
        row[5] = 2 * quotation + (a[_TURN] == b[_TURN])
        row[6] = 9 * a[_AGREEMENT] + b[_AGREEMENT]
        row[7] = 4 * a[_PERSON] + b[_PERSON]
        row[8] = 2 * same_modifier + (a[_LEMMA] == b[_LEMMA])
        row[9] = 5 * subjects_between + min(abs(a[_PEOPLE] - b[_PEOPLE]), 4)
        for feature in range(len(offsets)):
            row[feature] += offsets[feature]
    return features
