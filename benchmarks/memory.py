"""Peak memory of `papeles parse` in one process, and whether the library agrees with it on a long document.

    python benchmarks/memory.py TEXT [--model MODEL] [--only archive|largest|agreement]

TEXT is running text with a sentence or paragraph a line. It is repeated as often as needed.
"""

import argparse
import json
import os
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from msgspec.structs import replace

import papeles
from papeles.errors import MAX_DOCUMENT_CHARACTERS

ARCHIVE_WORDS, ARCHIVE_LIMIT_MB, LINES_PER_DOCUMENT = 1_000_000, 400, 25
LONG_CHARACTERS = 1_000_000


def measure_peak_megabytes(source: Path, target: Path, model: str) -> float:
    command = [sys.executable, "-m", "papeles", "parse", source, "-o", target, "--jobs", "1", "--model", model]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ), 0)
    if status:
        sys.exit("the command failed")
    return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def write_long_document(lines: list[str], characters: int, path: Path) -> Path:
    text = "\n\n".join(lines) + "\n\n"
    record = {"id": 1, "date": "2024-03-07", "text": (text * (characters // len(text) + 1))[:characters]}
    path.write_text(json.dumps(record))
    return path


def check_archive(lines: list[str], directory: Path, model: str) -> bool:
    remaining, words = cycle(lines), 0
    with (directory / "archive.jsonl").open("w") as stream:
        while words < ARCHIVE_WORDS:
            text = "\n\n".join(islice(remaining, LINES_PER_DOCUMENT))
            print(json.dumps({"date": "2024-03-07", "text": text}), file=stream)
            words += len(text.split())
    peaks = {
        kind: measure_peak_megabytes(directory / "archive.jsonl", directory / f"out.{kind}", model)
        for kind in ("jsonl", "csv")
    }
    for kind, peak in peaks.items():
        print(f"{words:,} words of ordinary documents, to {kind}: {peak:.0f} MB (limit {ARCHIVE_LIMIT_MB})")
    return max(peaks.values()) <= ARCHIVE_LIMIT_MB


def check_largest(lines: list[str], directory: Path, model: str) -> bool:
    source = write_long_document(lines, MAX_DOCUMENT_CHARACTERS, directory / "largest.jsonl")
    peak = measure_peak_megabytes(source, directory / "out.jsonl", model)
    print(f"one document of {MAX_DOCUMENT_CHARACTERS:,} characters: {peak:.0f} MB")
    return True


def check_agreement(lines: list[str], directory: Path, model: str) -> bool:
    source = write_long_document(lines, LONG_CHARACTERS, directory / "long.jsonl")
    peak = measure_peak_megabytes(source, directory / "out.jsonl", model)
    [written], [direct] = (
        papeles.read_documents(directory / "out.jsonl"),
        papeles.load(model).pipe(papeles.read_documents(source)),
    )
    same = replace(written, sentences=tuple(replace(s, origin="") for s in written.sentences)) == direct
    print(f"one document of {LONG_CHARACTERS:,} characters: {peak:.0f} MB; nlp.pipe {'agrees' if same else 'DIFFERS'}")
    return same


def main() -> None:
    # The library's run comes last, since a child's peak is never less than its parent's size.
    checks = {check.__name__.removeprefix("check_"): check for check in (check_archive, check_largest, check_agreement)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("text", type=Path)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--only", choices=checks)
    options = parser.parse_args()
    lines = [line for line in options.text.read_text(encoding="utf-8").splitlines() if line.strip()]
    with tempfile.TemporaryDirectory() as directory:
        selected = [checks[options.only]] if options.only else checks.values()
        passed = [check(lines, Path(directory), options.model) for check in selected]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
