"""All scoring. Flat and self-contained, so that it can be published on its own."""

from .table_scores import letters_and_digits, score_tables

__all__ = ["letters_and_digits", "score_tables"]
