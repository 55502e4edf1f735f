"""What follows `limit 5 to`, such as `(english language and yr="2010 -Current")`."""

import re
from collections.abc import Callable

from indexer.query.clauses import make_term
from indexer.query.filters import filter_key
from indexer.query.languages import LANGUAGES
from indexer.query.limits import MAX_DEPTH
from indexer.query.messages import Mistake, excerpt
from indexer.query.ovid.fields import DATE_CODES
from indexer.query.parser import too_deep
from indexer.query.publication_types import publication_type
from indexer.query.tags import Tag
from indexer.query.tree import Boolean, Node, Operator, Span, Term

_TOKEN = re.compile(r'[()]|\b(?:and|or|not)\b|(?:"[^"]*"|(?!\s(?:and|or|not)\b)[^()"])+|"', re.IGNORECASE)
_DATES = re.compile(r"([a-z]{2}) ?= ?([0-9]{4,8})(?: ?- ?([0-9]{4,8}|current))?", re.IGNORECASE)
_RECENT = re.compile(r"last (?:([0-9]{1,2}) )?years?", re.IGNORECASE)
_OPEN_END = "3000"

_AGES = {
    "all infant (birth to 23 months)": "allinfant",
    "all child (0 to 18 years)": "allchild",
    "all adult (19 plus years)": "alladult",
    "newborn infant (birth to 1 month)": "newborn",
    "infant (1 to 23 months)": "infant",
    "preschool child (2 to 5 years)": "preschoolchild",
    "child (6 to 12 years)": "child",
    "adolescent (13 to 18 years)": "adolescent",
    "young adult (19 to 24 years)": "youngadult",
    "adult (19 to 44 years)": "adult",
    "middle age (45 to 64 years)": "middleaged",
    "middle aged (45 plus years)": "middleagedaged",
    "all aged (65 and over)": "aged",
    "aged (80 and over)": "80andover",
}
_QUERIES = {"therapy": "Therapy", "diagnosis": "Diagnosis", "prognosis": "Prognosis"}
_QUERIES |= {"causation-etiology": "Etiology", "clinical prediction guides": "Clinical Prediction Guides"}
_NAMED = {
    **{name: (key, Tag("sb")) for name, key in _AGES.items()},
    **{f"{name} (maximizes sensitivity)": (f"{key}/Broad", Tag("sb")) for name, key in _QUERIES.items()},
    **{f"{name} (maximizes specificity)": (f"{key}/Narrow", Tag("sb")) for name, key in _QUERIES.items()},
    **{name: (name.lower(), Tag("la")) for name in LANGUAGES.values()},
    **{
        name: (f"{name.title().rstrip('s')}s", Tag("mh", False))
        for name in ("human", "humans", "animal", "animals")
    },
    **{name: (name.title(), Tag("mh", False)) for name in ("female", "male")},
    "english language": ("english", Tag("la")),
    "abstracts": ("hasabstract", Tag()),
    "structured abstracts": ("hasstructuredabstract", Tag()),
    "medline": ("medline", Tag("sb")),
    "pubmed not medline": ("pubmednotmedline", Tag("sb")),
    "in process": ("inprocess", Tag("sb")),
    "publisher": ("publisher", Tag("sb")),
    "remove preprint records": ("excludepreprints", Tag("sb")),
    "systematic reviews": ("systematic", Tag("sb")),
    "review articles": ("Review", Tag("pt")),
    "clinical trial, all": ("Clinical Trial", Tag("pt")),
    "evaluation studies": ("Evaluation Study", Tag("pt", False)),
    "validation studies": ("Validation Study", Tag("pt", False)),
}
_LIMITS = {filter_key(name): meaning for name, meaning in _NAMED.items()}

# The Clinical Queries that PubMed lacks, from McMaster University's Health Information Research Unit.
_BALANCED = {
    "reviews": "meta analysis.mp,pt. or review.pt. or search:.tw.",
    "therapy": "randomized controlled trial.pt. or randomized.mp. or placebo.mp.",
    "diagnosis": "sensitiv:.mp. or predictive value:.mp. or accurac:.tw.",
    "prognosis": "prognosis.sh. or cohort:.mp. or exp models, statistical/"
    " or (diagnosed or predictor: or death).tw.",
    "causation-etiology": "risk.mp. or mortality.mp. or cohort.tw.",
    "clinical prediction guides": "predict:.tw. or validat:.mp. or develop.tw.",
}
_STRATEGIES = {f"{name} (best balance of sensitivity and specificity)": s for name, s in _BALANCED.items()}
_STRATEGIES |= {
    "reviews (maximizes sensitivity)": "(search: or associated).tw. or meta analysis.mp,pt."
    " or review.pt. or di.xs.",
    "reviews (maximizes specificity)": "medline.tw. or systematic review.tw. or meta analysis.pt.",
}
_HEDGES = {filter_key(name): strategy for name, strategy in _STRATEGIES.items()}

Hedge = Callable[[str, Span], Node]  # reads a stored strategy, and gives it the place of its limit


def read_limits(text: str, span: Span, hedge: Hedge) -> Node:
    """Raises a Mistake."""
    tokens = [found for found in _TOKEN.finditer(text, *span) if found[0].strip()][::-1]
    tree = _chain(tokens, span, 0, hedge)
    if tokens:
        raise _not_understood(span)
    return tree


def _chain(tokens: list[re.Match[str]], whole: Span, depth: int, hedge: Hedge) -> Node:
    tree, operator = _operand(tokens, whole, depth, hedge), None
    while tokens and (word := tokens[-1][0].upper()) in tuple(Operator):
        tokens.pop()
        earlier = tree.operands if word == operator and isinstance(tree, Boolean) else (tree,)
        operator, depth = Operator(word), depth + (word != operator)
        tree = Boolean(operator, (*earlier, _operand(tokens, whole, depth, hedge)), whole)
    return tree


def _operand(tokens: list[re.Match[str]], whole: Span, depth: int, hedge: Hedge) -> Node:
    if depth > MAX_DEPTH:
        raise too_deep(whole)
    if not tokens:
        raise _not_understood(whole)
    token = tokens.pop()
    if token[0] != "(":
        start = token.end() - len(token[0].lstrip())
        name, span = " ".join(token[0].replace('"', " ").split()), Span(start, start + len(token[0].strip()))
        return hedge(strategy, span) if (strategy := _HEDGES.get(filter_key(name))) else _limit(name, span)
    tree = _chain(tokens, whole, depth + 1, hedge)
    if not tokens or tokens.pop()[0] != ")":
        raise _not_understood(whole)
    return tree


def _limit(name: str, span: Span) -> Node:
    if (dates := _DATES.fullmatch(name)) and (tag := DATE_CODES.get(dates[1].lower())):
        last = _OPEN_END if (dates[3] or "").lower() == "current" else dates[3]
        return make_term(
            ":".join(map(with_slashes, filter(None, (dates[2], last)))), Tag(tag), False, span, []
        )
    if recent := _RECENT.fullmatch(name):
        return Term(f"last {recent[1] or 1} years", "dp", span=span)
    if meaning := _LIMITS.get(filter_key(name)):
        return make_term(*meaning, False, span, [])
    if kind := publication_type(name):
        return Term(kind, "pt", explode=False, span=span)
    fix = "It knows languages, humans, animals, sexes, ages, publication types, abstracts, yr=, ed= and dt=."
    raise Mistake(f"medsift does not know the Ovid limit “{excerpt(name)}”", span, fix)


def with_slashes(date: str) -> str:
    """`20200630` as `2020/06/30`."""
    return "/".join(filter(None, (date[:4], date[4:6], date[6:])))


def _not_understood(span: Span) -> Mistake:
    fix = 'Write them as in: limit 5 to (humans and "all child (0 to 18 years)").'
    return Mistake("The brackets or operators of these limits do not match", span, fix)
