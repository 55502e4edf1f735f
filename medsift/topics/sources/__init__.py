"""Bringing records into a topic, and finding their duplicates."""
