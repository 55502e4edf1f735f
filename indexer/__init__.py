"""From NLM's files to a searchable snapshot."""
