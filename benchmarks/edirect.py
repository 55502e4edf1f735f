"""NCBI's EDirect as a peer: its local archive and index, from Debian's `ncbi-entrez-direct`.

These are the steps of `archive-pubmed -index`, less those that contact NCBI. Its programs use every core.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.common import shared_data
from indexer.records.xml_stream import stream_entries

_FOLDERS = ("Archive", "Postings", "Index", "Invert", "Merged")
_FIELDS = (
    "UID TITL TIAB PAIR CODE TREE MESH SUBH YEAR PDAT RDAT JOUR VOL ISS PAGE LANG PROP PTYP "
    "ANUM AUTH FAUT LAUT CSRT INVR"
)
_ARCHIVE = """
gunzip -c "$1" | transmute -strict -normalize pubmed |
  transmute -compress -strict -wrp PubmedArticleSet -pattern "PubmedArticleSet/*" -format flush > file.xml
rchive -gzip -db pubmed -input file.xml -archive "$PWD/Archive" "$PWD/Index" "$PWD/Invert" \\
  -index MedlineCitation/PMID^Version -pattern PubmedArticle
rm file.xml
"""
_INDEX = """
rchive -e2incIndex "$PWD/Archive" "$PWD/Index" -transform "$PWD/meshtree.txt" -e2index
rchive -e2incInvert "$PWD/Index" "$PWD/Invert"
(cd Invert && rchive -gzip -merge "$OLDPWD/Merged" *.inv.gz)
(cd Merged && ls *.mrg.gz | xargs -n 100 rchive -promote "$OLDPWD/Postings" "$1")
"""


def prepare(folder: Path) -> None:
    """Make its folders, and the table of MeSH's tree that it would download."""
    if not shutil.which("rchive"):
        sys.exit("This benchmark needs EDirect: apt install ncbi-entrez-direct")
    for name in _FOLDERS:
        (folder / name).mkdir(parents=True)
    entries = stream_entries(
        shared_data("mesh/descriptors.xml.gz"), ["DescriptorRecordSet"], ["DescriptorRecord"]
    )
    lines = (
        f"{e.findtext('DescriptorUI')}\t{','.join(e.xpath('TreeNumberList/*/text()'))}\n" for e in entries
    )
    (folder / "meshtree.txt").write_text("".join(lines))


def build(files: list[Path], folder: Path) -> None:
    for script, argument in [*((_ARCHIVE, str(path)) for path in files), (_INDEX, _FIELDS)]:
        command = ["bash", "-e", "-o", "pipefail", "-c", script, "edirect", argument]
        subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)


def size(folder: Path) -> int:
    """The bytes that serve searches and records, without its working files or the slack of its many files."""
    return sum(p.stat().st_size for name in _FOLDERS[:2] for p in (folder / name).rglob("*") if p.is_file())


def count(folder: Path, query: str) -> int:
    found = subprocess.run(
        ["phrase-search", "-query", query],
        env=os.environ | {"EDIRECT_PUBMED_MASTER": str(folder)},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
    )
    return len(found.stdout.split())
