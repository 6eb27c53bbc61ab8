"""Shared parts of the experiments: steps cached on disk, and a report as JSON and Markdown."""

import hashlib
import json
import logging
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from papeles.document import Sentence
from papeles.evaluation.statistics import ScoreStatistics
from papeles.files import atomic_write
from papeles.systems.requirements import compute_corpus_digest
from papeles.version import __version__

log = logging.getLogger(__name__)

type TableRow = dict[str, Any]


class Study:
    def __init__(self, title: str, output_directory: Path, settings: dict[str, Any]) -> None:
        self.title, self.output_directory = title, output_directory
        self.settings = {"papeles": __version__, **settings}
        self.tables: dict[str, list[TableRow]] = {}
        self.seconds: dict[str, float] = {}
        (output_directory / "steps").mkdir(parents=True, exist_ok=True)

    def run_step(self, name: str, inputs: Iterable[Any], function: Callable[[], Any]) -> Any:
        """Return the result of `function`, which must be JSON, from the cache if a run had the same `inputs`."""
        key_parts = [
            compute_corpus_digest(item) if isinstance(item, list) and item and isinstance(item[0], Sentence) else item
            for item in inputs
        ]
        key = hashlib.sha256(repr((__version__, key_parts)).encode()).hexdigest()[:16]
        path = self.output_directory / "steps" / f"{name.replace(' ', '-')}-{key}.json"
        if not path.exists():
            log.info("%s", name)
            start_time = time.monotonic()
            record = {"result": function(), "seconds": round(time.monotonic() - start_time, 1)}
            with atomic_write(path) as stream:
                stream.write(json.dumps(record).encode())
        record = json.loads(path.read_bytes())
        self.seconds[name] = record["seconds"]
        return record["result"]

    def write_report(self) -> None:
        results = {"experiment": self.title, "settings": self.settings, "seconds": self.seconds, "tables": self.tables}
        lines = [f"# {self.title}", "", *(f"- {name}: {_format_cell(value)}" for name, value in self.settings.items())]
        for title, rows in self.tables.items():
            lines += ["", f"## {title}", "", *_format_table(rows)]
        contents = {"results.json": json.dumps(results, indent=1, ensure_ascii=False), "results.md": "\n".join(lines)}
        for name, text in contents.items():
            with atomic_write(self.output_directory / name) as stream:
                stream.write(text.encode() + b"\n")


def _format_table(rows: list[TableRow]) -> list[str]:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    grid: list[list[Any]] = [columns, ["---"] * len(columns), *([row.get(name) for name in columns] for row in rows)]
    return ["| " + " | ".join(map(_format_cell, cells)) + " |" for cells in grid] if rows else ["None."]


def _format_cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, tuple):
        return " to ".join(map(_format_cell, value))
    text = f"{value:.2f}" if isinstance(value, float) and round(value, 2) == value else str(value)
    return "".join(f"\\{character}" if character in "\\|<>[]`*" else character for character in text)


def run_paired_test(first: ScoreStatistics, second: ScoreStatistics, measure: str) -> TableRow:
    result = first.compare_with(second)[measure]
    return {"difference": result["difference"], "95% interval": result["interval"], "p": result["p"]}
