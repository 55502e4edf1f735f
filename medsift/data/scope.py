"""A scope that rests on MeSH misses records that NLM has not indexed. Find one that does not."""

import re
from dataclasses import replace

from indexer.mesh import MeshTable, vocabulary
from indexer.mesh.subheadings import KEYS, subheading_key
from indexer.query import Node, Operator, Term, parse, to_text
from indexer.query.edit import literal
from indexer.query.messages import NoticeKind
from indexer.query.tree import EVERYTHING, Boolean, joined, terms
from indexer.search.compile import compile_query
from medsift.library import Library

_NAMING_TAGS = frozenset({"mh", "majr", "nm", "pt"})
_MESH_TAGS = _NAMING_TAGS | {"sh", "pa", "rn"}
# Headings for who was studied. Authors seldom write these words.
_CHECK_TAGS = frozenset(
    {"humans", "human", "animals", "male", "female", "adult", "aged", "middle aged", "young adult"}
)
_NOT_INDEXED = Boolean(Operator.NOT, (EVERYTHING, Term("medline", "sb")))
_MOST_NAMES = 60  # for each heading
_LAST_WORD = re.compile(r"\b([a-z]{4,}?)(?:ies|(?<![isu])s)?$")  # without a plural's ending


def uses_mesh(scope: str) -> bool:
    return bool(scope) and any(_is_from_mesh(term) for term in terms(parse(scope).tree))


def unknown_headings(library: Library, scope: str) -> list[str]:
    """A sentence for each heading of the scope that MeSH lacks, with the likeliest meant."""
    snapshot = library.snapshot()
    headings = [term for term in terms(parse(scope).tree) if term.tag in ("mh", "majr")]
    notices = (notice for term in headings for notice in compile_query(snapshot, to_text(term)).notices)
    return [notice.message for notice in notices if notice.kind is NoticeKind.UNKNOWN_HEADING]


def scope_with_text_words(library: Library, scope: str) -> str | None:
    """A wider scope that a record without MeSH can match too, or None if `scope` is already such a one."""
    if not scope or not _needs_mesh(tree := parse(scope).tree):
        return None
    return to_text(_widened(tree, vocabulary(library.path).descriptors))


def _is_from_mesh(term: Term) -> bool:
    if not term.tag:  # as in asthma/therapy
        return "/" in term.text and subheading_key(term.text.rpartition("/")[2]) in KEYS
    return term.tag in _MESH_TAGS or (term.tag == "sb" and term.text.lower() in _CHECK_TAGS)


def _needs_mesh(node: Node) -> bool:
    if isinstance(node, Term):
        return _is_from_mesh(node)
    if node.operator is Operator.NOT:
        return _needs_mesh(node.operands[0])
    return (all if node.operator is Operator.OR else any)(map(_needs_mesh, node.operands))


def _widened(node: Node, headings: MeshTable | None) -> Node:
    if not _needs_mesh(node):
        return node
    if isinstance(node, Boolean):
        wanted = 1 if node.operator is Operator.NOT else len(node.operands)
        widened = [_widened(operand, headings) for operand in node.operands[:wanted]]
        return replace(node, operands=(*widened, *node.operands[wanted:]))
    if (node.tag and node.tag not in _NAMING_TAGS) or node.text.lower() in _CHECK_TAGS:
        return joined(Operator.OR, [node, _NOT_INDEXED])
    return joined(Operator.OR, [node, *_text_words(node, headings)])


def _text_words(term: Term, headings: MeshTable | None) -> list[Term]:
    """The heading's names, then those of the nearest headings below it, less any that a shorter one finds."""
    names = [term.text.partition("/")[0]]
    if headings:
        for heading in headings.find(names[0]):
            names += [heading.name, *(name for name in headings.entry_terms(heading.ui) if "," not in name)]
            below = headings.narrower(heading) if term.explode else []
            names += [each.name for each in sorted(below, key=lambda each: min(map(len, each.tree_numbers)))]
    phrases = list(dict.fromkeys(map(_phrase, names[:_MOST_NAMES])))
    needed = [a for a in phrases if not any(b != a and _finds(b, a) for b in phrases)]
    return [Term(phrase, "tiab") for phrase in needed]


def _phrase(name: str) -> str:
    """`Heart Defects, Congenital` gives `congenital heart defect*`."""
    phrase = literal(" ".join(reversed(name.lower().split(", "))), "tiab").text
    return _LAST_WORD.sub(r"\1*", phrase)


def _finds(phrase: str, other: str) -> bool:
    return f" {phrase.replace('*', '') if '*' in phrase else phrase + ' '}" in f" {other} "
