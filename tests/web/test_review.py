from web_samples import find_entity_address, find_row_address, get_page, get_texts, parse_page


def undo_last_change(client, response):
    [address] = parse_page(response).find_class("notice")[0].xpath(".//form/@action")
    assert get_texts(parse_page(client.post(address)), "notice") == ["Correction undone"]


def get_claims(client, verb):
    return get_texts(get_page(client, f"/search?lemma={verb}"), "claim")


def test_an_edit_records_only_the_cells_that_changed(client):
    address, before = find_row_address(client, "cobrar"), get_claims(client, "cobrar")
    [form] = get_page(client, f"{address}?edit=1").forms
    response = client.post(form.action, data=dict(form.form_values()) | {"who": "Elena Soto", "factuality": "alleged"})
    assert get_claims(client, "cobrar")[0].startswith("Alleged Elena Soto · cobrar · comisiones")
    assert "Who → Elena Soto · Did it happen? → Alleged" in get_texts(get_page(client, "/corrections"), "note")
    undo_last_change(client, response)
    assert get_claims(client, "cobrar") == before


def test_an_invalid_edit_changes_nothing(client):
    address = find_row_address(client, "cobrar")
    response = client.post(f"{address}/edit", data={"who": "Elena Soto", "when": "2024-02-31"})
    assert response.status_code == 400 and "2024-02-31" in response.json()["error"]
    assert get_claims(client, "cobrar")[0].startswith("Denied Luis Ferrer")


def test_names_are_merged_split_and_renamed(client):
    luis, ana = (find_entity_address(client, name) for name in ("Luis Ferrer", "Ana Ferrer"))
    assert get_page(client, f"{luis}/edit").xpath("//button[@name='other']/@value") == [ana.rpartition("/")[2]]
    client.post(f"{luis}/merge", data={"other": ana.rpartition("/")[2]})
    assert get_claims(client, "huir")[0].endswith("Luis Ferrer")
    assert get_page(client, f"{luis}/edit").xpath("//button[@name='alias']/@value") == ["Ana Ferrer"]
    client.post(f"{luis}/split", data={"alias": "Ana Ferrer"})
    assert get_claims(client, "huir")[0].endswith("Ana Ferrer")
    response = client.post(f"{luis}/rename", data={"name": "Lluís Ferrer"})
    assert "Lluís Ferrer" in get_claims(client, "cobrar")[0]
    undo_last_change(client, response)
    assert "Lluís Ferrer" not in get_claims(client, "cobrar")[0]


def test_a_namesake_is_split_off_and_a_document_removed(client):
    document = find_row_address(client, "sobornar").replace("rows", "documents").rpartition("-")[0]
    entity_id = find_entity_address(client, "Luis Ferrer").rpartition("/")[2]
    client.post(f"{document}/split", data={"entity": entity_id, "name": "Luis Ferrer Gil"})
    assert "Ferrer Gil" in get_claims(client, "sobornar")[0] and "Gil" not in get_claims(client, "cobrar")[0]
    client.post(f"{document}/remove")
    assert get_claims(client, "sobornar") == [] and client.post(f"{document}/remove").status_code == 404
