"""Train the converter from AnCora's scheme to Universal Dependencies, on sentences that are annotated in both.

    python benchmarks/train_ud_converter.py --treebanks ancora-es/train ancora-ca/train.jsonl \\
        --ud es_ancora-ud-train.conllu ca_ancora-ud-train.conllu

A treebank's sentence is used if one of the UD files has a sentence with the same characters. It needs the `train`
extra, and takes about six minutes on one core.
"""

import argparse
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import accumulate, batched, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

import papeles
from papeles import Sentence, Token
from papeles.syntax.node import Pos
from papeles.syntax.ud import features
from papeles.syntax.ud.converter import FORM, LABEL_GROUPS, LOWERCASE_FORM, SOURCE_LEMMA, WEIGHTS_PATH
from papeles.syntax.ud.network import SOURCE_LAYERS, Network
from papeles.syntax.ud.trees import apply_lemma_rule
from papeles.syntax.ud.words import Word, split_tokens

EMBEDDING_WIDTH, STATE_WIDTH, MESSAGE_WIDTH = 16, 64, 32
BATCH_WORDS, LEARNING_RATE, WEIGHT_DECAY = 600, 5e-3, 0.05
MIN_FEATURE_COUNT, MIN_LEXICAL_COUNT, MIN_LABEL_COUNT = 3, 8, 8
DROPOUT = {"form": 0.1, "lemma": 0.1, "suffix": 0.05, "shape": 0.05, "language": 0.1}  # rates of becoming unknown
CLOSED_CLASSES = ("PRON", "DET", "ADP")
IGNORED = -100  # PyTorch's index for a target that has no loss


class Example(NamedTuple):
    """`heads` and `labels` have an item for each word of `tree`: IGNORED and None where UD splits it differently."""

    tree: features.SourceTree
    heads: list[int]
    labels: list[tuple[str | None, str, str | None, tuple[str, ...]] | None]  # in the order of LABEL_GROUPS


def remove_spaces(text: str) -> str:
    return "".join(text.replace("_", "").split())


def compute_spans(sentence: Sentence, words: Sequence[Word | Token]) -> list[tuple[int, int]]:
    """Return each word's offsets among the sentence's characters, not counting spaces and underscores."""
    offsets = list(accumulate((c != "_" and not c.isspace() for c in sentence.text), initial=0))
    return [(offsets[word.start - sentence.start], offsets[word.end - sentence.start]) for word in words]


def choose_lemma_rule(source: Token, word: Word, target: Token) -> str | None:
    """Return a rule that gives the lemma of `target`. For a name or a mark, the form is tried first."""
    rules = [SOURCE_LEMMA, LOWERCASE_FORM, FORM]
    if source.pos == Pos.PUNCTUATION or source.feats.get("postype") == "proper":
        rules.reverse()
    literal = target.lemma if target.pos in CLOSED_CLASSES else None
    return next((rule for rule in rules if apply_lemma_rule(rule, source, word) == target.lemma), literal)


def align_sentence(source: Sentence, target: Sentence) -> Example:
    words = split_tokens(source.tokens, underscores_are_spaces=True)
    numbered_words = [(number, word) for number, token_words in words.items() for word in token_words]
    spans, target_spans = (
        compute_spans(source, [word for _, word in numbered_words]),
        compute_spans(target, target.tokens),
    )
    indexes = {span: index for index, span in enumerate(spans, 1)}
    head_indexes = [0, *(indexes.get(span, IGNORED) for span in target_spans)]
    targets = dict(zip(target_spans, target.tokens, strict=True))
    example = Example(features.build_source_tree(source, words), [IGNORED], [None])
    for (number, word), span in zip(numbered_words, spans, strict=True):
        token = targets.get(span)
        head = head_indexes[token.head] if token else IGNORED
        example.heads.append(head)
        if not token:
            example.labels.append(None)
            continue
        rule = choose_lemma_rule(source.tokens[number - 1], word, token)
        feats = tuple(str(token.feats).split("|")) if token.feats else ()
        example.labels.append((token.relation if head > 0 else None, token.pos, rule, feats))
    return example


def read_examples(treebanks: Sequence[Path], ud_files: Sequence[Path]) -> list[Example]:
    targets = {remove_spaces(sentence.text): sentence for path in ud_files for sentence in papeles.read(path)}
    sources = (sentence for path in treebanks for sentence in papeles.read(path))
    return [align_sentence(s, target) for s in sources if (target := targets.get(remove_spaces(s.text)))]


def build_vocabularies(examples: Sequence[Example]) -> dict[str, list[str]]:
    counts = Counter(
        feature for example in examples for key in example.tree.keys for feature in features.describe_word(key)
    )
    vocabulary = [
        feature
        for feature, count in counts.items()
        if count >= (MIN_LEXICAL_COUNT if feature.startswith(("form", "lemma")) else MIN_FEATURE_COUNT)
    ]
    vocabularies = {"vocabulary": sorted(vocabulary)}
    *columns, feats = zip(*(row for example in examples for row in example.labels if row), strict=True)
    for group, column in zip(LABEL_GROUPS, [*columns, [item for items in feats for item in items]], strict=True):
        frequent = (label for label, count in Counter(column).items() if label and count >= MIN_LABEL_COUNT)
        vocabularies[group] = sorted(
            frequent, key=lambda label: (label.partition("=")[0].lower(), label)
        )  # as FEATS is
    return vocabularies


def encode_examples(examples: Sequence[Example], vocabularies: dict[str, list[str]]) -> Iterator[dict[str, np.ndarray]]:
    feature_ids = {feature: index for index, feature in enumerate(vocabularies["vocabulary"], 1)}
    *label_ids, feat_ids = ({label: n for n, label in enumerate(vocabularies[group])} for group in LABEL_GROUPS)
    for tree, heads, labels in examples:
        classes, flags = np.full((len(heads), len(label_ids)), IGNORED), np.zeros((len(heads), len(feat_ids)), bool)
        for index, row in enumerate(labels):
            if row:
                classes[index] = [ids.get(label, IGNORED) for ids, label in zip(label_ids, row, strict=False)]
                flags[index, [feat_ids[item] for item in row[-1] if item in feat_ids]] = True
        yield {
            "feature_ids": np.array(
                [[feature_ids.get(f, 0) for f in row] for row in map(features.describe_word, tree.keys)], np.int32
            ),
            "neighbors": features.find_neighbors(tree.heads, tree.is_phrase).astype(np.int16),
            "pair_types": features.classify_pairs(tree.heads, tree.is_phrase).astype(np.uint8),
            "heads": np.array(heads),
            "classes": classes,
            "flags": flags,
        }


def initialize_weights(vocabularies: dict[str, list[str]]) -> dict[str, torch.Tensor]:
    shapes = {
        "input": (len(features.FEATURE_NAMES) * EMBEDDING_WIDTH, STATE_WIDTH),
        "arcs": (STATE_WIDTH, 2 * features.PAIR_TYPE_COUNT + STATE_WIDTH),
        "output": (STATE_WIDTH, sum(len(vocabularies[group]) for group in LABEL_GROUPS)),
    }
    weights = {
        "embeddings": 0.3 * torch.randn(len(vocabularies["vocabulary"]) + 1, EMBEDDING_WIDTH),
        "paths": torch.zeros(features.PATH_TYPE_COUNT, STATE_WIDTH),
    }
    for name, neighbor_count in {**dict.fromkeys(SOURCE_LAYERS, features.NEIGHBOR_COUNT), "target": 1}.items():
        shapes[name] = (STATE_WIDTH + (neighbor_count + 1) * MESSAGE_WIDTH, STATE_WIDTH)
        weights[f"{name}.message"] = torch.randn(STATE_WIDTH, MESSAGE_WIDTH) / STATE_WIDTH**0.5
    for name, shape in shapes.items():
        scale = 0.0 if name == "arcs" else 0.7 / shape[0] ** 0.5
        weights[name], weights[f"{name}.bias"] = scale * torch.randn(shape), torch.zeros(shape[1])
    return {name: tensor.requires_grad_() for name, tensor in weights.items()}


def make_batches(encoded: list[dict[str, np.ndarray]]) -> list[tuple[dict[str, np.ndarray], ...]]:
    """Shuffle the sentences into batches of one length each, so that none needs padding."""
    shuffled = sorted(random.sample(encoded, len(encoded)), key=lambda arrays: len(arrays["heads"]))
    groups = groupby(shuffled, lambda arrays: len(arrays["heads"]))
    batches = [b for size, group in groups for b in batched(group, max(BATCH_WORDS // size, 1), strict=False)]
    return random.sample(batches, len(batches))


def sum_children(messages: torch.Tensor, heads: torch.Tensor) -> torch.Tensor:
    return torch.zeros_like(messages).index_add(0, heads, messages)


def compute_loss(network: Network, batch: Sequence[dict[str, np.ndarray]], group_sizes: list[int]) -> torch.Tensor:
    arrays = {name: torch.from_numpy(np.stack([item[name] for item in batch])).long() for name in batch[0]}
    heads, pair_types, classes = arrays["heads"], arrays["pair_types"], arrays["classes"].flatten(0, 1)
    size, feature_ids = heads.shape[1], arrays["feature_ids"].flatten(0, 1)
    offsets = size * torch.arange(len(batch))[:, None]
    is_kept = torch.rand(feature_ids.shape) >= torch.tensor([DROPOUT.get(name, 0) for name in features.FEATURE_NAMES])
    states, arc_inputs = network.encode(feature_ids * is_kept, (arrays["neighbors"] + offsets[..., None]).flatten(0, 1))
    arc_scores = network.score_arcs(states, arc_inputs, pair_types)
    loss = cross_entropy(arc_scores.flatten(0, 1), heads.flatten(), reduction="sum")

    heads = heads.clamp(min=0)
    path_types = pair_types[:, 0].gather(2, heads[..., None]).flatten()
    scores = network.score_labels(states, (heads + offsets).flatten(), path_types)
    *class_scores, flag_scores = scores.split(group_sizes, dim=1)
    for group_scores, targets in zip(class_scores, classes.T, strict=True):
        loss = loss + cross_entropy(group_scores, targets, reduction="sum")
    is_aligned = (classes[:, LABEL_GROUPS.index("tags"), None] != IGNORED).float()
    flags = arrays["flags"].flatten(0, 1).float()
    return (loss + binary_cross_entropy_with_logits(flag_scores, flags, is_aligned, reduction="sum")) / BATCH_WORDS


def train(
    encoded: list[dict[str, np.ndarray]], vocabularies: dict[str, list[str]], epochs: int
) -> dict[str, np.ndarray]:
    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    weights = initialize_weights(vocabularies)
    network = Network(weights, torch, sum_children, torch.relu)
    group_sizes = [len(vocabularies[group]) for group in LABEL_GROUPS]
    optimizer = torch.optim.AdamW(weights.values(), LEARNING_RATE, (0.9, 0.99), weight_decay=WEIGHT_DECAY, fused=True)
    step_count = epochs * len(make_batches(encoded))
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: min((step + 1) / 100, 1 - step / step_count))
    for epoch in range(1, epochs + 1):
        losses = []
        for batch in make_batches(encoded):
            loss = compute_loss(network, batch, group_sizes)
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            losses.append(loss.item())
        print(f"epoch {epoch}: loss {np.mean(losses):.4f}", flush=True)
    return {name: tensor.detach().numpy().astype(np.float16) for name, tensor in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--treebanks", nargs="+", type=Path, required=True, help="trees in AnCora's scheme")
    parser.add_argument("--ud", nargs="+", type=Path, required=True, help="the same sentences in UD")
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--output", type=Path, default=WEIGHTS_PATH)
    options = parser.parse_args()
    examples = read_examples(options.treebanks, options.ud)
    print(f"{len(examples)} sentences, {sum(len(example.heads) - 1 for example in examples)} words", flush=True)
    vocabularies = build_vocabularies(examples)
    weights = train(list(encode_examples(examples, vocabularies)), vocabularies, options.epochs)
    np.savez_compressed(options.output, allow_pickle=False, **weights, **vocabularies)


if __name__ == "__main__":
    main()
