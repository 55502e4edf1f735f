"""The record type and its readers."""
