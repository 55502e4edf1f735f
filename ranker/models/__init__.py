"""From examples to feature weights."""
