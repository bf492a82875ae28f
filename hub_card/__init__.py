"""Cards for the Hub."""
