"""From headings, subheadings, publication types and substances to the keys that records have for them.

A name is looked up in the loaded vocabulary and also on the records, which may be older or newer than it.
"""

import re
from dataclasses import dataclass, field
from fnmatch import translate
from string import ascii_lowercase, digits

from rapidfuzz.distance import Indel
from rapidfuzz.process import extract

from indexer.mesh import Concept, MeshTable, Vocabulary
from indexer.mesh.subheadings import KEYS, subheading_key
from indexer.query.tree import Term
from indexer.search.engine import terms_from
from indexer.search.words import is_live
from indexer.snapshot.snapshot import Snapshot
from indexer.text import name_key, patterns

SUBJECT_TAGS = frozenset({"mh", "majr", "sh", "pt", "nm", "pa"})

_GET_MESH = "Press Get MeSH on the Data page, or run `medsift mesh --download`."
NO_DESCRIPTORS = (
    "MeSH is not loaded, so headings and publication types were matched by name alone: explosion to narrower "
    f"headings and entry terms are missing. {_GET_MESH}"
)
NO_QUALIFIERS = (
    "MeSH's qualifier file is not loaded, so subheadings were matched without explosion to narrower ones. "
    + _GET_MESH
)
NO_SUPPLEMENTARY = (
    "MeSH's supplementary file is not loaded, so substances were matched by their names on the records, "
    f"without synonyms. {_GET_MESH}"
)
NO_ACTIONS = (
    "MeSH's pharmacological actions are not all loaded, so [pa] misses records that name a substance but not "
    f"its action. {_GET_MESH}"
)


@dataclass
class Subject:
    keys: list[str]
    known: bool = True  # to the vocabulary or on some record
    note: str = ""
    missing: list[str] = field(default_factory=list)  # what a vocabulary file would add


class Subjects:
    def __init__(self, snapshot: Snapshot, vocabulary: Vocabulary) -> None:
        self._snapshot, self._searcher, self._vocabulary = snapshot, snapshot.searcher, vocabulary

    def resolve(self, term: Term) -> Subject:
        match term.tag:
            case "mh" | "majr":
                return self._heading_or_pair(term)
            case "sh":
                subject = self._subheading(term.text, term.explode)
                subject.keys = [f"sh:{key}" for key in subject.keys]
                return subject
            case "pt":
                return self._publication_type(term)
            case "nm":
                return self._substance(term.text)
        return self._action(term.text)

    def split_pair(self, text: str) -> tuple[str, str] | None:
        """The halves of `asthma/therapy`. A few headings have a slash of their own."""
        heading, _, subheading = text.rpartition("/")
        if not patterns(heading) or not patterns(subheading) or "*" in subheading:
            return None
        if self._heading(text, False).known or not self._subheading(subheading, False).known:
            return None
        return heading.strip(), subheading.strip()

    def is_heading(self, text: str) -> bool:
        return self._heading(text, False).known

    def own_name(self, name: str) -> str:
        """MeSH's name for the heading of an entry term, or else `name`."""
        concepts = table.find(name) if (table := self._vocabulary.descriptors) else []
        return concepts[0].name if len(concepts) == 1 else name

    def is_action(self, concept: Concept) -> bool:
        return bool(self._actions_under([concept]))

    def _actions_under(self, concepts: list[Concept]) -> list[Concept]:
        """Those of the concepts, and of all narrower ones, that are some substance's action."""
        descriptors = self._vocabulary.descriptors
        known = set().union(*(table.actions for table in self._vocabulary.tables().values()))
        family = _with_narrower(descriptors, concepts, True)[0] if descriptors and known else []
        return [concept for concept in family if concept.ui in known]

    def near_matches(self, term: Term) -> list[str]:
        """Names that may have been meant, best first."""
        pair = self.split_pair(term.text) if term.tag in ("mh", "majr") else None
        key = name_key(pair[0] if pair else term.text)
        names = self._names_like(key, term.tag)
        likest = extract(key, sorted(names), scorer=Indel.normalized_similarity, limit=12, score_cutoff=0.75)
        found = dict.fromkeys(names[near] for near, _, _ in likest)
        return [f"{name}/{pair[1]}" if pair else name for name in found][:3]

    def _names_like(self, key: str, tag: str) -> dict[str, str]:
        if tag == "sh":
            return KEYS
        prefix = {"pt": "pt:", "nm": f"nm:{key[:3]}"}.get(tag, f"name:{key[:2]}")
        found = [term.split(":")[1] for term in terms_from(self._searcher, "key", prefix, 5_000)]
        names = {name: name.replace("_", " ") for name in found if name.islower()}
        table = self._vocabulary.supplementary if tag == "nm" else self._vocabulary.descriptors
        return names | table.terms_like(key) if table and tag != "pt" else names

    def _heading_or_pair(self, term: Term) -> Subject:
        pair = self.split_pair(term.text)
        subject = self._heading(pair[0] if pair else term.text, term.explode)
        endings = [""]
        if pair:
            subheading = self._subheading(pair[1], term.explode and not term.ovid)
            endings = [f"/{key}" for key in subheading.keys]
            subject.note = f"{subject.note or pair[0]}, with {subheading.note or pair[1]}"
            subject.missing += subheading.missing
        subject.keys = [
            f"{term.tag}:{identifier}{ending}" for identifier in subject.keys for ending in endings
        ]
        return subject

    def _heading(self, text: str, explode: bool) -> Subject:
        """Its keys are bare identifiers."""
        if "*" in text:
            links = self._keys_like("name", text, ":*")
            identifiers = [link.rpartition(":")[2] for link in links if is_live(self._snapshot, link)]
            return Subject(identifiers, note=f"{len(identifiers):,} headings by name, not exploded")
        links = terms_from(self._searcher, "key", f"name:{name_key(text)}:")
        identifiers = [link.rpartition(":")[2] for link in links if is_live(self._snapshot, link)]
        table = self._vocabulary.descriptors
        if not table:
            return Subject(
                identifiers, bool(identifiers), missing=[NO_DESCRIPTORS] if explode or not links else []
            )
        # A name that records carry under an identifier of its own is not another heading's entry term.
        named = [
            concept for identifier in identifiers if (concept := table.concept(identifier))
        ] or table.find(text)
        concepts, note = _with_narrower(table, named, explode)
        if not named and explode and (concepts := table.in_category(text)):
            note = f"{len(concepts):,} headings in this category"
        identifiers += [concept.ui for concept in concepts]
        if self._snapshot.cached("headings without identifiers", self._has_headings_without_identifiers):
            identifiers += [concept.key for concept in concepts]
        return Subject(list(dict.fromkeys(identifiers)), bool(identifiers), note)

    def _has_headings_without_identifiers(self) -> bool:
        """Identifiers start with a capital, and names stand in for them only in old files."""
        return any(terms_from(self._searcher, "key", f"mh:{start}", 1) for start in ascii_lowercase + digits)

    def _subheading(self, text: str, explode: bool) -> Subject:
        """Its keys are bare names."""
        if "*" in text:
            return Subject([key.removeprefix("sh:") for key in self._keys_like("sh", text)])
        key, table = subheading_key(text), self._vocabulary.qualifiers
        known = key in KEYS or is_live(self._snapshot, f"sh:{key}")
        if not table:
            return Subject([key], known, KEYS.get(key, ""), [NO_QUALIFIERS] if explode else [])
        concepts, note = _with_narrower(table, table.find(key) or table.find(text), explode)
        keys = [key, *(subheading_key(concept.name) for concept in concepts)]
        return Subject(list(dict.fromkeys(keys)), known or bool(concepts), note)

    def _publication_type(self, term: Term) -> Subject:
        if "*" in term.text:
            return Subject(self._keys_like("pt", term.text))
        table = self._vocabulary.descriptors
        concepts: list[Concept] = []
        note = ""
        if table:
            named = [concept for concept in table.find(term.text) if concept.is_publication_type]
            concepts, note = _with_narrower(table, named, term.explode)
        missing = [NO_DESCRIPTORS] if term.explode and not table else []
        return self._named("pt", term.text, concepts, note, missing)

    def _substance(self, text: str) -> Subject:
        if "*" in text:
            return Subject(self._keys_like("nm", text))
        tables = [table for table in (self._vocabulary.supplementary, self._vocabulary.descriptors) if table]
        concepts = next(filter(None, (table.find(text) for table in tables)), [])
        missing = [] if concepts or self._vocabulary.supplementary else [NO_SUPPLEMENTARY]
        return self._named("nm", text, concepts, "; ".join(concept.name for concept in concepts), missing)

    def _action(self, text: str) -> Subject:
        """Records also name the actions under study, as substances or as headings, so those count too."""
        if "*" in text:
            return Subject(self._keys_like("nm", text), missing=[NO_ACTIONS])
        descriptors, supplementary = self._vocabulary.descriptors, self._vocabulary.supplementary
        named = descriptors.find(text) if descriptors else []
        actions = list(dict.fromkeys([*named, *self._actions_under(named)]))
        tables = [table for table in (descriptors, supplementary) if table and table.actions]
        substances = {found for action in actions for table in tables for found in table.acting_as(action)}
        note = f"{len(substances):,} substances with this action" if substances else ""
        concepts = [*actions, *sorted(substances)]
        subject = self._named("nm", text, concepts, note, [NO_ACTIONS] if len(tables) < 2 else [])
        subject.keys += [f"mh:{value}" for concept in concepts for value in (concept.ui, concept.key)]
        return subject

    def _named(self, kind: str, text: str, concepts: list[Concept], note: str, missing: list[str]) -> Subject:
        own = f"{kind}:{name_key(text)}"
        keys = [own, *(f"{kind}:{value}" for concept in concepts for value in (concept.ui, concept.key))]
        return Subject(
            list(dict.fromkeys(keys)), bool(concepts) or is_live(self._snapshot, own), note, missing
        )

    def _keys_like(self, kind: str, text: str, ending: str = "") -> list[str]:
        pattern = f"{kind}:{'_'.join(patterns(text))}{ending}"
        return list(
            filter(
                re.compile(translate(pattern)).match,
                terms_from(self._searcher, "key", pattern.partition("*")[0]),
            )
        )


def _with_narrower(table: MeshTable, concepts: list[Concept], explode: bool) -> tuple[list[Concept], str]:
    narrower = [below for concept in concepts for below in table.narrower(concept)] if explode else []
    note = "; ".join(concept.name for concept in concepts)
    return concepts + narrower, f"{note} and {len(narrower):,} narrower" if narrower else note
