"""Find biomedical papers by example, in a local copy of PubMed."""
