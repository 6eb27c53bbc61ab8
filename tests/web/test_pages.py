import datetime

import pytest
from fixtures import ARCHIVE, make_document, make_event
from web_samples import MARKUP, find_entity_address, find_row_address, get_page, get_texts

from papeles.io.writers.templating import create_environment, load_catalogue
from papeles.store.database import open_store
from papeles.store.questions import QUESTIONS
from papeles.store.updates import add_documents
from papeles.web import reader
from papeles.web.charts import build_timeline


def add_to_store(path, documents):
    with open_store(path, write=True) as store:
        add_documents(store, documents)


def test_a_hit_marks_its_words_and_says_what_is_denied_and_inferred(client):
    page = get_page(client, "/search?q=cobrado")
    assert get_texts(page, "source-line") == ["Soto acusa a Ferrer 7 Mar 2024"]
    assert (get_texts(page, "found"), get_texts(page.find_class("sentence")[0], "arg1")) == (
        ["cobrado"],
        ["comisiones"],
    )
    assert (
        get_texts(page, "claim")[0] == "Denied Luis Ferrer · cobrar · comisiones 2019 – 2021 according to Luis Ferrer"
    )
    assert get_texts(page.find_class("claim")[0], "inferred") == ["Luis Ferrer", "Luis Ferrer"]


def test_a_dropped_subject_is_not_shown_as_a_name(client):
    assert get_texts(get_page(client, "/search?lemma=huir"), "claim") == ["Asserted not named · huir · Ana Ferrer"]
    assert "[3 sg]" not in client.get(find_row_address(client, "huir") + "?edit=1").text


def test_an_alleged_omission_keeps_its_negation(client, store_path):
    omission = make_event("pagar", "pagar", factuality="alleged", negated=True)
    add_to_store(store_path, [make_document({"Lo acusan de no pagar.": [omission]}, id="b")])
    assert get_texts(get_page(client, "/search?lemma=pagar"), "claim") == ["Alleged no pagar"]


def test_an_ambiguous_name_offers_its_entities(client):
    links = get_page(client, "/search?whom=Ferrer&factuality=asserted").find_class("name")
    assert [link.text for link in links] == ["Luis Ferrer", "Ana Ferrer"]
    assert get_texts(get_page(client, links[1].get("href")), "sentence") == ["Huyó de Ana Ferrer."]
    assert "No name in the archive matches “Nadie”" in client.get("/questions/did?name=Nadie").text


def test_paging_reaches_every_hit_once(client, store_path):
    add_to_store(
        store_path, [make_document({f"Llueve {n}.": [make_event("Llueve", "llover")]}, id=n) for n in range(45)]
    )
    sentences, addresses = [], ["/search?q=llueve"]
    while addresses:
        page = get_page(client, addresses[0])
        sentences += get_texts(page, "sentence")
        addresses = page.xpath("//a[@rel='next']/@href")
    assert sorted(sentences) == sorted(f"Llueve {n}." for n in range(45))


def test_every_link_opens_and_keeps_text_as_text(client):
    pending, seen = ["/"], {"/"}
    while pending:
        page = get_page(client, pending.pop())
        assert not page.xpath("//img | //a[starts-with(@href, 'javascript')]")
        links = {link.partition("#")[0] for link in page.xpath("//a[starts-with(@href, '/')]/@href")}
        links = {link for link in links if "lang=" not in link and "&" not in link and "/export" not in link}
        pending += links - seen
        seen |= links
    assert {f"/questions/{key}" for key in QUESTIONS} < seen


def test_a_quotations_page_has_the_article_once_with_the_quotation_marked(client):
    page = get_page(client, "/questions/quoted?name=Luis+Ferrer&q=falso")
    page = get_page(client, page.find_class("source-line")[0][0].get("href"))
    assert get_texts(page, "selected") == ["Todo es falso"]
    for speaker in page.find_class("speaker"):
        speaker.drop_tree()
    assert get_texts(page, "text") == [ARCHIVE[0].text]


def test_a_row_of_a_pdf_gives_its_page(client):
    assert get_page(client, find_row_address(client, "sobornar")).xpath("string(//aside//h2)") == "Event page 2"


def test_a_long_document_is_read_in_parts(client, monkeypatch):
    monkeypatch.setattr(reader, "MAX_PART_CHARACTERS", 60)
    page = get_page(client, find_row_address(client, "cobrar"))
    assert get_texts(page, "text")[0].startswith("Negó haber cobrado")
    [previous] = page.xpath("//a[@rel='prev']/@href")
    assert get_texts(get_page(client, previous), "text") == [
        "Elena Soto acusó ayer a Luis Ferrer en Girona. Hacía sol."
    ]


def test_a_link_opens_the_same_row_after_an_update_or_a_rebuild(client, store_path):
    address = find_row_address(client, "cobrar")
    earlier = make_document({"Ana cobró.": [make_event("cobró", "cobrar")]}, id="a1", date=datetime.date(2020, 1, 1))
    add_to_store(store_path, [earlier])
    assert get_texts(get_page(client, address), "predicate") == ["cobrado"]
    store_path.unlink()
    with open_store(store_path, write=True, create=True) as store:
        add_documents(store, [earlier])
        get_page(client, address, 404)
        add_documents(store, ARCHIVE[::-1])
    assert get_texts(get_page(client, address), "predicate") == ["cobrado"]


def test_an_entitys_page_has_its_chart_graph_and_profile(client):
    page = get_page(client, find_entity_address(client, "Luis Ferrer"))
    assert page.xpath("//rect/title/text()") == ["Mar 2024: 1 mention", "Apr 2024: 2 mentions"]
    assert get_texts(page.find_class("sources")[0], "name")[0] == "Elena Soto"
    assert get_texts(page.get_element_by_id("critics"), "verb") == ["acusar", "acusar"]
    assert MARKUP in get_page(client, "/entities?q=Eva").text_content()


def test_the_timeline_shows_gaps_and_groups_a_long_span_by_year():
    assert build_timeline([("2023-12", 2), ("2024-02", 1)]) == [("2023-12", 2), ("2024-01", 0), ("2024-02", 1)]
    years = build_timeline([("2010-01", 2), ("2010-05", 1), ("2024-02", 1)])
    assert (len(years), years[0], years[-1]) == (15, ("2010", 3), ("2024", 1))


@pytest.mark.parametrize(
    ("address", "status"),
    [
        ("/search?page=0", 400),
        ("/search?since=ayer", 400),
        ("/search?factuality=true", 400),
        ("/search?min_score=nan", 400),
        ("/search?q=%22+OR+*+(%00", 200),
        ("/search?page=999999999&since=0000&until=2024-02", 200),
        ("/search?who=" + "9" * 30, 200),
        ("/entities?type=animal&q=%22", 200),
        ("/entities/" + "9" * 30, 404),
        ("/rows/ff-1", 404),
        ("/documents/ff", 404),
        ("/questions/why", 404),
    ],
)
def test_a_bad_address_gets_a_page(client, address, status):
    assert get_page(client, address, status).xpath("//h1")


def test_the_language_follows_the_browser_until_one_is_chosen(client):
    client.headers["Accept-Language"] = "fr-FR, es;q=0.5, ca-ES;q=0.8"
    assert "Qui va fer què a qui" in client.get("/").text
    client.get("/?lang=es")
    assert "7 mar 2024" in client.get("/search?q=cobrado").text


def test_the_catalogues_have_exactly_the_templates_messages():
    environment = create_environment("en", "papeles.web")
    sources = (environment.loader.get_source(environment, name)[0] for name in environment.list_templates(["html"]))
    calls = (call for source in sources for _, _, call in environment.extract_translations(source))
    messages = {message for call in calls for message in ([call] if isinstance(call, str) else call) if message}
    catalogue = load_catalogue("papeles.web") | load_catalogue("papeles.io.writers")
    assert catalogue.keys() == messages
    values = {name: f"<{name}>" for name in "num number last name sample score done total files megabytes".split()}
    for message, translations in catalogue.items():
        used = [{value for value in values.values() if value in text % values} for text in translations.values()]
        assert translations.keys() == {"es", "ca"}
        assert used == [{value for value in values.values() if value in message % values}] * 2
