"""A few records that name genes, drugs, diseases and variants, with vocabularies for them."""

import pytest

import medsift
from tests.support.mesh import with_mesh
from tests.support.records import add, article

HGNC = """\
hgnc_id\tsymbol\tname\tlocus_group\tstatus\talias_symbol\tprev_symbol\tentrez_id
HGNC:2610\tCYP2A6\tcytochrome P450 2A6\tprotein-coding gene\tApproved\t"CPA6|P450C2A"\tCYP2A3\t1548
HGNC:1097\tBRAF\tB-Raf proto-oncogene, serine/threonine kinase\tprotein-coding gene\tApproved\tBRAF1\t\t673
HGNC:6018\tIL6\tinterleukin 6\tprotein-coding gene\tApproved\tBSF2\t\t3569
"""
PAPER = 901
ABSTRACT = (
    "We gave acetylsalicylic acid (ASA) to 40 adults, e.g. smokers. "
    "Carriers of rs28399433 cleared ASA slowly. "
    "The BRAF p.Val600Glu mutation and IL-6 <b>expression</b> | Notch did not predict a heart attack."
)


@pytest.fixture
def named(subjects, tmp_path):
    """The two subjects, the paper that names all four kinds, and both vocabularies."""
    add(subjects, [article(PAPER, "CYP2A6 and aspirin in asthma", ABSTRACT)])
    (path := tmp_path / "hgnc_complete_set.txt").write_text(HGNC)
    medsift.load_genes(with_mesh(subjects), path)
    return subjects
