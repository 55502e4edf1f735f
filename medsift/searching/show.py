"""One record in full."""

from dataclasses import dataclass

from indexer.errors import NotFoundError
from indexer.records.dates import iso_date
from indexer.records.record import MAX_PMID, Record
from medsift.library import Library
from medsift.searching.requests import ShowRequest
from medsift.summaries import RecordSummary, summarise
from medsift.tasks import task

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
    agency: str
    country: str


@dataclass(kw_only=True)
class Accession:
    bank: str  # such as GENBANK or ClinicalTrials.gov
    number: str


@dataclass(kw_only=True)
class RecordDetail(RecordSummary):
    version: int
    abstract: str
    sections: list[Paragraph]
    citation: str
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


@task(ShowRequest)
def show(library: Library, request: ShowRequest) -> RecordDetail:
    """Read one record in full."""
    snapshot, pmid = library.snapshot(), request.pmid
    if record := snapshot.record(pmid):
        return detail(record)
    if 0 < pmid <= MAX_PMID and snapshot.is_deleted([pmid])[0]:
        raise NotFoundError(f"PMID {pmid} was deleted from PubMed.")
    raise NotFoundError(f"PMID {pmid} is not in the index.")


def detail(record: Record) -> RecordDetail:
    sections = [Paragraph(label=section.label, text=section.text) for section in record.sections]
    return RecordDetail(
        **vars(summarise(record)),
        version=record.version,
        abstract=record.abstract,
        sections=sections or [Paragraph(label="", text=text) for text in record.abstract.splitlines()],
        citation=record.citation,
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
            # NLM writes 0 where a substance has no number.
            NamedSubstance(
                name=s.name, registry_number=None if s.registry_number in ("", "0") else s.registry_number
            )
            for s in record.substances
        ],
        grants=[Funding(id=grant.id, agency=grant.agency, country=grant.country) for grant in record.grants],
        data_banks=[Accession(bank=source.type, number=source.value) for source in record.data_banks],
        corrections=[
            Correction(
                type=link.type, label=_CORRECTIONS[link.type], pmid=link.pmid or None, source=link.source
            )
            for link in record.links
            if link.type in _CORRECTIONS
        ],
    )
