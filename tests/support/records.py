"""Write small files in NLM's XML layout, and index them."""

import gc
import gzip
import itertools
from xml.sax.saxutils import escape

from indexer.build.writer import Writer
from medsift.data.index import index
from medsift.library import Library

_file_numbers = itertools.count()


def _date(tag, date, attributes=""):
    parts = zip(("Year", "Month", "Day"), str(date).split("-"), strict=False)
    return f"<{tag}{attributes}>" + "".join(f"<{k}>{v}</{k}>" for k, v in parts) + f"</{tag}>" if date else ""


def _heading(heading):
    """`*Asthma/therapy` is a major heading with a qualifier."""
    name, *qualifiers = heading.lstrip("*").split("/")
    major = "Y" if heading.startswith("*") else "N"
    return (
        f'<MeshHeading><DescriptorName MajorTopicYN="{major}">{escape(name)}</DescriptorName>'
        + "".join(f"<QualifierName>{escape(qualifier)}</QualifierName>" for qualifier in qualifiers)
        + "</MeshHeading>"
    )


def _author(author):
    last, _, initials = author.rpartition(" ")
    return f"<Author><LastName>{escape(last)}</LastName><Initials>{escape(initials)}</Initials></Author>"


def article(
    pmid,
    title="A title",
    abstract="",
    *,
    version=1,
    date="2020",
    revised="",
    completed="",
    mesh=(),
    authors=(),
    journal="J Test",
    issn="",
    doi="",
    in_article="",
    in_citation="",
    in_data="",
):
    """One PubmedArticle. Dates read `2020-06-30`, authors `Smith JA`; the `in_` arguments take raw XML."""
    return f"""<PubmedArticle><MedlineCitation Status="MEDLINE"><PMID Version="{version}">{pmid}</PMID>
{_date("DateCompleted", completed)}{_date("DateRevised", revised)}<Article>
<Journal><ISSN>{issn}</ISSN><JournalIssue>{_date("PubDate", date)}</JournalIssue>
<Title>{escape(journal)}</Title></Journal><ArticleTitle>{escape(title)}</ArticleTitle>
{f"<Abstract><AbstractText>{escape(abstract)}</AbstractText></Abstract>" if abstract else ""}
<AuthorList>{"".join(map(_author, authors))}</AuthorList><Language>eng</Language>{in_article}</Article>
<MedlineJournalInfo><MedlineTA>{escape(journal)}</MedlineTA></MedlineJournalInfo>
<MeshHeadingList>{"".join(map(_heading, mesh))}</MeshHeadingList>{in_citation}</MedlineCitation>
<PubmedData><ArticleIdList><ArticleId IdType="doi">{escape(doi)}</ArticleId></ArticleIdList>{in_data}
</PubmedData></PubmedArticle>"""


def reference_list(*pmids):
    """For `in_data`."""
    cited = (
        f'<ArticleIdList><ArticleId IdType="pubmed">{pmid}</ArticleId></ArticleIdList>' for pmid in pmids
    )
    return "<ReferenceList>" + "".join(f"<Reference>{ids}</Reference>" for ids in cited) + "</ReferenceList>"


def write_xml(path, articles=(), deleted=()):
    """`deleted` holds PMIDs or (PMID, version) pairs. A name that ends in .gz is compressed."""
    pairs = [entry if isinstance(entry, tuple) else (entry, 1) for entry in deleted]
    pmids = "".join(f'<PMID Version="{version}">{pmid}</PMID>' for pmid, version in pairs)
    deletions = f"<DeleteCitation>{pmids}</DeleteCitation>" if pairs else ""
    data = f"<PubmedArticleSet>{''.join(articles)}{deletions}</PubmedArticleSet>".encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data, 1, mtime=0) if path.suffix == ".gz" else data)
    return path


def add(library, articles=(), deleted=(), name=None):
    """Index one more file, which is written beside the data folder."""
    path = library.path.with_name(library.path.name + "-files") / (name or f"{next(_file_numbers)}.xml")
    answer = index(library, [write_xml(path, articles, deleted)])
    assert not answer.failures
    return answer


def library_of(folder, articles):
    library = Library(folder)
    add(library, articles)
    return library


def pmids_of(answer):
    return [result.pmid for result in answer.results]


def sweep(library):
    """Windows removes no file that a reader has open, so leftovers go only once the readers have moved on."""
    library.snapshot()
    gc.collect()
    with Writer(library.folder) as writer:
        writer.tidy()
