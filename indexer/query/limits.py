"""The largest query that is accepted. The longest of 187 published strategies has 11,000 characters."""

MAX_CHARACTERS = 100_000
MAX_LINES = 500
MAX_DEPTH = 150  # Tantivy overflows its stack near 2,000
MAX_TERMS = 5_000  # counted after line references are put in
MAX_PMIDS = 10_000
MAX_WORDS_IN_TERM = 100
MAX_WORD_LENGTH = 200
MAX_WILDCARDS = 1_000
MAX_PROXIMITIES = 200
MAX_DISTANCE = 1_000
