"""A page as the model is shown it, with every table upright and running from left to right."""

from __future__ import annotations

from .letter_spacing import with_labels_closed_up
from .mirroring import as_left_to_right
from .page import Page
from .turned_blocks import with_blocks_upright


def arranged(page: Page) -> Page:
    """Only boxes, rules and angles change, so a word's index holds on the page as displayed."""
    return with_labels_closed_up(as_left_to_right(with_blocks_upright(page.upright())))
