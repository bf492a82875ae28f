"""A seeded generator of pages with exact truth."""

from .content import Content
from .pages import BUSINESS_SHARE, generate_page
from .pdf import draw_pdf

__all__ = ["BUSINESS_SHARE", "Content", "draw_pdf", "generate_page"]
