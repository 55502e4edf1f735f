"""Exporting a search, a ranking or a list of records."""
