import datetime

import pytest
import spacy
from spacy.pipeline.functions import merge_entities
from spacy.tokens import Doc, DocBin

FIRST, SECOND = "Marta Ribas no firmó el contrato.", "El juez dimitió ayer."


@pytest.fixture(scope="module")
def pipeline():
    pipeline = spacy.blank("es")
    pipeline.add_pipe("sentencizer")
    pipeline.add_pipe("papeles")
    return pipeline


def list_frames(doc):
    return [(f["predicate"].text, f["negated"], [a["span"].text for a in f["arguments"]]) for f in doc._.frames]


def test_frames_follow_their_words_when_docs_are_cut_and_joined(pipeline):
    first, second, both = pipeline.pipe([FIRST, SECOND, f"{FIRST} {SECOND}"])
    assert list_frames(second) == [("dimitió", False, ["El juez", "ayer"])]
    cut = [sentence.as_doc(copy_user_data=True) for sentence in both.sents]
    assert [*map(list_frames, cut)] == [list_frames(first), list_frames(second)]
    assert list_frames(Doc.from_docs([first, second])) == list_frames(both)
    assert list_frames(Doc.from_docs(cut[::-1])) == list_frames(second) + list_frames(first)
    assert list_frames(both[2:6].as_doc(copy_user_data=True)) == []  # the subject is cut off


def test_a_doc_bin_keeps_spans_and_with_user_data_frames(pipeline):
    doc = pipeline(FIRST)
    for keep in (True, False):
        [back] = DocBin().from_bytes(DocBin(store_user_data=keep, docs=[doc]).to_bytes()).get_docs(pipeline.vocab)
        assert list_frames(back) == (list_frames(doc) if keep else [])
        assert [(span.text, span.label_) for span in back.spans["papeles_predicates"]] == [("firmó", "firmar")]


def test_entities_and_dates_are_given(pipeline):
    doc = pipeline.make_doc(f"{FIRST} Ribas dimitió ayer.")
    doc._.papeles_date = "2024-03-07"
    doc = pipeline(doc)
    assert [span.text for span in doc.spans["papeles_entities"] if span.kb_id_ == "Marta Ribas"] == [
        "Marta Ribas",
        "Ribas",
    ]
    last = doc._.frames[-1]
    assert (last["verb"], last["when"], last["arguments"][0]["entity"]) == ("dimitir", "2024-03-06", "Marta Ribas")


def test_names_are_spans(pipeline):
    from msgspec.structs import replace

    from papeles import Name
    from papeles.spacy_component import _annotate

    doc, analysed = pipeline.make_doc(FIRST), pipeline.get_pipe("papeles").pipeline(FIRST)
    named = replace(analysed.sentences[0], names=(Name("Marta Ribas", 0, 11, "person"),))
    _annotate(doc, replace(analysed, sentences=(named,)))
    assert [(span.text, span.label_) for span in doc.spans["papeles_names"]] == [("Marta Ribas", "person")]


@pytest.mark.parametrize("date", [datetime.date(2024, 3, 7), "2024-03-07"])
def test_a_dated_doc_can_be_serialised(pipeline, date):
    doc = pipeline.make_doc(SECOND)
    doc._.papeles_date = date
    before = Doc(pipeline.vocab).from_bytes(doc.to_bytes())  # as `n_process` sends it to a worker
    after = Doc(pipeline.vocab).from_bytes(pipeline(before).to_bytes())
    assert after._.papeles_date == date and after._.frames[0]["when"] == "2024-03-06"


def test_spans_survive_merging_entities(pipeline):
    def list_spans(doc):
        return {name: [(span.text, span.label_, span.kb_id_) for span in group] for name, group in doc.spans.items()}

    doc = pipeline("Marta Ribas Soler firmó ayer el contrato. Luis Ferrer Gil dijo: «Todo es falso».")
    expected, token_count = list_spans(doc), len(doc)
    merged = merge_entities(doc)
    assert len(merged) < token_count and expected["papeles_predicates"][0][0] == "firmó"
    for copy in (merged, merged.copy(), Doc(pipeline.vocab).from_bytes(merged.to_bytes())):
        assert list_spans(copy) == expected
        assert copy._.frames[0]["predicate"].text == "firmó"


def test_an_error_names_its_doc_and_a_handler_lets_the_rest_finish(break_stage):
    pipeline = spacy.blank("es")
    pipeline.add_pipe("papeles")
    break_stage(StopIteration)
    texts, failed = [FIRST, "Aquí FALLA.", SECOND], []
    with pytest.raises(RuntimeError, match="while analysing item 1"):
        list(pipeline.pipe(texts))
    pipeline.set_error_handler(lambda name, component, docs, error: failed.extend(doc.text for doc in docs))
    assert [doc.text for doc in pipeline.pipe(texts)] == [FIRST, SECOND] and failed == ["Aquí FALLA."]
