from pathlib import Path
from typing import Annotated

import typer

from .console import Model, reporting

To = Annotated[Path | None, typer.Option(metavar="DIR", help="Write DIR/model, DIR/metric and DIR/space.")]
Repo = Annotated[
    str | None, typer.Option(metavar="NAME", help="Push the model NAME and the Spaces NAME-metric and NAME-demo.")
]
Public = Annotated[
    bool | None,
    typer.Option(
        "--public/--private",
        help="Who may see new repos.  [default: private with --model, public for the shipped checkpoint]",
    ),
]


def publish(to: To = None, repo: Repo = None, model: Model = None, public: Public = None) -> None:
    """Write or push the model, its metric and its demo, as Hugging Face repos that need no install of this package."""
    if (to is None) == (repo is None):
        raise typer.BadParameter("give one of --to DIR and --repo NAME")
    with reporting():
        from .. import publishing

        private = model is not None if public is None else not public
        for place in publishing.publish(to, model) if to else publishing.push(repo or "", model, private):
            typer.echo(place)
