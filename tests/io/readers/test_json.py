"""JSON and JSON Lines."""

import datetime
import json

import pytest
from sample_files import DAY, FIRST, SECOND, convert_to_records, read_documents, read_texts

from papeles.io.readers import json_stream

RECORDS = [
    {"id": "a", "text": FIRST, "author": {"name": "Ana", "id": 7}, "views": float("nan")},
    {"id": "b", "text": SECOND, "author": {"name": "Pau", "id": 8}, "views": 3},
]


@pytest.mark.parametrize("indent", [None, 0, 2])
@pytest.mark.parametrize(
    "shape",
    [
        lambda dump: dump(RECORDS),
        lambda dump: dump({"status": "ok", "data": {"articles": RECORDS}, "errors": [{"code": 1}]}),
        lambda dump: dump({record["id"]: record for record in RECORDS}),
        lambda dump: dump({name: {n: record[name] for n, record in enumerate(RECORDS)} for name in RECORDS[0]}),
        lambda dump: "".join(map(dump, RECORDS)),
    ],
)
def test_json_in_its_usual_shapes(write, monkeypatch, shape, indent):
    monkeypatch.setattr(json_stream, "_CHUNK_SIZE", 7)
    first, second = read_documents(write("a.json", shape(lambda value: json.dumps(value, indent=indent))))
    assert (first.id, first.text, second.id, second.text) == ("a", FIRST, "b", SECOND)
    assert first.meta == {"author.name": "Ana", "author.id": 7, "views": None}


def test_json_lines_keep_their_nesting_unless_the_text_is_nested(write):
    assert read_documents(write("a.jsonl", json.dumps(RECORDS[0])))[0].meta == {
        "author": RECORDS[0]["author"],
        "views": None,
    }
    path = write("a.jsonl", json.dumps({"user": {"id": 1}, "post": {"id": 2, "body": FIRST, "date": "2024-03-05"}}))
    [document] = read_documents(path)
    assert (document.id, document.text, document.date) == (2, FIRST, datetime.date(2024, 3, 5))
    assert read_documents(path, text_column="post.body", id_column="user.id")[0].id == 1


def test_a_broken_array_gives_what_it_has(cli, write):
    documents, errors = convert_to_records(cli, write("a.json", json.dumps(RECORDS, indent=1)[:-30]), status=1)
    assert [document["id"] for document in documents] == ["a"] and "not valid JSON" in errors
    assert "cut short" in convert_to_records(cli, write("a.json", json.dumps(RECORDS)[:-1]), status=1)[1]


def test_our_output_is_read_pretty_printed(cli, write):
    line = cli("parse", "--text", FIRST, "--to", "jsonl").out
    assert (
        read_documents(write("a.json", json.dumps([json.loads(line)], indent=2)))[0].frames
        == read_documents(write("a.jsonl", line))[0].frames
    )


def test_a_comma_after_each_line_is_ignored(write):
    assert read_texts(write("a.jsonl", "".join(f"{json.dumps(record)},\n" for record in RECORDS))) == [FIRST, SECOND]


def test_the_error_quotes_what_is_not_json(cli, write):
    assert (
        "from '// news' on" in convert_to_records(cli, write("a.json", f"// news\n{json.dumps(RECORDS)}"), status=2)[1]
    )


def test_records_beside_a_search_term(write):
    assert read_texts(write("a.json", json.dumps({"text": "ribas", "results": RECORDS}))) == [FIRST, SECOND]


def test_texts_nested_in_a_document_are_named(cli, write):
    path = write("a.json", json.dumps({"text": "El juez firmó.", "comments": RECORDS}))
    [document], errors = convert_to_records(cli, path)
    assert document["text"] == "El juez firmó." and "--text-column 'comments.text'" in errors
    assert [(d.id, d.text) for d in read_documents(path, text_column="comments.text")] == [("a", FIRST), ("b", SECOND)]


def test_a_short_post_is_not_replaced_by_its_replies(write):
    assert read_texts(write("a.jsonl", json.dumps({"text": "Sí", "replies": RECORDS}))) == ["Sí"]


def test_a_page_of_records_on_each_line(write):
    lines = "".join(json.dumps({"data": [record], "next": 2}) + "\n" for record in RECORDS)
    assert read_texts(write("a.jsonl", lines)) == [FIRST, SECOND]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("paragraphs", [[{"text": FIRST}, {"text": SECOND}], [FIRST, SECOND]])
def test_paragraphs_make_one_document(write, name, paragraphs):
    [document] = read_documents(write(name, json.dumps({"id": "n7", "date": "2024-03-05", "paragraphs": paragraphs})))
    assert (document.id, document.date, document.text) == ("n7", DAY, f"{FIRST}\n\n{SECOND}")


def test_the_id_and_date_of_an_enclosing_object_are_kept(cli, write):
    path = write("a.json", json.dumps({"id": "n7", "date": "2024-03-05", "items": RECORDS}))
    documents, errors = convert_to_records(cli, path)
    assert [d["meta"]["parent.id"] for d in documents] == ["n7"] * 2 and "'parent.date'" in errors
    assert [document.date for document in read_documents(path, date_column="parent.date")] == [DAY] * 2


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize("date", ["2024-03-05T10:00:00Z", 1709632800000, {"$numberLong": "1709632800000"}])
def test_mongodb_dates_and_ids(write, name, date):
    [document] = read_documents(
        write(name, json.dumps({"id": {"$oid": "65e6"}, "text": FIRST, "date": {"$date": date}}))
    )
    assert (document.id, document.date) == ("65e6", DAY)


def test_a_date_that_is_an_object_is_named(cli, write):
    path = write("a.jsonl", json.dumps({"text": FIRST, "date": {"modified": "2024-03-05"}}))
    [document], errors = convert_to_records(cli, path)
    assert document["date"] is None and "cannot read" in errors


@pytest.mark.parametrize(("name", "options"), [("date", {}), ("day", {"date_column": "day"})])
def test_fields_that_first_appear_late_are_used(write, name, options):
    records = [{"text": "Llueve."}] * 70 + [{"id": "z", "text": "Nieva.", name: "2024-03-05"}]
    last = read_documents(write("a.json", json.dumps(records)), **options)[-1]
    assert (last.id, last.date) == ("z", DAY)


def test_a_text_truncated_inside_an_emoji_is_read(write):
    assert read_texts(write("a.jsonl", r'{"text": "Llueve \ud83d"}')) == ["Llueve \ufffd"]


def test_an_oversized_record_is_not_parsed(cli, write, monkeypatch):
    own_line = cli("parse", "--text", FIRST, "--to", "jsonl").out
    monkeypatch.setattr(json_stream, "MAX_RECORD_CHARACTERS", 1000)
    monkeypatch.setattr(json_stream, "_CHUNK_SIZE", 100)
    records = [{"text": "Llueve."}, {"text": "a" * 5000}, {"text": "Nieva."}]
    path = write("a.jsonl", "".join(json.dumps(record) + "\n" for record in records) + own_line)
    documents, errors = convert_to_records(cli, path, status=1)
    assert [d["text"] for d in documents] == ["Llueve.", "Nieva.", FIRST] and "a.jsonl:2: this line is over" in errors
    assert "over 1,000 characters" in convert_to_records(cli, write("a.json", json.dumps(records)), status=1)[1]
