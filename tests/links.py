"""Build a link model's prediction by hand, so that tests of what follows from it do not depend on a trained model.

A node is named `who:LEMMA`, `whom:LEMMA`, `source:LEMMA`, `speaker:INDEX`, `coordination:WORD`, or by a mention's head
word. A suffix such as `#2` selects the second node of that name.
"""

import numpy as np

from papeles import Argument
from papeles.components.clitics import CLITICS
from papeles.components.linking.candidates import CANDIDATE_COUNT
from papeles.components.linking.graph import Kind, LinkGraph
from papeles.components.linking.resolution import STOP, WRITER, LinkPrediction
from papeles.components.linking.stage import apply_links
from papeles.components.linking.tokens import TokenTable
from papeles.components.sides import get_agent_and_patient
from papeles.document import FACTUALITY_VALUES
from papeles.events.participants import entities_by_id, label
from papeles.syntax.clauses import get_verb_agreement
from papeles.syntax.node import Node, get_content_head
from papeles.syntax.ud.as_ancora import in_ancora_terms

MIN_NAME_PROBABILITY = 0.6
FACTUALITY_COLUMNS = (*FACTUALITY_VALUES, "no event")


def find_node(graph, name):
    name, _, occurrence = name.partition("#")
    kind, _, word = name.rpartition(":")
    if kind == "speaker":
        return int(graph.turn_speakers[int(word)])
    kinds = [Kind[kind.upper()]] if kind else range(Kind.COORDINATION)
    tokens = [graph.table.tokens[row] for row in graph.row[:-1]]
    nodes = [n for n, token in enumerate(tokens) if graph.kind[n] in kinds and word in (token.text, token.lemma)]
    return nodes[int(occurrence or 1) - 1]


def list_default_edges(graph):
    """Point each source slot at the writer, and each who and whom slot at the phrase on its side."""
    edges = {node: {"writer": 1.0} for node in np.flatnonzero(graph.kind == Kind.SOURCE).tolist()}
    for sentence, first_row in zip(graph.table.sentences, graph.table.first_rows, strict=False):
        for frame in sentence.frames:
            relabelled, context = in_ancora_terms(frame, sentence)
            sides = get_agent_and_patient(relabelled, context)
            for slot_at, argument in zip((graph.who_at, graph.whom_at), sides, strict=True):
                if argument and argument.head:
                    row = first_row + get_content_head(Node(context.tokens, argument.head)).number - 1
                    if (target := int(graph.phrase_at[row])) >= 0:
                        edges[int(slot_at[first_row + frame.token - 1])] = {target: 1.0}
    return edges


def get_distribution(value):
    return {value: 1.0} if isinstance(value, str) else value


def build_prediction(graph, edges=None, factuality=None):
    """`edges` maps a node to a node, to `writer`, or to their probabilities, whose remainder is that of stopping.

    `factuality` maps a lemma to a value or to the values' probabilities. The default is `asserted`.
    """
    distributions = list_default_edges(graph)
    for source, targets in (edges or {}).items():
        distributions[find_node(graph, source)] = {
            target if target == "writer" else find_node(graph, target): probability
            for target, probability in get_distribution(targets).items()
        }
    candidates, probabilities = (
        np.full((graph.node_count, CANDIDATE_COUNT), -1),
        np.zeros((graph.node_count, WRITER + 1)),
    )
    for node, distribution in distributions.items():
        for column, (target, probability) in enumerate(distribution.items()):
            if target == "writer":
                probabilities[node, WRITER] = probability
            else:
                candidates[node, column], probabilities[node, column] = target, probability
    probabilities[:, STOP] = 1 - probabilities.sum(1)
    values = [
        get_distribution((factuality or {}).get(f.lemma, "asserted")) for _, f in sorted(graph.table.frames.items())
    ]
    rows = [[distribution.get(name, 0.0) for name in FACTUALITY_COLUMNS] for distribution in values]
    return LinkPrediction(candidates, probabilities, np.reshape(rows, (-1, len(FACTUALITY_COLUMNS))))


def list_implicit_subjects(graph):
    """Give each non-finite verb the subject that it would have, as the parser does."""
    return [
        {
            frame.token: Argument("arg0-agt", score=0.9)
            for frame in sentence.frames
            if not frame.nominal and not get_verb_agreement(Node(tokens, frame.token))
        }
        for sentence, tokens in zip(graph.table.sentences, graph.table.sentence_tokens, strict=True)
    ]


def link_document(document, edges=None, factuality=None):
    graph = LinkGraph(TokenTable(CLITICS(document)))
    prediction = build_prediction(graph, edges, factuality)
    return apply_links(graph, prediction, list_implicit_subjects(graph), MIN_NAME_PROBABILITY)


def get_entity_label(document, entity_id):
    return entity_id and (label(entities_by_id(document)[entity_id]) or "[unknown]")


def get_frame(document, lemma):
    [frame] = [frame for frame in document.frames if frame.lemma == lemma]
    return frame
