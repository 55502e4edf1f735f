"""Where a paper appeared, when one field says it all: `Lancet. 2021 Jun 5;397(10290):2149-58`."""

import re
from typing import NamedTuple

from medsift.references.identifiers import find_year

_VOLUME = r"(?P<volume>\d\w{0,9}(?: ?Suppl\.? ?\w{0,3})?)? ?(?:\((?!pp |no pag)(?P<issue>[^()]{1,30})\))?"
_PAGES = r"(?P<pages>[A-Za-z]{0,4}\d[\w.]{0,14}?(?:[-–]\w{1,12})?)(?=[\s,;)]|\.(?!\w)|$)"
_STYLES = [
    re.compile(style)
    for style in (
        rf"[.,]? (?:1[789]|20)\d\d(?: [A-Z][\w /-]{{2,20}})?(?=[;:]);? ?{_VOLUME}(?:: ?{_PAGES})?",  # NLM
        rf"\. Vol\. ?{_VOLUME}(?:,? (?:\w{{3}} )?\d{{4}}, pp\. {_PAGES})?",  # PsycINFO
        rf" \(\d{{4}}\) {_VOLUME}(?::\w{{1,9}})?(?: \({_PAGES}\))?",  # Embase
        rf"[.,] (?=\d{{1,3}}\b|\d{{4}} ?[(:]){_VOLUME}(?:(?:: ?|, | ?\(pp ){_PAGES})?",  # Ovid and APA
        r"[.,] (?:1[789]|20)\d\d\b",  # ahead of print
    )
]
_YEAR_IN_OVID = re.compile(r"(?<=, )\d{4}\. (?:Article Number|Date of Publication)")  # where pages would be
_ARTICLE_NUMBER = re.compile(r"Article Number: ?([\w.-]{0,30}\w)")
_DATABASE = re.compile(
    r"scopus|embase|pubmed|medline|cinahl|psycinfo|web of science|wos|cochrane|central", re.IGNORECASE
)


class JournalSource(NamedTuple):
    journal: str = ""
    year: int = 0
    volume: str = ""
    issue: str = ""
    pages: str = ""


def read_source(text: str) -> JournalSource:
    text = " ".join(text[:600].split())
    for style in _STYLES:
        if found := style.search(text):
            parts, rest = found.groupdict(""), text[found.start() :]
            pages = "" if _YEAR_IN_OVID.match(text, found.end() - 4) else parts.get("pages", "")
            pages = pages or next(iter(_ARTICLE_NUMBER.findall(rest)), "")
            year = find_year(re.sub(r"\([^()]*\)(?=:)", "", rest.replace(pages, "", 1))) or find_year(rest)
            return JournalSource(
                text[: found.start()], year, parts.get("volume", ""), parts.get("issue", ""), pages
            )
    return JournalSource("" if _DATABASE.fullmatch(text) else text)
