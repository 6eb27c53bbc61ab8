"""Training with reference labels, with a teacher, and from a model that has a link model."""

import itertools
import json

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace
from training_samples import SMALL, train_system
from treebank_samples import CESS
from trees import build_document

import papeles
from papeles.evaluation.references import score_references
from papeles.io.references import Reference, ReferenceEntity, ReferenceEvent
from papeles.systems import open_system
from papeles.training import distillation
from papeles.training.batches import Origin

NAMES = ("Gil", "Paz", "Sol", "Mar")


def build_labelled_document(subject, other):
    """The labels give the dropped subject of `Huyó` the previous subject, and that of `Cayó` the previous object."""
    document = build_document(
        f"{subject}/PER/2/suj vio=ver/V/0/sentence a/S/2/cd {other}/PER/3/sn ./Fp/2/f",
        "Huyó=huir/V/0/sentence ./Fp/1/f",
        "Cayó=caer/V/0/sentence ./Fp/1/f",
    )
    document = replace(document, id=f"{subject}-{other}")
    names = document.sentences[0].names
    entities = [ReferenceEntity(number, "person", [(name.start, name.end)]) for number, name in enumerate(names, 1)]
    labels = [([[1]], [[2]], "asserted"), ([[1]], [[]], "asserted"), ([[2]], [[]], "alleged")]
    events = [
        ReferenceEvent(frame.start, frame.end, who, whom, factuality=[value])
        for frame, (who, whom, value) in zip(document.frames, labels, strict=True)
    ]
    return document, Reference(document.id, entities, events)


PAIRS = [build_labelled_document(*names) for names in itertools.permutations(NAMES, 2)]
TRAIN_PAIRS, TEST_PAIRS = PAIRS[:9], PAIRS[9:]


def score_model(path):
    documents = papeles.load(path).pipe(document.text for document, _ in TEST_PAIRS)
    return score_references(zip(documents, [reference for _, reference in TEST_PAIRS], strict=True))


@pytest.fixture(scope="module")
def model_path(tmp_path_factory):
    directory = tmp_path_factory.mktemp("links")
    corpus = [document for document, _ in TRAIN_PAIRS]
    settings = replace(SMALL, epochs=60, rewritten=0, damaged=0)
    train_system(corpus, directory, settings, references=TRAIN_PAIRS).save(directory / "links.papeles")
    return directory / "links.papeles"


@pytest.fixture
def reference_path(write):
    write("a.documents.jsonl", "".join(json.dumps({"id": d.id, "text": d.text}) + "\n" for d, _ in TRAIN_PAIRS))
    return write("a.reference.jsonl", b"".join(msgspec.json.encode(reference) + b"\n" for _, reference in TRAIN_PAIRS))


def test_reference_labels_train_a_link_model(model_path):
    scores = score_model(model_path)
    assert (scores["rows"], scores["row_precision"], scores["row_recall"], scores["alleged_recall"]) == (
        9,
        100,
        100,
        100,
    )


def test_evaluate_scores_a_model_on_reference_labels(evaluate, model_path, reference_path):
    scores = evaluate(reference_path, "--model", model_path)
    assert scores["rows"] == 27 and scores["row_recall"] > 90


def test_a_treebank_alone_trains_no_link_model(corpus, tmp_path):
    assert train_system(corpus, tmp_path, replace(SMALL, epochs=1)).link_model is None


def test_start_from_takes_reference_labels_alone(cli, model_path, reference_path, tmp_path):
    output = tmp_path / "adapted.papeles"
    cli(
        "train",
        "neural",
        reference_path,
        "--start-from",
        model_path,
        "--dev",
        reference_path,
        "--epochs",
        2,
        "-o",
        output,
    )
    before, after = (open_system(path).link_model.pair_weights for path in (model_path, output))
    assert not np.array_equal(before, after) and score_model(output)["row_recall"] == 100


def test_reference_labels_alone_need_start_from(cli, reference_path, tmp_path):
    assert "--start-from" in cli("train", "neural", reference_path, "-o", tmp_path / "m.papeles", status=2).err


def test_start_from_with_a_treebank_alone_keeps_the_link_model(cli, model_path, train_file, tmp_path):
    output = tmp_path / "adapted.papeles"
    cli("train", "neural", train_file, "--start-from", model_path, "--epochs", 1, "-o", output)
    assert open_system(output).link_model is not None and score_model(output)["row_recall"] == 100


def test_a_teacher_labels_raw_text_with_distributions(model_path):
    documents = [papeles.Document(PAIRS[0][0].text), papeles.Document("")]
    [item] = distillation.label_documents(open_system(model_path), documents)
    assert item.origin is Origin.SILVER and len(item.link_labels.factuality) == len(item.document.frames) == 3
    np.testing.assert_allclose(item.link_labels.edges.sum(1), 1, atol=0.01)


def test_unlabelled_text_gives_the_student_a_link_model(cli, model_path, train_file, write, tmp_path, monkeypatch):
    monkeypatch.setattr("papeles.systems.neural.settings.get_preset", lambda *_: replace(SMALL, rewritten=0))
    texts = write("raw.jsonl", "".join(json.dumps({"text": d.text}) + "\n" for d, _ in TRAIN_PAIRS))
    output = tmp_path / "student.papeles"
    cli("train", "neural", train_file, "--unlabelled", texts, "--teacher", model_path, "--epochs", 40, "-o", output)
    assert open_system(output).link_model is not None and score_model(output)["row_recall"] > 60


def test_completed_writes_the_sentences_that_had_no_roles(cli, train_file, write, tmp_path, monkeypatch):
    monkeypatch.setattr("papeles.systems.neural.settings.get_preset", lambda *_: SMALL)
    catalan, completed = write("a.tbf", CESS), tmp_path / "completed.jsonl"
    cli("train", "neural", train_file, catalan, "--epochs", 1, "--completed", completed, "-o", tmp_path / "m.papeles")
    [expected], [actual] = papeles.read(catalan), papeles.read(completed)
    assert actual.tokens == expected.tokens and papeles.Layer.ROLES in actual.layers
