"""The shipped weights, config and tokenizer."""
