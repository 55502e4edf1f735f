"""Each benchmark prints a table, then one line of JSON."""
