"""What comes along when a search is copied from a paper, a web page or the address bar.

Every change keeps the text's length, so that messages can point into what was typed.
"""

import re
from urllib.parse import parse_qs, urlsplit

from indexer.query.messages import Mistake, Notice, NoticeKind, excerpt
from indexer.query.pasting.foreign import looks_like_search, outside_quotes
from indexer.query.tree import Span

_PUBMED = r"(?:https?://)?(?:pubmed\.ncbi\.nlm\.nih\.gov|(?:www\.)?ncbi\.nlm\.nih\.gov/pubmed)"
_RECORD_LINK = re.compile(rf"(?<!\S){_PUBMED}/([0-9]{{1,9}})/?(?:[?#]\S*)?(?!\S)")
_SEARCH_LINK = re.compile(rf"(?<!\S){_PUBMED}/?\?\S*\bterm=\S+")
_REMARK = re.compile(
    r"^[ \t]*(?:(?:PubMed|MEDLINE)(?:[ /]+(?:PubMed|MEDLINE|search|strategy))*(?: ?[(:,-].*)?"
    r"|(?:Appendix|Table|Supplement(?:ary)?(?: \w+)?|Additional file|Box|Concept|Block) [A-Z]?[0-9]+\b.*"
    r"|(?:Full )?Search (?:strateg(?:y|ies)|string|terms)(?: (?:for|in|used) .*)?"
    r"|Ovid MEDLINE\b.*|No (?:filters|limits)(?: (?:were )?(?:applied|used))?\.?|(?:Filters|Limits): none\.?"
    r"|(?:Database|Date(?: searched| of search| run)?|Search date|Last searched) ?:.*"
    r"|(?:Searched|Run|Accessed) (?:on )?.{0,15}[0-9]{4}.*"
    r"|(?:#+|//) ?[^\W\d].*"
    r"|(?!Filters|Limits|Search:)\w[\w /-]{1,40}:)[ \t\r]*$",
    re.IGNORECASE | re.MULTILINE,
)
# Below a search, PubMed's history can show how it was read, and then each word's share of that.
_DETAILS = re.compile(
    r"^(?:(?!.*Search:)(?=.*\]).*+\n\s{0,9})?Translations\s{1,9}(?:(?!Search:|#).{1,200}: .+\n?\s{0,2})+",
    re.MULTILINE,
)
_BLOCK_NAME = re.compile(
    r"(?:^|(?<=[0-9.):][ \t]))(?:(?:Population|Participants|Intervention|Exposure|Comparison|Comparator"
    r"|Outcomes?|Study design|(?:Concept|Block) [0-9A-Z]):(?= [^\n\[]{0,200}\[)|(?:PubMed|MEDLINE)(?=\t))",
    re.MULTILINE,
)
_ODD_NUMBER = re.compile(
    r"(?<![^\s(])(?:# ([0-9]{1,3})|([0-9]{1,3})#|^\[([0-9]{1,3})\])(?![^\s).:])", re.MULTILINE
)
_LETTERED = re.compile(r"^[ \t]*\(?A[.):][ \t].*\n\s{0,9}\(?B[.):][ \t]", re.MULTILINE)
_FIRST_LABEL = re.compile(r"\s*(?:#1[.:]?|1[.)])\s")
_BEFORE_A_REFERENCE = re.compile(r"(?:\b(?:and|or|not)|[(|&])\s*$", re.IGNORECASE)


def without_surroundings(text: str, notices: list[Notice]) -> str:
    """Raises a Mistake."""
    if link := _SEARCH_LINK.search(text):
        query = _linked_query(link[0])
        problem = "This is the address of a search at PubMed"
        raise Mistake(problem, Span(*link.span()), f"Give its query: {excerpt(query, 200)}", query)
    if (lettered := _LETTERED.search(text)) and looks_like_search(text):
        fix = "Number them, and refer to them as #1 and #2."
        raise Mistake("Lines cannot be named by letters", Span(*lettered.span()), fix)
    text = _RECORD_LINK.sub(lambda link: link[1].rjust(len(link[0])), text)
    text = _blanked(_BLOCK_NAME, text, "names a part of the search", notices)
    if "\n" in text.strip():
        text = _ODD_NUMBER.sub(lambda odd: f"#{odd[odd.lastindex or 0]}".rjust(len(odd[0])), text)
    return _blanked(_DETAILS, _broken_into_lines(text), "is how PubMed read the search", notices)


def without_remarks(text: str, notices: list[Notice]) -> str:
    """For a search with no line numbers, which would take a heading or a date for its own words."""
    if "\n" not in text.strip() or not looks_like_search(text):
        return text
    return _blanked(_REMARK, text, "is a heading or a remark", notices, unless_search=True)


def _blanked(
    sign: re.Pattern[str], text: str, reason: str, notices: list[Notice], *, unless_search: bool = False
) -> str:
    def blank(found: re.Match[str]) -> str:
        if unless_search and (looks_like_search(found[0]) or re.search(r'\bNOT\b|"', found[0])):
            return found[0]
        message = f"“{excerpt(' '.join(found[0].split()))}” {reason}, and was ignored."
        notices.append(Notice(NoticeKind.IGNORED, message, *found.span()))
        return re.sub(r"[^\n]", " ", found[0])

    return sign.sub(blank, text)


def _broken_into_lines(text: str) -> str:
    """Numbered lines that a PDF or a table's cell has run together."""
    first = _FIRST_LABEL.match(text)
    if not first or "\n" in text.strip():
        return text
    style = r"#([0-9]{1,3})[.:]?" if "#" in first[0] else rf"([0-9]{{1,3}}){re.escape(first[0].strip()[1])}"
    characters, number, start = list(text), 2, first.end()
    for label in re.finditer(rf"[;,]? (?={style}\s+(?!(?:AND|OR|NOT)\b|\)))", outside_quotes(text)):
        before = text[max(start, label.start() - 20) : label.start()]
        if int(label[1]) == number and before.strip() and not _BEFORE_A_REFERENCE.search(before):
            characters[label.start() : label.end()] = "\n".rjust(len(label[0]))
            number, start = number + 1, label.end(1) + 1
    return "".join(characters) if number > 3 else text


def _linked_query(link: str) -> str:
    options = parse_qs(urlsplit(link.replace("[", "%5B").replace("]", "%5D")).query)
    names = [
        "from " + re.sub("-", " - ", name) if group in ("years", "dates") else name
        for group, _, name in (each.partition(".") for each in options.get("filter", []))
    ]
    return " ".join(options.get("term", [])) + (f" Filters: {', '.join(names)}" if names else "")
