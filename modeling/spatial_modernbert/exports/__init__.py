"""Documents to text for people and other programs."""
