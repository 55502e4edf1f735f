"""Mark the genes, chemicals, diseases and variants of a title and abstract.

The longest name wins. An abbreviation means what the text says that it means, and a short symbol that the
text does not define must look like a gene's.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from indexer.concepts.abbreviations import Definition, definitions, uses
from indexer.concepts.equivalents import BODY_SITES
from indexer.concepts.general_words import is_general
from indexer.entities.kinds import Entity, Kind, struck_form
from indexer.entities.lexicon import Lexicon, Spans, Standing, spans_of
from indexer.entities.sequence_variants import FULL_NAMES, is_about_variants, sequence_variants
from indexer.stop_words import STOP_WORDS

# In abstracts these nearly always mean something else than the genes that have them as symbols.
_OTHER_MEANINGS = """
ad adp aids als amp anova api ards arm atp auc bid blast bmi bp ca1 ca2 ca3 camp cat cd cdna chip ci cns co2
copd covid cox csf ct dm dna dsm ecg ecm edta eeg elisa emt er fda fish gfp gfr gi gtp gwas hcc hcv hdl hek hf
hiv hla hplc hpv hr hrs ic icd icu iga igg ii iii impact ip iq iv kd ko lc ld ldl lod lps lv map max mb mg mhc
mi min mir mm mr mri mrna ms nadph nir nk nmda nmr no no3 ns or orf os pbmc pcr pd pet pfs ph qol qt ra rflp
rna roc ros rr rt sars sc sd se sem sle snp sscp tc1 th th1 th17 th2 thp-1 tlc tof tr1 trna uk us usa utr uv
vs who wt
"""
_NO_SYMBOLS = frozenset(_OTHER_MEANINGS.split())
_EVERYDAY_WORDS = """
acid acids aging air base bases bite chromatin cold colds complex death deaths digit dna element elements fall
falls fat fats fit fits gas gold ice ion ions kit lead leads plaque plaques rare retinal rna salt salts scar
solution spatial star statin statins strain strains stress tag tear tears water
"""
_NO_NAMES = frozenset(_EVERYDAY_WORDS.split())
_GENE_WORDS = re.compile(
    r"\b(?:genes?\b|protein|express|mRNA|muta|polymorph|receptor|kinase|signal|pathway|enzyme)"
)
_BESIDE_GENE = re.compile(
    r"[ -](?:gene|protein|mRNA|expression|mutation|polymorphism|knockout|promoter|locus|variant|null)s?\b"
)
_GENE_NOUN = re.compile(
    r"(?:ase|protein|receptor|factor|gene(?!s)|transporter|channel|subunit|in)s?"
    r"(?:[ -]?(?:[0-9]{1,3}[a-z]?|[a-z]|alpha|beta|gamma|kappa|type [0-9i]+)){0,3}$",
    re.IGNORECASE,
)
_AND_OTHERS = re.compile(r"(?<=[0-9])(?:/[0-9]{1,2})+\b")  # ERK1/2
_MICRO_RNA = re.compile(r"(?:miR|microRNA|miRNA)-?([0-9]+[a-z]?)(?:-[35]p)?\b")
_IN_LONGER_NAME = re.compile(
    r"[ -](?:receptor|kinase|transporter|channel|synthase|residue|repeat|phosphorylation|binding|rich"
    r"|resistance|producing|species)"
)
_SALT = re.compile(r" (?:acetate|fumarate|iodide|(?:di)?hydrochloride|mesylate|citrate|sulfate|maleate)\b")
# A few letters apart, a number after a small word, and a pair of amino acids, which is a genotype.
_NO_NAME = re.compile(r"(?=.* ).{0,5}$|(?:at|as|an|in|is|on|to) |(?:[A-Z][a-z]{2}/?){2}$")
_CHEMICAL_WORD = re.compile(r"(?:in|[aeio]ne|ol|ole|[ao]se|ide|ate|acid|yl|ium)s?\b", re.IGNORECASE)
_MEASURE = re.compile(r"(?:[0-9.]+ ?[mµμnk]?g|(?:[mµμnk]?g )?[mµμndk]?[LMlgs] ?[-−][123])$")  # 9 mg, mL-1
_CHARGE = re.compile(r"(?<=2)\+\)?")
_TYPE = re.compile(r" (?:type (?:[0-9][A-Z]?|[IVX]+)|syndrome)\b")
_SITES = frozenset(chain(*BODY_SITES, ("myocardial", "pituitary", "thyroid", "colorectal")))
_BASES = ("Adenine", "Cytosine", "Guanine", "Thymine", "Thymidine")
_RESIDUES = frozenset([*map(str.title, FULL_NAMES), "Glutamic Acid", "Aspartic Acid", *_BASES])


class Mark(NamedTuple):
    start: int
    end: int
    entity: Entity


class Marker:
    """The user's `own` names win over the others. What is `struck` is never marked."""

    def __init__(
        self, mesh: Lexicon, genes: Lexicon, own: Lexicon | None = None, struck: frozenset[str] = frozenset()
    ) -> None:
        self._mesh, self._genes, self._own, self._struck = mesh, genes, own, struck

    def marks(self, text: str) -> list[Mark]:
        """In the order of the text, and none within another."""
        spans, taken, kept = spans_of(text), bytearray(len(text)), []

        def keep(marks: Iterator[Mark] | list[Mark]) -> None:
            for mark in sorted(marks, key=lambda mark: mark.start - mark.end):
                if taken.find(1, mark.start, mark.end) < 0:
                    taken[mark.start : mark.end] = b"\1" * (mark.end - mark.start)
                    kept.append(mark)

        own = list(_own_marks(self._own, text, spans)) if self._own else []
        keep(own)
        # Of two with the same ends the first wins: a gene's own symbol, then MeSH, then any other name.
        genes, listed = list(self._gene_marks(text, spans)), list(self._mesh_marks(text, spans))
        symbols = [mark for mark in genes if text[mark.start : mark.end] == mark.entity.name]
        found = [*own, *symbols, *listed, *genes, *self._longer(text, listed)]
        keep([*map(Mark._make, sequence_variants(text)), *self._as_defined(text, found)])
        if self._struck:
            shorts = (
                each.short for each in definitions(text, capitals=1) if struck_form(each.long) in self._struck
            )
            struck = self._struck.union(map(struck_form, shorts))
            kept = [mark for mark in kept if struck_form(text[mark.start : mark.end]) not in struck]
        return sorted(kept)

    def _mesh_marks(self, text: str, spans: Spans) -> Iterator[Mark]:
        for start, end, number, standing, gaps in self._mesh.matches(spans):
            written = text[start:end]
            if standing == Standing.OTHER_SYMBOL:
                is_name = written.isupper() and len(written) > 2
            else:
                plain = written.lower()
                is_name = len(plain) > 2 and plain not in STOP_WORDS and plain not in _NO_NAMES
            if ion := _CHARGE.match(text, end):
                end = ion.end() - (ion[0].endswith(")") and "(" not in written)
                written = text[start:end]
            if not (is_name and _is_whole(written)) or _NO_NAME.match(written) or _MEASURE.match(written):
                continue
            entity = self._mesh.entity(number)
            if gaps and entity.name[-2:-1] == " " and written.isalpha() and written[1:].islower():
                continue  # `Carolina` is not carolin A
            is_residue = entity.name in _RESIDUES and is_about_variants(text)
            if entity.kind is Kind.DISEASE or not (is_residue or _IN_LONGER_NAME.match(text, end)):
                yield Mark(start, end, entity)

    def _longer(self, text: str, marks: list[Mark]) -> Iterator[Mark]:
        """A chemical with its salt, and a disease with its site and type."""
        for mark in marks:
            if mark.entity.kind is Kind.DISEASE:
                yield self._with_site(text, mark)
            elif salt := _SALT.match(text, mark.end):
                yield mark._replace(end=salt.end())

    def _with_site(self, text: str, mark: Mark) -> Mark:
        """With the organ before it and the type after it, which are part of a disease's name."""
        start, end, entity = mark
        before = text[max(start - 20, 0) : start].rsplit(" ", 2)[-2:]
        if len(before) == 2 and not before[1] and before[0].lower() in _SITES:
            start -= len(before[0]) + 1
            is_tumour = entity.name.lower().endswith(("oma", "neoplasms"))
            entity = (is_tumour and self._mesh.named(f"{before[0]} neoplasms")) or entity
        return Mark(start, typed.end() if (typed := _TYPE.match(text, end)) else end, entity)

    def _gene_marks(self, text: str, spans: Spans) -> Iterator[Mark]:
        is_on_genes = None
        for start, end, number, standing, gaps in self._genes.matches(spans):
            written = text[start:end]
            plain = written.lower()
            if len(plain) < 2 or plain in STOP_WORDS or not _is_whole(written):
                continue
            if standing in (Standing.SYMBOL, Standing.OTHER_SYMBOL) or len(plain) < 5:
                if is_on_genes is None:
                    is_on_genes = bool(_GENE_WORDS.search(text))
                if not _is_symbol(text, start, end, standing, is_on_genes):
                    continue
            elif (
                plain in _NO_NAMES
                or is_general(plain)
                or (len(last := written.rpartition(" ")[2]) > 1 and last in STOP_WORDS)  # not `protein at`
                or (gaps and written.isalpha() and written[1:].islower())
            ):
                continue  # `proteins` is not protein S
            yield Mark(
                start,
                more.end() if (more := _AND_OTHERS.match(text, end)) else end,
                self._genes.entity(number),
            )
        for member in _MICRO_RNA.finditer(text) if "mi" in text and "R" in text else ():
            if entity := self._genes.named(f"MIR{member[1]}") or self._genes.named(f"MIR{member[1]}1"):
                yield Mark(*member.span(), entity)

    def _as_defined(self, text: str, found: list[Mark]) -> list[Mark]:
        """With each abbreviation that the text defines marked as its long form is, or else not at all."""
        for definition in (
            {each.short: each for each in definitions(text, capitals=1)}.values() if "(" in text else ()
        ):
            places = list(uses(definition.short, text))
            own = next(
                (m for m in found if m.start == definition.end + 2 and (m.start, m.end) in places), None
            )
            entity, long = self._meaning(definition, own, found)
            ends = dict(places)
            found = [m for m in found if m.end > ends.get(m.start, 0)]
            found += [Mark(start, end, entity) for start, end in places if entity] + long
        return found

    def _meaning(
        self, definition: Definition, own: Mark | None, found: list[Mark]
    ) -> tuple[Entity | None, list[Mark]]:
        """What the short form names, and a mark for the long form if it needs one."""
        heads = [mark for mark in found if mark.end == definition.end]
        head = min(heads, key=lambda mark: mark.start, default=None)
        whole = (definition.start, definition.end)
        if head and head.start <= definition.start:
            is_family = _is_family(head.entity) and own and own.entity.hgnc
            return (
                (own.entity, [Mark(head.start, head.end, own.entity)])
                if own and is_family
                else (head.entity, [])
            )
        is_numbered_symbol = own and own.entity.name == definition.short and definition.long[-1].isdecimal()
        if (
            own
            and own.entity.kind is Kind.GENE
            and (is_numbered_symbol or _GENE_NOUN.search(definition.long))
        ):
            return own.entity, [Mark(*whole, own.entity)]
        if head and head.entity.kind is Kind.DISEASE:
            return head.entity, []
        if own and (own.entity.kind is Kind.DISEASE or _is_chemical(own.entity, definition.long)):
            return own.entity, [Mark(*whole, own.entity)]
        return None, []


def _is_chemical(entity: Entity, long_form: str) -> bool:
    """MeSH has HADS and CCK-8 for chemicals, but a paper may spell them out as a scale and a kit."""
    return entity.kind is Kind.CHEMICAL and bool(_CHEMICAL_WORD.search(long_form))


def _is_family(entity: Entity) -> bool:
    """One of MeSH's proteins that is no single gene."""
    return entity.kind is Kind.GENE and bool(re.fullmatch("D[0-9]{6,9}", entity.id))


def _is_whole(written: str) -> bool:
    """A name may hold brackets in pairs, and a comma with no space after it, as a formula does."""
    return written.isalnum() or (
        written.count("(") == written.count(")") and ", " not in written and " (" not in written
    )


def _is_symbol(text: str, start: int, end: int, standing: int, is_on_genes: bool) -> bool:
    written = text[start:end]
    plain, has_digit = written.lower(), any(map(str.isdigit, written))
    if ("/" in written and not has_digit) or text.startswith(" cell line", end) or _MEASURE.match(written):
        return False
    if " " in written and not (has_digit and written[0].isupper() and written[1].isupper()):
        return False
    if _BESIDE_GENE.match(text, end) and not written.islower() and plain not in ("dna", "rna", "wt", "mrna"):
        return not written.istitle() or has_digit or not is_general(plain)
    if plain in _NO_SYMBOLS or plain.removesuffix("s") in _NO_SYMBOLS or len(plain) < 3:
        return False
    if has_digit:
        return written[0].isalpha() and (is_on_genes or standing == Standing.SYMBOL)
    if written.islower():
        return False
    if written.istitle():  # as a mouse's gene is, but also any word that starts a sentence
        return (
            is_on_genes
            and (standing == Standing.SYMBOL or len(plain) < 4)  # longer aliases are words, such as April
            and plain not in _NO_NAMES
            and bool(re.search(rf"[a-z,] {re.escape(written)}\b", text))
            and not re.search(rf"\b{re.escape(plain)}\b", text)
        )
    if standing == Standing.SYMBOL:
        return is_on_genes or len(plain) > 3
    return is_on_genes and (len(plain) > 4 or text.count(written) > 1)  # any few letters are an alias


def _own_marks(own: Lexicon, text: str, spans: Spans) -> Iterator[Mark]:
    for start, end, number, _, _ in own.matches(spans):
        written = text[start:end]
        # The fly has genes named `a`, `for` and `to`, which no rule could tell from the words.
        is_small_word = len(written) < 2 or (written.lower() in STOP_WORDS and not written.isupper())
        if _is_whole(written) and not is_small_word:
            yield Mark(start, end, own.entity(number))
