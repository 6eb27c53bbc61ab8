"""Time each reader, writer, table, layer, system and scorer through the command and the API.

    python benchmarks/everything.py TREEBANK [MODEL or CORPUS_DIRECTORY…] [--sizes 1 100 1000]

Sizes count sentences, 15 to a document. TREEBANK should be held-out text with roles. `fast` is always timed.
"""

import argparse
import html
import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import docx
import fpdf
import pandas as pd

import papeles
from papeles.batch.output import open_sink
from papeles.evaluation.report import evaluate
from papeles.events.tables import TABLES
from papeles.io.common import WriterOptions
from papeles.io.registry import FORMATS, WRITABLE, writer

SENTENCES_PER_DOCUMENT = 15
DATE = "2024-03-07"
LAYERS = ("roles", "names,nouns", "entities", "attribution", "factuality")  # the link model runs with every choice
TREEBANKS = [name for name in WRITABLE if FORMATS[name].is_treebank]


def measure_seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def run_command(*arguments):
    subprocess.run([sys.executable, "-m", "papeles", *map(str, arguments)], check=True, capture_output=True)


def write_documents(documents, name, path, table=None):
    output = writer(name, WriterOptions(table=table))
    with open_sink(path, output) as sink:
        sink.stream.writelines(output.render_file(documents))


def exhaust_iterator(produce, *arguments, **options):
    for _ in produce(*arguments, **options):
        pass


def join_into_documents(lines):
    return [" ".join(lines[n : n + SENTENCES_PER_DOCUMENT]) for n in range(0, len(lines), SENTENCES_PER_DOCUMENT)]


def write_raw_files(texts, directory):
    """Save the texts in each format for raw text: a record each in a table, and elsewhere a paragraph each."""
    files = {kind: directory / f"raw.{kind}" for kind in "txt md html docx pdf jsonl json csv parquet xlsx ods".split()}
    for kind in ("txt", "md"):
        files[kind].write_text("\n\n".join(texts), "utf-8")
    paragraphs = "".join(f"<p>{html.escape(text)}</p>" for text in texts)
    files["html"].write_text(f"<html><body><article>{paragraphs}</article></body></html>", "utf-8")
    word, pdf = docx.Document(), fpdf.FPDF()
    pdf.add_page()
    pdf.set_font("Helvetica")
    for text in texts:
        word.add_paragraph(text)
        pdf.multi_cell(0, 6, text.encode("latin-1", "ignore").decode("latin-1"))  # the built-in fonts have only Latin-1
        pdf.ln()
    word.save(files["docx"])
    pdf.output(files["pdf"])
    records = [{"date": DATE, "text": text} for text in texts]
    files["jsonl"].write_text("".join(json.dumps(record) + "\n" for record in records))
    files["json"].write_text(json.dumps(records))
    table = pd.DataFrame(records)
    table.to_csv(files["csv"], index=False)
    table.to_parquet(files["parquet"])
    for kind in ("xlsx", "ods"):
        table.to_excel(files[kind], index=False)
    return files


def iter_outputs():
    """Yield a title, a format and a table for each kind of output."""
    yield from ((f"write {name}", name, None) for name in WRITABLE)
    yield from ((f"write {table} as csv", "csv", table) for table in TABLES if table != "events")


def get_output_options(name, table, path):
    return ["--to", name, *(["--table", table] if table else []), "-o", path]


def iter_operations(directory, treebank, pipelines, size):
    """Yield each operation's name, its API call and its command."""
    sentences = list(islice(cycle(papeles.read(treebank)), size))
    gold = [papeles.Document(" " * s.start + s.text, (s,), str(n)) for n, s in enumerate(sentences)]
    texts, output_path = (
        join_into_documents([sentence.text.replace("_", " ") for sentence in sentences]),
        directory / "out",
    )
    raw, dates = write_raw_files(texts, directory), [DATE] * len(texts)
    analysed = list(pipelines["fast", "all"].pipe(texts, dates))
    files = {name: directory / f"in.{name}" for name in (*TREEBANKS, "jsonl")}
    for name, path in files.items():
        write_documents(analysed if name == "jsonl" else gold, name, path)

    for title, name, table in iter_outputs():
        arguments = ["convert", files["jsonl"], *get_output_options(name, table, output_path)]
        yield title, partial(write_documents, analysed, name, output_path, table), arguments
    for name, path in [*files.items(), *((f"raw {kind}", path) for kind, path in raw.items())]:
        yield (
            f"read {name}",
            partial(exhaust_iterator, papeles.read_documents, path),
            ["convert", path, "--to", "jsonl"],
        )
    yield (
        "select",
        partial(exhaust_iterator, papeles.select, analysed, lemma="decir"),
        ["convert", files["jsonl"], "--lemma", "decir"],
    )
    for name in ("conll09", "props"):
        yield f"score {name}", partial(evaluate, files[name], files[name]), ["evaluate", files[name], files[name]]
    for (model, layers), nlp in pipelines.items():
        parse, name = ["parse", "--model", model, "--layers", layers, "--to", "jsonl"], Path(model).stem
        yield (
            f"{name} on text, layers {layers}",
            partial(exhaust_iterator, nlp.pipe, texts, dates),
            [*parse, raw["jsonl"]],
        )
        if layers == "all":
            yield f"{name} on tokens", partial(exhaust_iterator, nlp.label, sentences), [*parse, files["conll09"]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("treebank")
    parser.add_argument("others", nargs="*", metavar="MODEL or CORPUS_DIRECTORY")
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 100, 1000])
    options = parser.parse_args()
    directories = [path for path in options.others if Path(path).is_dir()]
    models = ["fast", *(path for path in options.others if path not in directories)]
    choices = [*(("fast", layers) for layers in LAYERS), *((model, "all") for model in models)]
    pipelines = {(model, layers): papeles.load(model, layers=layers) for model, layers in choices}
    for nlp in pipelines.values():
        nlp("El juez firmó el auto. " * 250)  # enough to load the compiled kernels
    timings = {}
    with tempfile.TemporaryDirectory() as directory:
        for size in options.sizes:
            for name, call, arguments in iter_operations(Path(directory), options.treebank, pipelines, size):
                timings.setdefault(name, []).append(
                    (measure_seconds(call), measure_seconds(partial(run_command, *arguments)))
                )
    print("| Seconds |", *(f"{interface}, {size} |" for interface in ("API", "command") for size in options.sizes))
    print("|" + " --- |" * (1 + 2 * len(options.sizes)))
    for name, pairs in timings.items():
        print(f"| {name} |", *(f"{api:.3f} |" for api, _ in pairs), *(f"{cli:.2f} |" for _, cli in pairs))
    for path in (options.treebank, *directories):
        start, count = time.perf_counter(), sum(1 for _ in papeles.read(path))
        print(f"\nReading {path} takes {1000 * (time.perf_counter() - start) / count:.3f} s for 1,000 sentences.")


if __name__ == "__main__":
    main()
