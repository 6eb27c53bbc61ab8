"""The `papeles` command. Commands parse options, call the library and print; they import it only when run."""

import atexit
import gc
import logging
import os
import re
import sys
from itertools import pairwise
from typing import Annotated

import typer

from papeles.cli import ask, curation, evaluate, experiment, explore, parse, research, train
from papeles.errors import PapelesError
from papeles.io.common import replace_controls
from papeles.version import __version__

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    parse.parse,
    parse.convert,
    ask.ask,
    explore.explore,
    evaluate.evaluate,
    train.split,
    research.tune,
    research.explain,
    research.combine,
):
    app.command()(command)
app.add_typer(curation.entities_app, name="entities")
app.add_typer(curation.corrections_app, name="corrections")
app.add_typer(curation.documents_app, name="documents")
app.add_typer(train.app, name="train")
app.add_typer(experiment.app, name="experiment")


def _show_version(is_requested: bool) -> None:
    if is_requested:
        print(f"papeles {__version__}")
        raise typer.Exit


@app.callback()
def papeles(version: Annotated[bool, typer.Option("--version", callback=_show_version, is_eager=True)] = False) -> None:
    """Who did what to whom, when and where, in Spanish and Catalan."""


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        message = replace_controls(record.getMessage())  # it may quote a file
        print(f"papeles: {message}", file=sys.stderr)  # looked up each time, as a progress bar wraps it


def _check_encoding(arguments: list[str]) -> None:
    """Only a path may have bytes that are not text, as the names in old archives do."""
    for previous, argument in pairwise(["", *arguments]):
        option, _, value = argument.partition("=") if argument.startswith("--") else (previous, "", argument)
        if _UNDECODED_BYTE.search(value) and option not in ("-o", "--output") and not os.path.lexists(value):
            raise PapelesError(
                f"the argument {os.fsencode(value).decode(errors='replace')!r} is not valid UTF-8 and names no file; "
                "set the terminal, or save the script, as UTF-8"
            )


def main(arguments: list[str] | None = None) -> None:
    gc.set_threshold(50_000)  # imports and models make many objects, and hardly any cycles
    atexit.register(gc.freeze)  # skips the collection at exit
    log = logging.getLogger("papeles")
    log.handlers, log.propagate = [_StderrHandler()], False
    log.setLevel(logging.INFO)
    try:
        _check_encoding(sys.argv[1:] if arguments is None else arguments)
        app(arguments, prog_name="papeles")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (PapelesError, OSError) as error:
        log.error("%s", error)
        sys.exit(2)
