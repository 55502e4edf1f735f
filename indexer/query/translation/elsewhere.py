"""The databases that are not MEDLINE. Each is mostly a table of its vendor's syntax."""

import re
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import ClassVar

from indexer.mesh.subheadings import NAMES
from indexer.query.adjacency import WILDCARD, stem
from indexer.query.dates import date_range
from indexer.query.filters import FLAGS
from indexer.query.languages import LANGUAGES, language_code
from indexer.query.tags import DATE_TAGS, TEXT_TAGS, within_keywords
from indexer.query.translation.writer import FieldWriter, Piece, split_heading, subheading_code, typed_words
from indexer.query.tree import EVERYTHING, Node, Operator, Term
from indexer.text import name_key

_ALL_YEARS = "1800:3000"
_SHORTEST_STEM = 3
_PARTS = {"tiab": "ti+ab+ot", "tw": "ti+ab+ot+hw", "": "all"}
_PART_NAMES = {"ot": "authors' keywords", "tt": "original titles", "hw": "the words of headings"}
_AUTHORS = ("au", "fau", "1au", "lastau")
_RESERVED = re.compile(r"and|or|not|near|next|same|[nws][0-9]+", re.IGNORECASE)
# Headings that nearly every record has, and that few authors write.
_CHECK_TAGS = frozenset(("humans", "human", "animals", "animal", "female", "male", "middle_aged"))


class _Elsewhere(FieldWriter):
    fields: ClassVar[dict[str, str]]  # the code for each field of words, by its tag
    wider_fields: ClassVar[dict[str, str]] = {}  # what the nearest code covers too
    values: ClassVar[dict[str, str]]  # a template for each other tag that the database has
    types: ClassVar[dict[str, str]] = {}  # the publication types that it has a clause for
    wildcards: ClassVar[dict[str, str]]  # for one letter or none, and for exactly one
    years = ""  # a template, unless the database takes no dates in a search
    quote = '"'

    @abstractmethod
    def heading(self, term: Term, name: str, code: str | None) -> str: ...

    def adapt(self, term: Term) -> Node | None:
        return self.adapt_spelt_out(term, self.adapt_explicit)

    def adapt_explicit(self, term: Term) -> Node | None:
        tag = term.tag
        if term == EVERYTHING:
            return self.adapt_explicit(Term(_ALL_YEARS, "dp", span=term.span))
        if tag == "sb" or (not tag and term.text in FLAGS) or (tag == "pmid" and ":" in term.text):
            return self.leave_out(term)
        if tag in TEXT_TAGS:
            return self._adapt_words(term)
        if tag in DATE_TAGS:
            return self._adapt_dates(term)
        if tag in ("nm", "pa") or (tag in ("mh", "majr") and "*" in term.text):
            self.mark(term, f"{self.name} lacks these names of NLM's, so they are searched as words.")
            return self._adapt_words(
                replace(term, tag="tw" if "hw" in self.fields else "tiab", ovid=False, explode=True)
            )
        if tag == "pt" and name_key(term.text) not in self.types and "pt" not in self.values:
            self.mark(term, f"{self.name} lacks this publication type, so it is searched as words.")
            return self._adapt_words(replace(term, tag="tiab", explode=True))
        if tag in (*_AUTHORS, "ta", "pt"):
            self.mark(term, f"Check how {self.name} writes this name, and what it covers.")
        if tag == "sh" and not subheading_code(term.text):
            return self.leave_out(term)
        tag = "au" if tag in _AUTHORS else tag
        return replace(term, tag=tag) if tag in ("mh", "majr", "pt", *self.values) else self.leave_out(term)

    def _adapt_dates(self, term: Term) -> Node | None:
        if not self.years:
            return self.leave_out(term, f"{self.name} takes dates only in its window for limits")
        if term.tag not in ("dp", "ppdat", "epdat"):
            return self.leave_out(term, "This date is when NLM handled the record")
        if not re.fullmatch(r"[0-9]{4}(?::[0-9]{4})?", term.text):
            self.mark(term, "The dates were widened to whole years.")
        return term

    def _adapt_words(self, term: Term) -> Node | None:
        parts = _PARTS.get(tag := within_keywords(term.tag), tag).split("+")
        if not (kept := [part for part in parts if part in self.fields]):
            return self.leave_out(term, f"{self.name} has no such field")
        if lost := [_PART_NAMES[part] for part in parts if part not in kept]:
            self.mark(term, f"{self.name} has no field for {' or '.join(lost)}, so it may find less.")
        tag = "+".join(kept)
        if more := self.wider_fields.get(tag):
            self.mark(term, f"The nearest field of {self.name} also covers {more}.")
        return replace(term, tag=tag)

    def codes(self, tag: str) -> list[str]:
        return list(dict.fromkeys(self.fields[part] for part in tag.split("+")))

    def phrase(self, words: Sequence[str], term: Term) -> Piece:
        text = " ".join(self.word(word, term) for word in words)
        return Piece(
            text if re.fullmatch(r"[\w*?#$]+", text) and not _RESERVED.fullmatch(text) else self.quoted(text)
        )

    def word(self, word: str, term: Term) -> str:
        if word != stem(word) and len(stem(word)) < _SHORTEST_STEM:
            self.mark(term, f"{self.name} may refuse a wildcard after fewer than {_SHORTEST_STEM} letters.")
        if "??" in word or not set(WILDCARD.findall(word)) <= {"*", *self.wildcards}:
            self.mark(term, f"{self.name} has no such wildcard. * stands for any letters, and finds more.")
            return re.sub("[?#*]+", "*", word)
        return word.translate(str.maketrans(self.wildcards))

    def quoted(self, text: str) -> str:
        return self.quote + text.replace(self.quote, " ") + self.quote

    def spell_value(self, term: Term) -> Piece:
        text = term.text
        if term.tag in DATE_TAGS:
            first, last = (day // 10_000 for day in date_range(text))
            last = max(first, min(last, date.today().year + 1))
            return Piece(self.years.format(first=first, last=last, before=first - 1, after=last + 1))
        if term.tag in ("mh", "majr"):
            name, code = split_heading(text)
            return Piece(self.heading(term, self.lookups.heading(name), code))
        if term.tag == "pt" and name_key(text) in self.types:
            return Piece(self.types[name_key(text)])
        if term.tag == "sh":
            return Piece(self.values["sh"].format(str(subheading_code(text)).upper()))
        if term.tag == "la":
            text = LANGUAGES.get(language_code(text), text)
        value = self.quoted(text) if term.tag == "aid" else self.phrase(typed_words(text), term).operand
        return Piece(self.values[term.tag].format(value))


class _CodeAfter(_Elsewhere):
    def in_fields(self, words: Piece, tag: str) -> Piece:
        codes = ",".join(self.codes(tag))
        return Piece(f"{words.operand}:{codes}") if codes else words

    def near(self, within: int, term: Term) -> str:
        return f"NEAR/{within}" if within else "NEXT/1"


class _CodeBefore(_Elsewhere):
    template: ClassVar[str]
    combined: ClassVar[dict[str, str]] = {}  # one code for several fields

    def in_fields(self, words: Piece, tag: str) -> Piece:
        codes = [self.combined[tag]] if tag in self.combined else self.codes(tag)
        return self.join(Operator.OR, [Piece(self.template.format(code, words.text)) for code in codes])


class Embase(_CodeAfter):
    name = "Embase.com"
    years = "[{first}-{last}]/py"
    quote = "'"
    fields: ClassVar = {
        "ti": "ti",
        "ab": "ab",
        "ot": "kw",
        "tt": "tt",
        "hw": "de",
        "all": "",
        "ad": "ad",
        "jw": "jt",
    }
    values: ClassVar = {
        "au": "{}:au",
        "ta": "{}:jt",
        "la": "{}:la",
        "pmid": "{}:ui",
        "aid": "{}:do",
        "pt": "{}/de",
    }
    values |= {"rn": "{}:rn", "is": "{}:is", "sh": "{}:lnk"}
    types: ClassVar = {kind: f"'{kind}':it" for kind in ("review", "letter", "editorial")}
    wildcards: ClassVar = {"?": "$", "#": "?"}

    def spell_value(self, term: Term) -> Piece:
        if term.tag == "sh":
            self.mark(term, "Emtree's subheadings are not MeSH's. Check that it has this one.")
            return Piece(f"{self.quoted(NAMES[str(subheading_code(term.text))].replace('&', 'and'))}:lnk")
        return super().spell_value(term)

    def heading(self, term: Term, name: str, code: str | None) -> str:
        if name_key(name) in ("humans", "human", "animals", "animal"):
            return f"'{name_key(name).rstrip('s')}'/{'exp' if term.explode else 'de'}"
        without = " Its subheading was left out." if code else ""
        self.mark(term, f"Embase uses Emtree, not MeSH. Look this heading up there.{without}")
        endings = "/exp" * term.explode + "/mj" * (term.tag == "majr")
        return self.quoted(name.lower()) + (endings or "/de")


class Cochrane(_CodeAfter):
    name = "Cochrane Library"
    mixes_lines_and_terms = False
    fields: ClassVar = {"ti": "ti", "ab": "ab", "ot": "kw", "hw": "kw", "all": "", "jw": "so"}
    wider_fields: ClassVar = dict.fromkeys(("ot", "ti+ot", "ab+ot", "ti+ab+ot"), "the words of headings")
    values: ClassVar = {
        "au": "{}:au",
        "ta": "{}:so",
        "pt": "{}:pt",
        "aid": "{}:doi",
        "pmid": "{}:an",
        "sh": "[mh /{}]",
    }
    wildcards: ClassVar = {"?": "?"}

    def phrase(self, words: Sequence[str], term: Term) -> Piece:
        """Wildcards do not work inside quotes."""
        parts = [part for word in words for part in re.split("[-.']", word)]
        if len(parts) == 1 or not any(map(WILDCARD.search, parts)):
            return super().phrase(words, term)
        spelt = super().phrase
        return Piece(" NEXT ".join(spelt([part], term).text for part in parts), False)

    def near(self, within: int, term: Term) -> str:
        return f"NEAR/{within}" if within else "NEXT"

    def heading(self, term: Term, name: str, code: str | None) -> str:
        subheading = f"/{code.upper()}" if code else ""
        return (
            f"[mh {'^' * (not term.explode)}{self.quoted(name)}{'[mj]' * (term.tag == 'majr')}{subheading}]"
        )


class Cinahl(_CodeBefore):
    name = "CINAHL"
    years = "PY {first}-{last}"
    label = reference = "S{}"
    template = "{} ({})"
    fields: ClassVar = {"ti": "TI", "ab": "AB", "hw": "MW", "all": "TX", "ad": "AF", "jw": "SO"}
    values: ClassVar = {
        "au": "AU {}",
        "ta": "SO {}",
        "la": "LA {}",
        "pt": "PT {}",
        "pmid": "PM {}",
        "is": "IS {}",
    }
    values |= {"sh": 'MW "{}"'}
    wildcards: ClassVar = {"?": "#", "#": "?"}

    def word(self, word: str, term: Term) -> str:
        if word.endswith("#"):
            self.mark(term, "CINAHL ignores ? at the end of a word, so the last letter became optional.")
        # It would read two capitals, such as AF, as a field code.
        return super().word(re.sub("#$", "?", word.lower() if len(word) == 2 else word), term)

    def near(self, within: int, term: Term) -> str:
        return f"N{within - 1}" if within else "W0"

    def heading(self, term: Term, name: str, code: str | None) -> str:
        self.mark(
            term, "CINAHL has headings of its own, which often differ from MeSH. Look this one up there."
        )
        name = "Human" if name_key(name) == "humans" else name + "+" * term.explode
        subheading = f"/{code.upper()}" if code else ""
        return f"({'MM' if term.tag == 'majr' else 'MH'} {self.quoted(name + subheading)})"


class Scopus(_CodeBefore):
    name = "Scopus"
    years = "(PUBYEAR > {before} AND PUBYEAR < {after})"
    mixes_lines_and_terms = False
    template = "{}({})"
    operators: ClassVar = {Operator.AND: "AND", Operator.OR: "OR", Operator.NOT: "AND NOT"}
    fields: ClassVar = {"ti": "TITLE", "ab": "ABS", "ot": "AUTHKEY", "hw": "INDEXTERMS", "all": "ALL"}
    fields |= {"ad": "AFFIL", "jw": "SRCTITLE"}
    combined: ClassVar = {"ti+ab": "TITLE-ABS", "ti+ab+ot": "TITLE-ABS-KEY", "ti+ab+ot+hw": "TITLE-ABS-KEY"}
    wider_fields: ClassVar = {"ti+ab+ot": "index terms", "all": "the references that a paper cites"}
    values: ClassVar = {"au": "AUTH({})", "ta": "SRCTITLE({})", "la": "LANGUAGE({})", "pmid": "PMID({})"}
    values |= {"aid": "DOI({})", "is": "ISSN({})", "rn": "CASREGNUMBER({})"}
    types: ClassVar = {kind: f"DOCTYPE({kind[:2]})" for kind in ("review", "letter", "editorial")}
    wildcards: ClassVar = {"#": "?"}

    def join(self, operator: Operator, pieces: Sequence[Piece]) -> Piece:
        """Scopus does not apply a run of AND NOT from left to right."""
        if operator is Operator.NOT and len(pieces) > 2:
            pieces = [pieces[0], super().join(Operator.OR, pieces[1:])]
        return super().join(operator, pieces)

    def near(self, within: int, term: Term) -> str:
        if len(set(re.findall("ADJ[0-9]*", term.text))) > 1:
            self.mark(term, "Scopus may refuse different distances within one expression.")
        return f"W/{within - 1}" if within else "PRE/0"

    def heading(self, term: Term, name: str, code: str | None) -> str:
        self.mark(
            term, "Scopus has MeSH only as words, without narrower headings, subheadings or major topics."
        )
        return f"INDEXTERMS({self.quoted(name)})"


class WebOfScience(_CodeBefore):
    name = "Web of Science"
    years = "PY=({first}-{last})"
    template = "{}=({})"
    fields: ClassVar = {"ti": "TI", "ab": "AB", "ot": "AK", "all": "ALL", "ad": "AD", "gr": "FT"}
    combined: ClassVar = {"ti+ab+ot": "TS"}
    wider_fields: ClassVar = {"ti+ab+ot": "Keywords Plus"}
    values: ClassVar = {
        "au": "AU=({})",
        "ta": "SO=({})",
        "la": "LA=({})",
        "pmid": "PMID=({})",
        "aid": "DO=({})",
    }
    values |= {"is": "IS=({})"}
    types: ClassVar = {
        "review": "DT=(Review)",
        "letter": "DT=(Letter)",
        "editorial": "DT=(Editorial Material)",
    }
    wildcards: ClassVar = {"?": "$", "#": "?"}

    def adapt_explicit(self, term: Term) -> Node | None:
        if term.tag in ("mh", "majr") and name_key(term.text) in _CHECK_TAGS:
            return self.leave_out(term, "Web of Science has no headings, and few authors write this word")
        if term.tag in ("", "all") and (term.distance is not None or (term.ovid and " ADJ" in term.text)):
            self.mark(term, "Web of Science has no proximity in all fields, so only the topic is searched.")
            term = replace(term, tag="tiab")
        return super().adapt_explicit(term)

    def near(self, within: int, term: Term) -> str:
        if not within:
            self.mark(term, "NEAR/0 also finds the words in the other order.")
        return f"NEAR/{max(within - 1, 0)}"

    def heading(self, term: Term, name: str, code: str | None) -> str:
        self.mark(term, "Web of Science has no headings, so its name is searched, without narrower headings.")
        return f"TS=({self.quoted(' '.join(reversed(name.split(', '))))})"
