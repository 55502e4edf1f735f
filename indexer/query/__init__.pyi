from .lines import Line, ParsedQuery, Syntax, expand, parse
from .messages import Notice, QueryError
from .printer import to_text
from .tree import Boolean, Node, Operator, Span, Term

__all__ = [
    "Boolean",
    "Line",
    "Node",
    "Notice",
    "Operator",
    "ParsedQuery",
    "QueryError",
    "Span",
    "Syntax",
    "Term",
    "expand",
    "parse",
    "to_text",
]
