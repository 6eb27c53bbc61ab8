"""`papeles explore`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer


def explore(
    path: Annotated[Path, typer.Argument(metavar="STORE", help="A .db file. A new path starts an empty store.")],
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 shares it with the network, unencrypted.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8001,
    model: Annotated[
        str, typer.Option(help="For the documents that are added: fast, large, or a model file.")
    ] = "fast",
) -> None:
    """Search, read, correct and add to a store in a web browser."""
    from papeles.systems import get_model_path
    from papeles.web.server import serve_store

    get_model_path(model)  # fails now, and not at the first upload
    with suppress(KeyboardInterrupt):
        serve_store(
            path, host, port, model, lambda url: print(f"Open {url} and press Ctrl-C here to stop.", flush=True)
        )
