"""Generations of the three stores: reading, writing, compacting and checking them."""
