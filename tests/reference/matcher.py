"""A slow, plain matcher for query trees, to check the compiler against.

It looks at the records themselves, reads MeSH's XML for itself and has its own folding. It imports nothing
from `indexer.search` or `indexer.text`. It does take the language's word lists from the product: stop words,
plurals, language names, subheading codes and the text of the stored filters.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from indexer.mesh.store import CATEGORIES
from indexer.mesh.subheadings import NAMES as SUBHEADINGS
from indexer.query import Boolean, Node, Term, parse
from indexer.query.english import STOP_WORDS, forms
from indexer.query.filters import FLAGS, STRATEGIES
from indexer.query.languages import LANGUAGES
from indexer.records.record import Person, Record
from tests.reference.adjacency import read_adjacency
from tests.reference.vocabulary import Descriptors, asked, name, plain, starting

Hits = set[int]
_COVERS = {"ti": "ti", "ab": "ab", "ot": "ot", "tiab": "ti ab ot", "tw": "ti ab ot cn indexing"}
_COVERS |= {"all": "ti ab ot cn indexing ad source tt gr cois"} | {
    tag: tag for tag in ("ad", "cn", "tt", "gr", "cois")
}
_COVERS |= {"hw": "headings", "jw": "source"}
_DATES = {"ppdat": "print_date", "epdat": "electronic_date", "edat": "entered", "crdt": "created"}
_DATES |= {"mhda": "mesh_date", "dcom": "completed", "lr": "revised"}
_STATUSES = {"inprocess": ("In-Process", "In-Data-Review"), "pubmednotmedline": ("PubMed-not-MEDLINE",)}
_STATUSES |= {"medline": ("MEDLINE",), "oldmedline": ("OLDMEDLINE",), "publisher": ("Publisher",)}


def _texts(record: Record) -> dict[str, list[str]]:
    people, book = record.authors + record.investigators, record.book
    indexing = [
        term.name for terms in (record.mesh, record.publication_types, record.substances) for term in terms
    ]
    indexing += [qualifier.name for heading in record.mesh for qualifier in heading.qualifiers]
    indexing += [concept.name for concept in record.supplementary] + [
        person.name for person in record.subjects
    ]
    indexing += [f"{bank.type} {bank.value}" for bank in record.data_banks] + [
        link.note for link in record.links
    ]
    abstract = " ".join(f"{section.label} {section.text}" for section in record.sections)
    return {
        "ti": [record.title, book.collection if book else ""],
        "ab": [abstract, *(other.text for other in record.other_abstracts)],
        "ot": record.keywords,
        "cn": [person.collective for person in people],
        "ad": [affiliation for person in people for affiliation in person.affiliations],
        "indexing": indexing,
        "headings": [name for name in indexing if name not in {t.name for t in record.publication_types}],
        "source": [record.journal_title, *((book.title, book.publisher) if book else ())],
        "tt": [record.vernacular_title],
        "gr": [part for g in record.grants for part in (g.id, g.acronym, g.agency, g.country)],
        "cois": [record.conflict_of_interest],
    }


def _parts(tag: str) -> list[str]:
    return [part for name in tag.split("+") for part in _COVERS[name].split()]


def _journal_names(record: Record) -> set[str]:
    names = (
        record.journal_abbreviation,
        record.journal_title,
        record.iso_abbreviation,
        record.issn,
        record.issn_linking,
    )
    return {name(text) for text in names if text}


def _is_close(text: list[str], wanted: list[str], distance: int) -> bool:
    needed, width = Counter(wanted), len(wanted) + distance
    return any(needed <= Counter(text[n : n + width]) for n, word in enumerate(text) if word in needed)


def _is_named(person: Person, text: str, exact: bool) -> bool:
    """The name may be a surname, that with initials and perhaps a suffix, or a full name in either order."""
    last, initials, fore = (
        name(person.last),
        name(person.initials).replace(" ", ""),
        name(person.fore).split(),
    )
    parts, suffix = asked(text).split(), None
    if fnmatchcase(last, " ".join(parts)):
        return True
    if len(parts) > 2 and parts[-1] in ("jr", "sr", "2nd", "3rd", "4th", "ii", "iii", "iv"):
        suffix = parts.pop()
    comma = len(asked(text.split(",")[0]).split())
    for split in [comma] if 0 < comma < len(parts) else range(1, len(parts)):
        first, second = parts[:split], parts[split:]
        letters = "".join(second)
        if len(letters.replace("*", "")) <= 3 and fnmatchcase(last, " ".join(first)):
            same_suffix = suffix is None or suffix == name(person.suffix)
            if same_suffix and fnmatchcase(initials, letters if exact else letters + "*"):
                return True
        for surname, given in (
            [(first, second)] if 0 < comma < len(parts) else [(first, second), (second, first)]
        ):
            spelt_out = any(len(word) > 1 for word in given) and "".join(fore) != initials
            if spelt_out and len(given) <= len(fore) and fnmatchcase(last, " ".join(surname)):
                wanted = [word + "*" if len(word) == 1 else word for word in given]
                if all(map(fnmatchcase, fore, wanted)):
                    return True
    return False


def _days(text: str) -> tuple[int, int]:
    if recent := re.fullmatch(r"last (\d+) years?", text):
        return int(f"{date.today():%Y%m%d}") - int(recent[1]) * 10_000, 99_999_999
    ends = ["".join(part.zfill(2) for part in end.split("/")) for end in text.split(":")]
    return int((ends[0] + "0101")[:8]), int((ends[-1] + "9999")[:8])


class PlainMatcher:
    """Matches with the descriptor file alone, or with no vocabulary."""

    def __init__(self, records: Iterable[Record], descriptors: Path | None = None) -> None:
        self.records = {record.pmid: record for record in records}
        self.mesh = Descriptors(descriptors)
        self._texts: dict[int, dict[str, list[str]]] = {}
        # These only narrow down which records to look at.
        self._with_word: dict[str, Hits] = defaultdict(set)
        self._with_surname: dict[str, Hits] = defaultdict(set)
        self._with_value: dict[str, Hits] = defaultdict(set)
        self._with_heading: dict[str, Hits] = defaultdict(set)
        self._heading_names: dict[str, set[str]] = defaultdict(set)
        self._journals: set[str] = set()
        self._subheadings = {name(text) for text in SUBHEADINGS.values()}
        self._known: dict[Term, Hits] = {}
        for record in self.records.values():
            self._read(record)
        self._words_in_order, self._surnames = sorted(self._with_word), sorted(self._with_surname)

    def _read(self, record: Record) -> None:
        pmid = record.pmid
        self._texts[pmid] = {
            part: [plain(t) for t in set(texts) if t] for part, texts in _texts(record).items()
        }
        for word in {word for texts in self._texts[pmid].values() for text in texts for word in text.split()}:
            self._with_word[word].add(pmid)
        for person in record.authors + record.investigators:
            self._with_surname[name(person.last)].add(pmid)
        self._journals |= _journal_names(record)
        numbers = [record.volume, record.issue, record.pages.split("-")[0]]
        for value in _journal_names(record) | set(
            map(name, numbers + [s.registry_number for s in record.substances])
        ):
            self._with_value[value].add(pmid)
        for heading in record.mesh:
            self._with_heading[heading.ui or name(heading.name)].add(pmid)
            self._heading_names[name(heading.name)].add(heading.ui or name(heading.name))
            self._subheadings.update(name(qualifier.name) for qualifier in heading.qualifiers)

    def hits(self, node: Node) -> Hits:
        if isinstance(node, Boolean):
            first, *others = [self.hits(operand) for operand in node.operands]
            if node.operator == "AND":
                return first.intersection(*others)
            return first.union(*others) if node.operator == "OR" else first.difference(*others)
        if node not in self._known:
            self._known[node] = self._term(node)
        return self._known[node]

    def _where(self, test: Callable[[Record], object], among: Iterable[int] | None = None) -> Hits:
        return {pmid for pmid in (self.records if among is None else among) if test(self.records[pmid])}

    def _term(self, term: Term) -> Hits:
        text, tag = term.text, term.tag
        if "wk" in (parts := tag.split("+")):
            others = "+".join(part for part in parts if part != "wk")
            whole = self._where(
                lambda r: asked(text) in map(asked, r.keywords), self._words(asked(text), "ot")
            )
            return whole | (self._term(replace(term, tag=others)) if others else set())
        if term.ovid and tag not in ("mh", "majr"):
            return self._ovid_words(text, tag)
        if tag in ("", "all"):
            return self._untagged(term)
        if tag in _COVERS or "+" in tag:
            return self._words(asked(text), tag, term.distance)
        if tag in ("mh", "majr"):
            return self._heading(text, tag == "majr", term.explode)
        if tag in ("au", "fau", "1au", "lastau", "ir", "fir", "ps"):
            return self._person(text, tag, term.quoted)
        if tag == "dp" or tag in _DATES:
            first, last = _days(text)
            columns = ("date", "print_date") if tag == "dp" else (_DATES[tag],)
            return self._where(lambda r: any(max(first, 1) <= getattr(r, c) <= last for c in columns))
        if tag == "sb":
            return self._subset(plain(text).replace(" ", ""))
        if tag == "pmid":
            return self._where(lambda r: int(text.split(":")[0]) <= r.pmid <= int(text.split(":")[-1]))
        return self._named(term) if tag in ("pt", "nm", "pa") else self._value(text, tag)

    def _named(self, term: Term) -> Hits:
        is_type, wanted = term.tag == "pt", asked(term.text)
        found = {
            ui
            for ui in self.mesh.find(wanted)
            if "*" not in wanted and (self.mesh.is_type(ui) or not is_type)
        }
        family = self.mesh.family(found, is_type and term.explode)

        def listed(r: Record) -> list[Any]:
            if term.tag == "pa":
                return [
                    *r.substances,
                    *r.supplementary,
                    *(h for h in r.mesh if {h.ui, name(h.name)} & family),
                ]
            return r.publication_types if is_type else [*r.substances, *r.supplementary]

        return self._where(
            lambda r: any(
                {t.ui, name(t.name)} & family or fnmatchcase(name(t.name), wanted) for t in listed(r)
            )
        )

    def _value(self, text: str, tag: str) -> Hits:
        wanted = asked(text)
        if tag in ("aid", "lid"):
            return self._where(
                lambda r: any(i.value.lower() == text.lower() for i in r.article_ids + r.location_ids)
            )
        if tag == "ta" and "*" not in text:
            spellings = [wanted, plain(text.replace("&", " and ")), wanted.replace(" and ", " ")]
            spellings += [s[4:] if s.startswith("the ") else "the " + s for s in spellings]
            journal = next((s for s in spellings if s in self._journals), wanted)
            return self._where(lambda r: journal in _journal_names(r), self._with_value.get(journal, ()))
        if tag == "sh":
            wanted = wanted if "*" in text else self._subheading(text)
        if tag == "la":
            wanted = next((code for code, language in LANGUAGES.items() if name(language) == wanted), wanted)
        values: dict[str, Callable[[Record], Iterable[str]]] = {
            "ta": _journal_names,
            "sh": lambda r: (qualifier.name for heading in r.mesh for qualifier in heading.qualifiers),
            "la": lambda r: r.languages,
            "jid": lambda r: [r.nlm_id],
            "pl": lambda r: [r.country],
            "vi": lambda r: [r.volume],
            "ip": lambda r: [r.issue],
            "pg": lambda r: [r.pages.split("-")[0]],
            "rn": lambda r: (substance.registry_number for substance in r.substances),
            "si": lambda r: (part for bank in r.data_banks for part in (bank.type, bank.value)),
        }
        return self._where(lambda r: any(fnmatchcase(name(value), wanted) for value in values[tag](r)))

    def _words(self, wanted: str, tag: str, distance: int | None = None) -> Hits:
        candidates = set.intersection(*map(self._having, wanted.split()))
        phrase = re.compile(" " + wanted.replace("*", r"\S*") + " ")

        def matches(text: str) -> object:
            return (
                phrase.search(f" {text} ")
                if distance is None
                else _is_close(text.split(), wanted.split(), distance)
            )

        parts = _parts(tag)
        return {
            pmid for pmid in candidates if any(matches(t) for part in parts for t in self._texts[pmid][part])
        }

    def _ovid_words(self, text: str, tag: str) -> Hits:
        expression, candidates = read_adjacency(text, lambda word: self._having(re.sub("[?#]", "*", word)))
        found = re.compile(f" {expression} ").search
        return {
            pmid
            for pmid in candidates
            if any(found(f" {t} ") for part in _parts(tag) for t in self._texts[pmid][part])
        }

    def _having(self, pattern: str) -> Hits:
        if "*" not in pattern:
            return self._with_word.get(pattern, set())
        return set().union(
            *(self._with_word[word] for word in starting(self._words_in_order, pattern.split("*")[0]))
        )

    def _anywhere(self, wanted: str) -> Hits:
        hits, parts = self._words(wanted, "all"), wanted.split()
        if "*" in wanted:
            surnames = starting(self._surnames, wanted.split("*")[0]) if len(parts) == 1 else []
            return hits.union(*(self._with_surname[s] for s in surnames if fnmatchcase(s, wanted)))
        surname = " ".join(parts[:-1])
        hits |= self._with_surname.get(wanted, set()) | self._with_value.get(wanted, set())
        hits |= self._where(
            lambda r: any(
                (name(p.last), name(p.initials).replace(" ", "")) == (surname, parts[-1])
                for p in r.authors + r.investigators
            ),
            self._with_surname.get(surname, ()) if surname else (),
        )
        if re.fullmatch(r"(18|19|20)\d\d", wanted):
            hits |= self.hits(Term(wanted, "dp"))
        return hits | (
            {int(wanted)} & self.records.keys() if re.fullmatch(r"[1-9][0-9]{4,8}", wanted) else set()
        )

    def _subheading(self, text: str) -> str:
        return name(SUBHEADINGS.get(plain(text), text)).replace(" and ", " ")

    def _identifiers(self, text: str, explode: bool) -> set[str]:
        if "*" in text:
            return {
                ui
                for known, uis in self._heading_names.items()
                if fnmatchcase(known, asked(text))
                for ui in uis
            }
        own = self._heading_names.get(plain(text), set())
        if explode and (letter := CATEGORIES.get(plain(text).replace(" ", "_"))):
            inside = {ui for ui, numbers in self.mesh.numbers.items() if any(n[0] == letter for n in numbers)}
            return self.mesh.family(inside, False)
        return own | self.mesh.family((own & self.mesh.names.keys()) or self.mesh.find(text), explode)

    def _pair(self, text: str) -> tuple[str, str] | None:
        heading, _, subheading = text.rpartition("/")
        if plain(heading) and "*" not in subheading and self._subheading(subheading) in self._subheadings:
            return None if self._identifiers(text, False) else (heading, self._subheading(subheading))
        return None

    def _is_pair(self, text: str) -> bool:
        pair = self._pair(text)
        return bool(pair and "*" not in text and self._identifiers(pair[0], False))

    def _heading(self, text: str, major: bool, explode: bool) -> Hits:
        heading, subheading = self._pair(text) or (text, None)
        wanted = self._identifiers(heading, explode)

        def matches(record: Record) -> bool:
            for h in (h for h in record.mesh if (h.ui or name(h.name)) in wanted):
                chosen = [q for q in h.qualifiers if subheading in (None, name(q.name))]
                if (chosen or not subheading) and (not major or h.starred or any(q.major for q in chosen)):
                    return True
            return False

        return self._where(matches, set().union(*(self._with_heading.get(ui, ()) for ui in wanted)))

    def _person(self, text: str, tag: str, exact: bool) -> Hits:
        def people(record: Record) -> list[Person]:
            listed = {"ir": record.investigators, "fir": record.investigators, "ps": record.subjects}
            named = [person for person in listed.get(tag, record.authors) if person.last]
            return named[:1] if tag == "1au" else named[-1:] if tag == "lastau" else named

        parts = plain(text).split()
        runs = [" ".join(parts[a:b]) for b in range(len(parts) + 1) for a in range(b)]
        among = (
            None
            if "*" in text or tag == "ps"
            else set().union(*(self._with_surname.get(r, ()) for r in runs))
        )
        return self._where(lambda r: any(_is_named(person, text, exact) for person in people(r)), among)

    def _subset(self, subset: str) -> Hits:
        if subset in STRATEGIES:
            return self.hits(parse(STRATEGIES[subset]).tree)
        if subset in _STATUSES:
            return self._where(lambda r: r.status in _STATUSES[subset])
        tests: dict[str, Callable[[Record], object]] = {
            "all": lambda r: True,
            "pubmedbooks": lambda r: r.book,
            "pubmedpmc": lambda r: r.pmcid,
            "hasabstract": lambda r: r.abstract,
            "hasstructuredabstract": lambda r: any(section.label for section in r.sections),
            "haskeyword": lambda r: r.keywords,
            "hascois": lambda r: r.conflict_of_interest,
            "indexingmethodmanual": lambda r: (
                r.indexing_method == "Manual" or (r.mesh and not r.indexing_method)
            ),
        }

        def is_flagged(r: Record) -> bool:
            flags = ["pubstatus" + r.publication_status, "indexingmethod" + r.indexing_method]
            return subset.replace("correctedrep", "correctedandrep") in map(
                str.lower, flags + ["has" + link.type for link in r.links]
            )

        return self._where(tests.get(subset, is_flagged))

    def _untagged(self, term: Term) -> Hits:
        if self._is_pair(term.text):
            return self._heading(term.text, False, True)
        if term.quoted or (term.tag and "*" in term.text):
            return self._anywhere(asked(term.text))
        chunks = [chunk for chunk in term.text.split() if asked(chunk)]
        common = [asked(c) in STOP_WORDS and (term.text.isupper() or not c.isupper()) for c in chunks]
        common = [False] * len(chunks) if all(common) else common
        hits, start = set(self.records), 0
        while start < len(chunks):
            ends = [
                end for end in range(min(start + 10, len(chunks)), start, -1) if not all(common[start:end])
            ]
            named = ((end, self._concept(chunks[start:end])) for end in ends)
            end, concept = next(
                ((end, found) for end, found in named if found is not None), (start + 1, None)
            )
            if concept is not None or not common[start]:
                kept = [
                    n for n in range(start, end) if not common[n] or (n + 1 == end and len(chunks[n]) == 1)
                ]
                hits &= set.intersection(*(self._inflected(chunks[n]) for n in kept)) | (concept or set())
            start = end
        return hits

    def _concept(self, chunks: list[str]) -> Hits | None:
        text = " ".join(chunks)
        if "*" in text:
            return None
        if self._is_pair(text):
            return self._heading(text, False, True)
        found = []
        for ui in self.mesh.find(text):
            heading = self.mesh.names[ui].replace("*", " ")
            found.append(self.hits(Term(heading, "pt" if self.mesh.is_type(ui) else "mh")))
            if plain(heading) not in forms(plain(text)):
                found.append(self._anywhere(plain(heading)))
        if self.mesh.names and len(text) > 2 and self._subheading(text) in map(name, SUBHEADINGS.values()):
            found.append(self.hits(Term(text, "sh")))
        if found:
            return set().union(*found)
        if len(chunks) > 1 and plain(text) in self._journals:
            return self.hits(Term(text, "ta"))
        return (self._person(plain(text), "au", False) or None) if 1 < len(chunks) <= 4 else None

    def _inflected(self, chunk: str) -> Hits:
        if chunk.lower() in FLAGS:
            return self._subset(chunk.lower().replace("_", ""))
        *before, last = asked(chunk).split()
        others = [self._words(" ".join([*before, form]), "tw") for form in forms(last)[1:]]
        return self._anywhere(asked(chunk)).union(*others)
