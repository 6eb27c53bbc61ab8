import pytest
import python_calamine
from fixtures import make_document, make_event
from web_samples import download_rows, find_entity_address, find_row_address, get_page, get_texts

from papeles.store.database import open_store
from papeles.store.updates import add_documents


def test_a_download_has_every_row_with_its_sentence_headline_and_link(client, store_path):
    sentences = {f"Llueve {n}.": [make_event("Llueve", "llover")] for n in range(300)}
    metas = [{"title": f"=Día {n}", "url": f"https://example.org/{n}"} for n in range(4)]
    with open_store(store_path, write=True) as store:
        add_documents(store, [make_document(sentences, id=meta["url"], meta=meta) for meta in metas])
    rows = download_rows(client, "q=llueve")
    assert len(rows) == 1200
    assert {(row["sentence"], row["title"], row["url"]) for row in rows} == {
        (sentence, f"'{meta['title']}", meta["url"]) for sentence in sentences for meta in metas
    }


def test_a_download_is_the_commands_file(client, store_path, cli, tmp_path):
    client.post(find_row_address(client, "demandar") + "/reject")
    cli("convert", store_path, "--whom", "ferrer", "--factuality", "asserted,planned", "-o", tmp_path / "a.csv")
    content = client.get("/export.csv?whom=ferrer&factuality=asserted&factuality=planned").content
    assert content.startswith(b"\xef\xbb\xbfid,who,") and content.count(b"\n") == 4
    assert sorted(content.splitlines()) == sorted((tmp_path / "a.csv").read_bytes().splitlines())


def test_a_workbook_has_the_rows_of_its_page(client, tmp_path):
    entity_id = find_entity_address(client, "Ana Ferrer").rpartition("/")[2]
    [address] = get_page(client, f"/search?person={entity_id}").xpath("//a[text()='Excel']/@href")
    (tmp_path / "a.xlsx").write_bytes(client.get(address).content)
    book = python_calamine.load_workbook(tmp_path / "a.xlsx")
    rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    assert [row[2] for row in rows] == ["verb", "huir"]


def test_an_answer_downloads_as_a_page_in_the_users_language(client):
    page = get_page(client, "/export.html?question=statements&name=Elena+Soto&lang=ca")
    assert page.xpath("//h1/text() | //blockquote/text()") == ["Què es va dir?", "«Tengo pruebas»"]
    assert get_texts(page, "condition") == ["Persona o entitat: Elena Soto"]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ("hwo=Soto", "no parameter 'hwo'"),
        ("question=denials&since=2024", "no parameter 'since'"),
        ("since=ayer", "not a date"),
        ("person=Ferrer", "ambiguous"),
        ("question=did", "needs a name"),
    ],
)
def test_a_bad_parameter_gives_an_error_and_no_file(client, parameters, expected):
    response = client.get(f"/export.csv?{parameters}")
    assert response.status_code == 400 and expected in response.json()["error"]
