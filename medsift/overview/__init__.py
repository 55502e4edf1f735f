"""Describe a whole field: the papers that matter, its parts, its growth and its leaders."""
