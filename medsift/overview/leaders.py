"""The leading authors and journals of a field, and the genes, drugs and diseases that it names most."""

import re
from dataclasses import dataclass
from math import log

from indexer.columns.facets import JOURNAL
from indexer.entities.kinds import Kind
from indexer.pmids import lowest_hashes
from indexer.query.edit import clause
from indexer.search.facets import count_facets
from indexer.search.hits import find
from indexer.threads import map_in_threads
from medsift.annotating.annotator import Annotator, CommonEntity
from medsift.overview.field import Field, remembered, sample_of
from medsift.searching.authors import author_clause, author_label
from medsift.searching.facets import FacetValue

LEADERS = 10
READ_FOR_NAMES = 1_000
_MESH_ID = re.compile(r"[CD][0-9]{6,9}")


@dataclass(kw_only=True)
class Named:
    read_for_names: int  # the records, a fair sample, that these counts are of
    genes: list[CommonEntity]
    drugs: list[CommonEntity]  # and other chemicals
    diseases: list[CommonEntity]


@remembered
def authors_of(field: Field) -> list[FacetValue]:
    """A name that thousands share has papers in every field, so each is set against all that have it."""
    snapshot = field.snapshot
    labels = {author_clause(each): author_label(each) for each in sample_of(field).authors}

    def counted(author: str) -> tuple[float, FacetValue]:
        everywhere = find(snapshot, author)
        count = everywhere.overlaps([field.rows])[0]
        lift = count * snapshot.size / max(len(everywhere) * len(field.rows), 1)
        return count * log(1 + lift), FacetValue(label=labels[author], count=count, clause=author)

    scored = sorted(map_in_threads(counted, list(labels)), key=lambda each: -each[0])
    leading = [author for _, author in scored if author.count > 1][:LEADERS]
    return sorted(leading, key=lambda author: -author.count)


@remembered
def journals_of(field: Field) -> list[FacetValue]:
    counts = count_facets(field.snapshot, field.rows, [JOURNAL], LEADERS)[0]
    return [FacetValue(label=name, count=count, clause=clause(name, JOURNAL.tag)) for name, count in counts]


def named_in(field: Field, annotator: Annotator) -> Named:
    read = lowest_hashes(sample_of(field).pmids, READ_FOR_NAMES, seed=0)
    # Families of proteins are marked as genes too, under their MeSH identifiers.
    found = [e for e in annotator.commonest(read) if e.kind is not Kind.GENE or not _MESH_ID.fullmatch(e.id)]
    fewest = 1 if len(read) <= LEADERS else 2
    genes, drugs, diseases = (
        [each for each in found if each.kind is kind and each.count >= fewest][:LEADERS]
        for kind in (Kind.GENE, Kind.CHEMICAL, Kind.DISEASE)
    )
    return Named(read_for_names=len(read), genes=genes, drugs=drugs, diseases=diseases)
