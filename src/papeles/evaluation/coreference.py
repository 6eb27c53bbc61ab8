"""MUC, B³, CEAF-e and their mean, as Pradhan et al. (2014) define them for predicted mentions."""

from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from papeles.evaluation.measures import Totals, compute_f1, compute_percentage

type Chains = Sequence[Collection[Hashable]]  # the chains of one side are disjoint

MEASURES = ("muc", "b_cubed", "ceaf_e")


def count_matches(gold: Chains, system: Chains) -> dict[str, float]:
    """Return one document's numerators and denominators, which add up over a corpus."""
    gold_chain = {mention: index for index, chain in enumerate(gold) for mention in chain}
    shared = Counter(
        (gold_chain[mention], index) for index, chain in enumerate(system) for mention in chain if mention in gold_chain
    )
    counts: dict[str, float] = {}
    similarity = _compute_best_matching(
        {pair: 2 * count / (len(gold[pair[0]]) + len(system[pair[1]])) for pair, count in shared.items()}
    )
    for side_index, (side, chains) in enumerate((("gold", gold), ("system", system))):
        mentions = sum(map(len, chains))
        counts |= {
            f"muc_{side}_correct": shared.total() - len(shared),
            f"muc_{side}": mentions - len(chains),
            f"b_cubed_{side}_correct": sum(n * n / len(chains[pair[side_index]]) for pair, n in shared.items()),
            f"b_cubed_{side}": mentions,
            f"ceaf_e_{side}_correct": similarity,
            f"ceaf_e_{side}": len(chains),
        }
    return counts


def _compute_best_matching(similarity: Mapping[tuple[int, int], float]) -> float:
    """Return the weight of a maximum bipartite matching. Each row has a dummy column, so it can stay unmatched."""
    if not similarity:
        return 0.0
    rows, columns = np.array(list(similarity)).T
    dummy = np.arange(rows.max() + 1)
    weights = np.concatenate([list(similarity.values()), np.zeros(len(dummy))]) + 1  # a zero would be no edge
    graph = csr_array((weights, (np.concatenate([rows, dummy]), np.concatenate([columns, dummy + columns.max() + 1]))))
    pairs = zip(*(side.tolist() for side in min_weight_full_bipartite_matching(graph, maximize=True)), strict=True)
    return sum(similarity.get(pair, 0.0) for pair in pairs)


def compute_scores(totals: Mapping[str, Totals]) -> dict[str, Totals]:
    scores: dict[str, Totals] = {}
    for name in MEASURES:
        sides = f"{name}_system", f"{name}_gold"
        scores |= compute_f1(name, *(compute_percentage(totals[f"{side}_correct"], totals[side]) for side in sides))
    return scores | {"conll_f1": sum(scores[f"{name}_f1"] for name in MEASURES) / len(MEASURES)}
