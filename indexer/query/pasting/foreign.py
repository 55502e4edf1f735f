"""Recognise the syntax of other databases, which would otherwise run as words and quietly find too little."""

import re
from collections.abc import Callable

from indexer.query.messages import Mistake
from indexer.query.ovid.fields import CODES
from indexer.query.tags import is_tag
from indexer.query.tree import Span

_FIELD = r"(?:ti|ab|tw|mp|kw|kf|af|pt|sh|fs|hw|au|jn|ot|nm|rn|lg|yr|de)"
_TERM_STARTS = r"(?:^|(?<=\()|(?<=\bor )|(?<=\band )|(?<=\bnot ))\s?"
_TERM_ENDS = r"(?=\s*(?:$|\)|(?:and|or|not)[\s(\"]))"
_HEADING = r"(?:\"[^\"\n]{1,200}\"|\w(?:(?!\s(?:or|OR|AND|NOT|not)\s)[\w ,'-]){0,200})"

# Each gives the problem, the advice and the replacement.
_Explanation = tuple[str, str, str | None]


def _tag(found: re.Match[str]) -> _Explanation:
    return "A tag needs square brackets", f"Write [{found['tag']}].", f"[{found['tag']}]"


def _fixed(problem: str, fix: str, replacement: str | None) -> Callable[[re.Match[str]], _Explanation]:
    return lambda _: (problem, fix, replacement)


_OVID = _fixed(
    "This is the syntax of Ovid or Embase, in a search that is written for PubMed",
    'Use one language. PubMed has "Asthma"[mh], wheez*[tiab], "hip pain"[tiab:~2] and #1 OR #2.',
    None,
)
_SIGNS: list[tuple[str, Callable[[re.Match[str]], _Explanation]]] = [
    (rf"\.{_FIELD}(?:,{_FIELD}){{0,9}}(?:\.(?!\w)|(?<!\.de)(?<!\.au){_TERM_ENDS})", _OVID),
    (rf"(?<=[\w)'\"*]):{_FIELD}(?:,{_FIELD}){{0,9}}{_TERM_ENDS}", _OVID),
    (r"\b(?:or|and)/[0-9]{1,3}(?:[-,][0-9]{1,3}){0,199}\b|^\s?limit\s+[0-9]+\s+to\b", _OVID),
    (rf"{_TERM_STARTS}(?:exp\s)?\*?{_HEADING}(?<!\band)/{_TERM_ENDS}", _OVID),
    (rf"(?<![\w\"])\*{_HEADING}\[(?:mh|mesh|mesh terms)(?::noexp)?\]", _OVID),
    (r"(?<![\w-])(?:adj|near/|next/)(?:(?<=\sadj)|[0-9]{1,3})(?![^\s()])", _OVID),
    (rf"/exp\b|{_TERM_STARTS}exp\s(?=[\w ,*-]{{1,200}}/)", _OVID),
    (
        r"\blimit\s+#[0-9]+\s+to\b|(?<=[0-9\])])\s+(?:limit|restrict)(?:ed)? to\b",
        _fixed("A limit in words would be searched as words", "Write AND english[la] AND humans[mh].", None),
    ),
    (
        r"(?<=\s)(?-i:Field: (?:Title|Text Word|MeSH|Author|Journal)|Schema: (?:all|title|nomesh))",
        _fixed("This is a setting of PubMed's old page", "Delete it, and put a tag after each term.", None),
    ),
    (
        r"(?<=[\w\"*]) ?[({](?P<tag>tiab|title/abstract|mesh terms|majr|all fields|text word)[)}](?! ?\[)",
        _tag,
    ),
    (
        r"#[0-9]{1,3}(?:(?:AND|OR|NOT)#[0-9]{1,3})+",
        lambda found: (
            "An operator needs a space on each side",
            "Add them.",
            re.sub(r"(?i)([a-z]+)", r" \1 ", found[0]),
        ),
    ),
    (
        r"(?<=\n)(?-i:Languages?|Species|Publication (?:dates?|types?)|Article types?):",
        _fixed("A limit in words would be searched as words", "Write it as Filters: English, Humans.", None),
    ),
    (r"&quot;", _fixed("This is how a web page writes a quotation mark", 'Write " instead.', '"')),
    (
        r"\bjsubset[a-z]{1,4}\b",
        _fixed("PubMed's journal subsets are not supported", "Name the journals with [ta].", None),
    ),
    (r"(?<=[a-z]{3})\$[0-9]?(?![\w$])", _fixed("$ is Ovid's wildcard", "Write * instead.", "*")),
    (
        r"(?<=[a-z])[#?]{1,9}(?=[a-z])",
        _fixed("# and ? are Ovid's wildcards", "Write * instead, or both spellings joined by OR.", "*"),
    ),
]
_PATTERNS = [(re.compile(sign, re.IGNORECASE | re.MULTILINE), explain) for sign, explain in _SIGNS]
_ADDRESS = re.compile(r"(?:\b10\.[0-9]{4,9}/|https?://|@)[^\s\[\"]+")
_QUOTED = re.compile(r'"[^"]*"')
_OVID_PATTERN = re.compile(r'"[^"]*"(?=\[[a-z+]+:ovid\])')
_WILDCARD_SIGNS = 2  # the last ones, which count inside quotes too


_STARTS = r"(?:^|(?<=[(\t])|(?<=\b(?:OR|or) )|(?<=\b(?:AND|and|NOT|not) )|(?<=[0-9.] ))\s?"
_OTHERS = {
    "CINAHL on EBSCOhost": (
        rf'{_STARTS}(?:(?:MH|MM|DE|SU|TI|AB|TX|XB|MW) ?"|(?:SU|TI|AB|TX|XB|MW) ?\('
        r"|TI (?=\w)(?![^\n()]{0,200}\[))"
        r"|\b(?:AB|TX|MH|SU) [a-z].{0,200}\b(?:OR|AND) (?:AB|TX|MH|SU) [a-z]"
        r'|[)*"] [NW][0-9]{1,2} |\s[NW][0-9]{1,2} [("]|\n.{0,9}\bS[0-9]{1,3} (?i:and|or|not) S[0-9]{1,3}\b'
    ),
    "the Cochrane Library": r"MeSH descriptor:? ?\[|\[mh [\^\"\w](?!oexp)|\{(?i:or|and) #[0-9]",
    "Embase.com": r"['\]]/(?:exp|de|mj|syn|br|lim|py|sd|it)\b",
    "Scopus": r"\bTITLE-ABS(?:-KEY)? ?\(|\bPUBYEAR\b|\s(?i:w|pre)/[0-9]+\s"
    rf"|{_STARTS}(?:TITLE|ABS|KEY|AUTHKEY|INDEXTERMS|LIMIT-TO) ?\(",
    "Web of Science": rf"{_STARTS}(?:TS|TI|AB|AK|AU|SO|PY|ALL|WC|DT) ?=|\b(?:TOPIC|TITLE): ?\(",
    "ProQuest": r"\s[NP]/[0-9]+\s"
    rf"|{_STARTS}(?:ti|ab|su|tiab|noft|ti,ab|(?i:mainsubject|mesh)(?:\.[A-Z]+)*)\(",
    "another database": r"\s(?:NEAR|NEXT) (?![A-Z]{2})"
    rf'|{_STARTS}(?i:title|(?:all)?intitle|abstract|title_abs|author|mesh|mh|tw|ti|ab):[\w("]',
}
_OTHER_PATTERNS = {name: re.compile(sign, re.MULTILINE) for name, sign in _OTHERS.items()}
_SURELY_OVID = re.compile(
    rf"(?<=[\w)\"*$?:])[ \t]?\.(?:tiab|{'|'.join(CODES)})(?:,[a-z]{{1,4}})*(?:\.(?!\w)|{_TERM_ENDS})"
    rf"|(?<=[\w\"])(?<!\band)/"
    rf"(?:{_TERM_ENDS}|\s+(?:\[|\(?[0-9][0-9,]*\)?\s*$)|[a-z]{{2}}(?:, ?[a-z]{{2}})+\b)"
    r"|(?<=\w)/[a-z]{2} \[(?-i:[A-Z][a-z])|\b(?:or|and)/[0-9]"
    r"|(?:(?<![a-z] )|(?<=\bor )|(?<=\band |\bnot ))\bexp (?:(?! (?-i:AND|OR) )[^/\n]){1,200}/"
    r"|\. (?:mp|tw|ti,ab)\.(?!\w)"
    r"|\sadj[0-9]{0,2}[\s(]|\blimit [0-9]+ to\s|[a-z]{3}\$[0-9]?(?![\w$])"
    r"|\n[ \t(]*(?:[0-9]{1,3}\.?[ \t(]+)?[0-9]{1,3}(?:[ )]+(?:and|or|not)[ (]+[0-9]{1,3}\b)+",
    re.IGNORECASE | re.MULTILINE,
)
_BRACKETS = re.compile(r"(?<=[\w\"*)$])\s?\[([^\[\]]{2,40})\](?!/)")
# The page narrows any strategy by adding such a line.
_ADDED_LINE = re.compile(r"^(?:#[0-9]+ )?#[0-9]+ (?:AND|OR|NOT) .*", re.MULTILINE)


def outside_quotes(text: str) -> str:
    """`text` with a filler for addresses and for what stands in quotes, so that no sign is found there."""
    return _QUOTED.sub(lambda phrase: f'"{"_" * (len(phrase[0]) - 2)}"', _blank(_ADDRESS, text))


def _blank(sign: re.Pattern[str], text: str) -> str:
    return sign.sub(lambda found: "_" * len(found[0]), text)


def has_pubmed_tags(text: str) -> bool:
    return any(map(is_tag, _BRACKETS.findall(outside_quotes(text))))


def is_added_line(text: str) -> bool:
    return bool(_ADDED_LINE.fullmatch(text)) and has_pubmed_tags(text)


def is_ovid(text: str) -> bool:
    own = _ADDED_LINE.sub("", text)
    return bool(_SURELY_OVID.search(outside_quotes(own))) and not has_pubmed_tags(own)


def looks_like_search(text: str) -> bool:
    """As opposed to a heading or a remark."""
    return (
        has_pubmed_tags(text) or is_ovid(text) or bool(re.search(r"\b(?:AND|OR)\b|\w\*|[\])]\s*[\])]", text))
    )


def refuse_other_databases(text: str) -> None:
    """Raise a Mistake for the first sign of a language that medsift does not read."""
    masked = outside_quotes(text)
    signs = [(found, name) for name, sign in _OTHER_PATTERNS.items() if (found := sign.search(masked))]
    if signs:
        found, name = min(signs, key=lambda sign: sign[0].start())
        fix = 'medsift reads the languages of PubMed and Ovid MEDLINE: write "Asthma"[mh] OR wheez*[tiab].'
        start = found.end() - len(found[0].lstrip())
        raise Mistake(f"This is the syntax of {name}", Span(start, found.end()), fix)


def refuse_ovid(text: str, span: Span) -> None:
    """Raise a Mistake for the first of Ovid's or Embase's signs in a line that is read as PubMed's."""
    part = _blank(_ADDRESS, _blank(_OVID_PATTERN, text[span.start : span.end]))
    quoted = bytearray(len(part))
    for phrase in _QUOTED.finditer(part):
        quoted[phrase.start() + 1 : phrase.end() - 1] = b"\1" * (len(phrase[0]) - 2)
    for number, (pattern, explain) in enumerate(_PATTERNS):
        for found in pattern.finditer(part):
            if not quoted[found.start()] or number >= len(_PATTERNS) - _WILDCARD_SIGNS:
                problem, fix, replacement = explain(found)
                start = span.start + found.end() - len(found[0].lstrip())
                raise Mistake(problem, Span(start, span.start + found.end()), fix, replacement)
