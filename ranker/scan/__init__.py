"""The exact top scores of a linear model over every record."""
