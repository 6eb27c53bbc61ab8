import pytest
from web_samples import TOKEN, find_row_address, get_page, get_texts

from papeles.web.addresses import get_local_address
from papeles.web.server import get_host_policy


@pytest.mark.parametrize("suffix", ["", "?token=", "?token=wrong", "?token=ñ"])
def test_every_route_needs_the_token(anonymous, suffix):
    routes = [route for route in anonymous.app.routes if route.path != "/static"]
    assert len(routes) > 20
    for route in routes:
        address = route.path_format.format_map(dict.fromkeys(route.param_convertors, "1"))
        response = anonymous.request(min(route.methods), address + suffix, headers={"Authorization": "Bearer wrong"})
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_the_refusal_names_nothing_of_the_store(anonymous):
    text = get_page(anonymous, "/", 401).text_content()
    assert "This archive is private" in text and "archive.db" not in text


def test_a_browser_trades_the_token_for_a_cookie(anonymous):
    response = anonymous.get(f"/search?q=sol&token={TOKEN}", headers={"Accept": "text/html"})
    assert str(response.url) == "http://127.0.0.1:8001/search?q=sol" and TOKEN not in response.text
    assert "HttpOnly" in response.history[0].headers["Set-Cookie"]
    assert anonymous.get("/documents").status_code == 200


def test_a_program_can_give_the_token_in_the_address(anonymous):
    response = anonymous.get(f"/search?q=sol&token={TOKEN}")
    assert (response.status_code, response.history) == (200, []) and TOKEN not in response.text


@pytest.mark.parametrize(
    ("origin", "expected"),
    [(None, 403), ("null", 403), ("http://127.0.0.1:8002", 403), ("http://127.0.0.1:8001", 303)],
)
def test_a_change_by_cookie_needs_the_same_origin(anonymous, origin, expected):
    anonymous.get(f"/?token={TOKEN}")
    address, headers = find_row_address(anonymous, "cobrar"), {"Origin": origin} if origin else {}
    assert anonymous.post(f"{address}/reject", headers=headers, follow_redirects=False).status_code == expected
    assert len(get_texts(get_page(anonymous, "/search?lemma=cobrar"), "hit")) == (expected == 403)


def test_another_host_name_is_refused(client):
    assert client.get("/", headers={"Host": "other.test:8001"}).status_code == 400


def test_only_a_shared_server_accepts_any_host_name():
    assert get_host_policy("::1", "::1") == ("[::1]", ["[::1]", "localhost", "127.0.0.1", "[::1]"])
    assert get_host_policy("192.0.2.7", "192.0.2.7") == ("192.0.2.7", ["*"])
    assert get_host_policy("0.0.0.0", "0.0.0.0")[1] == ["*"]


def test_pages_are_not_cached_and_allow_only_their_own_scripts(client):
    headers = client.get("/").headers
    assert headers["Cache-Control"] == "no-store"
    assert "default-src 'none'; script-src 'self';" in headers["Content-Security-Policy"]


@pytest.mark.parametrize("address", ["//other.test", "/\\other.test", "/\t/other.test", "javascript:1", ""])
def test_no_redirect_leaves_the_app(address):
    assert get_local_address(address, "/") == "/"


@pytest.mark.parametrize(("path", "size"), [("/add", 200_000_001), ("/api/parse", 2_000_001)])
def test_a_body_over_the_limit_is_refused_unread(client, path, size):
    assert client.post(path, content=b"", headers={"Content-Length": str(size)}).status_code == 413
