"""HTML to printed pages with exact truth: Chromium prints, the DOM gives the cells, and our reader the words."""
