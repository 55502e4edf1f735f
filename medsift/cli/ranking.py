"""rank and explain."""

import sys
from collections.abc import Iterator
from itertools import chain

import typer

from medsift.cli.common import Format, OutputFormat, emit, say
from medsift.cli.requests import command
from medsift.json_stream import json_chunks
from medsift.library import Library
from medsift.ranking.rank import Explanation, RankAnswer, RankedRecord, explain, streamed_answer
from medsift.ranking.requests import ExplainRequest, RankRequest

app = typer.Typer()


@command(app, "rank")
def rank_command(library: Library, request: RankRequest, output: Format = OutputFormat.TEXT) -> None:
    """Rank every record by its likeness to examples."""
    answer, results = streamed_answer(library, request)
    if answer.missing:
        say(f"Not in the index: {' '.join(map(str, answer.missing))}")
    if output is OutputFormat.JSON:
        sys.stdout.buffer.writelines(chain(json_chunks(answer, results), [b"\n"]))
    else:
        emit(answer, output, lambda: _lines(answer, results), lambda: (result.pmid for result in results))


@command(app, "explain", arguments=["pmid"])
def explain_command(library: Library, request: ExplainRequest, output: Format = OutputFormat.TEXT) -> None:
    """Say what counts for and against one record in a ranking."""
    answer = explain.run(library, request)
    emit(answer, output, lambda: _reasons(answer))


def _reasons(answer: Explanation) -> Iterator[str]:
    yield f"Score {answer.score:.2f}, from a base of {answer.base:z.2f}"
    yield from (f"{reason.weight:>8.3f}  {reason.term} ({reason.type})" for reason in answer.reasons)


def _lines(answer: RankAnswer, results: Iterator[RankedRecord]) -> Iterator[str]:
    summary = answer.summary
    yield f"{summary.examples:,} examples against {summary.background:,} records, {summary.model} model"
    if run := summary.mscanner:
        about = "" if run.features_occurring_is_exact else "about "
        yield f"{run.smoothing} smoothing, base {run.base:.2f}, prior {run.prior:.2f}"
        yield f"{run.features_selected:,} of {about}{run.features_occurring:,} features selected"
    yield "Keywords: " + "; ".join(f"{keyword.term} ({keyword.type})" for keyword in answer.keywords[:15])
    for number, theme in enumerate(answer.themes if len(answer.themes) > 1 else (), 1):
        yield f"Theme {number}, of {len(theme.examples) + theme.texts:,} examples: {theme.name}"
    yield ""
    for result in results:
        yield f"{result.rank:>5} {result.score:>8.2f} {result.pmid:>9} {result.year or '':>4}  {result.title}"
