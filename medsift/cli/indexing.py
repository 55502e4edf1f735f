"""index, mesh, reindex, check, status and coverage."""

from typing import Annotated

import typer

from indexer.errors import UserError
from medsift.cli.common import Data, Format, OutputFormat, emit, progress_bar, say
from medsift.cli.data import Mirror
from medsift.cli.requests import command
from medsift.data.mesh import load_mesh, mesh_status
from medsift.data.requests import FolderRequest, IndexRequest, LoadGenesRequest, LoadMeshRequest
from medsift.data.status import status
from medsift.library import Library

app = typer.Typer()


@command(app, "index", arguments=["paths"])
def index_command(library: Library, request: IndexRequest, output: Format = OutputFormat.TEXT) -> None:
    """Add PubMed XML files to the index."""
    from medsift.data.index import index

    with progress_bar("Indexing") as progress:
        answer = index.run(library, request, progress=progress)
    for name in answer.skipped:
        say(f"{name} was indexed before.")
    for notice in answer.notices:
        say(notice)
    for failure in answer.failures:
        say(f"medsift: {failure}")
    changes = f"{answer.added:,} added, {answer.revised:,} revised, {answer.deleted:,} deleted"
    if answer.files or answer.skipped:
        emit(answer, output, lambda: [f"{changes}; the index holds {answer.records:,} records."])
    if answer.failures:
        raise typer.Exit(1)


@command(app, "mesh", arguments=["paths"])
def mesh_command(
    library: Library,
    request: LoadMeshRequest,
    download: Annotated[bool, typer.Option("--download", help="Get NLM's newest files.")] = False,
    mirror: Mirror = None,
    output: Format = OutputFormat.TEXT,
) -> None:
    """Load MeSH for explosion, entry terms and mapping. Without files, say what is loaded."""
    with progress_bar("Loading MeSH") as progress:
        if download or mirror:
            from medsift.data.update_mesh import update_mesh

            if request.paths:
                raise UserError("Give either MeSH files or --download.")
            answer = update_mesh.run(library, FolderRequest(), mirror=mirror, progress=progress)
        else:
            answer = (
                load_mesh.run(library, request, progress=progress) if request.paths else mesh_status(library)
            )
    lines = [f"{file.kind.capitalize():<15}{file.concepts:,} from {file.source}" for file in answer.loaded]
    emit(answer, output, lambda: [*lines, *(f"{kind.capitalize():<15}not loaded" for kind in answer.missing)])


@command(app, "genes", arguments=["path"], flags={"download": "--download"})
def genes_command(library: Library, request: LoadGenesRequest, output: Format = OutputFormat.TEXT) -> None:
    """Load HGNC's table of human genes, so that they are marked. Without a file, say what is loaded."""
    from medsift.data.genes import load_genes

    with progress_bar("Loading the genes") as progress:
        answer = load_genes.run(library, request, progress=progress)
    said = f"{answer.genes:,} genes are loaded." if answer.genes else "No genes are loaded. Add --download."
    emit(answer, output, lambda: [said])


@command(app, "reindex")
def reindex_command(library: Library, request: FolderRequest, output: Format = OutputFormat.TEXT) -> None:
    """Rebuild the indexes from the record store, offline."""
    from medsift.data.index import reindex

    with progress_bar("Reindexing") as progress:
        records = reindex.run(library, request, progress=progress)
    emit({"records": records}, output, lambda: [f"Rebuilt the indexes of {records:,} records."])


@command(app, "check")
def check_command(library: Library, request: FolderRequest, output: Format = OutputFormat.TEXT) -> None:
    """Verify every file of the records, MeSH and the topics, and that the stores agree."""
    from medsift.data.index import check

    with progress_bar("Checking") as progress:
        report = check.run(library, request, progress=progress)
    sound = [f"All {report.files:,} files are sound, and the stores agree on {report.records:,} records."]
    emit(report, output, lambda: sound if report.ok else [*report.problems, report.advice])
    if not report.ok:
        raise typer.Exit(1)


@app.command("status")
def status_command(data: Data = None, output: Format = OutputFormat.TEXT) -> None:
    """Say what the data folder holds."""
    answer = status(Library(data))
    lines = {
        "Folder": answer.folder,
        "Records": f"{answer.records:,}" + (" (a sample of PubMed)" if answer.is_sample else ""),
        "Scope": answer.scope,
        "Data as of": answer.data_date or "unknown",
        "Files": f"{answer.files:,}",
        "Snapshot": answer.snapshot,
        "Unfinished": "run `medsift update` to get the rest" * answer.is_unfinished,
        "Upgrade": "run `medsift reindex` to get all that this release can do" * answer.needs_rebuild,
        "Warning": answer.warning,
    }
    emit(answer, output, lambda: (f"{name:<12}{value}" for name, value in lines.items() if value))


@app.command("coverage")
def coverage_command(data: Data = None, output: Format = OutputFormat.TEXT) -> None:
    """Say how much of PubMed the data folder holds."""
    from medsift.data.coverage import coverage

    answer = coverage(Library(data))
    lines = {
        "Updates": answer.year and f"{answer.update_files:,}; the newest file is {answer.newest_file}",
        "Missing": answer.missing_files,
        "Fetched": answer.fetched_records,
        "Own files": answer.own_files,
    }
    emit(answer, output, lambda: [answer.summary, *(f"{k:<12}{v}" for k, v in lines.items() if v)])
