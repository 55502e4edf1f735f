"""Find alleles and sequence variants, and the ways in which authors write each."""

import re
from typing import NamedTuple

from indexer.text import words

AMINO_ACIDS = dict(
    zip(
        "ARNDCQEGHILKMFPSTWYVX",
        "Ala Arg Asn Asp Cys Gln Glu Gly His Ile Leu Lys Met Phe Pro Ser Thr Trp Tyr Val Ter".split(),  # noqa: SIM905
        strict=True,
    )
)
_LETTERS = {name.upper(): letter for letter, name in AMINO_ACIDS.items()}
_ONE, _THREE = f"[{''.join(AMINO_ACIDS)}]", "|".join(AMINO_ACIDS.values())
_ALLELE = r"[0-9]{1,4}(?::[0-9]{2,3}){0,3}[A-Za-z]?"
_KINDS = (
    # HLA-B*57:01, which had no colon until 2010
    r"(?P<locus>(?i:HLA-(?:[ABC]|D[PQR][AB][1-5])))\*?(?P<family>[0-9]{2}):?(?P<member>[0-9]{2})(?!:[0-9])",
    # UGT1A1*28, CYP2C9*2/*3
    rf"(?P<gene>(?i:(?:[a-z]+-)?[a-z][a-z0-9]*)|[A-Z][A-Z0-9]{{2,}} )\*{_ALLELE}(?:/\*{_ALLELE})?",
    # F508del, p.Phe508del, ΔF508
    rf"(?P<deletion>(?i:(?:p\.)?(?:{_THREE}|{_ONE})[0-9]{{1,5}}del|(?:Δ|delta ?){_ONE}[0-9]{{2,5}}))",
    # p.V600E, p.(Val600Glu). Without the prefix it takes capitals and two digits, which T2D and H2S lack.
    rf"(?P<protein>(?i:p\.(?:{_THREE}|{_ONE})[0-9]{{1,5}}(?:{_THREE}|{_ONE})"
    rf"|p\.\((?:{_THREE}|{_ONE})[0-9]{{1,5}}(?:{_THREE}|{_ONE})\)"
    rf"|(?:{_THREE})[0-9]{{1,5}}(?:{_THREE}))|{_ONE}[1-9][0-9]{{1,4}}{_ONE})",
    # c.677C>T
    r"(?:[cgm]\.)?(?P<position>[0-9]{1,9})(?P<old>(?i:[ACGT]))>(?P<new>(?i:[ACGT]))",
    r"rs[0-9]{3,10}",
)
_VARIANT = re.compile(rf"(?<![\w*])(?:{'|'.join(_KINDS)})(?![\w*])")
_DELETED = re.compile(r"([A-Z]+)([0-9]+)")
_SUBSTITUTION = re.compile(r"([A-Z]+)([0-9]+)([A-Z]+)")


class Variant(NamedTuple):
    start: int
    end: int
    spellings: tuple[str, ...]  # folded words; the first is its own
    has_star: bool  # which a query would otherwise take for a wildcard


def variants(text: str) -> list[Variant]:
    return [
        Variant(*found.span(), tuple(dict.fromkeys(_spellings(found))), "*" in found[0])
        for found in _VARIANT.finditer(text)
    ]


def _spellings(found: re.Match[str]) -> list[str]:
    if found["locus"]:  # a raised star is often lost
        locus, family, member = found.group("locus", "family", "member")
        written = [
            found[0],
            *(f"{locus}{star}{family}{colon}{member}" for star in ("*", "") for colon in (":", "")),
        ]
    elif found["gene"]:
        written = [found[0], found[0].replace(":", ""), re.sub("[*: ]", "", found[0])]
    elif deleted := _DELETED.search((found["deletion"] or "").upper().replace("DELTA", "")):
        acid, place = _LETTERS.get(deleted[1], deleted[1]), deleted[2]
        written = [found[0].removeprefix("p."), f"{acid}{place}del", f"{AMINO_ACIDS[acid]}{place}del"]
        written += [f"delta{acid}{place}", f"delta {acid}{place}"]
    elif substitution := _SUBSTITUTION.search((found["protein"] or "").upper()):
        old, place, new = (_LETTERS.get(part, part) for part in substitution.groups())
        written = [substitution[0], old + place + new, AMINO_ACIDS[old] + place + AMINO_ACIDS[new]]
    elif found["position"]:
        place, old, new = found.group("position", "old", "new")
        written = [f"{place}{old} {new}", old + place + new, f"{place} {old} {new}"]
    else:
        written = [found[0]]
    return [" ".join(words(each)) for each in written]
