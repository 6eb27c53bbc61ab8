"""A document's JSON Lines record."""

import json

import pytest
from sample_files import read_documents

from papeles.document import Document
from papeles.io import schema


@pytest.mark.parametrize("speaker", ["Ana Gil", None])
def test_speaker_round_trips_and_is_omitted_when_absent(write, speaker):
    record = b"".join(schema.encode(Document("Pagué.", id=1, speaker=speaker)))
    assert ("speaker" in json.loads(record)) == (speaker is not None)
    [document] = read_documents(write("a.jsonl", record))
    assert (document.speaker, document.meta) == (speaker, {})
