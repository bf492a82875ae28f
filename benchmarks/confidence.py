"""How far `confidence` can be trusted. No document is judged by weights that were fitted to it."""

from pathlib import Path
from statistics import fmean

import numpy as np
from markdown_rows import percent, print_head, print_row

import spatial_modernbert
from spatial_modernbert.inference.confidence import signs_to_chance
from spatial_modernbert.training.calibration import Trial, fit_weights, set_to_trials
from spatial_modernbert.training.recipe import read_recipe
from spatial_modernbert.training.sets import NO_MAPPING

# As for the shipped checkpoint, which may not learn from the others.
FITTED = {"tables": ["tagged_reports", "tagged_reports_cols", "edgar_printed"], "fields": ["sroie", "deepform"]}
JUDGED = {
    "tables": ["icdar2013", "tagged_reports", "tagged_reports_cols", "fintabnet_sample"],
    "fields": ["invoices", "sroie", "deepform"],
}
SUREST_SHARE = {"tables": 0.5, "fields": 0.7}
BANDS = [(0.95, 1.01), (0.8, 0.95), (0.5, 0.8), (0, 0.5)]


def held_out_chances(judged: list[Trial], fitted: list[Trial]) -> list[tuple[float, bool]]:
    weights = {
        name: fit_weights([trial for trial in fitted if trial.document != name])
        for name in {trial.document for trial in judged}
    }
    return [(signs_to_chance(trial.signs, weights[trial.document]), trial.right) for trial in judged]


def print_outcomes(name: str, sort: str, outcomes: list[tuple[float, bool]]) -> None:
    right = np.array([is_right for _, is_right in sorted(outcomes, key=lambda outcome: -outcome[0])])
    surest = right[: round(SUREST_SHARE[sort] * len(right))]
    bands = [[is_right for chance, is_right in outcomes if low <= chance < high] for low, high in BANDS]
    shares = [f"{100 * fmean(band):.0f} of {len(band)}" if band else "" for band in bands]
    print_row(name, len(right), percent(right.mean()), percent(surest.mean()), *shares)


def print_table(data: Path, model: str | None) -> None:
    pipeline, mappings = spatial_modernbert.load(model), read_recipe("compact").mappings
    print_head("set", "found", "right", "the surest", "from 0.95", "from 0.8", "from 0.5", "lower")
    for sort, names in JUDGED.items():
        trials = {
            name: [
                trial
                for trial in set_to_trials(pipeline, data / name, "dev", mappings.get(name, NO_MAPPING))
                if trial.sort == sort
            ]
            for name in {*names, *FITTED[sort]}
        }
        fitted = [trial for name in FITTED[sort] for trial in trials[name]]
        outcomes = {name: held_out_chances(trials[name], fitted) for name in names}
        for name, own in outcomes.items():
            print_outcomes(f"`{name}`", sort, own)
        print_outcomes(f"**all {sort}**", sort, [outcome for own in outcomes.values() for outcome in own])
