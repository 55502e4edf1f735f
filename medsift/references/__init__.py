"""Reference lists in and out: the formats of PubMed, reference managers and spreadsheets."""
