"""From a snapshot and examples to answers. Writes nothing to disk."""
