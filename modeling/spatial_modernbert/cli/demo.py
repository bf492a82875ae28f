import importlib
from typing import Annotated

import typer

from .console import Model, reporting


def demo(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, metavar="N", help="[default: the first free one from 7860]")
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="The address to listen on. 0.0.0.0 lets other machines in.  [default: 127.0.0.1]")
    ] = None,
    model: Model = None,
) -> None:
    """Serve the app, in which documents are read, corrected and downloaded."""
    with reporting():
        importlib.import_module("gradio")  # first, so that the error names the extra, not a package that comes with it
        from ..space.app import serve

        serve(model, host, port)
