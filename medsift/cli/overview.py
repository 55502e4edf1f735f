"""overview."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from medsift.cli.common import Format, OutputFormat, emit, say
from medsift.cli.requests import command
from medsift.cli.searching import typed_or_piped
from medsift.files import save
from medsift.library import Library
from medsift.overview.key_papers import KeyPaper
from medsift.overview.overview import Overview, overview
from medsift.overview.plots import map_plot, share_plot, svg_file, years_plot
from medsift.overview.requests import OverviewRequest

app = typer.Typer()
_YEARS_PRINTED = 15


@command(app, "overview", arguments=["query"], readers={"query": typed_or_piped})
def overview_command(
    library: Library,
    request: OverviewRequest,
    plots: Annotated[
        Path | None, typer.Option("--plots", help="Also save the plots in this folder, as SVG.")
    ] = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Describe a search, a list or a topic: its key papers, subtopics, growth and leaders.

    --format pmid lists the key papers.
    """
    answer = overview.run(library, request)
    if plots:
        listed = str(request.topic or "The examples")
        subject = f"The top of a ranking from {listed}" if request.ranked else request.query or listed
        plots.mkdir(parents=True, exist_ok=True)
        for plot in (years_plot(answer.years), share_plot(answer.years), map_plot(answer.subtopics)):
            if plot:
                save([svg_file(plot, subject, answer.count)], plots / f"{plot.name}.svg")
    emit(answer, output, lambda: _lines(answer), lambda: (paper.pmid for paper in answer.key_papers))
    if output is not OutputFormat.JSON:
        for notice in answer.notices:
            say(notice)


def _lines(answer: Overview) -> Iterator[str]:
    sample = f", in {answer.read_for_names:,} sampled records" * (answer.read_for_names < answer.count)
    sections = {
        "Key papers: citations from these records, citations from all, PMID, year and title": map(
            _paper, answer.key_papers
        ),
        "Recent papers": map(_paper, answer.recent_papers),
        "Reviews": map(_paper, answer.reviews),
        "Subtopics": (
            f"{s.size:>9,}  {s.share:>4.0%}  {s.trend or '':<7}  {s.name}" for s in answer.subtopics
        ),
        "The latest years, with the share of all records": (
            f"{each.count:>9,}  {each.year}  " + f"{100 * each.share:.2g}%" * each.has_telling_share
            for each in answer.years[-_YEARS_PRINTED:]
        ),
        f"Rising terms, in titles before {answer.recent_from} and since": (
            f"{each.earlier:>9.1%}  {each.recent:>5.1%}  {each.term}" for each in answer.rising_terms
        ),
        "Authors": (f"{each.count:>9,}  {each.label}" for each in answer.authors),
        "Journals": (f"{each.count:>9,}  {each.label}" for each in answer.journals),
        f"Genes{sample}": (f"{each.count:>9,}  {each.name}" for each in answer.genes),
        f"Drugs and chemicals{sample}": (f"{each.count:>9,}  {each.name}" for each in answer.drugs),
        f"Diseases{sample}": (f"{each.count:>9,}  {each.name}" for each in answer.diseases),
    }
    yield f"{answer.count:,} record{'' if answer.count == 1 else 's'}"
    for title, entries in sections.items():
        if lines := list(entries):
            yield from ("", title, *lines)


def _paper(paper: KeyPaper) -> str:
    title = "RETRACTED: " * paper.retracted + paper.title if paper.is_indexed else "(not in the index)"
    return f"{paper.cited_here:>9,} {paper.cited_by:>7,} {paper.pmid:>9}  {paper.year or '':4}  {title}"
