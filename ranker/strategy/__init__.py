"""Boolean strategies: write one from examples, and check one against them."""
