from pathlib import Path
from typing import Annotated

import typer

from .console import Device, reporting, set_to_mapping


def calibrate(
    model: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="The model's folder.")],
    sets: Annotated[list[Path], typer.Argument(help="Annotations that it has not learnt from.")],
    split: Annotated[str, typer.Option(help="The split to use, of a set that has splits.")] = "dev",
    recipe: Annotated[str | None, typer.Option(help="A recipe that maps the sets' labels to the model's.")] = None,
    device: Device = None,
) -> None:
    """Fit the confidence of tables and fields to your documents, and write it into the model's config."""
    with reporting() as reporter:
        from .. import load
        from ..training.calibration import fit_calibration, set_to_trials, store_calibration

        mappings, pipeline = {folder: set_to_mapping(folder, recipe) for folder in sets}, load(str(model), device)
        trials = [
            trial
            for folder in reporter.track(sets, unit="sets")
            for trial in set_to_trials(pipeline, folder, split, mappings[folder])
        ]
        store_calibration(model, fitted := fit_calibration(trials))
        counts = (f"{sum(trial.sort == sort for trial in trials):,} {sort}" for sort in fitted)
        typer.echo(f"{model}: calibrated on {' and '.join(counts)}")
