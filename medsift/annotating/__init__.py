"""The genes, chemicals, diseases and variants that records name."""
