"""Measure names, nouns' roles, who each participant is, and coreference, all from raw text.

    python benchmarks/entities.py DATA MODEL [dev|test]

DATA holds `ancora-es/`, `ud/` and `newsroom/`; a figure whose files are missing is left out.

who          Of verbs' numbered arguments that are dropped subjects, pronouns or descriptions: one is right when its
             entity's name is in its gold chain. AnCora's chains have gaps, so precision reads low.
newsroom     Of active, third-person verbs of speech: how often `who` is a name or a description.

`papeles evaluate NAME.reference.jsonl` scores whole rows and their `score`.
"""

import re
import sys
import warnings
from collections import Counter
from pathlib import Path

import numpy as np

import papeles
from papeles.components.word_classes import is_speech
from papeles.errors import ForeignTextWarning
from papeles.evaluation.entities import iter_statistics
from papeles.events.participants import entities_by_id, participants
from papeles.syntax.frames import get_argument_number
from papeles.syntax.head_rules import find_head_token
from papeles.syntax.trees import get_agreement, get_children

CATALAN_TYPES = {"np0000p": "person", "np0000o": "organization", "np0000l": "location", "np0000a": "other"}


def compute_f1(gold, system):
    return 200 * len(gold & system) / max(len(gold) + len(system), 1)


def split_words(name):
    return frozenset(re.findall(r"[^\W_]+", name.casefold()))


def trim_span(text, start, end):
    inside = [offset for offset in range(start, end) if text[offset].isalnum()] or [start]
    return inside[0], inside[-1]


def collect_noun_arguments(documents):
    return {
        (number, frame.start, argument.role, trim_span(document.text, argument.start, argument.end))
        for number, document in enumerate(documents)
        for frame in document.frames
        for argument in frame.arguments
        if frame.nominal and argument.text
    }


def find_head_names(sentence, phrase):
    """Return the names that head a noun phrase, or stand in apposition to its head."""
    names, result = {name.start: name.text for name in sentence.names}, set()
    for child in (child for group in phrase.children if group.category == "grup.nom" for child in group.children):
        if child.category == "sn":
            result |= find_head_names(sentence, child)
        elif child.category == "n" and (name := names.get(sentence.tokens[child.first - 1].start)):
            result.add(split_words(name))
    return result


def get_mention_kind(sentence, phrase):
    groups = [phrase, *(child for child in phrase.children if child.category == "grup.nom")]
    if any(child.category == "coord" for group in groups for child in group.children) or find_head_names(
        sentence, phrase
    ):
        return None
    head = sentence.tokens[find_head_token(phrase) - 1]
    return "dropped" if head.elliptic else "pronoun" if head.pos == "p" else "description"


def collect_gold_participants(document):
    """Map each verb's offset and argument number to the argument's kind, and the names in its chain."""
    chains, result = {}, {}
    for sentence in document.sentences:
        for node in sentence.tree.walk():
            if node.entity and node.category == "sn":
                chains.setdefault(node.entity, set()).update(find_head_names(sentence, node))
    for sentence in document.sentences:
        nodes = {(node.first, node.last): node for node in sentence.tree.walk() if node.role}
        for frame in (frame for frame in sentence.frames if not frame.nominal):
            for argument in frame.arguments:
                node, slot = nodes.get(argument.span), (frame.start, get_argument_number(argument.role))
                if not node or slot[1] is None or node.function in ("atr", "cpred"):
                    continue
                inner = [
                    n for n in (node.children if node.category == "sp" else [node]) if n.category in ("sn", "relatiu")
                ]
                if inner and (slot not in result or not get_mention_kind(sentence, inner[0])):
                    result[slot] = get_mention_kind(sentence, inner[0]), chains.get(inner[0].entity, set())
    return result


def is_in_chain(name, chain):
    return any(split_words(name) <= gold or gold <= split_words(name) for gold in chain)


def score_participants(pairs):
    counts = Counter()
    for gold, system in pairs:
        entities = entities_by_id(system)
        predicted = {
            (frame.start, get_argument_number(argument.role)): entities[argument.entity].name
            for frame in system.frames
            for argument in frame.arguments
            if argument.entity and entities[argument.entity].name
        }
        for slot, (kind, chain) in collect_gold_participants(gold).items():
            name = predicted.get(slot)
            for group in (kind, "all") if kind else ():
                counts[group, "gold"] += bool(chain)
                counts[group, "predicted"] += bool(name)
                counts[group, "correct"] += bool(name) and is_in_chain(name, chain)
    for group in ("all", "dropped", "pronoun", "description"):
        shares = (100 * counts[group, "correct"] / max(counts[group, whole], 1) for whole in ("predicted", "gold"))
        print("who, {}: precision {:.1f}, recall {:.1f}".format(group, *shares), f"of {counts[group, 'gold']}")


def convert_to_prose(gold):
    """Return a treebank document's text as it would be written, at the same offsets."""
    return re.sub(r'(?<=[.?!")»])\n', " ", gold.text).replace("_", " ")


def score_ancora(nlp, directory):
    gold = list(papeles.read_documents(directory, nouns=True))
    system = list(nlp.pipe(map(convert_to_prose, gold)))
    for [statistics] in iter_statistics(gold, system):
        print(
            *(f"{name} {value:.1f}" for name, value in statistics.compute_scores().items() if name.endswith("f1")),
            sep=", ",
        )
    print(f"nouns' span F1: {compute_f1(collect_noun_arguments(gold), collect_noun_arguments(system)):.1f}")
    pairs = [pair for pair in zip(gold, system, strict=True) if pair[0].entities]
    score_participants(pairs)


def score_catalan_names(nlp, path):
    """The file tags a name's first word with its type, and gives a longer name whole as `MWE`."""
    texts, gold = [], Counter()
    for line in path.read_text("utf-8").splitlines():
        cells = line.split("\t")
        if line.startswith("# text = "):
            texts.append(line.removeprefix("# text = "))
        elif len(cells) == 10 and cells[4] in CATALAN_TYPES:
            whole = re.search(r"MWE=([^|]+)", cells[9])
            gold[len(texts), split_words(whole[1] if whole else cells[1]), CATALAN_TYPES[cells[4]]] += 1
    system = Counter(
        (number, split_words(name.text), name.type)
        for number, document in enumerate(nlp.pipe(texts), 1)
        for sentence in document.sentences
        for name in sentence.names
    )
    print(f"Catalan name F1: {200 * (gold & system).total() / (gold + system).total():.1f}")


def score_newsroom(nlp, path):
    known = []
    for document in nlp.pipe(papeles.read_documents(path)):
        entities = entities_by_id(document)
        for sentence in document.sentences:
            children = get_children(sentence.tokens) if sentence.frames else []
            for frame in (frame for frame in sentence.frames if not frame.nominal and is_speech(frame.lemma)):
                dependents = [sentence.tokens[number - 1] for number in children[frame.token]]
                is_passive = any(
                    t.relation in ("pass", "impers") or (t.relation, t.lemma) == ("v", "ser") for t in dependents
                )
                if not is_passive and (get_agreement(sentence.tokens, children, frame.token) or "0")[0] == "3":
                    known.append((participants(frame, sentence, entities).who or "[")[0] != "[")
    print(f"newsroom, speech verbs with a known who: {100 * np.mean(known):.1f} of {len(known)}")


def main(data, model, split="dev"):
    warnings.simplefilter("ignore", ForeignTextWarning)
    nlp = papeles.load(model)
    for measure, path in (
        (score_ancora, f"ancora-es/{split}"),
        (score_catalan_names, f"ud/ca_ancora-ud-{split}.conllu"),
        (score_newsroom, "newsroom/news.xlsx"),
    ):
        if Path(data, path).exists():
            measure(nlp, Path(data, path))


if __name__ == "__main__":
    main(*sys.argv[1:])
