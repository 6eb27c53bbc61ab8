"""Time MemoryClassifier beside TiMBL on full-size C_dep instances, each on one core.

    python benchmarks/knn_vs_timbl.py ancora-es/train ancora-es/test

Both read the same text files, in processes of their own. The queries are all the pairs of a few sentences spread over
the test set, in order. TiMBL 6.5 stops weighting its votes after the first tie of a run, so it gets those queries that
have no tie, and the rest are counted.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import papeles
from papeles.learners import MemoryClassifier
from papeles.numbering import build_index
from papeles.systems.memory.classifiers import EncodedCorpus
from papeles.systems.memory.features import TokenColumns, extract_pair_features
from papeles.systems.memory.settings import MemorySettings

SENTENCES, TIMBL_QUERIES = 40, 1000


def write_instances(path, rows, labels):
    with path.open("w") as stream:
        for row, label in zip(rows, labels, strict=True):
            stream.write(f"{' '.join(map(str, row.tolist()))} c{label}\n")


def read_instances(path):
    table = pd.read_csv(path, sep=" ", header=None, dtype=object, na_filter=False)
    return table.iloc[:, :-1].to_numpy(), table.iloc[:, -1].tolist()


def benchmark_papeles(directory):
    MemoryClassifier().fit([[str(n)] for n in range(9)], list("ababababa")).predict([["1"]])  # compile
    start = time.process_time()
    instances = read_instances(directory / "train")
    reading = time.process_time() - start
    model = MemoryClassifier(n_jobs=1).fit(*instances)
    training, (queries, _) = time.process_time() - start, read_instances(directory / "all")
    start = time.process_time()
    classes = model.predict(queries)
    rate = len(queries) / (time.process_time() - start)
    sample = range(0, len(queries), len(queries) // TIMBL_QUERIES)
    untied = [
        n for n, neighbours in zip(sample, model.neighbours(queries[sample]), strict=True) if is_untied(neighbours)
    ]
    timings = {"reading": reading, "training": training, "rate": rate}
    print(json.dumps(timings | {"sampled": len(sample), "classes": {n: classes[n] for n in untied}}))


def is_untied(neighbours):
    votes = {}
    for neighbour in neighbours:
        votes[neighbour.label] = votes.get(neighbour.label, 0) + neighbour.vote
    first, second, *_ = sorted([0, *votes.values()], reverse=True)
    return first - second > 1e-9 and len({round(neighbour.distance, 11) for neighbour in neighbours}) == 9


def run_with_peak_memory(command):
    """Return a process's output and peak memory in MB. GNU time keeps this process's size out of the figure."""
    run = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *command],
        check=True,
        capture_output=True,
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
    )
    return run.stdout, int(run.stderr.split()[-1]) / 1024


def main(train, test):
    corpus, sentences = (
        EncodedCorpus.from_sentences(list(papeles.read(train)), MemorySettings()),
        list(papeles.read(test)),
    )
    columns = TokenColumns.from_sentences(sentences[:: len(sentences) // SENTENCES], build_index(corpus.symbols))
    queries = extract_pair_features(columns, *columns.list_pairs(MemorySettings().max_distance))
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        write_instances(directory / "train", *corpus.get_instances("dep"))
        write_instances(directory / "all", queries, np.zeros(len(queries), int))
        output, papeles_memory = run_with_peak_memory([sys.executable, __file__, name])
        results = json.loads(output)
        write_instances(directory / "test", queries[[*map(int, results["classes"])]], [0] * len(results["classes"]))
        files = ["-f", directory / "train", "-t", directory / "test", "-o", directory / "out"]
        log, memory = run_with_peak_memory(["timbl", *files, "-F", "Columns", "-a0", "-mM", "-w1", "-k9", "-dIL"])
        timbl_classes = [line.split()[-1] for line in (directory / "out").read_text().splitlines()]
    training = sum(int(s) + int(ms) / 1000 for s, ms in re.findall(r"took (\d+) seconds, (\d+) milli", log))
    rate = float(re.search(r"\(([\d.]+) p/s", log)[1])
    same = sum(a == b for a, b in zip(timbl_classes, results["classes"].values(), strict=True))
    print(f"{corpus.pairs.shape[1]} instances; {len(queries)} queries, {results['sampled']} of them sampled for TiMBL")
    print(f"left out for a tied vote or too few distinct distances: {results['sampled'] - len(timbl_classes)}")
    print(f"the same class on {same} of the other {len(timbl_classes)}")
    print(f"queries a second: papeles {results['rate']:.0f}, TiMBL {rate:.1f}: {results['rate'] / rate:.0f} times")
    speedup = training / results["training"]
    print(f"training s: papeles {results['training']:.1f}, TiMBL {training:.1f}: {speedup:.1f} times")
    print(f"papeles' training includes {results['reading']:.1f} s for pandas to read the file")
    print(f"peak MB: papeles {papeles_memory:.0f}, TiMBL {memory:.0f}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) == 3 else benchmark_papeles(Path(sys.argv[1]))
