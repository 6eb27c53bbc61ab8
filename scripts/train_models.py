"""Make the built-in models: give the parsers of version 0.2.0 a link model, and teach them Catalan roles.

    python scripts/train_models.py DATA START_DIRECTORY OUTPUT_DIRECTORY

docs/models.md says what the directories must hold, and what each step does.
"""

import logging
import random
import sys
from itertools import batched, cycle, islice
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from corpora import Corpora, is_written, read_corpora
from frozen_parser import CachedExample, FrozenParser, select_linkable_states
from msgspec.structs import replace

from papeles.components.linking.graph import LinkGraph
from papeles.components.linking.tokens import TokenTable
from papeles.document import Document
from papeles.io.references import Reference
from papeles.syntax.ellipsis import remove_elliptic_tokens
from papeles.systems import open_system
from papeles.training.batches import split_document
from papeles.training.calibration import calibrate_links
from papeles.training.link_targets import build_link_example

WINDOW_PIECES = 320
TEACHER_WEIGHT = 2.0


class Stage(NamedTuple):
    epoch_count: int
    learning_rate: float
    chain_share: float  # of the treebanks' documents, in each epoch
    written_copies: int
    is_distilled: bool = False


class Plan(NamedTuple):
    link_width: int
    pair_width: int
    dropout: float
    reference_count: int | None  # the encoder is too slow on a CPU to read every document
    chain_count: int | None
    stages: tuple[Stage, ...]


PLANS = {
    "large": Plan(192, 80, 0.2, 1200, 200, (Stage(3, 4e-3, 0.6, 3), Stage(2, 2.2e-3, 0.6, 2))),
    "fast": Plan(
        112, 48, 0.15, None, None, (Stage(4, 4e-3, 0.3, 2), Stage(1, 3e-3, 0.2, 4), Stage(2, 2.5e-3, 0.2, 2, True))
    ),
}


class Item(NamedTuple):
    document: Document
    reference: Reference | None  # if None, the document's chains are the labels
    states: np.ndarray


def compute_items(parser: FrozenParser, corpora: Corpora, plan: Plan) -> tuple[list[Item], list[Item]]:
    """Return the documents that have reference labels, and those that have chains. Every plan has one order."""
    references = [(part, reference) for document, reference in corpora.references for part in split_document(document)]
    chained = (
        replace(d, sentences=tuple(map(remove_elliptic_tokens, d.sentences))) for d in corpora.treebanks if d.entities
    )
    chains = [(part, None) for document in chained for part in split_document(document)]
    results = []
    for pairs, count in ((references, plan.reference_count), (chains, plan.chain_count)):
        random.Random(0).shuffle(pairs)
        pairs = pairs[:count] + [pair for pair in pairs[count or len(pairs) :] if is_written(pair[0])]
        shards = batched((document for document, _ in pairs), 60, strict=False)
        states = [rows for shard in shards for rows in parser.compute_states(shard)]
        results.append([Item(*pair, rows) for pair, rows in zip(pairs, states, strict=True)])
    return results[0], results[1]


def build_example(item: Item) -> CachedExample:
    return CachedExample(
        build_link_example(item.document, item.reference), select_linkable_states(item.document, item.states)
    )


def add_soft_targets(cached: CachedExample, teacher: FrozenParser, item: Item) -> CachedExample:
    """Add the teacher's probability for every edge, and average its factuality with the labels."""
    graph, labels = LinkGraph(TokenTable(item.document)), cached.example.factuality_targets.astype(np.float32)
    prediction = teacher.predict_links(graph, select_linkable_states(item.document, item.states))
    totals = labels.sum(1, keepdims=True)
    factuality = np.where(
        totals > 0, (prediction.factuality + labels / np.maximum(totals, 1e-6)) / 2, prediction.factuality
    )
    example = cached.example._replace(
        edge_targets=prediction.probabilities.astype(np.float16),
        edge_weights=(TEACHER_WEIGHT * ~graph.is_absorbing[:-1]).astype(np.float32),
        factuality_targets=factuality.astype(np.float16),
        is_soft=np.ones(graph.node_count, bool),
    )
    return cached._replace(example=example)


def train_model(
    start: Path, corpora: Corpora, output: Path, teacher: tuple[FrozenParser, list[Item]] | None = None
) -> tuple[FrozenParser, list[Item]]:
    system, plan = open_system(start), PLANS[output.stem]
    system.file.parts.pop("linker")
    if system.settings.encoder:
        system.file.parts["encoder"]["window_pieces"] = WINDOW_PIECES
    widths = {"link_width": plan.link_width, "pair_width": plan.pair_width, "link_rounds": 2}
    settings = replace(system.settings, name=f"{output.stem}-4", dropout=plan.dropout, **widths)
    parser = FrozenParser(system, settings)
    references, chains = compute_items(parser, corpora, plan)
    examples, chain_examples = [*map(build_example, references)], cycle(map(build_example, chains))
    for stage in plan.stages:
        if stage.is_distilled and teacher:
            items = {(item.document.id, item.document.sentences[0].start): item for item in teacher[1]}
            matches = [items.get((item.document.id, item.document.sentences[0].start)) for item in references]
            pairs = zip(examples, matches, strict=True)
            examples = [add_soft_targets(example, teacher[0], item) if item else example for example, item in pairs]
        copies = [stage.written_copies if is_written(item.document) else 1 for item in references]
        repeated = [example for example, count in zip(examples, copies, strict=True) for _ in range(count)]
        chain_count = round(stage.chain_share * len(chains))
        epochs = [[*repeated, *islice(chain_examples, chain_count)] for _ in range(stage.epoch_count)]
        parser.fit_links(epochs, stage.learning_rate)
    parser.fit_catalan_roles([item.document for item in chains], [item.states for item in chains], 2)
    system.file.manifest.name, system.file.manifest.settings = settings.name, msgspec.to_builtins(settings)
    system.save(output)
    trained = open_system(output)
    calibrate_links(trained, corpora.reference_dev)
    trained.save(output)
    return parser, references


def main(data: Path, start_directory: Path, output_directory: Path) -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    corpora = read_corpora(data)
    teacher = train_model(start_directory / "large.papeles", corpora, output_directory / "large.papeles")
    train_model(start_directory / "fast.papeles", corpora, output_directory / "fast.papeles", teacher)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
