"""The options that filter frames, the same for every command that has them."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from papeles.events.filters import EVENT_TYPES, FACTUALITIES, Filter


def _make_option(kind: Any, metavar: str, help: str) -> Any:
    return Annotated[kind | None, typer.Option(metavar=metavar, help=help)]


_OPTIONS = {
    "who": _make_option(list[str], "NAME", "Keep only what this person or body did. Repeatable."),
    "whom": _make_option(list[str], "NAME", "Keep only what was done to this person or body. Repeatable."),
    "where": _make_option(list[str], "NAME", "Keep only what happened in this place. Repeatable."),
    "speaker": _make_option(list[str], "NAME", "Keep only this speaker's claims and quotations. Repeatable."),
    "factuality": _make_option(list[str], "VALUE", f"Keep only these: {', '.join(FACTUALITIES)}. Repeatable."),
    "event_type": _make_option(list[str], "VALUE", f"Keep only these: {', '.join(EVENT_TYPES)}. Repeatable."),
    "since": _make_option(str, "DATE", "Keep only events from this day, month or year on: 2024-03-07, 2024-03, 2024."),
    "until": _make_option(str, "DATE", "Keep only events up to the end of this day, month or year."),
    "min_score": _make_option(float, "0..1", "Keep only events whose who and whom are at least this likely."),
    "lemma": _make_option(list[str], "VERB", "Keep only frames of this verb, or of its nouns. Repeatable."),
    "role": _make_option(list[str], "ROLE", "Keep only frames with this role: arg0, time, argM-loc… Repeatable."),
    "search": _make_option(str, "WORDS", "Keep only sentences with all these words, in any inflection."),
}


def add_filter_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the command's parameter `event_filter` with the filter options, and pass it the filter they make."""

    @wraps(command)
    def run_command(**arguments: Any) -> None:
        event_filter = Filter.of(**{name: arguments.pop(name) for name in _OPTIONS})
        command(**arguments, event_filter=event_filter)

    own_parameters = [
        parameter for parameter in inspect.signature(command).parameters.values() if parameter.name != "event_filter"
    ]
    filter_parameters = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in _OPTIONS.items()
    ]
    run_command.__signature__ = inspect.Signature([*own_parameters, *filter_parameters])  # type: ignore[attr-defined]
    run_command.__annotations__ = {
        parameter.name: parameter.annotation for parameter in (*own_parameters, *filter_parameters)
    }
    return run_command
