"""NLM's services: file listings, downloads and the E-utilities."""
