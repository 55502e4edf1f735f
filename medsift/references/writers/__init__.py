"""A module for each format that records are exported in."""
