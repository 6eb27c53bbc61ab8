"""Measure each reader's and writer's share of a whole `papeles parse --jobs 1` with the default model.

    python benchmarks/parse_shares.py TREEBANK TEXT [MORE TREEBANKS…]

Treebank formats hold TREEBANK's sentences. The other formats, and the writers' runs, have TEXT, a sentence a line.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from everything import (
    DATE,
    exhaust_iterator,
    get_output_options,
    iter_outputs,
    join_into_documents,
    measure_seconds,
    run_command,
    write_documents,
    write_raw_files,
)

import papeles


def measure_min_seconds(function):
    return min(measure_seconds(function) for _ in range(2))


def print_share(name, part, *arguments):
    part_seconds, total_seconds = (
        measure_min_seconds(part),
        measure_min_seconds(partial(run_command, "parse", "--jobs", 1, *arguments)),
    )
    print(f"| {name} | {part_seconds:.2f} | {total_seconds:.2f} | {part_seconds / total_seconds:.0%} |", flush=True)


def main(treebank, text, *others):
    texts = join_into_documents(Path(text).read_text("utf-8").splitlines())
    print("| Part | Its seconds | The run's | Share |\n| --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        raw = write_raw_files(texts, directory)
        for columns in ("conll09", "conllu", "semeval07"):
            run_command("convert", treebank, "-o", directory / f"in.{columns}")
        for path in (*sorted(directory.iterdir()), treebank, *others):
            reading = partial(exhaust_iterator, papeles.read_documents, path)
            print_share(f"read {Path(path).suffix[1:] or path}", reading, path, "-o", directory / "out.jsonl")
        documents = list(papeles.load().pipe(texts, [DATE] * len(texts)))
        for title, output, table in iter_outputs():
            writing = partial(write_documents, documents, output, directory / "out", table)
            print_share(title, writing, raw["jsonl"], *get_output_options(output, table, directory / "out"))


if __name__ == "__main__":
    main(*sys.argv[1:])
