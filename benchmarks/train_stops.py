"""Learn which stops end a sentence, or score the result.

python benchmarks/train_stops.py train --treebanks ancora-es/train cess-ca/train --prose modern
python benchmarks/train_stops.py score --treebanks ancora-es/dev cess-ca/dev

The treebanks have few abbreviations, so some of their words are abbreviated at random. Prose, a paragraph a line, gives
the lines whose stops are unambiguous; every tenth line is held out.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import accumulate
from pathlib import Path

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

import papeles
from papeles.errors import FormatError
from papeles.text.paradigms import strip_accents
from papeles.text.sentences import split_sentences
from papeles.text.stops import MAX_SHORT_WORD_LENGTH, MODEL_PATH, StopModel, find_stops
from papeles.text.words import tokenize

CREDIT = "Learned by benchmarks/train_stops.py from the corpora that docs/text.md credits."
HELD_OUT, LINES_PER_FILE, SENTENCES_PER_TEXT = 10, 5000, 8
STYLES: dict[str, Callable[[str], str]] = {"clean": str, "lower case": str.lower, "capitals": str.upper}
# Nouns that a letter may follow, and abbreviations that may end a sentence as well as stand inside one.
NOUNS_BEFORE_A_LETTER = (
    "plan pla grupo grup serie sèrie tipo tipus clase anexo annex vitamina hepatitis letra lletra zona caja".split()
)
FINAL_ABBREVIATIONS = [
    "EE. UU.",
    "EE.UU.",
    "CC.OO.",
    "S.A.",
    "S.L.",
    "etc.",
    "5 p. m.",
    "9 a.m.",
    "etc.",
    "Ud.",
    "Inc.",
    "Jr.",
    "300 a. C.",
]
_UNDOTTED = re.compile(rf"(?<![\w.·'’-])[^\W\d_]{{2,{MAX_SHORT_WORD_LENGTH}}}(?=[ ,;:?!])")
_BEFORE_A_LABEL = re.compile(r"(?<= )[^\W\d]{5,}(?= (?:del? [A-Z]|\d))")
_BEFORE_A_NAME = re.compile(r"(?<= )[^\W\d]{5,}(?= [A-Z])")
_ANY_WORD = re.compile(r"(?<= )[^\W\d]{6,}(?= )")
_FIRST_NAME = re.compile(r"(?<![\w.])([A-Z])[a-zà-ú]{3,}(?= [A-Z][a-zà-ú]+)(?<!^\w{4})(?<!^\w{5})")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-zà-ú]{3,}(?=,| [a-z])")
_FIRST_WORD = re.compile(r"(?:^|[a-z]{4}\. )([A-ZÀ-Ú][a-zà-ú]+)[ ,]")
_LAST_WORD = re.compile(r"\w+\.$")

Text = list[str]  # sentences


def iter_treebank_texts(directory: Path) -> Iterator[Text]:
    for path in sorted(path for path in directory.rglob("*") if path.is_file()):
        try:
            yield [sentence.text for sentence in papeles.read(path)]
        except FormatError as error:  # CESS-Cat has a few broken files
            print(error)


def build_word_lists(lines: list[str]) -> StopModel:
    counts = Counter(word for line in lines for word in _UNDOTTED.findall(line))
    common = {word for word, n in counts.items() if word.islower() and n >= max(3, counts[word.title()] / 8)}
    names = {word.lower() for word, n in counts.items() if n >= 3} - common
    first = Counter(word.lower() for line in lines for word in _FIRST_WORD.findall(line))
    inside = Counter(word.lower() for line in lines for word in _NAME.findall(line))
    openers = {word for word, n in first.items() if n >= max(8, 2 * inside[word]) and (len(word) > 3 or word in common)}
    common, openers = ({*words, *map(strip_accents, words)} for words in (common, openers))
    return StopModel(frozenset(common), frozenset(names), frozenset(openers), {})


def split_unambiguous_line(line: str, model: StopModel) -> Text:
    """Split a line of edited prose by its capitals, or return nothing if a stop is ambiguous."""
    words, spans = tokenize(line, 0, len(line))
    starts = [0]
    for stop in find_stops(words, spans):
        if model.decide_by_rule(words, spans, 0, stop) is False:
            continue
        mark, following = words[stop.position], words[stop.following]
        is_whole_word = (
            not model.classify_word(words[stop.position - 1]).endswith(("unknown", "letter", "abbreviation"))
            and stop.position > 1
        )
        if following[0].isupper() and (mark in "?!" or (mark in (".", "...") and is_whole_word)):
            starts.append(spans[stop.end][0])
        elif not following[0].islower() or (mark == "." and is_whole_word):
            return []
    return [line[start:end].strip() for start, end in zip(starts, [*starts[1:], len(line)], strict=True)]


def insert_abbreviation(sentence: str, rng: random.Random) -> str:
    """With some probability, put an abbreviation inside `sentence` or at its end, or an unknown word at its end."""

    def abbreviate_word(word: str) -> str:
        prefixes = [
            word[:size]
            for size in range(2, MAX_SHORT_WORD_LENGTH + 1)
            if size < len(word) - 1 and word[size - 1] not in "aeiouáéíóú"
        ]
        skeleton = word[0] + re.sub("[aeiouáéíóú]", "", word[1:-1])[:2] + rng.choice(["", word[-1], word[-2:]])
        return rng.choice([*prefixes, *prefixes, skeleton]) + "."

    def replace_random_match(pattern: re.Pattern[str], transform: Callable[[str], str]) -> str:
        if not (matches := list(pattern.finditer(sentence))):
            return sentence
        match = rng.choice(matches)
        return sentence[: match.start()] + transform(match[0]) + sentence[match.end() :]

    changes: list[tuple[float, re.Pattern[str], Callable[[str], str]]] = [
        (0.06, _BEFORE_A_LABEL, abbreviate_word),
        (0.008, _BEFORE_A_NAME, abbreviate_word),
        (0.015, _ANY_WORD, abbreviate_word),
        (0.06, _FIRST_NAME, lambda name: name[0] + "."),
        (0.005, _NAME, lambda name: f"{rng.choice('ABCDFGHJLMNPRS')}. {rng.choice(['El', 'La', 'De'])} {name}"),
        (0.03, _NAME, lambda _: rng.choice(FINAL_ABBREVIATIONS)),
        (0.01, _LAST_WORD, lambda _: rng.choice(FINAL_ABBREVIATIONS)),
        (
            0.003,
            _LAST_WORD,
            lambda _: f"{rng.choice(['Felipe', 'Carlos', 'Jaume', 'siglo'])} {rng.choice('IVX')}.",
        ),
        (
            0.03,
            _LAST_WORD,
            lambda word: (
                rng.choice([str.title, str.lower, str.upper])(word[-2::-1][: rng.randint(3, MAX_SHORT_WORD_LENGTH)])
                + "."
            ),
        ),
        (0.01, _LAST_WORD, lambda _: f"{rng.choice(NOUNS_BEFORE_A_LETTER)} {rng.choice('AABBBCCDEFGHKVXZ')}."),
    ]
    draw = rng.random()
    for limit, (_, pattern, transform) in zip(accumulate(share for share, _, _ in changes), changes, strict=True):
        if draw < limit:
            return replace_random_match(pattern, transform)
    return sentence


def join_sentences(sentences: Text, gap: str = " ") -> tuple[str, set[int]]:
    """Return running text and its sentences' starts. A sentence with no stop is a paragraph's last."""
    text, starts = "", set()
    for sentence in sentences:
        starts.add(len(text))
        text += sentence + (gap if sentence.rstrip('")»”').endswith((".", "?", "!", "…")) else "\n\n")
    return text, starts


def iter_noisy_texts(sentences: Text, rng: random.Random) -> Iterator[tuple[str, set[int]]]:
    def copy_text(style: Callable[[str], str]) -> Text:
        return [style(insert_abbreviation(sentence, rng)) for sentence in sentences]

    def lower_first_letter(sentence: str) -> str:
        return sentence[0].lower() + sentence[1:] if sentence[-1] == "." and rng.random() < 0.5 else sentence

    yield join_sentences(copy_text(str))
    yield join_sentences(copy_text(rng.choice([str.lower, str.lower, lambda s: strip_accents(s.lower()), str.upper])))
    if rng.random() < 0.1:
        yield join_sentences(copy_text(lower_first_letter))
    if rng.random() < 0.05:
        yield join_sentences(copy_text(str), gap="")


def iter_examples(text: str, starts: set[int], model: StopModel) -> Iterator[tuple[list[str], bool]]:
    for paragraph in re.finditer(r"[^\n]+", text):
        words, spans = tokenize(text, *paragraph.span())
        start = 0
        for stop in find_stops(words, spans):
            ends = any(spans[index][0] in starts for index in range(stop.position + 1, stop.following + 1))
            if model.decide_by_rule(words, spans, start, stop) is not False:  # certain ends teach how sentences start
                yield model.extract_features(words, spans, start, stop), ends
            start = stop.end if ends else start


def train_model(options: argparse.Namespace) -> None:
    rng = random.Random(0)
    texts = [text for directory in options.treebanks for text in iter_treebank_texts(directory)]
    files = [
        [line for number, line in enumerate(path.read_text("utf-8").splitlines()) if number % HELD_OUT and line]
        for path in sorted(options.prose.glob("*.txt"))
    ]
    model = build_word_lists([line for lines in (*texts, *files) for line in lines])
    for lines in files:
        sample = rng.sample(lines, min(len(lines), LINES_PER_FILE))
        sentences = [s for line in sample for s in split_unambiguous_line(line, model)]
        texts += [sentences[n : n + SENTENCES_PER_TEXT] for n in range(0, len(sentences), SENTENCES_PER_TEXT)]
    rows = [row for text in texts for noisy in iter_noisy_texts(text, rng) for row in iter_examples(*noisy, model)]
    vectoriser = CountVectorizer(analyzer=list, min_df=3)
    table = vectoriser.fit_transform(features for features, _ in rows)
    learner = LogisticRegression(C=0.7, l1_ratio=1, solver="liblinear", fit_intercept=False, tol=1e-3, random_state=0)
    learner.fit(table, [ends for _, ends in rows])
    pairs = zip(vectoriser.get_feature_names_out(), learner.coef_[0].round(2).tolist(), strict=True)
    weights = {name: weight for name, weight in pairs if weight}
    lists = {name: " ".join(sorted(getattr(model, name))) for name in StopModel._fields[:-1]}
    MODEL_PATH.write_text(
        json.dumps({"about": CREDIT, **lists, "weights": weights}, ensure_ascii=False, indent=0), "utf-8"
    )
    print(f"{len(rows)} stops, {len(weights)} weights")


def score_model(options: argparse.Namespace) -> None:
    for directory in options.treebanks:
        texts = list(iter_treebank_texts(directory))
        for name, style in STYLES.items():
            shared = total = 0
            for text, starts in (join_sentences([*map(style, sentences)]) for sentences in texts):
                predicted = {sentence.spans[0][0] for sentence in split_sentences(text)}
                shared, total = shared + len(predicted & starts), total + len(predicted) + len(starts)
            print(f"{directory}, {name}: sentence F1 {200 * shared / total:.1f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["train", "score"])
    parser.add_argument("--treebanks", type=Path, nargs="+", required=True)
    parser.add_argument("--prose", type=Path)
    arguments = parser.parse_args()
    (train_model if arguments.command == "train" else score_model)(arguments)
