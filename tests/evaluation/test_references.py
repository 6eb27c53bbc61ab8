import msgspec
import pytest
from fixtures import save_jsonl
from links import link_document
from msgspec.structs import replace
from trees import build_document

from papeles.evaluation.references import score_references
from papeles.io.references import Reference, ReferenceEntity, ReferenceEvent

DOCUMENT = replace(build_document("Ana_Gil/PER/2/suj vio=ver/V/0/sentence a/S/2/cd Paz/PER/3/sn"), id="a")
ENTITIES = [ReferenceEntity(1, "person", [(4, 7)]), ReferenceEntity(2, "person", [(14, 17)])]
EVENT = ReferenceEvent(8, 11, [[1]], [[2]], factuality=["asserted"])


def score_row(edges=None, factuality="asserted", **labels):
    reference = Reference("a", ENTITIES, [replace(EVENT, **labels)])
    return score_references([(link_document(DOCUMENT, edges, {"ver": factuality}), reference)])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, (100, 100)),
        ({"edges": {"who:ver": "Paz"}}, (0, 0)),
        ({"edges": {"whom:ver": {}}}, (100, 0)),
        ({"edges": {"whom:ver": {}}, "whom": [[2], []]}, (100, 100)),
        ({"edges": {"source:ver": "Paz"}}, (0, 0)),
        ({"said_by": [[2]]}, (100, 0)),
        ({"who": [[1, 2]]}, (100, 0)),
        ({"factuality": "alleged"}, (100, 0)),
        ({"start": 12, "end": 13}, (None, 0)),
    ],
)
def test_row_precision_and_recall(options, expected):
    scores = score_row(**options)
    assert (scores["row_precision"], scores["row_recall"]) == expected


@pytest.mark.parametrize(("values", "expected"), [(["denied"], 0), (["denied", "asserted"], 100), ([], 100)])
def test_asserted_is_wrong_only_where_the_labels_give_other_values(values, expected):
    reference = Reference("a", ENTITIES, [replace(EVENT, factuality=values)])
    assert score_references([(link_document(DOCUMENT), reference)])["row_precision"] == expected


def test_columns_and_high_scores_are_counted_separately():
    scores = score_row({"who:ver": {"Paz": 0.95}, "whom:ver": "Ana Gil"}, whom=[[1]])
    assert (scores["who_precision"], scores["whom_precision"], scores["said_by_precision"]) == (0, 100, None)
    assert (scores["high_score_precision"], scores["high_score_share"]) == (0, 100)
    assert score_row({"who:ver": {"Paz": 0.85}, "whom:ver": "Ana Gil"})["high_score_share"] == 0


def test_an_entity_on_both_sides_is_kept_on_the_likelier_one():
    scores = score_row({"who:ver": {"Paz": 0.95}})
    assert (scores["who_precision"], scores["whom_precision"]) == (None, 100)


def test_evaluate_scores_saved_predictions(cli, evaluate, write, tmp_path):
    gold = write("a.reference.jsonl", msgspec.json.encode(Reference("a", ENTITIES, [EVENT])))
    predicted = save_jsonl([link_document(DOCUMENT, {"whom:ver": {}})], tmp_path / "predicted.jsonl")
    assert evaluate(gold, predicted) == score_row({"whom:ver": {}})
    assert cli("evaluate", gold, predicted).out.splitlines()[1].split() == ["row", "100.0", "0.0"]
    assert "--against" in cli("evaluate", gold, predicted, "--against", predicted, status=2).err
    cli("evaluate", gold, write("raw.jsonl", '{"id": "a", "text": "Ana Gil vio a Paz"}'), status=2)
