"""Records in full."""

from dataclasses import dataclass

from indexer.errors import NotFoundError, UserError
from indexer.pmids import pmid_array
from indexer.records.dates import iso_date
from indexer.records.record import MAX_PMID, Record
from indexer.search.citations import with_times_cited
from medsift.library import Library
from medsift.references.particulars import Particulars, particulars, registry_number
from medsift.searching.requests import ShowManyRequest, ShowRequest
from medsift.summaries import RecordSummary, summarise
from medsift.tasks import task

MOST_SHOWN = 50_000
_CORRECTIONS = {
    "RetractionIn": "Retracted in",
    "RetractionOf": "Retraction of",
    "RetractedandRepublishedIn": "Retracted and republished in",
    "ExpressionOfConcernIn": "Expression of concern in",
    "ExpressionOfConcernFor": "Expression of concern for",
    "ErratumIn": "Erratum in",
    "ErratumFor": "Erratum for",
}


@dataclass(kw_only=True)
class Paragraph:
    label: str
    text: str


@dataclass(kw_only=True)
class MeshHeading:
    name: str
    major: bool
    qualifiers: list[str]


@dataclass(kw_only=True)
class Correction:
    type: str  # NLM's RefType
    label: str
    pmid: int | None
    source: str


@dataclass(kw_only=True)
class NamedSubstance:
    name: str
    registry_number: str | None


@dataclass(kw_only=True)
class Funding:
    id: str
    acronym: str
    agency: str
    country: str


@dataclass(kw_only=True)
class Accession:
    bank: str  # such as GENBANK or ClinicalTrials.gov
    number: str


@dataclass(kw_only=True)
class RecordDetail(RecordSummary, Particulars):
    cited_by: int | None  # records of the index
    abstract: str
    sections: list[Paragraph]
    citation: str
    volume: str
    issue: str
    pages: str
    date: str | None
    doi: str | None
    pmcid: str | None
    languages: list[str]
    publication_types: list[str]
    mesh: list[MeshHeading]
    keywords: list[str]
    substances: list[NamedSubstance]
    grants: list[Funding]
    data_banks: list[Accession]
    corrections: list[Correction]


@dataclass(kw_only=True)
class ShownRecords:
    results: list[RecordDetail]  # in the order given
    missing: list[int]  # that the index lacks


@task(ShowManyRequest)
def show_many(library: Library, request: ShowManyRequest) -> ShownRecords:
    """Read many records in full."""
    snapshot, pmids = library.snapshot(), pmid_array(request.pmids)
    if len(pmids) > MOST_SHOWN:
        raise UserError(
            f"Show at most {MOST_SHOWN:,} records at once. An export in JSON Lines takes any number."
        )
    is_indexed = snapshot.contains(pmids)
    return ShownRecords(
        results=[detail(*each) for each in with_times_cited(snapshot, pmids[is_indexed])],
        missing=pmids[~is_indexed].tolist(),
    )


@task(ShowRequest)
def show(library: Library, request: ShowRequest) -> RecordDetail:
    """Read one record in full."""
    snapshot, pmid = library.snapshot(), request.pmid
    if snapshot.record(pmid):
        return show_many(library, [pmid]).results[0]
    if 0 < pmid <= MAX_PMID and snapshot.is_deleted([pmid])[0]:
        raise NotFoundError(f"PMID {pmid} was deleted from PubMed.")
    raise NotFoundError(f"PMID {pmid} is not in the index.")


def detail(record: Record, cited_by: int | None = None) -> RecordDetail:
    sections = [Paragraph(label=section.label, text=section.text) for section in record.sections]
    return RecordDetail(
        **vars(summarise(record)),
        **vars(particulars(record)),
        cited_by=cited_by,
        abstract=record.abstract,
        sections=sections or [Paragraph(label="", text=text) for text in record.abstract.splitlines()],
        citation=record.citation,
        volume=record.volume,
        issue=record.issue,
        pages=record.pages,
        date=iso_date(record.date),
        doi=record.doi or None,
        pmcid=record.pmcid or None,
        languages=record.languages,
        publication_types=[term.name for term in record.publication_types],
        mesh=[
            MeshHeading(
                name=heading.name, major=heading.major, qualifiers=[q.name for q in heading.qualifiers]
            )
            for heading in record.mesh
        ],
        keywords=record.keywords,
        substances=[
            NamedSubstance(name=s.name, registry_number=registry_number(s.registry_number))
            for s in record.substances
        ],
        grants=[
            Funding(id=g.id, acronym=g.acronym, agency=g.agency, country=g.country) for g in record.grants
        ],
        data_banks=[Accession(bank=source.type, number=source.value) for source in record.data_banks],
        corrections=[
            Correction(
                type=link.type, label=_CORRECTIONS[link.type], pmid=link.pmid or None, source=link.source
            )
            for link in record.links
            if link.type in _CORRECTIONS
        ],
    )
