"""Sequence variants as authors write them, each with one normal form: `rs671`, `p.V600E`, `c.677C>T`."""

import re
from collections.abc import Iterator
from functools import lru_cache

from indexer.concepts.variants import AMINO_ACIDS, variants
from indexer.entities.kinds import Entity, Kind

FULL_NAMES = """
alanine arginine asparagine aspartate cysteine glutamine glutamate glycine histidine isoleucine leucine lysine
methionine phenylalanine proline serine threonine tryptophan tyrosine valine stop
""".split()  # noqa: SIM905
_LETTERS = {
    **{name.lower(): letter for letter, name in AMINO_ACIDS.items()},
    **dict(zip(FULL_NAMES, AMINO_ACIDS, strict=True)),
    **{"aspartic acid": "D", "glutamic acid": "E", "*": "X"},
}
_THREE = f"(?:{'|'.join(AMINO_ACIDS.values())}|Stop)"
_ONE = f"[{''.join(AMINO_ACIDS)}]"
_ACID = f"(?:{_THREE}|{_ONE})"
_SPELT = f"(?i:{'|'.join(sorted((name for name in _LETTERS if name != '*'), key=len, reverse=True))})"
_ARROW = r" ?(?:-{0,4}>|→|/) ?"
_PLACE = r"(?:IVS ?[0-9]+ ?[+-] ?[0-9]+|[-+*]?[0-9]{1,9}(?: ?[+-] ?[0-9]{1,5})?)"
_RANGE = rf"{_PLACE}(?:_{_PLACE})?"
_GAIN_OR_LOSS = r"(?:del[ACGT]*ins|del|ins|dup)(?:[ACGT]+|[0-9]+(?:bp)?)?"
_CHANGE = "substitution|transition|transversion|mutation|change"
_AT = rf" (?:(?:{_CHANGE}) )?at (?:(?:amino acid|nucleotide|codon|position|residue) ){{0,2}}"
_FRAME = rf"{_ACID}?fs(?:X|Ter|\*)?[0-9]*|(?:delins|del|ins|dup){_ACID}*"
_OTHERS = (
    r"(?:Delta|Δ|delta) ?[A-Z]?[0-9]{2,4}(?:-[0-9]+)?",
    r"(?:del|ins|dup)[0-9]+(?:[ACGT]+|bp)",
    r"-[0-9]{2,5} ?[ACGT]{1,2}|[0-9]{3,5}[ACGT]{1,2}",  # an allele or a genotype at a place
    rf"p\.{_ACID}[0-9]{{1,5}}|{_THREE}[0-9]{{2,4}}|[0-9]{{2,4}}{_THREE}",
    r"[0-9.]+[ -](?:bp|kb|base[ -]pair|nucleotide) (?:deletion|insertion|duplication)(?:/deletion)?",
    r"(?:CAG|CGG|CTG|GAA) repeat",
)
_KINDS = (
    r"(?P<rs>rs[0-9]{3,10})",
    rf"(?P<level>[cgmn]\. ?)?(?P<place>{_PLACE}) ?(?P<old>[ACGT]{{1,2}}){_ARROW}(?P<new>[ACGT]{{1,2}})",
    rf"(?P<level2>[cgmn]\. ?)?(?P<indel>{_RANGE} ?{_GAIN_OR_LOSS})",
    rf"(?:p\. ?)?(?P<shift>{_ACID}[0-9]{{1,5}}(?:_{_ACID}[0-9]{{1,5}})?(?:{_FRAME}))",
    rf"(?:p\.\(?|c\.)?(?P<was>{_ONE}|{_THREE} ?)\(?(?P<at>-?[1-9][0-9]{{0,4}})\)?"
    rf"(?P<now>{_ONE}|\*| ?{_THREE})",
    rf"(?P<was2>{_SPELT}|[ACGT])(?:[ -]to[ -]| by (?:an? )?|{_ARROW})(?P<now2>{_SPELT}|[ACGT])"
    rf"(?:{_AT}(?P<at2>-?[0-9]+))?",
    "|".join(_OTHERS),
)
_VARIANT = re.compile(rf"(?:(?<![\w*])|(?=-[0-9]))(?:{'|'.join(_KINDS)})(?![\w*])")
# Trying every form at every place is slow, so they are tried only near one of these.
_SIGN = re.compile(
    r"[0-9](?:\)?[A-Z*]| ?[ACGT]\b| ?del|ins|dup|fs|[ -](?:bp|kb|base|nucl))|[>→Δ]|(?:[a-z]|p\.[A-Z])[0-9]{2}"
    r"|[ACGT](?:/|[ -]to[ -])[ACGT]\b|[a-z]/[A-Z][a-z]{2}\b|ine[ -](?:to|by)[ -]|elta [A-Z]?[0-9]|[GA] repeat"
    r"| at (?:amino|nucl|codon|posi|resi)"
)
_REACH = 60  # characters, to either side of a sign
_ABOUT_VARIANTS = re.compile(r"muta|polymorph|varian|allel|genotyp|substitut|SNP|missense")
_ABOUT_BASES = re.compile(
    r"[Pp]olymorph|SNP|[Gg]enotyp|nucleotide|promoter|transition|transversion|mtDNA|[tr]RNA"
)
_ABOUT_PROTEINS = re.compile(
    r"[Mm]utant|[Mm]utated|inhibitor|residue|amino acid|codon|missense|RAS\b|[Rr]as\b"
)
_LONGEST_USUAL_PROTEIN = 1_500
_NO_VARIANTS = re.compile(
    r"T47D|T98G|S100[AP]|H[0-9]+[AKS]|K562.|A549.|L929.|[CT]57.|V79.|E[0-9]+F|C[0-9]+H|P450.|L1210."
)


def sequence_variants(text: str) -> Iterator[tuple[int, int, Entity]]:
    """A form that could be something else counts only in a text that speaks of variants."""
    if "*" in text or "HLA" in text:
        for allele in variants(text):
            if allele.has_star or text[allele.start : allele.start + 3] == "HLA":
                yield allele.start, allele.end, _entity(_allele(text[allele.start : allele.end]))
    done = 0
    for sign in _SIGN.finditer(text):
        if sign.end() <= done:
            continue
        start = max(done, text.rfind(" ", 0, max(sign.start() - _REACH, 0)) + 1)
        stop = text.find(" ", sign.end() + _REACH)
        for found in _VARIANT.finditer(text, start, len(text) if stop < 0 else stop):
            if found.start() > sign.end():
                break
            done, written = found.end(), found[0]
            is_sure = written.startswith(("rs", "p.", "c.", "g.", "m.")) or (
                found["was"] and len(found["was"]) > 1
            )
            is_code = found["at"] and len(found["at"]) > 1 and not _NO_VARIANTS.fullmatch(written)
            is_genotype = found["was2"] and found["was2"] == found["now2"]
            if is_sure or (is_code if found["at"] else is_about_variants(text) and not is_genotype):
                yield *found.span(), _entity(_normal_form(found, text))


@lru_cache(maxsize=1)
def is_about_variants(text: str) -> bool:
    return bool(_ABOUT_VARIANTS.search(text))


def _entity(form: str) -> Entity:
    return Entity(Kind.VARIANT, form, form)


def _allele(written: str) -> str:
    return re.sub(
        r"^(HLA-[A-Z]+[1-5]??)\*?([0-9]{2}):?([0-9]{2})$", r"\1*\2:\3", written.upper().replace(" ", "")
    )


def _normal_form(found: re.Match[str], text: str) -> str:
    """With one-letter codes and no spaces. A change of bases is taken to be in the coding sequence."""
    level = (found["level"] or found["level2"] or "c.").strip()
    if found["place"]:
        return f"{level}{found['place']}{found['old']}>{found['new']}".replace(" ", "")
    if found["indel"]:
        return level + found["indel"].replace(" ", "")
    if found["shift"]:
        return "p." + re.sub(_THREE, lambda acid: _letter(acid[0]), found["shift"]).replace("*", "X")
    if not (was := found["was"] or found["was2"]):
        return re.sub(r"^(?:[Dd]elta|Δ) ?([A-Z][0-9]+)", r"p.\1del", found[0])
    now, place = found["now"] or found["now2"], found["at"] or found["at2"] or ""
    if {was, now} <= set("ACGT") and (found["was2"] or _is_of_bases(found, text)):
        return f"c.{place}{was}>{now}"
    return f"p.{_letter(was)}{place or '?'}{_letter(now)}"


def _is_of_bases(found: re.Match[str], text: str) -> bool:
    """C677T is of bases, and G12C of amino acids. Only the rest of the text can tell."""
    if found[0].startswith(("p.", "c.")):
        return found[0].startswith("c.")
    if not 0 < int(found["at"]) < _LONGEST_USUAL_PROTEIN:
        return True
    has_sibling = re.search(rf"\b{found['was']}{found['at']}(?![ACGT]){_ONE}\b", text)
    return not has_sibling and bool(_ABOUT_BASES.search(text) or not _ABOUT_PROTEINS.search(text))


def _letter(acid: str) -> str:
    return _LETTERS.get(acid.strip().lower(), acid)
