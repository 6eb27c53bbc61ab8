"""Time papeles, with every layer, beside spaCy's whole md pipeline: on documents, and from a cold start.

    python benchmarks/raw_vs_spacy.py SPACY_PYTHON es:spanish.txt ca:catalan.txt [--model MODEL] [--rounds 3]

A file's lines are joined into documents of about 400 words. The first few only warm a process up, and the rest are
timed once, in CPU time. papeles writes JSON Lines, and spaCy writes nothing. Each figure is the median of the rounds,
in which the systems take turns, each in a new process.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

DOCUMENT_WORDS, WARM_UP_DOCUMENTS = 400, 5
SENTENCES = {"es": "La alcaldesa firmó ayer el contrato en Girona.", "ca": "L'alcaldessa va signar ahir el contracte."}
FOREIGN = "This sentence loads the model that tells other languages apart."

PAPELES = """
import papeles
from papeles.io.registry import writer
from papeles.io.common import WriterOptions
nlp, output = papeles.load(sys.argv[1]), writer("jsonl", WriterOptions())
def process_texts(texts):
    for document in {}:
        output.render_document(document)
"""
PIPE = PAPELES.format('nlp.pipe(texts, ["2024-03-07"] * len(texts))')
CALLS = PAPELES.format('(nlp(text, "2024-03-07") for text in texts)')
SPACY = """
import spacy
nlp = spacy.load(sys.argv[1])
def process_texts(texts):
    for document in nlp.pipe(texts):
        pass
"""
TIMED = """
import json, sys, time
{}
warm_up, texts = json.load(sys.stdin)
process_texts(warm_up)
start = time.process_time()
process_texts(texts)
print(time.process_time() - start)
"""


def iter_documents(path):
    lines, words = [], 0
    for line in Path(path).read_text("utf-8").splitlines():
        lines.append(line.strip())
        words += len(line.split())
        if words >= DOCUMENT_WORDS:
            yield " ".join(lines)
            lines, words = [], 0


def measure_medians(measures, rounds):
    return [*map(median, zip(*([measure() for measure in measures] for _ in range(rounds)), strict=True))]


def report_throughput(language, path, options):
    documents = list(iter_documents(path))
    warm_up, texts = [*documents[:WARM_UP_DOCUMENTS], FOREIGN], documents[WARM_UP_DOCUMENTS:]
    words, payload = sum(len(text.split()) for text in texts), json.dumps([warm_up, texts])

    def make_speed_measure(python, code, model):
        command = [python, "-W", "ignore", "-c", TIMED.format(code), model]
        return lambda: words / float(subprocess.check_output(command, input=payload, text=True))

    measures = [make_speed_measure(sys.executable, code, options.model) for code in (PIPE, CALLS)]
    measures.append(make_speed_measure(options.spacy_python, SPACY, f"{language}_core_news_md"))
    pipe, calls, spacy_speed = measure_medians(measures, options.rounds)
    ratio = pipe / spacy_speed
    print(f"{path}, {words:,} words: papeles {pipe:,.0f} a CPU-second, spaCy {spacy_speed:,.0f}: {ratio:.2f} times")
    print(f"  with one call a document, {calls:,.0f}", flush=True)


def report_start_up(language, options):
    def time_command(*command, **variables):
        start = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, env=os.environ | variables)
        return time.perf_counter() - start

    def time_papeles(**variables):
        return time_command(
            sys.executable, "-m", "papeles", "parse", "--model", options.model, "--text", text, **variables
        )

    def time_first_run():
        with tempfile.TemporaryDirectory() as empty_cache:
            return time_papeles(NUMBA_CACHE_DIR=empty_cache)

    def time_spacy():
        return time_command(
            options.spacy_python, "-c", f"import spacy; spacy.load('{language}_core_news_md')({text!r})"
        )

    text = SENTENCES[language]
    time_papeles(), time_spacy()  # writes the bytecode, as an install does
    papeles_seconds, first_run_seconds, spacy_seconds = measure_medians(
        [time_papeles, time_first_run, time_spacy], options.rounds
    )
    ratio = spacy_seconds / papeles_seconds
    print(f"  one sentence: papeles {papeles_seconds:.2f} s, spaCy {spacy_seconds:.2f} s: {ratio:.2f} times")
    print(f"  the first time, with no kernel compiled, {first_run_seconds:.2f} s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("spacy_python")
    parser.add_argument("files", nargs="+", metavar="LANGUAGE:FILE")
    parser.add_argument("--model", default="fast")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    for file in options.files:
        language, path = file.split(":", 1)
        report_throughput(language, path, options)
        report_start_up(language, options)


if __name__ == "__main__":
    main()
