"""Topics made from pairs of MeSH headings in a real baseline file. The indexers' choice is the answer."""

import gzip
import hashlib
from collections import Counter, defaultdict
from itertools import combinations
from typing import NamedTuple

from lxml import etree

from benchmarks.common import cache_folder, cached_library, nlm_files, with_mesh
from indexer.concepts.reader import word_orders
from indexer.mesh import vocabulary
from indexer.records.pubmed_xml import read_pubmed_xml
from indexer.records.record import Record
from medsift.library import Library

LEAST_ANSWERS = 5
MOST_USES = 4  # topics of one heading
CONDITIONS, MEANS = ("C", "F03"), ("D", "E01", "E02", "E03", "E04", "E07")


class MadeTopic(NamedTuple):
    question: str
    names: tuple[str, str]
    answer: list[int]


def unindexed_library() -> Library:
    """NLM's two files with MeSH loaded, but with no heading or substance on any record."""
    folder = cache_folder("unindexed-files")
    folder.mkdir(exist_ok=True)
    for source in nlm_files():
        if not (folder / source.name).exists():
            tree = etree.parse(gzip.open(source))  # noqa: SIM115
            etree.strip_elements(tree, "MeshHeadingList", "ChemicalList", "SupplMeshList")
            (folder / source.name).write_bytes(gzip.compress(etree.tostring(tree), 1))
    return with_mesh(cached_library("unindexed", [folder / source.name for source in nlm_files()]))


def made_topics(library: Library) -> list[MadeTopic]:
    """Each pairs a drug, test or treatment with a condition, or with another drug, test or treatment.

    Both must be major headings of some record, so that the pair is a subject and no accident.
    """
    table = vocabulary(library.path).descriptors
    assert table
    records = [each for each in read_pubmed_xml(nlm_files()[0]) if isinstance(each, Record)]
    having, subjects = defaultdict(set), set()
    for record in records:
        for heading in record.mesh:
            having[heading.name].add(record.pmid)
        subjects |= set(combinations(sorted(h.name for h in record.mesh if h.major), 2))
    places = {name: [n for found in table.find(name) for n in found.tree_numbers] for name in having}

    def is_under(name: str, branches: tuple[str, ...]) -> bool:
        return any(place.startswith(branches) for place in places[name])

    topics, uses = [], Counter[str]()
    for pair in sorted(subjects, key=lambda pair: hashlib.sha256(str(pair).encode()).digest()):
        means, other = sorted(pair, key=lambda name: is_under(name, CONDITIONS))
        answer = having[means] & having[other]
        is_nested = any(is_under(one, tuple(places[two])) for one, two in (pair, pair[::-1]))
        is_subject = is_under(means, MEANS) and is_under(other, CONDITIONS + MEANS) and not is_nested
        if is_subject and len(answer) >= LEAST_ANSWERS and max(uses[means], uses[other]) < MOST_USES:
            uses.update(pair)
            names = word_orders(means)[0], word_orders(other)[0]
            joint = "for" if is_under(other, CONDITIONS) else "and"
            topics.append(MadeTopic(f"{names[0]} {joint} {names[1]}", names, sorted(answer)))
    return topics
