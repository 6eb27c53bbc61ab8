import json

import pytest

from papeles.errors import FormatError
from papeles.io.references import read_labelled_documents

ENTITY = {"id": 1, "type": "person", "names": [[0, 3]]}
EVENT = {"start": 4, "end": 8, "who": [[1]], "said_by": [[0]]}
RECORD = {"id": 7, "entities": [ENTITY], "events": [EVENT]}


@pytest.fixture
def read_labels(write):
    write("a.documents.jsonl", '{"id": "6", "text": "Llueve."}\n{"id": "7", "text": "Gil huyó."}\n')
    return lambda content: read_labelled_documents(write("a.reference.jsonl", content))


def test_labels_are_paired_with_their_text_by_id(read_labels):
    [(document, reference)] = read_labels(f"\n{json.dumps(RECORD)}\r\n\n")
    [event] = reference.events
    assert (document.text, event.who, event.whom, event.factuality, event.is_verb) == (
        "Gil huyó.",
        [[1]],
        [[]],
        [],
        True,
    )


def test_a_byte_order_mark_is_ignored(read_labels):
    assert read_labels("\ufeff" + json.dumps(RECORD)) == read_labels(json.dumps(RECORD))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"id": 8}, "no document has this id"),
        ({"events": [EVENT | {"end": 99}]}, r"\(4, 99\) are outside"),
        ({"entities": [ENTITY | {"names": [[3, 3]]}]}, r"\(3, 3\) are outside"),
        ({"events": [EVENT | {"whom": [[2]]}]}, "entity 2, which is not listed"),
        ({"events": [EVENT | {"factuality": ["true"]}]}, r"a.reference.jsonl:1: .*factuality"),
        ({"entities": None}, r"a.reference.jsonl:1: .*entities"),
    ],
)
def test_invalid_labels_are_refused(read_labels, changes, message):
    with pytest.raises(FormatError, match=message):
        read_labels(json.dumps(RECORD | changes))


def test_malformed_json_is_reported_with_its_line(read_labels):
    with pytest.raises(FormatError, match=r"a.reference.jsonl:2: not a record"):
        read_labels(json.dumps(RECORD) + "\n{")


def test_a_missing_documents_file_is_named(write):
    with pytest.raises(FormatError, match=r"b.documents.jsonl, which does not exist"):
        read_labelled_documents(write("b.reference.jsonl", json.dumps(RECORD)))
