"""What a text names: MeSH's concepts, names with a letter or a number, abbreviations and variants."""
