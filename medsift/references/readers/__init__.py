"""A module for each format that references are read from."""
