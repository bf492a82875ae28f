"""Every accuracy figure in docs/accuracy.md: python benchmarks/accuracy.py DATA [--model M]"""

import argparse
from pathlib import Path

import spatial_modernbert
from spatial_modernbert.metric import letters_and_digits, score_tables
from spatial_modernbert.training.evaluation import predict_set

# Set, and whether it is read from its stored words alone.
RUNS = [
    ("icdar2013", False),
    ("tagged_reports", False),
    ("tagged_reports_cols", False),
    ("fintabnet_sample", False),
    ("icdar2013", True),
    ("tagged_reports", True),
    ("pubtables_sample", True),
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model")
    arguments = parser.parse_args()
    pipeline = spatial_modernbert.load(arguments.model)
    print("| set | input | tables | letters and digits: F1 / exact | as printed: F1 / exact | TEDS |")
    print("| --- " * 6 + "|")
    for name, from_words in RUNS:
        pages = predict_set(pipeline, arguments.data / name, from_words=from_words)
        loose, strict = score_tables(*pages, normalise=letters_and_digits, with_teds=False), score_tables(*pages)
        pairs = [
            f"{100 * scores['adjacency_f1']:.1f} / {100 * scores['exact_tables']:.1f}" for scores in (loose, strict)
        ]
        row = [f"`{name}`", "words" if from_words else "PDF", strict["tables"], *pairs, f"{100 * strict['teds']:.1f}"]
        print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
