"""The genes, chemicals, diseases and variants that a text names."""
