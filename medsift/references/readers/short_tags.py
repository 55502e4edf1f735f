"""The tagged formats of EndNote, Web of Science and RefWorks, where a space follows a two-character tag."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from medsift.references.fields import Fields, make_reference, role_names
from medsift.references.kinds import kinds_named
from medsift.references.readers.tags import Tags, fields_of, lines_of, tagged_values
from medsift.references.reference import ReferenceList

_LETTERS = re.compile(r"^([A-Z][A-Z0-9])(?: |$)", re.MULTILINE)


class _Dialect(NamedTuple):
    tag: re.Pattern[str]
    first_tag: str  # which also gives the kind of publication
    roles: dict[str, list[str]]
    about_other_papers: tuple[str, ...] = ()


_DIALECTS = {
    "EndNote tagged": _Dialect(
        re.compile(r"^[ \t]*%([A-Z0-9!@#$&()*+^<>=?~\[\]])(?: |$)", re.MULTILINE),
        "0",
        role_names(
            accession="M",
            numbers="2",
            origin="~ W",
            doi="R",
            links="U",
            notes="Z",
            note="<",
            title="T Q",
            abstract="X",
            authors="A",
            journal="J B",
            date="D 8",
            volume="V",
            issue="N",
            pages="P",
            keywords="K",
            types="9",
        ),
    ),
    "Web of Science": _Dialect(
        _LETTERS,
        "PT",
        role_names(
            pmid="PM",
            accession="UT",
            doi="DI",
            title="TI",
            abstract="AB",
            author_list="AF AU CA",
            journal="SO JI",
            date="PY PD EA",
            volume="VL",
            issue="IS",
            pages="BP AR",
            last_page="EP",
            keywords="DE ID",
            types="DT",
        ),
        ("CR",),
    ),
    "RefWorks tagged": _Dialect(
        # CNKI writes the volume's tag in small letters, and a space before the abstract's.
        re.compile(r"^(?: (?=AB ))?([A-Z][A-Z0-9]|vo|PMID|PMCID)(?: |$)", re.MULTILINE),
        "RT",
        role_names(
            pmid="PMID",
            pmcid="PMCID",
            accession="AN",
            numbers="ID",
            origin="DB DS",
            doi="DO",
            links="UL LK",
            notes="NO",
            title="T1",
            abstract="AB",
            authors="A1",
            journal="JF JO T2",
            date="YR FD",
            volume="VO vo",
            issue="IS",
            pages="SP",
            last_page="OP",
            keywords="K1",
        ),
        ("CR",),
    ),
}


def read(text: str, format: str) -> ReferenceList:
    dialect = _DIALECTS[format]
    entries = enumerate(_entries(text, dialect), 1)
    return ReferenceList(
        format, (make_reference(f"entry {n}", _fields(tags, dialect)) for n, tags in entries)
    )


def _entries(text: str, dialect: _Dialect) -> Iterator[Tags]:
    known = {dialect.first_tag}.union(*dialect.roles.values())
    tags: Tags = {}
    has_types = any(found[1] == dialect.first_tag for found in dialect.tag.finditer(text))
    for tag, value in tagged_values(dialect.tag, text):
        if tag == dialect.first_tag and tag in tags:
            yield tags
            tags = {}
        if tags or tag in known:
            tags.setdefault(tag, []).append(value)
        if tags and not has_types and re.search(r"\n[ \t]*\n", value):  # the older Refer format
            yield tags
            tags = {}
    yield from filter(None, [tags])


def _fields(tags: Tags, dialect: _Dialect) -> Fields:
    fields = fields_of(tags, dialect.roles, dialect.about_other_papers)
    fields.types = [*kinds_named(tags.get(dialect.first_tag, ())), *fields.types]
    fields.authors = [name for line in lines_of(fields.authors) for name in line.split(";")]
    fields.author_list = [";".join(lines_of([names])) + ";" for names in fields.author_list]
    # Where semicolons part the keywords, a line break only wraps them.
    fields.keywords = [words.replace("\n", " ") if ";" in words else words for words in fields.keywords]
    if "scopus" in " ".join(fields.origin).lower():
        fields.implied_pmid = fields.numbers
    return fields
