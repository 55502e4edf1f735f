"""HGNC's complete set of human genes: reading its table, and keeping it in the data folder."""

import csv
import gzip
import time
import zlib
from collections.abc import Iterator
from pathlib import Path

from indexer.durable import durable_file
from indexer.entities.kinds import Entity, Kind
from indexer.entities.lexicon import Standing
from indexer.errors import BadFileError, DamagedError
from indexer.held_files import discard

ADDRESS = "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv/hgnc_complete_set.txt"
_NAMES = {
    "symbol": Standing.SYMBOL,
    "name": Standing.NAME,
    "alias_name": Standing.OTHER_NAME,
    "prev_name": Standing.OTHER_NAME,
    "alias_symbol": Standing.OTHER_SYMBOL,
    "prev_symbol": Standing.OTHER_SYMBOL,
}
_NEEDED = ("hgnc_id", "symbol", "name", "entrez_id", "alias_symbol", "prev_symbol")
_KEPT = ("hgnc_id", "entrez_id", "locus_group", *_NAMES)


def genes_folder(data_folder: Path) -> Path:
    return data_folder.absolute() / "genes"


def stored_file(data_folder: Path) -> Path | None:
    """The newest is in force. A file never changes, so loading again disturbs no reader."""
    return max(genes_folder(data_folder).glob("hgnc-*.tsv.gz"), default=None)


def is_header(row: list[str]) -> bool:
    return {cell.strip().lower() for cell in row}.issuperset(_NEEDED)


def store(data_folder: Path, rows: list[list[str]], source: str) -> int:
    """Keep the approved genes of the table, and say how many they are."""
    if not rows:
        raise BadFileError(f"{source} is not HGNC's complete set, which has the columns {', '.join(_NEEDED)}")
    header = [cell.strip().lower() for cell in rows[0]]
    if cut := next(
        (n for n, row in enumerate(rows, 1) if any(row) and len(row) <= header.index("entrez_id")), 0
    ):
        raise BadFileError(f"{source}: line {cut:,} is cut short. Download the file again")
    genes = [dict(zip(header, row, strict=False)) for row in rows[1:]]
    genes = [
        gene for gene in genes if gene.get("symbol") and "withdrawn" not in gene.get("status", "").lower()
    ]
    for gene in genes:  # as pandas writes a column of numbers that has gaps
        gene["entrez_id"] = gene.get("entrez_id", "").strip().removesuffix(".0")
    if not genes:
        raise BadFileError(f"{source} holds no approved gene")
    if dated := next((gene for gene in genes if not gene["symbol"][0].isalpha()), None):
        raise BadFileError(
            f"{source}: a spreadsheet has made {dated['symbol']} of a symbol. Load HGNC's own file"
        )
    older = list(genes_folder(data_folder).glob("hgnc-*"))
    genes_folder(data_folder).mkdir(parents=True, exist_ok=True)
    lines = ("\t".join(" ".join(gene.get(column, "").split()) for column in _KEPT) for gene in genes)
    with durable_file(genes_folder(data_folder) / f"hgnc-{time.time_ns():020}.tsv.gz") as file:
        file.write(gzip.compress("\n".join(lines).encode(), 1))
    for path in older:
        discard(path)
    return len(genes)


def stored_lines(path: Path) -> list[str]:
    """One for each gene."""
    try:
        return gzip.decompress(path.read_bytes()).decode().splitlines()
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise DamagedError(f"{path} is damaged ({error}); load it again with `medsift genes`") from None


def gene_names(path: Path) -> Iterator[tuple[str, Entity, Standing]]:
    """Genes that code for a protein come first, and the best known of those, to win a shared alias."""
    genes = list(csv.DictReader(stored_lines(path), _KEPT, delimiter="\t", quoting=csv.QUOTE_NONE))
    genes.sort(key=lambda gene: (not gene["locus_group"].startswith("protein"), _number(gene["entrez_id"])))
    for gene in genes:
        entity = Entity(Kind.GENE, gene["entrez_id"] or gene["hgnc_id"], gene["symbol"], gene["hgnc_id"])
        # A phenotype's locus is named after the disease, and a pseudogene's aliases after its gene.
        columns = _NAMES if gene["locus_group"] not in ("phenotype", "pseudogene") else ["symbol"]
        for column in columns:
            standing = _NAMES[column] if columns is _NAMES else Standing.DERIVED
            yield from ((name, entity, standing) for name in gene[column].split("|") if name)


def _number(text: str) -> int:
    """NCBI numbered the genes that were known first."""
    return int(text) if text.isdecimal() else 2**40
