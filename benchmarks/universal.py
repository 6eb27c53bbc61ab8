"""Score UD trees with the official scorer, and validate ours: from raw text, or converted from gold trees.

    python benchmarks/universal.py es:es_ancora-ud-test.conllu ca:ca_ancora-ud-test.conllu es:es_coser-ud-test.conllu \\
        [--model fast] [--spacy SPACY_PYTHON]
    python benchmarks/universal.py es:es_ancora-ud-test.conllu ca:ca_ancora-ud-test.conllu \\
        --converted ancora-es/test ancora-ca/test.jsonl

Every system gets the same text: the treebank's sentences joined, with a blank line after each that has no final stop.
spaCy md has no multiword tokens, which costs it their words and arcs, so it has a second row with `al`, `del` and the
other contractions split. `--converted` takes a treebank in AnCora's scheme for each UD file, and scores the sentences
that have the same characters in both.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from itertools import accumulate
from pathlib import Path

from udtools import udeval

import papeles
from papeles.evaluation.from_text import iter_raw_texts
from papeles.io.common import WriterOptions
from papeles.io.registry import writer
from papeles.syntax.ud.words import CONTRACTIONS

MEASURES = ("Sentences", "Words", "UPOS", "UFeats", "Lemmas", "UAS", "LAS")
SPACY_SCRIPT = """
import json, sys, spacy
nlp, texts = spacy.load(sys.argv[1] + "_core_news_md", exclude=["ner"]), json.load(sys.stdin)
paragraphs = [" ".join(paragraph.split()) for text in texts for paragraph in text.split("\\n\\n") if paragraph.strip()]
json.dump([
    [[t.text, t.lemma_, t.pos_, str(t.morph) or "_", (t.head != t) * (t.head.i - s.start + 1), t.dep_.lower(),
      t.whitespace_] for t in s]
    for doc in nlp.pipe(paragraphs, batch_size=32) for s in doc.sents
], sys.stdout)
"""


def format_spacy_sentence(words, contractions):
    """Format one sentence as CoNLL-U. spaCy has a Spanish contraction whole, and a Catalan one as `d` and `el`."""
    is_whole = [word[0].lower() in contractions for word in words]
    numbers = [0, *accumulate((1 + whole for whole in is_whole), initial=1)]
    lines, forms = [], []
    for index, (text, lemma, upos, feats, head, relation, space) in enumerate(words):
        number = numbers[index + 1]
        token = text if is_whole[index] or space or index + 1 == len(words) else text + words[index + 1][0]
        if not forms and (forms := list(contractions.get(token.lower(), ()))):
            lines.append(f"{number}-{number + 1}\t{token}" + "\t_" * 8)
        form = forms.pop(0) if forms else text
        lemma, feats = (form, "_") if is_whole[index] else (lemma, feats)
        lines.append(f"{number}\t{form}\t{lemma}\t{upos}\t_\t{feats}\t{numbers[head]}\t{relation}\t_\t_")
        if is_whole[index]:  # the article gets the head of its preposition
            lines.append(f"{number + 1}\t{forms.pop()}\tel\tDET\t_\t_\t{numbers[head] or number}\tdet\t_\t_")
    return "\n".join(lines) + "\n\n"


def print_scores(name, gold_path, system_path):
    scores = udeval.evaluate(udeval.load_conllu_file(str(gold_path)), udeval.load_conllu_file(str(system_path)))
    print(f"| {name} | " + " | ".join(f"{100 * scores[measure].f1:.2f}" for measure in MEASURES) + " |", flush=True)


def write_ud(documents, path):
    path.write_bytes(b"".join(writer("conllu", WriterOptions(scheme="ud")).render_file(documents)))


def validate_file(path, language):
    validator = [Path(sys.executable).with_name("udvalidate"), "--quiet", "--level", "2", "--lang", language]
    return f"{'INVALID' if subprocess.run([*validator, path]).returncode else 'valid'} at level 2"


def remove_spaces(sentence):
    return "".join(sentence.text.replace("_", "").split())


def score_conversion(language, gold_path, treebank_path, output_path):
    sources, targets = {remove_spaces(s): s for s in papeles.read(treebank_path)}, list(papeles.read(gold_path))
    shared = [sentence for sentence in targets if remove_spaces(sentence) in sources]
    shared_path = output_path.with_name("gold.conllu")
    write_ud([papeles.Document("", tuple(shared))], shared_path)
    write_ud([papeles.Document("", tuple(sources[remove_spaces(s)] for s in shared))], output_path)
    name = f"{gold_path.stem}: {len(shared)} of {len(targets)} gold trees, {validate_file(output_path, language)}"
    print_scores(name, shared_path, output_path)


def score_raw_text(language, gold_path, options, output_path):
    texts = list(iter_raw_texts(papeles.read_documents(gold_path)))
    write_ud(papeles.load(options.model, language).pipe(texts), output_path)
    print_scores(f"{gold_path.stem}: {options.model}, {validate_file(output_path, language)}", gold_path, output_path)
    if options.spacy:
        command = [options.spacy, "-c", SPACY_SCRIPT, language]
        sentences = json.loads(subprocess.check_output(command, input=json.dumps(texts).encode()))
        for name, contractions in (("unchanged", {}), ("contractions split", CONTRACTIONS)):
            output_path.write_text("".join(format_spacy_sentence(s, contractions) for s in sentences), "utf-8")
            print_scores(f"{gold_path.stem}: spaCy md, {name}", gold_path, output_path)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", metavar="LANGUAGE:FILE")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--spacy", metavar="SPACY_PYTHON")
    parser.add_argument("--converted", nargs="+", type=Path, metavar="TREEBANK")
    options = parser.parse_args()
    if options.converted and len(options.converted) != len(options.files):
        parser.error(f"--converted needs {len(options.files)} treebanks, one for each file")
    print("| | " + " | ".join(MEASURES) + " |\n" + "|---" * (len(MEASURES) + 1) + "|")
    with tempfile.TemporaryDirectory() as directory:
        output_path = Path(directory, "system.conllu")
        for index, file in enumerate(options.files):
            language, _, path = file.partition(":")
            if options.converted:
                score_conversion(language, Path(path), options.converted[index], output_path)
            else:
                score_raw_text(language, Path(path), options, output_path)


if __name__ == "__main__":
    main()
