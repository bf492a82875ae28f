"""The columns of a labelled dataset, which are the same for every model and page."""

from __future__ import annotations

import pyarrow as pa

FORMAT_VERSION = 1
ORDER = ("confidence", "sha256", "page")  # of the rows; it does not depend on how the work was split into runs

# Doubles, so that a rounded figure reads back as it was written. Parquet stores each distinct one once.
NUMBER, INDEX, TEXT = pa.float64(), pa.int32(), pa.string()
BOX, INDICES = pa.list_(NUMBER), pa.list_(INDEX)
BOXES = pa.list_(BOX)

SPAN = {
    "label": TEXT,
    "text": TEXT,
    "words": INDICES,
    "value": TEXT,
    "value_type": TEXT,
    "bbox": BOX,
    "confidence": NUMBER,
}
PAIR = SPAN | {"key": TEXT, "key_words": INDICES, "key_bbox": BOX}
PLACE = dict.fromkeys(("row", "col", "row_span", "col_span"), INDEX)
CELL = PLACE | {"kind": TEXT, "parent": INDEX, "caption": INDEX} | SPAN
TABLE = {
    "n_rows": INDEX,
    "n_cols": INDEX,
    **dict.fromkeys(("title", "scale", "scale_note", "currency"), TEXT),
    "confidence": NUMBER,
    "row_roles": pa.list_(TEXT),
    "cells": pa.list_(pa.struct(CELL)),
}

WORD_HEADS = ("label", "column", "row")
CHOICE = pa.struct({"name": TEXT, "probability": NUMBER})
PARENT_CHOICE = pa.struct({"cell": INDEX, "probability": NUMBER})
PROBABILITIES = {
    **dict.fromkeys(WORD_HEADS, pa.list_(pa.list_(CHOICE))),  # [words, choices]
    "kind": pa.list_(pa.list_(pa.list_(CHOICE))),  # [tables, cells, choices]
    "parent": pa.list_(pa.list_(pa.list_(PARENT_CHOICE))),
    "document_type": pa.list_(CHOICE),
    "has_fields": NUMBER,
}

# What a reviewer corrects comes before the long lists, so that it starts each line of exported JSON.
SCHEMA = pa.schema(
    {
        "id": TEXT,
        "source": TEXT,
        "page": INDEX,
        "confidence": NUMBER,
        "error": TEXT,
        "document_type": TEXT,
        "key_values": pa.list_(pa.struct(PAIR)),
        "line_items": pa.list_(pa.list_(pa.struct(SPAN))),
        "tables": pa.list_(pa.struct(TABLE)),
        "words": pa.list_(TEXT),
        "boxes": BOXES,
        "width": NUMBER,
        "height": NUMBER,
        "angles": INDICES,
        "bold": pa.list_(pa.bool_()),
        "looks": pa.list_(INDICES),
        "rules": BOXES,
        "level": pa.struct({"boxes": BOXES, "rules": BOXES}),
        "text_source": TEXT,
        "path": TEXT,
        "sha256": TEXT,
        "probabilities": pa.struct(PROBABILITIES),
    }
)
