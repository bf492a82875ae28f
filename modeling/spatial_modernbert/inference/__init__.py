"""File in, Document out. Flat and self-contained, because this folder is also the Hub repo's code."""
