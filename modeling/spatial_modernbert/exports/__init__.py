"""Documents to text, tables and pictures for people and other programs."""
