"""The immutable files of a snapshot."""
