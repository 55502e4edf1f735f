"""Cross two lists of queries as a heat map. The lists are stored, so that a table has an address."""

from datetime import date
from functools import partial
from math import ceil, log1p
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Request, Response, UploadFile

from indexer.errors import NotFoundError, UserError
from indexer.mesh.store import stored_files
from indexer.progress import Progress
from indexer.search.compile import compile_query
from medsift.account_files import AccountFiles
from medsift.files import decode_text
from medsift.jobs import jobs_of
from medsift.library import Library
from medsift.searching.count import CountAnswer, axes_of, count, table_csv
from medsift.searching.requests import CountRequest
from web.common import CurrentLibrary, attachment, redirect
from web.jobs.pages import job_fragment
from web.templating import render, url

router = APIRouter()

TABLES_KEPT = 200
MOST_CELLS, MOST_CELLS_SHOWN = 1_000_000, 12_000
SHADES = 7
Text = Annotated[str, Form()]
Shading = Literal["count", "share"]


@router.get("/count")
def count_page(
    request: Request,
    library: CurrentLibrary,
    table: str = "",
    by: int | None = None,
    shade: Shading = "count",
) -> Response:
    asked = _stored_request(library, table) if table else None
    address = url(f"/count/{table}", by=by, shade=shade)
    return render(request, "overview/counts.html", asked=asked, address=address, year=date.today().year)


@router.post("/count")
def ask_for_counts(
    request: Request,
    library: CurrentLibrary,
    rows: Text = "",
    columns: Text = "",
    years: Text = "",
    within: Text = "",
    rows_file: UploadFile | None = None,
    columns_file: UploadFile | None = None,
) -> Response:
    """A file takes the place of its box."""
    typed: Any = [
        decode_text(file.file.read()) if file and file.filename else text
        for text, file in ((rows, rows_file), (columns, columns_file))
    ]
    asked = CountRequest(rows=typed[0], columns=typed[1], years=years.strip(), within=within.strip())
    down, across = axes_of(asked)
    if len(down) * len(across) > MOST_CELLS:
        raise UserError(
            f"The page counts up to {MOST_CELLS:,} cells. The command `medsift count` takes more."
        )
    if asked.within:  # refused now, while the form is as it was typed
        compile_query(library.require_records(), asked.within)
    return redirect(request, url("/count", table=_tables(library).put(dict(asked))))


@router.get("/count/{table}.csv")
def download_counts(library: CurrentLibrary, table: str) -> Response:
    content = table_csv(_counted(library, table))
    return Response(content, media_type="text/csv; charset=utf-8", headers=attachment("medsift-counts.csv"))


@router.get("/count/{table}")
def heat_map(
    request: Request,
    library: CurrentLibrary,
    table: str,
    by: int | None = None,
    shade: Shading = "count",
    job: str = "",
) -> Response:
    """Or the job that works it out. `by` orders the rows by a column, or with 0 by their own hits."""
    _stored_request(library, table)
    jobs = jobs_of(library)
    # A job's own result is shown, or a table would be counted again and again while an update runs.
    answer = jobs.result(job, "count") if job else library.snapshot().remembered(_key(library, table))
    if not answer:
        address = url(f"/count/{table}", by=by, shade=shade) + "&job={id}"
        work = partial(_counted, library, table)
        return job_fragment(request, jobs.start("count", "Counting", work, result_url=address, key=address))
    lines = [
        [row.count, *counts[: len(answer.columns)]]
        for row, counts in zip(answer.rows, answer.counts, strict=True)
    ]
    order = list(range(len(lines)))
    if by is not None and 0 <= by <= len(answer.columns):
        order.sort(key=lambda row: -(lines[row][by] or 0))
    shown = order[: MOST_CELLS_SHOWN // (len(answer.columns) + 1)]
    shades = _shades(answer, shade)
    rows = [(answer.rows[row], answer.counts[row], shades[row]) for row in shown]
    return render(
        request, "overview/heat_map.html", answer=answer, rows=rows, table=table, by=by, shade=shade
    )


def _shades(answer: CountAnswer, shade: Shading) -> list[list[int]]:
    """From 0 to `SHADES`: by the logarithm of each count, or by the root of its share of its row."""
    values = [
        [log1p(cell or 0) if shade == "count" else ((cell or 0) / (row.count or 1)) ** 0.5 for cell in cells]
        for row, cells in zip(answer.rows, answer.counts, strict=True)
    ]
    most = max(map(max, values)) or 1
    return [[ceil(SHADES * (value / most)) for value in row] for row in values]


def _counted(library: Library, table: str, progress: Progress | None = None) -> CountAnswer:
    asked = _stored_request(library, table)
    return library.snapshot().cached(
        _key(library, table), lambda: count.run(library, asked, progress=progress)
    )


def _key(library: Library, table: str) -> tuple[object, ...]:
    """Hits change with MeSH and, for `last 5 years`, with the day. Neither is part of a snapshot."""
    return "counts", table, stored_files(library.path), date.today()


def _stored_request(library: Library, table: str) -> CountRequest:
    if not (stored := _tables(library).get(table, dict[str, Any])):
        raise NotFoundError(f"That table is another person's, or older than your last {TABLES_KEPT}.")
    return CountRequest(**stored)


def _tables(library: Library) -> AccountFiles:
    return AccountFiles(library, "counts", TABLES_KEPT)
