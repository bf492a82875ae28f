"""All scoring. Flat and self-contained, so that it can be published on its own."""

from .field_scores import list_misses, score_fields
from .scoring import score
from .table_scores import letters_and_digits, score_tables
from .tag_scores import score_entities, score_tags
from .tree_scores import score_trees

__all__ = [
    "letters_and_digits",
    "list_misses",
    "score",
    "score_entities",
    "score_fields",
    "score_tables",
    "score_tags",
    "score_trees",
]
