"""Measure verb lemmas: the share of verbs' frames whose lemma is no verb, and the paradigms against full lexicons.

python benchmarks/verb_lemmas.py frames MODERN_DIRECTORY [--model fast] [--lines 400]
python benchmarks/verb_lemmas.py paradigms LEXICON_DIRECTORY
python benchmarks/verb_lemmas.py treebank TREEBANK_DIRECTORY [--model fast]
"""

import argparse
import re
from collections import Counter, defaultdict
from pathlib import Path

import papeles
from papeles.text.paradigms import LANGUAGES, analyse, conjugate, load_verbs

HELD_OUT_INTERVAL = 10  # lines whose number is a multiple of this were not trained on
SAMPLE_INTERVAL = 50  # every 50th form is analysed


def score_frames(options: argparse.Namespace) -> None:
    nlp = papeles.load(options.model)
    for language in LANGUAGES:
        lines = []
        for path in sorted(options.directory.glob(f"*.{language}.txt")):
            unseen = path.read_text("utf-8").splitlines()[::HELD_OUT_INTERVAL]
            lines += unseen[:: max(1, len(unseen) // options.lines)]
        frames = [
            (frame.text, frame.lemma, sentence.language)
            for document in nlp.pipe(lines)
            for sentence in document.sentences
            for frame in sentence.frames
            if not frame.nominal
        ]
        # A Catalan file may quote Spanish, so each frame is scored in its sentence's language.
        wrong = Counter(
            f"{text}>{lemma}"
            for text, lemma, frame_language in frames
            if lemma.partition("_")[0] not in load_verbs(frame_language).infinitives
        )
        print(f"{language}: {wrong.total() / len(frames):.2%} of {len(frames)} frames have no listed verb")
        print(*(pair for pair, _ in wrong.most_common(60)))


def score_paradigms(options: argparse.Namespace) -> None:
    for language in LANGUAGES:
        listed = defaultdict(set)
        for line in (options.directory / f"verbs.{language}.txt").read_text("utf-8").splitlines():
            form, lemma, _ = line.split()
            listed[lemma].add(form)
        generated = {(form.text, lemma) for lemma in listed for form in conjugate(lemma, language)}
        pairs = {(form, lemma) for lemma, forms in listed.items() for form in forms}
        sample = sorted(pairs)[::SAMPLE_INTERVAL]
        match_count = sum(lemma in dict(analyse(form, language)) for form, lemma in sample)
        shared = len(generated & pairs)
        print(f"{language}: precision {shared / len(generated):.1%}, recall {shared / len(pairs):.1%}", end=", ")
        print(f"analysis {match_count / len(sample):.1%}")


def score_treebank(options: argparse.Namespace) -> None:
    """Score the verbs that raw text yields as one token. `atreverse` counts as `atrever`."""
    gold = list(papeles.read(options.directory))
    pronominal = re.compile(r"(?<=[aeiu]r)-?se$")
    is_correct: Counter[bool] = Counter()
    for sentence, document in zip(gold, papeles.load(options.model).pipe(s.text for s in gold), strict=True):
        lemmas = {(t.start, t.end): t.lemma for s in document.sentences for t in s.tokens}
        for token in sentence.tokens:
            if token.pos == "v" and (lemma := lemmas.get((token.start - sentence.start, token.end - sentence.start))):
                is_correct[pronominal.sub("", lemma) == pronominal.sub("", token.lemma)] += 1
    print(f"{is_correct[True] / is_correct.total():.2%} of {is_correct.total()} verbs have the treebank's lemma")


if __name__ == "__main__":
    measures = {
        measure.__name__.removeprefix("score_"): measure for measure in (score_frames, score_paradigms, score_treebank)
    }
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--lines", type=int, default=400, help="roughly how many to take from each file")
    arguments = parser.parse_args()
    measures[arguments.measure](arguments)
