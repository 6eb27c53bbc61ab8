"""Precision and recall of `asserted` on the FACT corpus, whose verbs are marked as facts, counterfacts or undefined.

    python benchmarks/factuality.py factuality/fact-train.xml [--half odd|even|all] [--model NAME] [--show]

Documents are numbered from 1. The even ones are for development, and the odd half is the one to report. Only marked
words that get a frame are counted. FACT judges reported speech as its speaker presents it, as papeles does.
"""

import argparse
from collections import Counter
from xml.etree import ElementTree

import papeles

HALVES = {"odd": slice(0, None, 2), "even": slice(1, None, 2), "all": slice(None)}


def iter_labelled_texts(path):
    """Yield each text, which has a sentence a line, with the label at each marked word's offset."""
    for element in ElementTree.parse(path).iter("text"):
        text, labels = double_line_ends(element.text), {}
        for event in element:
            labels[len(text)] = event.get("factuality")
            text += double_line_ends(event.text) + double_line_ends(event.tail)
        yield text, labels


def double_line_ends(lines):
    return (lines or "").replace("\n", "\n\n")


def main(path, half, model, show):
    gold = list(iter_labelled_texts(path))[HALVES[half]]
    documents = papeles.load(model).pipe(text for text, _ in gold)
    counts = Counter()
    for (text, labels), document in zip(gold, documents, strict=True):
        for frame in document.frames:
            if label := labels.get(frame.start):
                counts[label == "F", frame.factuality == "asserted"] += 1
                if show and (label == "F") != (frame.factuality == "asserted"):
                    before = " ".join(text[max(frame.start - 80, 0) : frame.start].split())
                    print(f"{label:2} {frame.factuality:9} {before} [{frame.text}]")
    correct = counts[True, True]
    precision, recall = (100 * correct / (correct + counts[wrong]) for wrong in ((False, True), (True, False)))
    print(f"{len(gold)} documents, {counts.total()} events: precision {precision:.1f}, recall {recall:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("path")
    parser.add_argument("--half", choices=HALVES, default="odd")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--show", action="store_true", help="list the disagreements")
    main(**vars(parser.parse_args()))
