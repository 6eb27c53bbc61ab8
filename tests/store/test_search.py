import pytest
from fixtures import ARCHIVE
from msgspec.structs import replace
from store_samples import mention_names

import papeles
from papeles.store import search
from papeles.store.database import open_store
from papeles.store.documents import get_document, list_documents
from papeles.store.entities import count_mentions_by_month, list_neighbours, resolve_entity
from papeles.store.exports import stream_search
from papeles.store.records import Query
from papeles.store.search import search_sentences
from papeles.store.updates import add_documents

TEXTS = [
    "La policía detuvo a Luis Paz en Gerona.",
    "Los jueces detienen las obras en Girona.",
    "El juez vendió la ca\xadsa.",
]


@pytest.fixture(scope="module")
def parsed_path(nlp, tmp_path_factory):
    path = tmp_path_factory.mktemp("search") / "a.db"
    with open_store(path, write=True, create=True) as store:
        add_documents(store, nlp.pipe(TEXTS))
    return path


def list_marked_words(store, query):
    hits = search_sentences(store, query).hits.items
    return sorted("+".join(hit.sentence[start:end] for start, end in hit.highlights) for hit in hits)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("detener", ["detienen", "detuvo"]),
        ("detuvieron", ["detienen", "detuvo"]),  # a form that no document has
        ("JUECES", ["jueces", "juez"]),
        ("policia detiene", ["policía+detuvo"]),
        ("casas", ["ca\xadsa"]),
        ("girona", ["Gerona", "Girona"]),
        ('"policía detuvo"', ["policía+detuvo"]),
        ('"policía detiene"', []),
        ('juez" OR * NEAR(', []),
    ],
)
def test_words_match_in_any_inflection_and_by_any_alias(parsed_path, words, expected):
    with open_store(parsed_path) as store:
        assert list_marked_words(store, Query(words=words)) == expected
    filtered = papeles.select(papeles.read_documents(parsed_path), search=words)
    assert sum(bool(document.frames) for document in filtered) == len(expected)


@pytest.mark.parametrize(
    "conditions",
    [
        {"who": "Luis Ferrer"},
        {"whom": "Luis Ferrer", "where": "Girona"},
        {"speaker": "Luis Ferrer", "event_type": ("action",)},
        {"factuality": ("denied", "alleged")},
        {"since": "2021-06", "until": "2024-03-06"},
        {"since": "2024-04"},
        {"min_score": 0.9},
        {"lemma": ("sobornar",)},
    ],
    ids=str,
)
def test_a_search_gives_the_rows_of_the_same_filter(store, conditions):
    names = conditions.keys() & {"who", "whom", "where", "speaker"}
    query = Query(**conditions | {name: (resolve_entity(store, conditions[name]).id,) for name in names})
    expected = sorted(papeles.event_table(ARCHIVE, **conditions).event_id)
    assert expected == sorted(row.row_id for hit in search_sentences(store, query).hits.items for row in hit.events)
    assert expected and expected == sorted(papeles.event_table(stream_search(store, query)).event_id)


def test_facets_count_the_sentences_that_choosing_them_gives(store, monkeypatch):
    result = search_sentences(store, Query())
    assert [(value.label, value.count) for value in result.facets["person"][:1]] == [("Luis Ferrer", 4)]
    for facet in result.facets.keys() - {"year"}:
        for value in result.facets[facet]:
            assert search_sentences(store, Query(**{facet: (value.value,)})).hits.total == value.count
    monkeypatch.setattr(search, "MAX_FACET_SENTENCES", 2)
    assert result.are_facets_complete and not search_sentences(store, Query()).are_facets_complete


@pytest.mark.parametrize("max_sorted", [0, 100], ids=["by the date index", "sorted"])
def test_hits_page_newest_first(store, monkeypatch, max_sorted):
    monkeypatch.setattr(search, "_MAX_SORTED_SENTENCES", max_sorted)
    pages = [search_sentences(store, Query(), offset, 4).hits for offset in (0, 4, 8)]
    assert [hit.document.name for page in pages for hit in page.items] == ["a2"] * 4 + ["a1"] * 4 + ["informe.pdf"] * 2
    assert {page.total for page in pages} == {10}


def test_an_entitys_page(store):
    ferrer = resolve_entity(store, "Ferrer").id
    assert count_mentions_by_month(store, ferrer) == [("2024-03", 1), ("2024-04", 2)]
    neighbours = [(item.entity.name, item.count, item.verbs) for item in list_neighbours(store, ferrer, "whom")]
    assert neighbours == [("Elena Soto", 2, ("acusar",)), ("Óscar Núñez", 1, ("acusar",))]
    assert list_neighbours(store, ferrer, "who") == []  # the bribe is only alleged


def test_a_document_whole(store):
    view = get_document(store, list_documents(store).items[1].key)
    assert view.document.text == ARCHIVE[0].text and view.info.title == "Soto acusa a Ferrer"
    assert [view.document.text[name.start : name.end] for name in view.names] == ["Elena Soto", "Luis Ferrer", "Girona"]
    assert [item.text for item in view.statements] == ["Todo es falso"] and len(view.events) == 4


def test_a_filter_on_a_store_matches_aliases(make_store, read_table):
    evidence = mention_names("[P1 Luis Ferrer Gil] o [P1 Luis Ferrer] o [P1 LFG] en [L Gerona]", id="e")
    path = make_store([ARCHIVE[0], evidence, replace(evidence, id="f")])
    arguments = ("convert", path, "--whom", "LFG", "--where", "Girona")
    assert read_table("whom where", *arguments) == ["Luis Ferrer Gil/Gerona"]
