"""How many of a named person's reference statements `papeles ask STORE profile NAME` finds.

    python benchmarks/profile_recall.py PARSED.jsonl REFERENCE.jsonl [--errors]

PARSED.jsonl is what `papeles parse` made of the labelled documents, and all of them go into one store. A reference
statement is a sentence that has a verb whose source, in every alternative of its label, is one named person. It is
found if the profile of that person's fullest name has one of those verbs in a statement, a pledge or a denial.
"""

import json
import sys
import tempfile
from bisect import bisect_right
from collections import Counter, defaultdict
from pathlib import Path

import papeles
from papeles.errors import PapelesError
from papeles.store.database import open_store
from papeles.store.entities import resolve_entity
from papeles.store.questions import answer_question
from papeles.store.updates import add_documents


def load_profile_spans(store, name, document_id):
    """Return the spans in one document that the profile gives as the person's words. An ambiguous name has none."""
    try:
        entity = resolve_entity(store, name)
    except PapelesError as error:
        if "--errors" in sys.argv:
            print(error, file=sys.stderr)
        return []
    pages = (answer_question(store, key, entity.id, limit=sys.maxsize) for key in ("statements", "promises", "denials"))
    return [(row.start, row.end) for page in pages for row in page.items if row.document.name == document_id]


def score_person(store, document, reference, person, counts):
    name = document.text[slice(*person["names"][0])]
    spans, starts = load_profile_spans(store, name, reference["id"]), [s.start for s in document.sentences]
    statements, shown = defaultdict(list), defaultdict(list)
    for event in reference["events"]:
        sources = [person["id"] in alternative for alternative in event.get("said_by", [[]])]
        is_found = any(start < event["end"] <= end for start, end in spans)
        sentence_index = bisect_right(starts, event["start"]) - 1
        if all(sources):
            statements[sentence_index].append(is_found)
        if is_found:
            shown[sentence_index].append(any(sources))
    for index, verbs in statements.items():
        counts.update(statements=1, statements_found=any(verbs), verbs=len(verbs), verbs_found=sum(verbs))
        if not any(verbs) and "--errors" in sys.argv:
            print(f"{reference['id']}: {name}: {document.sentences[index].text[:200]}", file=sys.stderr)
    counts.update(people=bool(statements), shown=len(shown), shown_correct=sum(map(any, shown.values())))


def main(parsed_path, reference_path, *_):
    documents, counts = {str(document.id): document for document in papeles.read_documents(parsed_path)}, Counter()
    with tempfile.TemporaryDirectory() as path, open_store(Path(path, "a.db"), write=True, create=True) as store:
        add_documents(store, documents.values())
        for reference in map(json.loads, Path(reference_path).read_bytes().splitlines()):
            for entity in reference["entities"]:
                if entity["type"] == "person":
                    score_person(store, documents[reference["id"]], reference, entity, counts)
    print(f"{counts['people']} people; {counts['statements']} statements, with {counts['verbs']} verbs")
    print(f"recall of statements: {counts['statements_found'] / counts['statements']:.1%}")
    print(f"recall of their verbs: {counts['verbs_found'] / counts['verbs']:.1%}")
    print(f"precision of the sentences shown: {counts['shown_correct'] / counts['shown']:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:]) if len(sys.argv) > 2 else sys.exit(__doc__)
