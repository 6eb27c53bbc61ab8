"""Choose a request's language, and render templates and errors in it."""

import datetime
import re
from functools import cache, partial
from pathlib import Path
from typing import Any

from babel.dates import format_date, format_datetime, format_skeleton
from babel.numbers import format_decimal, format_percent
from jinja2 import Environment
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from papeles.io.writers.marking import make_annotation
from papeles.io.writers.templating import LANGUAGES, SOURCE_LANGUAGE, create_environment
from papeles.store.entities import AmbiguousNameError
from papeles.store.records import Party, Statement
from papeles.text.names import fold_text
from papeles.web.addresses import get_address, make_address
from papeles.web.security import get_cookie_name

_LANGUAGE_COOKIE = "papeles_language"
_LANGUAGE_COOKIE_SECONDS = 365 * 24 * 3600
_LANGUAGE_RANGE = re.compile(r"([a-z]+)[\w-]*\s*(?:;\s*q=([01](?:\.\d*)?))?")
_NOTICE = re.compile(r"([a-z]+)-([0-9]+)")
_PERIOD = re.compile(r"(?!0000)[0-9]{4}(-[0-9]{2}){0,2}")


def select_language(request: Request) -> str:
    """Take the `lang` parameter, then the saved choice, then the browser's preference."""
    ranges = _LANGUAGE_RANGE.findall(request.headers.get("accept-language", "").lower())
    preferred = [code for code, _ in sorted(ranges, key=lambda pair: -float(pair[1] or 1))]
    candidates = (request.query_params.get("lang"), request.cookies.get(_LANGUAGE_COOKIE), *preferred)
    return next((code for code in candidates if code in LANGUAGES), SOURCE_LANGUAGE)


def format_period(period: str | None, locale: str) -> str:
    """Format an ISO 8601 day, month, year or `first/last`. Any other value is returned as it is."""
    if not period or "/" in period:
        return " – ".join(format_period(part, locale) for part in period.split("/")) if period else ""
    if not _PERIOD.fullmatch(period) or len(period) == 4:
        return period
    day = datetime.date.fromisoformat(f"{period}-01"[:10])
    return format_date(day, "medium", locale) if len(period) == 10 else format_skeleton("yMMM", day, locale=locale)


def is_inferred(party: Party, sentence: str) -> bool:
    """Test whether a participant is an entity that `sentence` does not name."""
    capitalized = " ".join(word for word in party.name.split() if word[0].isupper() and len(word) > 2)
    words = set(fold_text(capitalized or party.name).split())
    return party.entity_id is not None and words.isdisjoint(fold_text(sentence).split())


@cache
def get_environment(language: str) -> Environment:
    locale = "en_GB" if language == "en" else language  # day before month, as in the other two
    environment = create_environment(language, __package__)
    environment.filters |= {
        "number": partial(format_decimal, locale=locale),
        "percent": partial(format_percent, locale=locale),
        "period": partial(format_period, locale=locale),
        "time": lambda text: format_datetime(
            datetime.datetime.fromisoformat(text).astimezone(), "short", locale=locale
        ),
    }
    environment.tests |= {"inferred": is_inferred, "statement": lambda row: isinstance(row, Statement)}
    environment.globals |= {
        "address": make_address,
        "make_annotation": make_annotation,
    }
    return environment


def render_page(request: Request, template: str, status: int = 200, **context: Any) -> Response:
    language = select_language(request)
    notice_cookie = get_cookie_name(request, "notice")
    notice = _NOTICE.fullmatch(request.cookies.get(notice_cookie, "")) if template != "imports.html" else None
    context |= {
        "here": partial(get_address, request) if request.method == "GET" else partial(make_address, "/"),
        "store_name": Path(request.app.state.store_path).name,
        "notice": notice and notice.groups(),
    }
    response = HTMLResponse(get_environment(language).get_template(template).render(context), status)
    if request.query_params.get("lang") == language:
        response.set_cookie(_LANGUAGE_COOKIE, language, _LANGUAGE_COOKIE_SECONDS)
    if notice:
        response.delete_cookie(notice_cookie)
    return response


def set_notice(request: Request, response: Response, action: str, correction_id: int = 0) -> None:
    """Make the next page report `action` once, with a button that undoes the correction if there is one."""
    response.set_cookie(get_cookie_name(request, "notice"), f"{action}-{correction_id}", httponly=True)


def render_error(request: Request, error: Exception) -> Response:
    """Answer a browser with a page, and any other client with JSON."""
    status, headers = (error.status_code, error.headers) if isinstance(error, HTTPException) else (400, None)
    message = error.detail if isinstance(error, HTTPException) else str(error)
    if "text/html" not in request.headers.get("accept", ""):
        return JSONResponse({"error": message}, status, headers)
    choices = error.choices if isinstance(error, AmbiguousNameError) else []
    return render_page(request, "error.html", status, code=status, message=message, choices=choices)


def render_refusal(request: Request, status: int) -> Response:
    messages = {
        401: "give the token that `papeles explore` printed, as ?token=… or as `Authorization: Bearer …`",
        403: "a change must come from this app's own pages, or have the token in the Authorization header",
    }
    return render_error(request, HTTPException(status, messages[status]))
