"""The one path over whole documents: its stages, its options, and what it keeps and forgets."""

import datetime
import inspect
import json
import pickle

import numpy as np
import pandas
import pytest
from links import link_document
from msgspec.structs import replace
from trees import build_document

import papeles
from papeles import Argument, Document, Entity, Frame, Layer, Mention, Name, Phrase, Quote, shards
from papeles.components.stage import Stage
from papeles.document import Override
from papeles.files import Source
from papeles.io.treebanks import ancora
from papeles.learners import MemoryClassifier
from papeles.syntax.ellipsis import insert_elliptic_tokens, remove_elliptic_tokens
from papeles.syntax.frames import extract_predicates, replace_frames
from papeles.text import sentences

TEXT = "Marta Ribas no firmó el contrato que redactó el juez. Ayer dimitió."
FOREIGN = "The minister said that he would not sign the contract this week."


def remove_origins(document):
    return replace(document, sentences=tuple(replace(s, origin="") for s in document.sentences))


@pytest.fixture
def full(nlp):
    """A document with every field in use, some of them with values that no analysis would give."""
    document = nlp("Dimitió ayer el juez que vino. Firmó.")
    filled = []
    for sentence in document.sentences:
        frames = [
            replace(
                frame,
                **{
                    "negated": True,
                    "modal": "poder",
                    "verb": "stale",
                    "factuality": "alleged",
                    "said_by": 7,
                    "tense": "future",
                },
                **{"when": "1900", "event_type": "speech", "who": 7, "whom": 8, "score": 0.5},
                arguments=tuple(replace(a, entity=7, entity_score=0.25) for a in frame.arguments),
            )
            for frame in sentence.frames
        ]
        name = Name("stale", sentence.start, sentence.start + 5, "other")
        filled.append(replace(sentence, frames=tuple(frames), names=(name,), layers=~Layer.ELLIPSIS))
    first = filled[0]
    clitic = Argument("arg1-pat", person="3", number="sg", clitic="lo", referent=Phrase("el juez", 13, 20, 4))
    noun = replace(first.frames[0], text="juez", start=16, end=20, token=4, nominal=True, arguments=(clitic,))
    noun = replace(noun, override=Override("edited", (7,), (8,), "León", 0.5))
    filled[0] = replace(first, frames=(*first.frames, noun), split=True)
    entities = (Entity(7, "stale", "person", (Mention(13, 20),), "el juez", (8,)), Entity(8))
    extras = {"date": datetime.date(2024, 3, 7), "pages": (0, 31), "quotes": (Quote("Firmó", 31, 36, 7, False),)}
    return replace(
        document, sentences=tuple(filled), id="a1", meta={"x": [1]}, speaker="Ana", entities=entities, **extras
    )


@pytest.fixture
def with_nouns(train_file, write):
    """The example treebank, with a noun marked as a predicate and a gold name that is plainly wrong."""
    text = train_file.read_text().replace('<n wd="reforma"', '<n origin="deverbal" wd="reforma"')
    return write("nouns.xml", text.replace('<n wd="ley"', '<n ne="person" wd="ley"'))


def write_jsonl(document, path):
    from papeles.io.common import WriterOptions
    from papeles.io.registry import writer

    path.write_bytes(writer("jsonl", WriterOptions()).render_document(document))
    return path


def test_json_lines_carries_every_field(full, tmp_path):
    arguments = [a for frame in full.frames for a in frame.arguments]
    for kind, items in ((Document, [full]), (Frame, full.frames), (Argument, arguments)):
        unused = {name for name in kind.__struct_fields__ if not any(getattr(item, name) for item in items)}
        assert not unused, "give the new field a value in the fixture"
    [read] = papeles.read_documents(write_jsonl(full, tmp_path / "a.jsonl"))
    assert remove_origins(read) == full


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"roles"', '"sentiment"', "no layer 'sentiment'"),
        ('"negated"', '"mood":1,"negated"', "unknown field `mood`"),
        ('"mentions"', '"url":1,"mentions"', "unknown field `url`"),
        ('"schema":3', '"schema":4', "newer papeles"),
        ('"said_by":7', '"said_by":9', "entity 9"),
        ('"schema"', '"x":2,"schema"', "both the document and its meta"),
    ],
)
def test_what_json_lines_cannot_keep_is_refused(cli, full, tmp_path, write, old, new, cause):
    text = write_jsonl(full, tmp_path / "a.jsonl").read_text().replace(old, new, 1)
    assert cause in cli("convert", write("b.jsonl", text), "--to", "jsonl", status=2).err


def test_a_field_added_to_a_document_is_kept(cli, full, tmp_path, write):
    record = json.loads(write_jsonl(full, tmp_path / "a.jsonl").read_text()) | {"topic": "courts"}
    converted = cli("convert", write("b.jsonl", json.dumps(record)), "--to", "jsonl").out
    assert json.loads(converted)["meta"] == {"x": [1], "topic": "courts"}


def test_rebuilding_a_frame_loses_no_field(full):
    for sentence in full.sentences:
        frames = tuple(f for f in sentence.frames if not any(a.clitic for a in f.arguments))
        sentence = replace(sentence, frames=(*frames, replace(frames[0], nominal=True, arguments=())))
        assert replace_frames(sentence, extract_predicates(sentence)) == sentence
        assert remove_elliptic_tokens(insert_elliptic_tokens(sentence)) == sentence
    assert insert_elliptic_tokens(full.sentences[1]).tokens[0].elliptic


def test_a_referent_follows_its_head_when_tokens_are_added():
    document = build_document("Firmó/V/0/sentence el/D/3/spec contrato/N/1/cd que/REL/5/suj venció/V/3/S")
    [sentence] = link_document(document, {"que": "contrato"}).sentences
    moved = insert_elliptic_tokens(sentence)
    assert [a.referent for f in moved.frames for a in f.arguments if a.referent] == [Phrase("el contrato", 6, 17, 4)]


def test_parsing_again_keeps_nothing_of_the_old_analysis(nlp, full):
    again = nlp(replace(full, speaker=None))  # with a speaker, the whole text is a quotation
    assert "stale" not in repr(again) and "1900" not in repr(again) and not again.quotes
    assert not any(frame.negated or frame.modal for frame in again.frames)
    assert (again.id, again.meta, again.date, again.pages) == (full.id, full.meta, full.date, full.pages)


def test_a_system_passes_on_no_layer_that_it_did_not_predict(stack_model, full):
    again = papeles.load(stack_model, layers="names,nouns")(full)
    assert not again.entities and not again.quotes and "stale" not in repr(again)
    assert {s.layers for s in again.sentences} == {Layer.PREDICATES | Layer.ROLES}


@pytest.mark.parametrize("kind", ["xml", "jsonl", "conllu"])
def test_a_treebanks_names_never_pass_for_predictions(cli, with_nouns, tmp_path, stack_model, kind):
    def list_names(path):
        return [name.text for sentence in papeles.read(path) for name in sentence.names]

    source, output = with_nouns, tmp_path / f"out.{'jsonl' if kind == 'xml' else kind}"
    if kind != "xml":
        cli("convert", with_nouns, "-o", source := tmp_path / f"gold.{kind}")
    assert "ley" in list_names(source)
    for model in ("fast", stack_model):
        cli("parse", source, "--model", model, "-o", output)
        assert "ley" not in list_names(output)


def test_a_reader_infers_nothing_and_the_stages_follow_it(train_file, treebank):
    [bare] = ancora.read(Source(train_file, "train"))
    assert not any(f.negated or f.modal or any(a.referent for a in f.arguments) for f in bare.frames)
    assert any(frame.negated for sentence in treebank for frame in sentence.frames)


def test_a_stage_marks_only_the_sentences_that_meet_its_needs(nlp):
    with pytest.warns(papeles.ForeignTextWarning):
        document = papeles.load(layers="roles")(f"{TEXT} {FOREIGN}")
    marked = Stage(Layer.ROLES, Layer.DATES, lambda document: document)(document)
    assert [Layer.DATES in sentence.layers for sentence in marked.sentences] == [True, True, False]
    assert Stage(Layer.ENTITIES, Layer.DATES, lambda document: 1 / 0)(document) is document


def test_layers_can_be_turned_off(cli, nlp):
    everything, roles = nlp(TEXT), papeles.load(layers="roles")(TEXT)
    assert everything.entities and not roles.entities
    assert {s.layers for s in roles.sentences} == {Layer.PREDICATES | Layer.ROLES}
    assert [s.tokens for s in roles.sentences] == [s.tokens for s in everything.sentences] and roles.frames[0].negated
    record = json.loads(cli("parse", "--text", TEXT, "--layers", "entities", "--to", "jsonl").out)
    assert record["entities"] and "dates" not in record["sentences"][0]["layers"]
    assert "choose from" in cli("parse", "--text", TEXT, "--layers", "moods", status=2).err


def test_frames_of_nouns_are_written_as_asked(cli, full, tmp_path, with_nouns):
    def count_frames(path, *options):
        cli("convert", path, "-o", tmp_path / "out.props", *options)
        cli("convert", path, "-o", tmp_path / "out.jsonl", *options)
        return [sum(len(s.frames) for s in papeles.read(tmp_path / name)) for name in ("out.props", "out.jsonl")]

    own, verbs = write_jsonl(full, tmp_path / "a.jsonl"), len(full.frames) - 1
    assert count_frames(own) == [verbs, verbs + 1]
    assert count_frames(own, "--nouns") == [verbs + 1] * 2
    assert count_frames(own, "--no-nouns") == [verbs] * 2
    gold = [sum(len(s.frames) for s in papeles.read(with_nouns, nouns=nouns)) for nouns in (None, True)]
    assert gold[0] < gold[1] and [count_frames(with_nouns), count_frames(with_nouns, "--nouns")] == [
        [n, n] for n in gold
    ]


@pytest.mark.parametrize(
    "date", ["2024-03-07", "7/3/2024", datetime.date(2024, 3, 7), datetime.datetime(2024, 3, 7, 9)]
)
def test_a_date_is_taken_in_any_form(nlp, date):
    for document in (nlp(TEXT, date=date), *nlp.pipe([TEXT], [date]), nlp(Document(TEXT, date=date))):
        assert document.date == datetime.date(2024, 3, 7) and document.frames[-1].when == "2024-03-06"


def test_the_commands_date_is_for_documents_that_have_none(cli, write):
    source = write("a.csv", f"text,date\n{TEXT},2020-01-02\n{TEXT},\n")
    lines = cli("parse", source, "--date", "7/3/2024", "--to", "jsonl").out.splitlines()
    assert [json.loads(line)["date"] for line in lines] == ["2020-01-02", "2024-03-07"]


def test_tables_and_missing_values_are_refused_clearly(nlp):
    table = pandas.DataFrame({"text": [TEXT, np.nan]})
    with pytest.raises(TypeError, match="column"):
        nlp.pipe(table)
    with pytest.raises(TypeError, match=r"item 1: .*missing value"):
        list(nlp.pipe(table["text"]))
    with pytest.raises(papeles.FormatError, match=r"item 0: .*someday"):
        list(nlp.pipe([TEXT], ["someday"]))


def test_foreign_sentences_are_traceable_by_document(cli, nlp, write, tmp_path):
    source = write("a.csv", f"id,text\nown,{TEXT}\nmixed,{TEXT} {FOREIGN}\n")
    parsed, converted = (
        cli("parse", source, "-o", tmp_path / "a.jsonl"),
        cli("convert", tmp_path / "a.jsonl", "--to", "csv"),
    )
    with pytest.warns(papeles.ForeignTextWarning) as caught:
        own, mixed = nlp.pipe(papeles.read_documents(source))
    for message in (parsed.err, converted.err, *(str(warning.message) for warning in caught)):
        assert f"'mixed': 1 sentence in another language got no frames, from offset {len(TEXT) + 1}" in message
        assert "'own'" not in message
    assert not own.foreign and [sentence.text for sentence in mixed.foreign] == [FOREIGN]


def test_the_library_and_the_command_agree_on_a_long_document(cli, nlp, write, tmp_path, monkeypatch):
    monkeypatch.setattr(sentences, "PASSAGE_LENGTH", 500)
    monkeypatch.setattr(shards, "SHARD_CHARACTERS", 3000)
    text = f"{TEXT}\n\n" * 150
    cli("parse", write("a.jsonl", json.dumps({"id": 1, "text": text})), "-o", tmp_path / "out.jsonl", "--jobs", 1)
    [found], [expected] = papeles.read_documents(tmp_path / "out.jsonl"), nlp.pipe([Document(text, id=1)])
    assert remove_origins(found) == expected and len(expected.sentences) == 300
    [ribas] = [entity for entity in expected.entities if entity.name == "Marta Ribas"]
    assert ribas.mentions[-1].start > len(text) - 2 * len(TEXT)


def test_a_pipeline_can_be_pickled(stack_model, memory_model):
    stack = papeles.load(stack_model)
    stack.system.stop_at("model2")
    for original in (papeles.load(language="es", layers="entities"), stack, papeles.load(memory_model)):
        expected = original(TEXT)
        assert pickle.loads(pickle.dumps(original))(TEXT) == expected
    assert pickle.loads(pickle.dumps(stack)).system.stage == "model2"


def test_a_classifier_with_missing_values_can_be_pickled():
    table = pandas.DataFrame({"word": ["el", None, "la", None, "no", None], "tag": ["d"] * 6}, dtype="str")
    labels = ["spec", "gap", "spec", "gap", "spec", "gap"]
    model = pickle.loads(pickle.dumps(MemoryClassifier(k=1, metric="overlap").fit(table, labels)))
    assert model.predict(table).tolist() == labels
    assert model.codebook_.encode([[float("nan"), "d"]]).tolist() == model.codebook_.encode([[None, "d"]]).tolist()


def test_a_notebook_shows_a_document(nlp):
    assert "<mark" in nlp(TEXT)._repr_html_()


def test_editors_can_read_every_public_signature(nlp):
    functions = [getattr(papeles, name) for name in papeles.__all__ if name.islower()]
    methods = [method for _, method in inspect.getmembers(nlp, inspect.ismethod)]
    returned = {call.__name__: inspect.signature(call).return_annotation for call in (*functions, *methods)}
    assert {"load", "event_table", "pipe"} <= returned.keys() and inspect.Signature.empty not in returned.values()
