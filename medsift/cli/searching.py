"""search, translate, facets and complete."""

from collections.abc import Iterator
from typing import Annotated

import typer

from indexer.query import Notice
from indexer.query.limits import MAX_CHARACTERS
from medsift.cli.common import Format, OutputFormat, emit, say
from medsift.cli.requests import command
from medsift.files import decode_text, read_file
from medsift.library import Library
from medsift.searching.complete import complete
from medsift.searching.facets import FacetAnswer, facets
from medsift.searching.requests import (
    CompleteRequest,
    FacetsRequest,
    SearchRequest,
    TranslateRequest,
)
from medsift.searching.search import Hit, SearchAnswer, search, search_pmids
from medsift.searching.translate import TranslateAnswer, translate

app = typer.Typer()


def read_strategy(path: str) -> str:
    """Reads enough to pass the limit on length, and no more."""
    return decode_text(read_file(path, 4 * MAX_CHARACTERS + 3))


def typed_or_piped(query: str) -> str:
    return read_strategy(query) if query == "-" else query


@command(app, "search", arguments=["query"], readers={"query": typed_or_piped}, without=["history"])
def search_command(
    library: Library,
    request: SearchRequest,
    details: Annotated[bool, typer.Option("--details", help="Also show exactly what ran.")] = False,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Search in the query language of PubMed or Ovid. Give - to read the query from standard input."""
    if output is OutputFormat.PMID and not details:
        found = search_pmids.run(library, request.model_copy(update={"limit": request.limit}))
        _remark(found.notices, found.missing)
        emit(found, output, list, lambda: found.pmids)
        return
    answer = search.run(library, request)
    if output is not OutputFormat.JSON:
        _remark(answer.notices, answer.missing)
        for line in _account(answer, details):
            say(line)
    emit(answer, output, lambda: (_row(hit, answer.order == "cited") for hit in answer.results))
    if output is OutputFormat.TEXT and answer.closest:  # not on standard output, where scripts read the hits
        say("Closest papers, which are no hits:")
        for hit in answer.closest:
            say(_row(hit))


@command(app, "translate", arguments=["query"], readers={"query": read_strategy})
def translate_command(
    library: Library, request: TranslateRequest, output: Format = OutputFormat.TEXT
) -> None:
    """Write a strategy for another database. QUERY is its file, or - for standard input."""
    answer = translate.run(library, request)
    emit(answer, output, answer.query.splitlines)
    if output is OutputFormat.TEXT:
        for line in _changes(answer):
            say(line)


@command(app, "facets", arguments=["query"], readers={"query": typed_or_piped})
def facets_command(library: Library, request: FacetsRequest, output: Format = OutputFormat.TEXT) -> None:
    """Count a query's hits by year, article type, language, species, journal, MeSH and substance."""
    answer = facets.run(library, request)
    emit(answer, output, lambda: _facet_lines(answer))


@command(app, "complete", arguments=["text"])
def complete_command(library: Library, request: CompleteRequest, output: Format = OutputFormat.TEXT) -> None:
    """Suggest the MeSH headings, journals and authors that start with some letters."""
    answer = complete.run(library, request)
    emit(answer, output, lambda: (f"{s.clause}  {s.via}".rstrip() for s in answer.suggestions))


def _remark(notices: list[Notice], missing: list[int]) -> None:
    for notice in notices:
        say(f"Note{'' if notice.line is None else f' on line {notice.line}'}: {notice.message}")
    if missing:
        say(f"Note: {len(missing):,} of the examples are not in the index, such as {missing[0]}.")


def _account(answer: SearchAnswer, details: bool) -> Iterator[str]:
    for line in answer.lines:
        yield f"{f'#{line.number}':<5}{line.count:>12,}  {' '.join(line.text.split())}"
    if details:
        yield f"Search details: {answer.details}"
        yield from (f"  {term.typed}: {term.note}" for term in answer.translations if term.note)
    shown = f"; showing {answer.results[0].rank:,} to {answer.results[-1].rank:,}" if answer.results else ""
    yield f"{answer.count:,} hit{'' if answer.count == 1 else 's'}{shown}."
    if answer.suggestion:
        yield f"Did you mean: {answer.suggestion}"
    yield from (f"For {each.adds:,} more, search for: {each.query}" for each in answer.alternatives)


def _row(hit: Hit, with_citations: bool = False) -> str:
    cited = f"{hit.cited_by:>6,}  " if with_citations else ""
    return f"{hit.pmid:>9}  {hit.year or '':4}  {cited}{'RETRACTED: ' if hit.retracted else ''}{hit.title}"


def _changes(answer: TranslateAnswer) -> Iterator[str]:
    for notice in answer.notices:
        place = f"Original line {notice.source}" if notice.source else "Note"
        place = f"Line {notice.line}" if notice.line and len(answer.lines) > 1 else place
        clauses = f" ({'; '.join(notice.clauses)})" if notice.clauses else ""
        yield f"{place}{clauses}: {notice.message}"
    if not (change := answer.comparison):
        return
    for line in answer.lines[:-1]:
        if line.original_hits not in (None, line.hits):
            yield f"Line {line.number} has {line.hits:,} hits, and its original {line.original_hits:,}."
    yield (
        f"On this index the translation has {change.translated_hits:,} hits, "
        f"and the original {change.hits:,}: {change.gained:,} gained, {change.lost:,} lost."
    )
    if change.examples:
        for word, pmids in (("gained", change.examples_gained), ("lost", change.examples_lost)):
            yield f"Examples {word}: {' '.join(map(str, pmids)) or 'none'}"


def _facet_lines(answer: FacetAnswer) -> Iterator[str]:
    yield f"{answer.count:,} record{'' if answer.count == 1 else 's'}"
    for title, values in (("Year", answer.years), *((facet.title, facet.values) for facet in answer.facets)):
        yield from ("", title, *(f"{value.count:>12,}  {value.label}" for value in values))
