"""The words and figures of a scientific paper's tables."""

from __future__ import annotations

from itertools import pairwise
from random import Random

from .figures import Maker

VARIABLE_HEADINGS = ["Variable", "Characteristic", "Characteristics", "Parameter", "Factor", "Outcome", "Covariate"]
GROUPS = [
    ["Cases", "Controls"],
    ["Treatment", "Placebo"],
    ["Intervention", "Usual care", "All"],
    ["Men", "Women"],
    ["Baseline", "Follow-up"],
    ["Univariate", "Multivariate"],
    ["Unadjusted", "Adjusted"],
    ["Model 1", "Model 2", "Model 3"],
    ["Wild type", "Mutant"],
    ["Positive", "Negative"],
]
COUNTS = ["n", "N", "No.", "n (%)", "%", "Mean (SD)", "Mean ± SD", "Median (IQR)", "Events", "Range", "SE"]
RATIOS = ["OR", "HR", "RR", "Odds ratio", "Hazard ratio", "Coefficient", "Estimate"]
TESTS = ["P", "p", "P value", "p-value", "P-value", "P for trend", "Sig."]
VARIABLES = {
    "Sex": ["Male", "Female"],
    "Smoking status": ["Never", "Former", "Current"],
    "Education": ["Primary", "Secondary", "University", "Unknown"],
    "Stage": ["I", "II", "III", "IV"],
    "Diabetes": ["Yes", "No"],
    "Hypertension, n (%)": ["Absent", "Present"],
    "Severity": ["Mild", "Moderate", "Severe"],
    "Residence": ["Urban", "Rural"],
    "Genotype": ["AA", "AG", "GG"],
    "Exposure": ["Low", "Medium", "High", "Missing"],
    "Treatment": ["Surgery", "Chemotherapy", "Radiotherapy", "None"],
}
MEASURED = [
    "Age (years)",
    "Age, y",
    "BMI (kg/m²)",
    "Dose (mg)",
    "Weight (kg)",
    "Duration (months)",
    "Size (cm)",
    "Score",
]


class Study:
    """One table's conventions."""

    def __init__(self, rng: Random) -> None:
        self.rng, self.dash = rng, rng.choice(["–", "–", "-", " - ", ", ", " to "])
        self.reference = rng.choice(["1.0", "1", "Ref", "1.00 (ref)", "Reference", "-", None])
        self.has_one_test = rng.random() < 0.5  # for each variable, and not for each of its levels

    def header(self, other: Maker) -> list[tuple[str, list[str]]]:
        rng = self.rng
        groups = rng.choice([rng.choice(GROUPS)] * 2 + [[other() for _ in range(rng.randint(2, 4))]])
        size = rng.choice(["", "", " (n = {})", "\n(n = {})", " (N={})", ", n (%)"])
        groups = [group + size.format(rng.randint(8, 2000)) for group in groups]
        ratio, test = rng.choice(RATIOS), [rng.choice(TESTS)] * (rng.random() < 0.7)
        estimate = rng.choice([[ratio, "95% CI"], [f"{ratio} (95% CI)"]])
        counts, shape = rng.sample(COUNTS, rng.choice([1, 2, 2])), rng.random()
        if shape < 0.45:
            return [("", groups + estimate * (rng.random() < 0.4) + test)]
        if shape < 0.7:
            return [(group, [*counts, "%"][:2]) for group in groups] + [("", estimate * (shape < 0.6) + test)] * bool(
                test
            )
        leaves = rng.choice([counts, rng.choice(GROUPS)[:2], []]) + estimate + test * (shape < 0.85)
        return [(group, leaves if len(leaves) > 1 else ["n", *leaves]) for group in groups[:3]]

    def maker(self, heading: str) -> Maker:
        rng, places = self.rng, self.rng.choice([1, 2, 2, 3])
        form = rng.choice(
            ["{n}", "{n} ({share:.1f})", "{n} ({share:.0f}%)", "{n}/{m}", "{share:.1f} ± {ratio}", "{ratio}"]
        )
        if heading in TESTS:
            return lambda: rng.choice([f"{rng.random() ** 2:.3f}"] * 5 + ["< 0.001", "<0.05", "NS"])
        if heading in RATIOS or "CI" in heading:
            interval = "{low}" + self.dash + "{high}"
            form = "{ratio}" if heading in RATIOS else interval if heading == "95% CI" else f"{{ratio}} ({interval})"

        def make() -> str:
            ratio, n = rng.lognormvariate(0, 0.6), int(10 ** rng.uniform(0, 3.2))
            bounds = {"ratio": ratio, "low": ratio * rng.uniform(0.4, 0.95), "high": ratio * rng.uniform(1.05, 2.5)}
            texts = {name: f"{value:.{places}f}" for name, value in bounds.items()}
            return form.format(n=n, m=n + rng.randint(0, 300), share=100 * rng.random(), **texts)

        return make

    def variable(self, other: Maker) -> tuple[str, list[str]]:
        """Its name and its levels."""
        rng, kind = self.rng, self.rng.random()
        if kind < 0.3:
            return rng.choice(list(VARIABLES.items()))
        if kind < 0.6:
            cuts = sorted(rng.sample(range(2, 90), rng.randint(1, 4)))
            space, between = rng.choice(["", " "]), (f"{low}–{high}" for low, high in pairwise(cuts))
            return rng.choice([*MEASURED, other()]), [f"<{space}{cuts[0]}", *between, f">{space}{cuts[-1]}"]
        return other(), [other() for _ in range(rng.randint(2, 5))]

    def opening(self, heading: str, holds: str) -> str:
        """What stands under a heading beside a variable's name: nothing, its test, or the size of each group."""
        if heading in TESTS:
            return self.maker(heading)() * (holds == "tests")
        return f"n = {self.rng.randint(8, 900)}" * (holds == "sizes" and heading not in RATIOS and "CI" not in heading)

    def at_level(self, heading: str, text: str, level: int, opening: str) -> str:
        if heading in TESTS:
            return "" if opening == "tests" or (level and self.has_one_test) else text
        if not level and self.reference and (heading in RATIOS or "CI" in heading):
            return "" if heading == "95% CI" else self.reference
        return text
