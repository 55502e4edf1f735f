"""From one Ovid line to the tree."""

import re
from dataclasses import replace
from functools import partial

from indexer.mesh.subheadings import HAVE_NARROWER, NAMES, WITHDRAWN
from indexer.query import adjacency
from indexer.query.clauses import make_term, pattern_term
from indexer.query.messages import Mistake, Notice, NoticeKind, excerpt
from indexer.query.ovid.fields import MULTI_PURPOSE, NEAREST, tags_of
from indexer.query.ovid.grammar import Adjacent, Group, InFields, Part, SubjectHeading, Words, read_line
from indexer.query.ovid.limits import read_limits, with_slashes
from indexer.query.parser import Resolver
from indexer.query.publication_types import PUBLICATION_TYPES, publication_type
from indexer.query.tags import DATE_TAGS, TEXT_TAGS, Tag, within_keywords
from indexer.query.tree import EVERYTHING, Boolean, Node, Operator, Span, joined, placed
from indexer.text import words as words_of

Codes = tuple[str, ...]

_LIMIT = re.compile(r"limit\s+#?([0-9]{1,4})\s+to\s+", re.IGNORECASE)
_DEDUPLICATE = re.compile(r"remove duplicates from ([0-9]{1,4})", re.IGNORECASE)
_COMMAND = re.compile(r"\.\.|from [0-9]+ keep\b|[0-9]+ use [a-z]", re.IGNORECASE)
_REFERENCE = re.compile(r"#?([0-9]{1,4})")
_LIMITED_TRUNCATION = re.compile(r"[$*]([1-9][0-9]?)(?![^\W_])")
_TRUNCATION = re.compile(r"\$|(?<=[^\W_]):(?!\S)")
_PART_OF_DATE = re.compile(r"([0-9]{2,8})(\*?)")
_DEFAULT_FIELDS = ("mp",)
_TYPE_NAMES = [words_of(name) for name in PUBLICATION_TYPES.values()]


def parse_ovid_line(text: str, span: Span, resolve: Resolver, notices: list[Notice]) -> Node:
    """Read this part of `text`, whose punctuation is already plain. Raises a Mistake."""
    if limit := _LIMIT.match(text, *span):
        limited = resolve(int(limit[1]), Span(*limit.span(1)))
        limits = read_limits(text, Span(limit.end(), span.end), partial(_hedge, notices))
        is_list = isinstance(limits, Boolean) and limits.operator is Operator.AND
        added = limits.operands if is_list and isinstance(limits, Boolean) else (limits,)
        return Boolean(Operator.AND, (limited, *added), span)
    if copied := _DEDUPLICATE.fullmatch(text, *span):  # the index holds each record once
        return resolve(int(copied[1]), Span(*copied.span(1)))
    if _COMMAND.match(text, *span):
        fix = "Delete the line, and refer to the line before it."
        raise Mistake("This Ovid command picks records or databases, which medsift cannot", span, fix)
    return _Builder(text, resolve, notices).tree(read_line(text, span, notices), ())


def _hedge(notices: list[Notice], strategy: str, span: Span) -> Node:
    message = f"This limit was searched as {strategy} That is McMaster's filter; Ovid's own may differ."
    notices.append(Notice(NoticeKind.REINTERPRETED, message, *span))
    return placed(parse_ovid_line(strategy, Span(0, len(strategy)), lambda *_: EVERYTHING, []), span)


class _Builder:
    def __init__(self, text: str, resolve: Resolver, notices: list[Notice]) -> None:
        self._text, self._resolve, self._notices = text, resolve, notices

    def _notice(self, message: str, span: Span) -> None:
        self._notices.append(Notice(NoticeKind.REINTERPRETED, message, *span))

    def tree(self, part: Part, codes: Codes) -> Node:
        """`codes` are the fields of the brackets around it."""
        match part:
            case InFields():
                self._refuse_fields_on_lines(part)
                for code in filter(NEAREST.__contains__, part.codes):
                    self._notice(f".{code}. was searched as {NEAREST[code]}.", part.span)
                tree = self.tree(part.part, part.codes)
                return replace(tree, span=part.span) if isinstance(part.part, Words | Adjacent) else tree
            case Group():
                if part.parts[-1].span == part.span:  # of `or/11-77`, the end is the likely slip
                    self.tree(part.parts[-1], codes)
                return Boolean(part.operator, tuple([self.tree(p, codes) for p in part.parts]), part.span)
            case Adjacent():
                return self._adjacent(part, codes)
            case SubjectHeading() if not (codes and part.subheadings):
                return self._heading(part)
        words = self._as_words(part)
        if not codes and not words.quoted and (reference := _REFERENCE.fullmatch(words.text)):
            return self._resolve(int(reference[1]), part.span)
        terms = [self._term(words, tag) for tag in tags_of(codes or self._default_fields(words))]
        return joined(Operator.OR, terms, part.span)

    def _as_words(self, part: Words | SubjectHeading) -> Words:
        """Inside a field, `PET/CT` is no heading."""
        return part if isinstance(part, Words) else Words(self._text[slice(*part.span)], False, part.span)

    def _refuse_fields_on_lines(self, part: InFields) -> None:
        inner = part.part.parts if isinstance(part.part, Group) else (part.part,)
        numbers = [
            p for p in inner if isinstance(p, Words) and not p.quoted and re.fullmatch("[0-9]{1,3}", p.text)
        ]
        if len(numbers) == len(inner) and any(tag.name in TEXT_TAGS for tag in tags_of(part.codes)):
            fix = "Put the fields after that line's own terms. To search for a number, put it in quotes."
            raise Mistake("Fields cannot apply to a numbered line", part.span, fix)

    def _default_fields(self, part: Words | Adjacent) -> Codes:
        typed = self._text[part.span.start : part.span.end]
        if (
            isinstance(part, Words)
            and not part.quoted
            and re.match(r"exp\s|.*/[a-z, ]{0,9}$", typed, re.IGNORECASE)
        ):
            fix = "Write a heading as exp Asthma/ or Asthma/dt, and put other text in quotes."
            raise Mistake("This heading lacks its slash, or has an unknown subheading", part.span, fix)
        self._notice(f"“{excerpt(typed)}” has no field, so it was searched in .mp., as Ovid does.", part.span)
        return _DEFAULT_FIELDS

    def _term(self, words: Words, tag: Tag) -> Node:
        text, span = _with_plain_wildcards(words.text), words.span
        if not words.quoted and re.search(r"\*(?:or|and|not) ", text):
            self._notice(f"“{excerpt(words.text)}” was read as one phrase. An operator needs spaces.", span)
        if tag.name in TEXT_TAGS:
            tag = self._fitted(tag, phrase := adjacency.phrase_of(text), span)
            if "?" in text or "#" in text or adjacency.with_any_stop_word(phrase) != phrase:
                return pattern_term(phrase, tag, span)
        if tag.name in DATE_TAGS:
            text = _dates(text)
        elif tag.name == "sb" and text.lower() == "docz":  # every record has this
            return replace(EVERYTHING, span=span)
        elif tag.name == "sh":
            text = self._subheading(text.lower(), span)
        elif tag.name == "rn" and re.search(r"[a-z]{4}", text) and not text.lower().startswith("ec "):
            tag = Tag("nm")  # the field holds names too
        elif tag.name == "mh" and publication_type(text):
            tag = Tag("pt", explode=False)
        if tag.name == "nm" and "*" not in text:
            self._notice(
                f"“{excerpt(text)}” was matched as a whole name. Ovid also finds it within names.", span
            )
        if re.search("[?#]", text):
            self._notice("In this field, ? and # were read as *, which stands for any letters.", span)
        # What PubMed would do with a short stem does not concern Ovid.
        return make_term(re.sub("[?#]+", "*", text), tag, tag.name == "all", span, [])

    def _fitted(self, tag: Tag, pattern: adjacency.Pattern, span: Span) -> Tag:
        if tag.name == "tw" and any(map(adjacency.finder(pattern), _TYPE_NAMES)):
            return MULTI_PURPOSE
        is_plain = isinstance(pattern, adjacency.Phrase) and not adjacency.WILDCARD.search(
            "".join(pattern.words)
        )
        if is_plain or (wider := within_keywords(tag.name)) == tag.name:
            return tag
        if "ab" not in tag.name.split("+"):  # beside whole abstracts, the difference is not worth a notice
            self._notice("With a wildcard or adj, .kw. was searched within keywords too, as .kf. is.", span)
        return Tag(wider)

    def _heading(self, heading: SubjectHeading) -> Node:
        name, span = re.sub(r"\s*\[.*\]", "", heading.name), heading.span
        if publication_type(name) and not heading.subheadings:
            return make_term(name, Tag("pt", heading.explode), True, span, [])
        tag = Tag("majr" if heading.major else "mh", heading.explode)
        if not heading.subheadings:
            return make_term(name, tag, True, span, [])
        pairs = [
            make_term(
                f"{name}/{found}", replace(tag, ovid=tag.explode and found in HAVE_NARROWER), True, span, []
            )
            for found in dict.fromkeys(self._subheading(code, span) for code in heading.subheadings)
        ]
        return joined(Operator.OR, pairs, span)

    def _subheading(self, code: str, span: Span) -> str:
        if code not in WITHDRAWN:
            return NAMES.get(code, code)
        name, successor = WITHDRAWN[code]
        outcome = (
            f"“{successor}”, which took its place, was searched" if successor else "it finds nothing today"
        )
        self._notice(f"NLM has withdrawn the subheading {code} ({name}), so {outcome}.", span)
        return successor or name

    def _adjacent(self, part: Adjacent, codes: Codes) -> Node:
        own: list[Codes] = []
        pattern = self._pattern(part, own)
        if len(set(own)) > 1:
            raise Mistake("The two sides of adj are in different fields", part.span, "Give them the same.")
        if not own and not codes and all(p.words[0].isdecimal() for p in adjacency.phrases(pattern)):
            fix = "Write out their words, as in ((hip or knee) adj3 pain).ti,ab."
            raise Mistake("medsift cannot put adj between numbered lines", part.span, fix)
        tags = tags_of(own[0] if own else codes or self._default_fields(part))
        if not any(tag.name in TEXT_TAGS for tag in tags):
            raise Mistake(
                "adj works only in fields of words", part.span, "Use fields such as .ti,ab. or .mp."
            )
        if any(tag.name not in TEXT_TAGS for tag in tags):
            self._notice("adj was searched only in the fields of words, and not in whole names.", part.span)
        terms = [
            pattern_term(pattern, self._fitted(tag, pattern, part.span), part.span)
            for tag in tags
            if tag.name in TEXT_TAGS
        ]
        return joined(Operator.OR, terms, part.span)

    def _pattern(self, part: Part, fields: list[Codes]) -> adjacency.Pattern:
        """Adds to `fields` those that its parts name."""
        match part:
            case InFields():
                fields.append(part.codes)
                return self._pattern(part.part, fields)
            case Adjacent():
                left, right = self._pattern(part.left, fields), self._pattern(part.right, fields)
                try:
                    return adjacency.near(left, right, part.within)
                except ValueError as error:
                    raise Mistake(str(error), part.span, "Split the line.") from None
            case Group() if part.operator is Operator.OR:
                return adjacency.either([self._pattern(inner, fields) for inner in part.parts])
            case Group():
                fix = "Write (a adj3 c) and (b adj3 c), or use or."
                raise Mistake(f"{part.operator} inside adj has no single meaning", part.span, fix)
            case SubjectHeading() if not part.subheadings:
                raise Mistake(
                    "A heading cannot stand beside adj", part.span, "Use words, or join it with and."
                )
        phrase = adjacency.phrase_of(_with_plain_wildcards(self._as_words(part).text))
        pattern_term(phrase, Tag("tw"), part.span)  # so that a bad word is reported at its own place
        return phrase


def _with_plain_wildcards(text: str) -> str:
    return _TRUNCATION.sub("*", _LIMITED_TRUNCATION.sub(lambda most: "?" * int(most[1]), text))


def _dates(text: str) -> str:
    """Ovid's dates are runs of digits, so `201*` is a decade and `201306*` a month."""
    if not (found := _PART_OF_DATE.fullmatch(text)):
        return text
    digits = found[1]
    if not found[2] or len(digits) in (4, 6, 8):
        return with_slashes(digits)
    if len(digits) < 4:
        return f"{digits.ljust(4, '0')}:{digits.ljust(4, '9')}"
    first, last = max(digits[-1] + "0", "01"), min(digits[-1] + "9", "12" if len(digits) == 5 else "31")
    return f"{with_slashes(digits[:-1] + first)}:{with_slashes(digits[:-1] + last)}"
