from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from papeles.evaluation import coreference


def score_chains(gold, system):
    return coreference.compute_scores(coreference.count_matches(gold, system))


def test_the_worked_example_of_pradhan_and_others():
    scores = score_chains(["abc", "defg"], ["ab", "cd", "fghi"])
    expected = {
        "muc_recall": 40, "muc_precision": 40, "b_cubed_recall": 41.67, "b_cubed_precision": 50,
        "ceaf_e_recall": 65, "ceaf_e_precision": 43.33,
    }  # fmt: skip
    assert {name: scores[name] for name in expected} == pytest.approx(expected, abs=0.01)
    assert scores["conll_f1"] == pytest.approx((40 + 45.45 + 52) / 3, abs=0.01)


def compute_reference_recalls(key, response):
    def find_chain(mention):
        return next((chain for chain in response if mention in chain), frozenset())

    parts = [len({find_chain(mention) or mention for mention in chain}) for chain in key]
    padded = [*response, *[frozenset()] * (len(key) - len(response))]
    pairings = (zip(key, order, strict=True) for order in permutations(padded, len(key)))
    return {
        "muc": (sum(map(len, key)) - sum(parts)) / max(sum(len(chain) - 1 for chain in key), 1),
        "b_cubed": sum(len(chain & find_chain(m)) / len(chain) for chain in key for m in chain) / sum(map(len, key)),
        "ceaf_e": max(sum(2 * len(a & b) / (len(a) + len(b)) for a, b in pairs) for pairs in pairings) / len(key),
    }


partitions = st.dictionaries(st.integers(0, 11), st.integers(0, 4), min_size=1).map(
    lambda chain: [frozenset(m for m in chain if chain[m] == label) for label in sorted(set(chain.values()))]
)


@given(partitions, partitions)
def test_each_measure_equals_its_definition(gold, system):
    scores = score_chains(gold, system)
    for side, pair in (("recall", (gold, system)), ("precision", (system, gold))):
        for name, expected in compute_reference_recalls(*pair).items():
            assert scores[f"{name}_{side}"] == pytest.approx(100 * expected)


def test_empty_response_scores_zero():
    assert score_chains(["ab"], [])["conll_f1"] == 0


def build_treebank(second_type, *chains):
    sentences = [
        f"""<sentence><sn func="suj" arg="arg0" tem="agt" entity="{chain}">
        <grup.nom><n wd="{name}" ne="{kind}"/></grup.nom></sn>
        <grup.verb><v wd="habló" lss="D21"/></grup.verb></sentence>"""
        for name, kind, chain in zip("ABCD", ["person", second_type, "person", "person"], chains, strict=True)
    ]
    return f'<article lng="es">{"".join(sentences)}</article>'


def test_evaluate_scores_names_and_coreference(cli, evaluate, write):
    gold, system = (
        write("a.xml", build_treebank("person", *"xxyy")),
        write("b.xml", build_treebank("location", *"xxyz")),
    )
    report = evaluate(gold, system, "--against", gold)
    assert (report["name_f1"], report["muc_recall"], report["muc_precision"]) == (75, 50, 100)
    assert (report["conll_f1"], report["against"]["conll_f1"]["other"]) == (66.67, 100)
    assert "Coreference" in cli("evaluate", gold, system).out
