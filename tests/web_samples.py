"""Documents and helpers for the web app's tests."""

import csv
import io

import lxml.html
from fixtures import make_document, make_event, make_person

TOKEN = "test-token"
MARKUP = '<img src="x" onerror="document.title=1">'
LONG_WORD = "a" * 150
AWKWARD = make_document(
    {
        f"Eva {MARKUP} {LONG_WORD} firmó.": [make_event("firmó", "firmar", ("arg0-agt", "Eva", 1), said_by=1)],
        "Huyó de Ana Ferrer.": [make_event("Huyó", "huir", ("arg0-agt", None), ("arg1-pat", "Ana Ferrer", 2))],
    },
    [make_person(f"Eva {MARKUP}"), make_person("Ana Ferrer")],
    [(f"{MARKUP} {LONG_WORD}", 1)],
    id=MARKUP,
    meta={"title": f"{MARKUP} {LONG_WORD}", "url": "javascript:document.title=1"},
)


def parse_page(response, status=200):
    assert response.status_code == status, response.text
    return lxml.html.fromstring(response.text)


def get_texts(page, class_name):
    return [" ".join(element.text_content().split()) for element in page.find_class(class_name)]


def get_page(client, address, status=200):
    return parse_page(client.get(address, headers={"Accept": "text/html"}), status)


def download_rows(client, parameters=""):
    response = client.get(f"/export.csv?{parameters}")
    assert response.status_code == 200, response.text
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"))))


def find_row_address(client, verb):
    [link] = get_page(client, f"/search?lemma={verb}").find_class("verb")
    return link.get("href").removesuffix("#selected")


def find_entity_address(client, name):
    [link] = get_page(client, f"/entities?q={name}").find_class("name")
    return link.get("href")
