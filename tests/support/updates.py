"""What the tests of `update` look at."""

EVERYTHING = [10, 20, 21, 30, 31, 40, 50]


def pmids(library):
    return library.snapshot().pmids().tolist()


def arrivals(library, since=0):
    return library.snapshot().arrivals(since).tolist()


def numbers_downloaded(site):
    numbers = sorted(path[-14:-7] for path in site.paths(".xml.gz"))
    site.requests.clear()
    return numbers
