"""Soft-labels documents into a Parquet dataset. `docs/labelling.md` describes it."""
