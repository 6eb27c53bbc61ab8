"""Build the app's relative URLs."""

import re
from collections.abc import Mapping
from urllib.parse import quote, urlencode

from starlette.requests import Request

_LOCAL_ADDRESS = re.compile(r"/(?![/\\])[!-~]*")


def make_address(path: str, parameters: Mapping[str, object] | None = None, **changes: object) -> str:
    """A list gives a repeated parameter, and None or an empty value gives none."""
    pairs = [
        (name, item)
        for name, value in {**(parameters or {}), **changes}.items()
        for item in (value if isinstance(value, list | tuple) else [value])
        if item not in (None, "")
    ]
    return f"{path}?{urlencode(pairs)}" if pairs else path


def get_address(request: Request, **changes: object) -> str:
    """Return the request's own address with `changes`, and without the token or the language."""
    parameters = {name: request.query_params.getlist(name) for name in request.query_params}
    path = "/" + quote(request.scope["path"].lstrip("/"))
    return make_address(path, parameters | {"token": None, "lang": None}, **changes)


def get_local_address(candidate: str | None, default: str) -> str:
    """Return `candidate` if it is an address of this app, so that no redirect leaves it."""
    return candidate if candidate and _LOCAL_ADDRESS.fullmatch(candidate) else default
