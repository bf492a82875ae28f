"""A seeded generator of pages with exact truth."""

from .content import Content
from .pages import generate_page
from .pdf import draw_pdf

__all__ = ["Content", "draw_pdf", "generate_page"]
