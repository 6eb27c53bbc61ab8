"""The built-in `fast` model on `link_cases.jsonl`. Retraining changes which cases hold, so each group has a floor.

A case has a `group`, a `kind`, a `text`, optionally a `date`, and what to `expect`: `lemmas` of frames, and rows of
`events`, `quotes` and `entities` as {column: a cell, or a list of acceptable cells}. A key that starts with `not_`
lists what must be absent.
"""

import csv
import io
import json
from collections import defaultdict
from pathlib import Path

MIN_SHARES = {
    "documents": 0.79,
    "who": 0.88,
    "claims": 0.93,
    "participants": 0.74,
    "speakers": 0.69,
    "factuality": 0.69,
    "noun_factuality": 0.5,
    "tense": 0.84,
    "event_type": 0.89,
    "negation": 0.84,
}
CASES = [json.loads(line) for line in Path(__file__).with_name("link_cases.jsonl").read_bytes().splitlines()]


def matches_row(row, expected):
    return all(row[column] in (cell if isinstance(cell, list) else [cell]) for column, cell in expected.items())


def iter_failures(expectations, tables):
    for key, items in expectations.items():
        table = key.removeprefix("not_")
        for item in items:
            expected = {"lemma": item} if table == "lemmas" else item
            if any(matches_row(row, expected) for row in tables[table]) != (key == table):
                actual = [[row[column] for column in expected] for row in tables[table]]
                yield f"{key} {expected}, actual {actual}"


def test_each_group_of_cases_reaches_its_floor(cli, write, tmp_path):
    records = [{"id": str(index), "text": case["text"], "date": case.get("date")} for index, case in enumerate(CASES)]
    parsed, tables = tmp_path / "parsed.jsonl", defaultdict(lambda: defaultdict(list))
    cli("parse", write("cases.jsonl", "\n".join(map(json.dumps, records))), "-o", parsed)
    for document in map(json.loads, parsed.read_bytes().splitlines()):
        tables[document["id"]]["entities"] = document["entities"]
        tables[document["id"]]["lemmas"] = [f["predicate"] for s in document["sentences"] for f in s["frames"]]
    for table in ("events", "quotes"):
        output = cli("convert", parsed, "--to", "csv", "--table", table).out.removeprefix("\ufeff")
        for row in csv.DictReader(io.StringIO(output, newline="")):
            tables[row["id"]][table].append(row)

    failures = defaultdict(list)  # by group, an item for each case
    for index, case in enumerate(CASES):
        details = "; ".join(iter_failures(case["expect"], tables[str(index)]))
        failures[case["group"]].append(details and f"  {case['kind']}: {case['text']!r}: {details}")
    shares = {group: items.count("") / len(items) for group, items in failures.items()}
    report = [f"{group}: {share:.3f} of {len(failures[group])} hold" for group, share in shares.items()]
    below_floor = [group for group, floor in MIN_SHARES.items() if shares[group] < floor]
    report += [line for group in below_floor for line in (f"{group} is below its floor:", *failures[group]) if line]
    assert shares.keys() == MIN_SHARES.keys() and not below_floor, "\n".join(report)
