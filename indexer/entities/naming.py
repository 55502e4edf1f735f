"""The names by which authors call what MeSH and HGNC list, with the forms that those leave out."""

import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise, product
from pathlib import Path

from indexer.concepts.equivalents import BODY_SITES, EQUIVALENTS
from indexer.concepts.general_words import is_general
from indexer.concepts.labels import label_spellings
from indexer.concepts.reader import word_orders
from indexer.entities import hgnc
from indexer.entities.kinds import Entity, Kind
from indexer.entities.lexicon import MOST_WORDS, Lexicon, Standing
from indexer.mesh import Concept, MeshTable, Vocabulary
from indexer.query.english import forms
from indexer.stop_words import STOP_WORDS
from indexer.text import words

Named = tuple[str, Entity, Standing]

_DISEASES = ("C", "F03", "F01.145.126.350", "F01.470.132")
_PROTEINS = ("D12.776", "D08.811", "D12.644.276", "D12.644.360", "D12.644.548", "D06.472.699")
_ANTIBODIES = ("D12.776.124.486.485",)
# Nucleic acids, parts of molecules, markers, materials and reagents.
_NO_CHEMICALS = (
    "D13.444",
    "D13.150",
    "D13.695.578",
    "D05",
    "D20",
    "D23",
    "D25",
    "D26",
    "D27.720",
    "D01.248",
    "D01.496",
)
_CLASSES = ("D27", "D01.339", "D01.578", "D02.389", "D06.472.040")
_NO_DISEASES = ("C22.232", "C23.550.288", "C23.550.291", "C23.550.210", "C23.550.362", "C23.888.144")
_LARGEST_FAMILY = {Kind.GENE: 12, Kind.CHEMICAL: 60}  # narrower headings; a wider class tells nothing
_PROTEIN_WORDS = """
protein isoform mutant transcription receptor enzyme recombinant membrane binding cell subunit factor pattern
recognition isoenzyme isozyme alloenzyme allozyme
"""
_IN_A_CLASS = 8  # genes
_GREEK_LETTERED = re.compile(r"([A-Z]+[0-9]*)([ABG])([0-9]?)")
_GREEK = {"A": "alpha", "B": "beta", "G": "gamma"}
_SALT = re.compile(
    r" (?:(?:di)?hydrochloride|hydrobromide|citrate|mesylate|sulfate|maleate|tartrate|besylate|succinate"
    r"|tosylate|calcium|sodium|potassium|chloride|bromide)$"
)
_STAND_INS = {word: row for row in BODY_SITES for word in row} | {
    "insufficiency": ["insufficiency", "failure"]
}
_TUMOURS = next(row for row in EQUIVALENTS if "cancer" in row)
_HARMS = ("injury", "damage", "dysfunction", "impairment", "toxicity", "disorder", "abnormality", "lesion")
_ENDINGS = """
emia emic, enia enic, tension tensive, mation matory, rosis rotic, bosis botic, hosis hotic, epsy eptic,
opathy opathic, sthma sthmatic, esity ese, rrhage rrhagic, thmia thmic, uria uric, tism tistic
"""
_ADJECTIVES = dict(pair.split() for pair in _ENDINGS.split(","))
# Everyday names that MeSH has only in longer forms.
_USUAL_NAMES = {
    "Diabetes Mellitus": "diabetes, diabetic",
    "Drug-Related Side Effects and Adverse Reactions": "toxicity",
    "Neurotoxicity Syndromes": "neurotoxicity, neurotoxic",
    "Kidney Diseases": "nephropathy, nephrotoxicity, nephrotoxic",
    "Chemical and Drug Induced Liver Injury": "hepatotoxicity, hepatotoxic",
    "Cardiotoxicity": "cardiotoxic",
    "Brain Diseases": "encephalopathy",
    "Peripheral Nervous System Diseases": "neuropathy",
    "Acute Kidney Injury": "acute renal failure",
    "Fractures, Bone": "fracture",
    "Memory Disorders": "memory impairment, memory deficit",
    "Cognition Disorders": "cognitive deficit",
    "Neurodegenerative Diseases": "neurodegeneration",
    "Seizures": "convulsion",
    "Hemorrhage": "bleeding",
    "HIV Infections": "HIV-infected",
    "Genetic Diseases, Inborn": "autosomal recessive disorder, autosomal dominant disorder, genetic disorder",
    "Calcium": "Ca2",
    "Ethanol": "alcohol",
    "Hydrogen Peroxide": "H2O2",
    "Sodium Chloride": "NaCl",
    "Doxorubicin": "adriamycin",
}


def _is_under(concept: Concept, branches: tuple[str, ...]) -> bool:
    return any(place.startswith(branches) for place in concept.tree_numbers)


def _kind_of(concept: Concept) -> Kind | None:
    if _is_under(concept, _DISEASES):
        own = [place for place in concept.tree_numbers if place.startswith(_DISEASES)]
        return None if all(place.startswith(_NO_DISEASES) for place in own) else Kind.DISEASE
    if _is_under(concept, _ANTIBODIES):
        return Kind.CHEMICAL if concept.name.endswith("mab") else None
    if _is_under(concept, _PROTEINS):
        return Kind.GENE
    places = [place for place in concept.tree_numbers if place.startswith("D")]
    return Kind.CHEMICAL if any(not place.startswith(_NO_CHEMICALS) for place in places) else None


def _narrow_headings(table: MeshTable) -> dict[str, Entity]:
    """Without the wide classes, and without those of an action or a use, such as Antioxidants."""
    concepts = table.every()
    places = sorted(place for concept in concepts for place in concept.tree_numbers)
    found = {}
    for concept in concepts:
        below = sum(bisect(places, f"{place}/") - bisect(places, place) for place in concept.tree_numbers)
        is_class = concept.name.endswith("s") and _is_under(concept, _CLASSES)
        kind = None if is_class else _kind_of(concept)
        if kind and below <= _LARGEST_FAMILY.get(kind, below) * len(concept.tree_numbers):
            found[concept.ui] = Entity(kind, concept.ui, concept.name)
    return found


def mesh_names(mesh: Vocabulary) -> Iterator[Named]:
    if not mesh.descriptors:
        return
    headings = _narrow_headings(mesh.descriptors)
    for entity in headings.values():
        for name in filter(None, _USUAL_NAMES.get(entity.name, "").split(", ")):
            *first, last = words(name)
            yield from ((" ".join([*first, form]), entity, Standing.OTHER_NAME) for form in forms(last))
    for ui, term in mesh.descriptors.every_term():
        if ui in headings and headings[ui].kind is not Kind.GENE:
            yield from _written(term, headings[ui])
    if mesh.supplementary:
        kinds = {each.ui: kind for each in mesh.descriptors.every() if (kind := _kind_of(each))}
        yield from _supplementary_names(mesh.supplementary, kinds)


def _supplementary_names(table: MeshTable, headings: dict[str, Kind]) -> Iterator[Named]:
    """Each is of the kind of the headings that it is indexed under."""
    kinds = defaultdict[str, set[Kind]](set)
    for ui, heading in table.mappings():
        if heading in headings:
            kinds[ui].add(headings[heading])
    entities = {
        each.ui: Entity(Kind.DISEASE if Kind.DISEASE in found else Kind.CHEMICAL, each.ui, each.name)
        for each in table.every()
        if ((found := kinds.get(each.ui, set())) and Kind.GENE not in found)
        or each.name.endswith(("mab", "cept"))
    }
    for ui, term in table.every_term():
        if (entity := entities.get(ui)) and len(term) > 3 and len(words(term)) <= MOST_WORDS:
            if entity.kind is Kind.DISEASE:
                yield from _written(term, entity)
            elif ", " not in term:
                is_short = len(term) < 7 and not re.search("[0-9]|(?:in|ol|ine|ide|one)$", term)
                yield term, entity, Standing.OTHER_SYMBOL if is_short else Standing.OTHER_NAME


def _written(term: str, entity: Entity) -> Iterator[Named]:
    """A term as authors write it, and in the forms that MeSH does not list."""
    if term.isupper() and " " not in term:
        yield term, entity, Standing.OTHER_SYMBOL
        return
    standing = Standing.NAME if term == entity.name else Standing.OTHER_NAME
    for name in word_orders(term):
        *first, last = name.split()
        if not first and is_general(last):
            continue
        yield name, entity, standing
        if entity.kind is Kind.DISEASE:
            yield from ((form, entity, Standing.DERIVED) for form in _disease_forms(first, last))
        else:
            yield from ((" ".join([*first, form]), entity, Standing.DERIVED) for form in forms(last)[1:])
            salt = re.sub("ic acid$", "ate", name)
            base = _SALT.sub("", name) if len(first) == 1 and len(first[0]) > 7 else name
            yield from ((form, entity, Standing.OTHER_NAME) for form in {salt, base} - {name})


def _disease_forms(first: list[str], last: str) -> Iterator[str]:
    """`Renal tumours` for kidney neoplasms, `hepatic injury` for liver diseases, `anemic` for anemia."""
    is_tumour = last == "neoplasms" or (last == "carcinoma" and first)
    heads = [h for h in _TUMOURS if first or h != "carcinoma"] if is_tumour else _STAND_INS.get(last, [last])
    if last == "diseases" and len(first) == 1 and first[0] in _STAND_INS:
        heads = [last, *_HARMS]
    starts = [[*_STAND_INS.get(word, [word]), *forms(word)[2::2]] for word in first]
    for parts in islice(product(*starts, [form for head in heads for form in forms(head)]), 300):
        yield from label_spellings(" ".join(parts)) if len(first) > 1 else [" ".join(parts)]
    for ending, adjective in _ADJECTIVES.items():
        if last.endswith(ending) and len(first) < 2:
            yield from (" ".join([*first, form]) for form in forms(last.removesuffix(ending) + adjective))


def gene_names(path: Path | None, mesh: Vocabulary) -> Iterator[Named]:
    listed = _without_classes(list(_with_gene_forms(hgnc.gene_names(path)))) if path else []
    proteins = (
        list(_protein_names(mesh.descriptors, Lexicon.of(listed))) if mesh.descriptors and listed else []
    )
    # Of the genes that share an alias, such as COX2, it goes to the one that MeSH calls by it.
    used = {("".join(pair), entity): 1 for name, entity, _ in proteins for pair in pairwise(words(name))}
    used |= {(word, entity): 2 for name, entity, _ in proteins for word in words(name)}
    yield from sorted(listed, key=lambda each: -used.get((each[0].lower().replace("-", ""), each[1]), 0))
    yield from proteins


def _with_gene_forms(listed: Iterator[Named]) -> Iterator[Named]:
    for name, entity, standing in listed:
        yield name, entity, standing
        if standing in (Standing.NAME, Standing.OTHER_NAME):
            plain = re.sub(r" \(.*?\)|,(?= )", "", name)
            yield from (
                (form, entity, Standing.DERIVED)
                for form in {plain, *label_spellings(plain.lower())} - {name.lower()}
            )
        parts = _GREEK_LETTERED.fullmatch(name) if standing is Standing.SYMBOL else None
        if parts and parts[1].lower() not in STOP_WORDS:
            yield f"{parts[1]} {_GREEK[parts[2]]} {parts[3]}".strip(), entity, Standing.DERIVED


def _without_classes(listed: list[Named]) -> list[Named]:
    """HGNC has `transcription factor` as one gene's other name. A class is part of many genes' own names."""
    own_names = (words(name) for name, _, standing in listed if standing is Standing.NAME)
    uses = Counter(
        " ".join(parts[at : at + size])
        for parts in own_names
        for size in (1, 2, 3)
        for at in range(len(parts) - size + 1)
    )
    return [
        (name, entity, standing)
        for name, entity, standing in listed
        if standing not in (Standing.OTHER_NAME, Standing.DERIVED)
        or uses[" ".join(words(name))] < _IN_A_CLASS
    ]


def _protein_names(table: MeshTable, genes: Lexicon) -> Iterator[Named]:
    """MeSH's names for a protein go to its gene. One of several genes, as NF-kappa B is, keeps its own id."""
    proteins = {ui: each for ui, each in _narrow_headings(table).items() if each.kind is Kind.GENE}
    terms = defaultdict[str, list[str]](list)
    for ui, term in table.every_term():
        if ui in proteins:
            terms[ui] += word_orders(term)
    common = {form for word in _PROTEIN_WORDS.split() for form in forms(word)}
    for ui, names in terms.items():
        short = [name.removesuffix(" protein") for name in names if any(map(str.isdigit, name))]
        short += re.findall(r"^Transcription Factor (\w+)$", proteins[ui].name)
        entity = next(filter(None, map(genes.named, [*names, *short])), proteins[ui])
        telling = (
            name for name in names if not all(w in common or is_general(w) for w in name.lower().split())
        )
        yield from ((name, entity, Standing.DERIVED) for name in telling)
