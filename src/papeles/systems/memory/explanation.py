"""Why a `memory` model chose an arc: the neighbours that voted, and the constraints satisfied or violated."""

from typing import Any

import numpy as np

from papeles.document import Sentence
from papeles.syntax.node import Node
from papeles.systems.memory.classifiers import DIRECTIONS, LEFT, NONE, RIGHT, TO_ROOT, format_label
from papeles.systems.memory.constraints import Constraints
from papeles.systems.memory.features import TokenColumns, extract_pair_features
from papeles.systems.memory.system import MemorySystem, select_tags


def _format_training_pair(system: MemorySystem, instance: int) -> str:
    """Return a training pair's sentence, with its dependent in [brackets] and its head in {braces}."""
    corpus = system.corpus
    dependent, head = corpus.pairs[:, instance]
    start, end = corpus.columns.bounds[np.searchsorted(corpus.columns.bounds, dependent, side="right") - 1 :][:2]
    words = {index: corpus.symbols[corpus.columns.words[index]] for index in range(start, end)}
    return " ".join(
        f"[{word}]" if index == dependent else f"{{{word}}}" if index == head else word for index, word in words.items()
    )


def _list_neighbours(system: MemorySystem, sentence: Sentence, number: int, head: int) -> list[dict[str, Any]]:
    if head and abs(head - number) > system.settings.max_distance:
        return []
    columns = TokenColumns.from_sentences([select_tags(sentence, system.settings)], system.symbols)
    row = extract_pair_features(columns, np.array([number - 1]), np.array([head - 1]))
    return [
        {
            "label": format_label(system.corpus.labels[n.label]),
            "distance": round(n.distance, 6),
            "vote": round(n.vote, 6),
            "sentence": _format_training_pair(system, n.row),
        }
        for n in system.classifiers["dep"].neighbours(row)[0]
    ]


def _list_constraints(system: MemorySystem, constraints: Constraints, node: Node) -> list[dict[str, Any]]:
    names, number, head = ["ROOT", *(token.text for token in node.tokens)], node.number, node.token.head or 0
    labels, rows = system.corpus.labels, []
    for other in np.flatnonzero(constraints.winners[:, number] != NONE):
        description = f"{format_label(labels[constraints.winners[other, number]])} of {names[other]} ({other})"
        rows.append(("C_dep", description, constraints.weights[other, number], other == head))
    direction = TO_ROOT if head == 0 else LEFT if head < number else RIGHT
    rows += [
        ("C_dir", f"head is {name}", weight, index == direction)
        for index, (name, weight) in enumerate(zip(DIRECTIONS, constraints.directions[number], strict=True))
        if weight
    ]
    present = {constraints.winners[head, n] for n, token in enumerate(node.tokens, 1) if token.head == head}
    rows += [
        ("C_mod", f"{names[head]} has a {format_label(labels[label])}", weight, label in present)
        for label, weight in constraints.modifiers[head].items()
    ]
    return [
        {"kind": kind, "constraint": description, "weight": round(float(weight), 4), "satisfied": bool(satisfied)}
        for kind, description, weight, satisfied in rows
    ]


def explain_arcs(system: MemorySystem, sentence: Sentence, numbers: list[int]) -> list[dict[str, Any]]:
    """Explain the arcs into the given tokens. A role on the tree is part of its arc's label."""
    [constraints] = system.predict_constraints([sentence])
    [parsed] = system.decode_constraints([sentence], [constraints])
    reports = []
    for number in numbers:
        node = Node(parsed.tokens, number)
        head = node.token.head or 0
        reports.append({
            "token": number,
            "text": node.text,
            "head": head,
            "head_text": node.head.text if node.head else "ROOT",
            "label": format_label(system.corpus.labels[constraints.labels[head, number]]),
            "licensed": bool(constraints.winners[head, number] != NONE),
            "constraints": _list_constraints(system, constraints, node),
            "neighbours": _list_neighbours(system, sentence, number, head),
        })  # fmt: skip
    return reports
