"""The token table, the graph's nodes and their candidates."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from links import find_node
from trees import build_document

from papeles.components.linking.candidates import CANDIDATE_COUNT, CandidateFinder
from papeles.components.linking.graph import Kind, LinkGraph
from papeles.components.linking.tokens import TokenTable, _find_nearest_ancestors

FILLER = "El/D/2/spec tren/N/3/suj llegó=llegar/V/0/sentence"


def build_graph(*trees, **options):
    return LinkGraph(TokenTable(build_document(*trees, **options)))


def find_all_candidates(graph):
    return CandidateFinder(graph).find_candidates(np.arange(graph.node_count))


@given(st.integers(0, 2**32 - 1), st.integers(1, 40))
def test_nearest_ancestors_match_a_loop(seed, row_count):
    rng = np.random.default_rng(seed)
    order, heads, is_candidate = rng.permutation(row_count), np.full(row_count + 1, -1), rng.random(row_count + 1) < 0.3
    for index in range(1, row_count):
        heads[order[index]] = order[rng.integers(max(index - 3, 0), index)] if rng.random() < 0.9 else -1
    expected = []
    for ancestor in heads:
        while ancestor >= 0 and not is_candidate[ancestor]:
            ancestor = heads[ancestor]
        expected.append(ancestor)
    assert _find_nearest_ancestors(heads, is_candidate).tolist() == expected


def test_nodes_are_mentions_in_text_order_and_then_slots():
    graph = build_graph(
        "Gil/PER/4/suj se/p0000000/4/morfema.pronominal le/pp3csd00/4/ci llevó/V/0/sentence su/dp3cs0/6/spec pan/N/4/cd"
    )
    nodes = [(Kind(graph.kind[n]).name, graph.table.tokens[graph.row[n]].text) for n in range(graph.node_count)]
    mentions = [("NAME", "Gil"), ("PRONOUN", "le"), ("POSSESSIVE", "su"), ("NOUN", "pan")]
    assert nodes == [*mentions, ("WHO", "llevó"), ("WHOM", "llevó"), ("SOURCE", "llevó")]


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ("Gil/PER/0/sentence ,/F/1/f Paz/PER/1/sn y/C/1/coord Sol/PER/1/sn", [["Gil", "Paz", "Sol"]]),
        ("a/S/0/sentence Gil/PER/1/sn y/C/1/coord a/S/1/sp Paz/PER/4/sn", [["Gil", "Paz"]]),
        ("juez/N/0/sentence Gil/PER/1/sn y/C/1/coord hija/N/1/sn", [["juez", "hija"]]),
        ("juez/N/0/sentence ,/F/3/f Gil/PER/1/sn ,/F/3/f y/C/1/coord hija/N/1/sn", [["juez", "hija"]]),
        ("Gil/PER/2/suj entró/V/0/sentence y/C/2/coord robó/V/2/S", []),
    ],
)
def test_coordinations_have_their_conjuncts_as_members(tree, expected):
    graph = build_graph(tree)
    assert [[graph.table.tokens[graph.row[n]].text for n in nodes] for nodes in graph.members.values()] == expected


def test_forms_of_a_name_share_a_root():
    graph = build_graph(
        "Convergència/ORG/0/sentence (/F/3/f CDC/ORG/1/sn )/F/3/f",
        "Marta_Ribas/PER/0/sentence",
        "Ribas/PER/0/sentence",
        "Gil/PER/0/sentence",
    )
    assert graph.root[:-1].tolist() == [0, 0, 2, 2, 4]


def test_turns_with_one_office_share_a_root_unless_anonymous():
    headings = ["JUEZ", "PREGUNTA"] * 2
    graph = build_graph(*(f"{word}/N/0/sentence :/F/1/f Sí/rg/1/cc" for word in headings), separator="\n")
    assert graph.mention_count == 0 and graph.root[graph.turn_speakers[:-1]].tolist() == [0, 1, 0, 3]


@pytest.mark.parametrize("sentence_count", [1, 50])
def test_each_node_has_a_fixed_number_of_candidates(sentence_count):
    graph = build_graph("Gil/PER/2/suj habló/V/0/sentence", *[FILLER] * sentence_count)
    candidates = find_all_candidates(graph)
    assert candidates.shape == (graph.node_count, CANDIDATE_COUNT)
    assert (candidates != np.arange(graph.node_count)[:, None]).all() and (
        candidates[find_node(graph, "Gil")] < 0
    ).all()


def test_a_name_from_pages_earlier_is_a_candidate():
    others = [f"{name}/PER/2/suj habló/V/0/sentence" for name in ["Paz", "Sol"] * 20]
    graph = build_graph("Gil/PER/2/suj habló/V/0/sentence", *others, *[FILLER] * 300, "Huyó=huir/V/0/sentence")
    assert find_node(graph, "Gil") in find_all_candidates(graph)[find_node(graph, "who:huir")]


def test_a_mention_points_forward_to_a_name_but_not_to_a_noun():
    graph = build_graph("juez/N/2/suj dio/V/0/sentence pan/N/2/cd a/S/2/ci Gil/PER/4/sn")
    candidates = find_all_candidates(graph)
    judge, bread, name = (find_node(graph, word) for word in ("juez", "pan", "Gil"))
    assert name in candidates[judge] and bread not in candidates[judge] and judge in candidates[bread]
