"""The overview of a field, and tables of counts."""
