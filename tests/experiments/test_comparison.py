"""Paper 1's comparison of two systems, label by label."""

from msgspec.structs import replace

from papeles.experiments.comparison import MIN_TESTED_COUNT, Comparison


def test_only_the_label_that_differs_is_significant(treebank):
    sentence = treebank[3]  # each of its relations occurs once
    tokens = tuple(replace(token, relation="sp") if token.relation == "cc" else token for token in sentence.tokens)
    gold, degraded = [sentence] * MIN_TESTED_COUNT, [replace(sentence, tokens=tokens)] * MIN_TESTED_COUNT
    comparison = Comparison(gold, {"joint": degraded, "disjoint": gold}, "relation")
    rows = {row["label"]: (row["difference"], row["p"]) for row in comparison.compare_by_label()}
    assert rows.pop("cc") == (-100, 0.0001) and set(rows.values()) == {(0, 1)}
    assert list(comparison.count_confusions()) == [{"gold": "cc", "predicted": "sp", "joint": 100, "disjoint": 0}]
