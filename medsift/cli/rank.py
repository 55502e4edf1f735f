"""rank."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from medsift.cli.common import Data, Format, Limit, OutputFormat, emit, examples_from, parse_limit, say
from medsift.library import Library
from medsift.usecases.rank import DEFAULT_LIMIT, RankAnswer, rank

app = typer.Typer()


@app.command("rank")
def rank_command(
    examples: Annotated[Path, typer.Option(help="A file of relevant references, or - for standard input.")],
    irrelevant: Annotated[Path | None, typer.Option(help="A file of irrelevant references.")] = None,
    query: Annotated[str | None, typer.Option(help="Rank only this query's hits.")] = None,
    outside: Annotated[str | None, typer.Option(help="Rank only what this query misses.")] = None,
    limit: Limit = str(DEFAULT_LIMIT),
    model: Annotated[str, typer.Option(help="default or mscanner.")] = "default",
    min_score: Annotated[float | None, typer.Option(help="The least first-stage score.")] = None,
    from_date: Annotated[str | None, typer.Option("--from", help="Such as 2020 or 2020-06-30.")] = None,
    to_date: Annotated[str | None, typer.Option("--to", help="The last date, inclusive.")] = None,
    date_field: Annotated[str, typer.Option(help="published or completed.")] = "published",
    features: Annotated[str | None, typer.Option(help="Of word,title,mesh; for mscanner, of WMQIA.")] = None,
    smoothing: Annotated[
        str | None, typer.Option(help="For mscanner: split-laplace, background or laplace.")
    ] = None,
    second_stage: Annotated[bool, typer.Option(help="Let the default model re-order its best.")] = True,
    data: Data = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Rank every record by its likeness to examples."""
    library = Library(data)
    answer = rank(
        library,
        examples_from(library, examples),
        irrelevant=examples_from(library, irrelevant, irrelevant=True),
        query=query,
        outside=outside,
        limit=parse_limit(limit),
        model=model,
        min_score=min_score,
        from_date=from_date,
        to_date=to_date,
        date_field=date_field,
        feature_types=features,
        smoothing=smoothing,
        second_stage=second_stage,
    )
    if answer.missing:
        say(f"Not in the index, so not used: {' '.join(map(str, answer.missing))}")
    emit(answer, output, lambda: _lines(answer))


def _lines(answer: RankAnswer) -> Iterator[str]:
    summary = answer.summary
    yield f"{summary.examples:,} examples against {summary.background:,} records, {summary.model} model"
    if run := summary.mscanner:
        about = "" if run.features_occurring_is_exact else "about "
        yield f"{run.smoothing} smoothing, base {run.base:.2f}, prior {run.prior:.2f}"
        yield f"{run.features_selected:,} of {about}{run.features_occurring:,} features selected"
    yield "Keywords: " + "; ".join(f"{keyword.term} ({keyword.type})" for keyword in answer.keywords[:15])
    yield ""
    for result in answer.results:
        yield f"{result.rank:>5} {result.score:>8.2f} {result.pmid:>9} {result.year or '':>4}  {result.title}"
