import json

import pytest
from fixtures import ARCHIVE, make_document, make_event, make_person
from msgspec.structs import replace
from store_samples import dump_store, make_act, mention_names

import papeles
from papeles import PapelesError
from papeles.events.rows import compute_document_key
from papeles.store import corrections
from papeles.store.analyses import load_analysis
from papeles.store.database import open_store
from papeles.store.documents import get_row
from papeles.store.entities import get_entity, resolve_entity
from papeles.store.updates import add_documents, remove_documents

EVENT_IDS = dict(zip(*(papeles.event_table(ARCHIVE[0])[name] for name in ("verb", "event_id")), strict=True))
[QUOTE_ID] = papeles.quote_table(ARCHIVE[0]).quote_id


def get_id(store, name):
    return resolve_entity(store, name).id


CORRECTIONS = {
    "merge": lambda store: corrections.merge_entities(store, get_id(store, "Girona"), get_id(store, "Soto")),
    "rename": lambda store: corrections.rename_entity(store, get_id(store, "Soto"), "Elena Soto Gil"),
    "split": lambda store: corrections.split_documents(
        store, get_id(store, "Ferrer"), [compute_document_key(ARCHIVE[0])], "Luis Ferrer hijo"
    ),
    "confirm": lambda store: corrections.confirm_row(store, EVENT_IDS["cobrar"]),
    "edit": lambda store: corrections.edit_row(store, EVENT_IDS["acusar"], {"who": "Ana Gil | Soto", "where": ""}),
    "reject": lambda store: corrections.reject_row(store, EVENT_IDS["acusar"]),
    "edit a quotation": lambda store: corrections.edit_row(store, QUOTE_ID, {"said_by": "Soto"}),
    "reject a quotation": lambda store: corrections.reject_row(store, QUOTE_ID),
}


@pytest.mark.parametrize("correct", CORRECTIONS.values(), ids=CORRECTIONS)
def test_a_correction_outlasts_removal_leaves_the_analysis_and_can_be_undone(store, correct):
    original, analysis = dump_store(store), load_analysis(store, 1)
    correction = correct(store)
    corrected = dump_store(store)
    assert corrected != original and load_analysis(store, 1) == analysis
    remove_documents(store, map(compute_document_key, ARCHIVE))
    add_documents(store, ARCHIVE)
    assert dump_store(store) == corrected
    assert corrections.undo_correction(store) == correction and dump_store(store) == original


def test_a_merge_applies_to_questions_exports_and_later_documents(cli, make_store, read_table):
    path = make_store([make_act("Pepe Gil"), make_act("José Gil", "pagar")])
    with open_store(path) as store:
        old_id = get_id(store, "Pepe Gil")
    cli("entities", "merge", path, "Pepe Gil", "José Gil")
    make_store([make_act("Pepe Gil", "votar", id="later"), mention_names("el juez [P Pepe Gil]")])
    assert read_table("who", "ask", path, "did", "Pepe") == ["José Gil"] * 3
    assert read_table("who", "convert", path, "--who", "Pepe Gil") == ["José Gil"] * 3
    assert read_table("name documents aliases", "convert", path, "--table", "entities") == ["José Gil/4/Pepe Gil"]
    with open_store(path) as store:
        assert get_entity(store, old_id).name == "José Gil"


@pytest.mark.parametrize("name", ["Ribas", "Marta Ribas"])
def test_a_split_separates_an_alias_in_the_store_and_its_exports(cli, make_store, read_table, name):
    path = make_store([mention_names("[P1 Marta Ribas] y [P1 Ribas]"), make_act("Ribas")])
    assert read_table("who", "convert", path) == ["Marta Ribas"]
    cli("entities", "split", path, name)
    make_store([make_act("Ribas", id="later")])
    assert sorted(read_table("name documents", "convert", path, "--table", "entities")) == ["Marta Ribas/1", "Ribas/2"]


def test_a_split_after_a_merge_takes_back_all_the_merged_names(cli, make_store, read_table):
    path = make_store([mention_names("[P1 Pepe Ribas] y [P1 Ribas]"), make_act("Ribas"), make_act("José Gil", "pagar")])
    cli("entities", "merge", path, "Pepe Ribas", "José Gil")
    cli("entities", "split", path, "Pepe Ribas")
    assert read_table("who verb", "convert", path) == ["Pepe Ribas/firmar", "José Gil/pagar"]


def test_a_namesake_is_split_by_document(cli, make_store, read_table):
    path = make_store([make_act("Ana Gil", id="a"), make_act("Ana Gil", "pagar", id="b")])
    assert "split by document" in cli("entities", "split", path, "Ana Gil", status=2).err
    cli("entities", "split", path, "Ana Gil", "Ana Gil (jueza)", "--document", "b")
    assert read_table("verb", "ask", path, "did", "Ana Gil (jueza)") == ["pagar"]
    assert read_table("verb", "ask", path, "did", "Ana Gil") == ["firmar"]


def test_a_renamed_entity_answers_to_both_names(cli, path, read_table):
    cli("entities", "rename", path, "Soto", "La Portavoz")
    for name in ("La Portavoz", "Elena Soto"):
        assert read_table("said_by", "ask", path, "quoted", name) == ["La Portavoz"]
    assert "merge the two" in cli("entities", "rename", path, "Soto", "Luis Ferrer", status=2).err


def test_an_edit_and_a_rejection_reach_every_output(cli, path, read_table, tmp_path):
    cli("corrections", "edit", path, EVENT_IDS["acusar"], "who=Ferrer", "whom=Soto", "when=2023-05")
    cli("corrections", "reject", path, EVENT_IDS["cobrar"])
    assert read_table("who when status", "ask", path, "critics", "Soto") == ["Luis Ferrer/2023-05/edited"]
    assert "Luis Ferrer/Elena Soto" in read_table("Source Target", "convert", path, "--table", "links")
    cli("convert", path, "-o", tmp_path / "a.jsonl")
    rows = read_table("who verb whom", "convert", tmp_path / "a.jsonl", "--who", "Ferrer", "--until", "2024-03")
    assert rows == ["Luis Ferrer/acusar/Elena Soto", "Luis Ferrer/negar/"]
    assert read_table("number action", "corrections", "list", path) == ["2/reject", "1/edit"]


def test_the_claims_in_a_quotation_follow_its_speaker(store):
    corrections.edit_row(store, QUOTE_ID, {"said_by": "Soto"})
    assert [party.name for party in get_row(store, EVENT_IDS["ser"]).said_by] == ["Elena Soto"]
    corrections.reject_row(store, QUOTE_ID)
    assert get_row(store, QUOTE_ID) is None
    assert [party.name for party in get_row(store, EVENT_IDS["ser"]).said_by] == ["[implicit]"]


def test_corrections_outlast_an_analysis_with_other_tokens_entities_and_frames(store):
    corrections.edit_row(store, EVENT_IDS["cobrar"], {"factuality": "alleged"})
    corrections.confirm_row(store, EVENT_IDS["acusar"])
    corrections.reject_row(store, EVENT_IDS["negar"])
    corrections.confirm_row(store, QUOTE_ID)
    first, second = ARCHIVE[0].text.split(" Negó")
    events = [
        make_event("Negó", "negar", ("arg0-agt", None, 1)),
        make_event("haber cobrado", "cobrar", ("arg0-agt", None, 1)),
    ]
    fields = {"id": "a1", "date": ARCHIVE[0].date}
    other = make_document(
        {first: [], f"Negó{second}": events}, [make_person("Soto")], [("«Todo es falso»", 1)], **fields
    )
    assert add_documents(store, [other], replace=True) == 1

    def summarize(row_id):
        row = get_row(store, row_id)
        return row and (*(party.name for party in row.who + row.whom), row.factuality, row.status)

    assert summarize(EVENT_IDS["cobrar"]) == ("Luis Ferrer", "comisiones", "alleged", "edited")
    assert summarize(EVENT_IDS["acusar"]) == ("Elena Soto", "Luis Ferrer", "asserted", "confirmed")
    assert summarize(EVENT_IDS["negar"]) is None
    assert [party.name for party in get_row(store, QUOTE_ID).said_by] == ["Luis Ferrer"]


@pytest.mark.parametrize(
    ("row_id", "cells", "message"),
    [
        ("abc-1", {"who": "Ana"}, "no row"),
        (EVENT_IDS["ser"], {"factuality": "true"}, "factuality must be one of"),
        (EVENT_IDS["ser"], {"when": "2024-13"}, "when must be a date"),
        (EVENT_IDS["ser"], {"score": "1"}, "cannot edit 'score'"),
        (QUOTE_ID, {"who": "Ana"}, "choose from said_by"),
    ],
)
def test_a_bad_edit_changes_nothing(store, row_id, cells, message):
    with pytest.raises(PapelesError, match=message):
        corrections.edit_row(store, row_id, cells)
    assert corrections.list_corrections(store).total == 0


def test_reviewed_rows_export_as_reference_labels(cli, make_store, tmp_path):
    path = make_store([ARCHIVE[0], replace(ARCHIVE[0], id="unreviewed")])
    cli("corrections", "confirm", path, EVENT_IDS["cobrar"])
    cli("corrections", "edit", path, EVENT_IDS["acusar"], "factuality=alleged", "said_by=un testigo")
    cli("corrections", "edit", path, EVENT_IDS["ser"], "who=Ana Gil")  # not in the text
    cli("corrections", "reject", path, EVENT_IDS["negar"])
    cli("corrections", "export", path, tmp_path / "desk")
    text, reference = (
        json.loads((tmp_path / f"desk.{name}.jsonl").read_bytes()) for name in ("documents", "reference")
    )
    assert text == {"id": reference["id"], "lang": "es", "text": ARCHIVE[0].text}
    assert reference["entities"] == [
        {"id": 1, "type": "person", "names": [[0, 10]]},
        {"id": 2, "type": "person", "names": [[24, 35]]},
    ]
    assert reference["events"] == [
        {"start": 11, "end": 16, "who": [[1]], "whom": [[2]], "factuality": ["alleged"], "said_by": [[0]]},
        {"start": 69, "end": 76, "who": [[2]], "whom": [[]], "factuality": ["denied"], "said_by": [[2]]},
    ]
    assert "--overwrite" in cli("corrections", "export", path, tmp_path / "desk", status=2).err
