"""Public sets, from their published formats to page records."""

FORMATS = ("pubtables", "fintabnet", "pubtabnet", "cord", "funsd")  # each is a module here that has `find_samples`
