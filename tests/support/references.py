"""Three PMIDs, and a short way to read a list of references."""

from medsift.references.reading import read_references

A, B, C = 31988092, 399296, 17170002


def read(data, **options):
    return list(read_references(data, "file", **options).references)


def identifiers(data):
    """What would be looked up for each entry, or None."""
    return [r.pmid or r.paper.doi or r.paper.pmcid or None for r in read(data)]
