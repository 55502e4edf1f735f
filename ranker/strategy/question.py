"""The concepts that a review's question names, each with its role."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from itertools import pairwise

from indexer.query import english
from indexer.text import located_words, words
from ranker.strategy.lexicon import Phrase, is_subject_word, is_word, senses
from ranker.strategy.names import Name, Names, Sort


class Role(StrEnum):
    POPULATION = "population"  # or condition
    INTERVENTION = "intervention"  # or test
    COMPARATOR = "comparator"
    OUTCOME = "outcome"
    DESIGN = "design"


@dataclass(frozen=True)
class Concept:
    text: str  # with `or` between alternatives
    role: Role
    use: bool | None = None  # the user's own choice


class _Cue(Enum):
    """What the small words before a name say of it."""

    OR = auto()
    AND = auto()
    SUBJECT = auto()
    WHO = auto()
    VERSUS = auto()
    RESULT = auto()
    NONE = auto()


_CUE_WORDS = {
    _Cue.OR: "or including such eg",
    _Cue.AND: "and plus",
    _Cue.SUBJECT: "do does did is are can could should what how which using",
    _Cue.WHO: "in among amongst with for after following during undergoing who against receiving taking",
    _Cue.VERSUS: "versus vs compared than instead",
    _Cue.RESULT: "on improve improves improving reduce reduces reducing prevent prevents preventing increase "
    "increases increasing decrease decreases affect affects cause causes predict predicts predicting "
    "associated",
    _Cue.NONE: " ".join([*english.STOP_WORDS, "better used under between before living"]),
}
_CUES = {word: cue for cue in reversed(_CUE_WORDS) for word in _CUE_WORDS[cue].split()}
_FILLER_WORDS = """
patient participant subject individual people effect effective impact role use association relationship
influence comparison evaluation treating treat help study
"""
_OUTCOME_WORDS = """
mortality death survival outcome risk prevalence incidence prognosis prognostic safety efficacy effectiveness
cost adverse complication recurrence severity quality
"""
_FILLER, _OUTCOMES = (senses(tuple(listed.split())) for listed in (_FILLER_WORDS, _OUTCOME_WORDS))
_KINDS_OF_STUDY = senses(
    ("qualitative", "synthesis", "scoping", "umbrella", "narrative", "observational", "cohort")
)
_PICO = re.compile(r"(?<!\S)([PICO]|(?:Population|Participant|Intervention|Compar(?:ison|ator)|Outcome)s?):")
_BREAK = re.compile(r"[.;:?!]\s|[()\[\]]|\n")
# The words of the two fixed blocks, which also tell a question's design.
DESIGNS = {
    "clinical trials": ("Clinical Trials as Topic", "random*, placebo*, trial, trials, double blind*"),
    "diagnostic accuracy": (
        "Sensitivity and Specificity",
        "diagnos*, detect*, sensitivity, specificity, accura*, predictive value*",
    ),
}
_DESIGN_WORDS = {
    "clinical trials": re.compile(r"\b(?:randomi[sz]ed|trials?|rcts?)\b"),
    "diagnostic accuracy": re.compile(r"\b(?:diagnos[a-z]+|detect[a-z]*|accuracy|sensitivity)\b"),
}


@dataclass
class _Stretch:
    """A run of words between small words and pauses."""

    text: str
    joint: _Cue  # to the one before it
    cue: _Cue  # of its clause
    parts: list[Name]

    @property
    def sort(self) -> Sort:
        sorts = [part.sort for part in self.parts if part.is_subject or part.sort is Sort.PEOPLE]
        return next((each for each in reversed(sorts) if each not in (Sort.OTHER, Sort.BODY)), Sort.OTHER)


def is_filler(phrase: Phrase) -> bool:
    """Such as `patients` and `the effect`, which any question may have."""
    return senses(phrase) <= _FILLER


def design_of(text: str) -> str | None:
    """The fixed block that some words of any study ask for."""
    phrase = words(text)
    if any(is_subject_word(word) and not word.startswith("rct") for word in phrase):
        return None
    return next((name for name, pattern in _DESIGN_WORDS.items() if pattern.search(" ".join(phrase))), None)


def read_concepts(names: Names, question: str) -> list[Concept]:
    """In the question's order. It may be a sentence, or parts with PICO's labels."""
    first, *labelled = _PICO.split(question)
    if len(labelled) < 4:  # the one label of `Vitamin C: a review` is none
        first, labelled = question, []
    concepts = _read(names, first)
    for label, text in zip(labelled[::2], labelled[1::2], strict=True):
        role = next(role for role in Role if role[0] == label[0].lower())
        concepts += [replace(concept, role=role) for concept in _read(names, text, may_halve=False)]
    return list(dict.fromkeys(concepts))


def _read(names: Names, question: str, may_halve: bool = True) -> list[Concept]:
    read = (replace(s, parts=names.resolved(tuple(words(s.text)))) for s in _stretches(names, question))
    found = [piece for stretch in read for piece in _split(stretch)]
    found = [each for each in _completed(names, found) if each.parts]
    roles = [_role(each, found) for each in found]
    has_both = {Role.POPULATION, Role.INTERVENTION} <= set(roles)
    concepts: list[Concept] = []
    for place, (stretch, role) in enumerate(zip(found, roles, strict=True)):
        before = found[place - 1]
        is_listed = (
            stretch.joint is _Cue.AND
            and has_both
            and before.sort is stretch.sort
            and roles[place - 1] is role
        )
        # A test's accuracy is mostly studied alone, so tests that are compared are alternatives.
        is_compared = stretch.joint is _Cue.VERSUS and before.sort is stretch.sort is Sort.TEST
        if concepts and (stretch.joint is _Cue.OR or is_listed or is_compared):
            concepts[-1] = replace(concepts[-1], text=f"{concepts[-1].text} or {stretch.text}")
        else:
            concepts.append(Concept(stretch.text, role))
    if any(design_of(each.text) == "diagnostic accuracy" for each in found):
        concepts = _conditions_joined(concepts, {each.text for each in found if each.sort is Sort.CONDITION})
    if may_halve and len(found) == 1 and len(halves := _halved(found[0])) == 2:
        return [Concept(each.text, _role(each, halves)) for each in halves]
    return concepts


def _conditions_joined(concepts: list[Concept], conditions: set[str]) -> list[Concept]:
    """A study of a test may name the condition that it looks for, or only the one that its patients have."""
    joined = [
        c for c in concepts if c.role is Role.POPULATION and conditions.issuperset(c.text.split(" or "))
    ]
    either = Concept(" or ".join(each.text for each in joined), Role.POPULATION)
    return [either if each in joined else each for each in concepts]


def alternatives(names: Names, text: str) -> list[Phrase]:
    """The names in a concept as the user typed it."""
    whole = [_Stretch(each, _Cue.OR, _Cue.NONE, []) for each in re.split(r"(?i)\s+or\s+|;", text)]
    return list(
        dict.fromkeys(phrase for each in _completed(names, whole) if (phrase := tuple(words(each.text))))
    )


def subjects_in(names: Names, title: str) -> Iterator[list[Name]]:
    """The parts of each run of names in a title."""
    return (names.parts(tuple(words(stretch.text))) for stretch in _stretches(names, title))


def _stretches(names: Names, text: str) -> Iterator[_Stretch]:
    folded, bounds = located_words(text)
    mentions = [each for each in names.reader.read(text) if len(words(text[each.start : each.end])) > 1]
    joint, cue, run = _Cue.NONE, _Cue.SUBJECT, list[int]()

    def ended() -> Iterator[_Stretch]:
        nonlocal joint
        if run and not is_filler(tuple(folded[n] for n in run)):
            typed = text[bounds[2 * run[0]] : bounds[2 * run[-1] + 1]]
            yield _Stretch(" ".join(typed.split()), joint, cue, [])
            joint = _Cue.NONE
        run.clear()

    for place, word in enumerate(folded):
        start, end = bounds[2 * place : 2 * place + 2]
        gap = text[bounds[2 * place - 1] : start] if place else ""
        if not any(each.start < start < each.end for each in mentions) and gap.strip(" -‐‑–'’®™"):
            yield from ended()
            is_abbreviation = "(" in gap and text[end : end + 1] == ")" and not text[start:end].islower()
            joint = (
                _Cue.OR if is_abbreviation or "/" in gap else _Cue.NONE if _BREAK.search(gap) else _Cue.AND
            )
        is_within = any(each.start <= start < each.end for each in mentions) or "-" in (
            gap,
            text[end : end + 1],
        )
        word = "causes" if word in ("lead", "leads") and folded[place + 1 : place + 2] == ["to"] else word
        if is_within or word not in _CUES:
            run.append(place)
            continue
        yield from ended()
        said = _CUES[word]
        if said in (_Cue.OR, _Cue.AND):
            joint = _Cue.OR if joint is _Cue.OR else said
        elif said is not _Cue.NONE and not (word == "with" and place and _CUES.get(folded[place - 1]) is cue):
            joint, cue = said, said
    yield from ended()


def _split(stretch: _Stretch) -> list[_Stretch]:
    """`Hepatitis B vaccination` is a condition and an intervention."""
    subjects = [(place, part.sort) for place, part in enumerate(stretch.parts) if part.is_subject]
    for (_, sort), (place, following) in pairwise(subjects):
        is_other_means = {sort, following} == {Sort.TEST, Sort.INTERVENTION}
        is_qualified = sort in (Sort.OTHER, Sort.BODY) or (
            following in (Sort.OTHER, Sort.BODY) and sort is not Sort.CONDITION
        )
        if sort is not following and not is_other_means and not is_qualified:
            first, rest = _cut(stretch, place)
            return [first, *_split(replace(rest, cue=_Cue.RESULT) if following is Sort.OTHER else rest)]
    return [stretch]


def _halved(stretch: _Stretch) -> list[_Stretch]:
    """A question of one phrase, such as `vaccine hesitancy`, may still hold two concepts."""
    places = [place for place, part in enumerate(stretch.parts) if part.is_subject]
    return _cut(stretch, places[-1]) if len(places) > 1 else [stretch]


def _cut(stretch: _Stretch, place: int) -> list[_Stretch]:
    """Before one of its parts."""
    folded, bounds = located_words(stretch.text)
    at = 0
    for part in stretch.parts[: place + 1]:
        start = folded.index(part.words[0], at)
        at = start + len(part.words)
    first, rest = stretch.text[: bounds[2 * start - 1]], stretch.text[bounds[2 * start] :]
    return [
        _Stretch(first, stretch.joint, stretch.cue, stretch.parts[:place]),
        _Stretch(rest, _Cue.NONE, stretch.cue, stretch.parts[place:]),
    ]


def _completed(names: Names, stretches: list[_Stretch]) -> list[_Stretch]:
    """`Hip or knee replacement` and `type 1 or type 2 diabetes` leave words out."""
    for place in range(len(stretches) - 2, -1, -1):
        stretch, following = stretches[place : place + 2]
        own, other = names.resolved(tuple(words(stretch.text))), following.text.split()
        is_open = own and own[-1].sort in (Sort.BODY, Sort.OTHER) and following.joint in (_Cue.OR, _Cue.AND)
        whole = " ".join([stretch.text, *other[len(stretch.text.split()) :]])
        parts = names.resolved(tuple(words(whole)))
        if is_open and whole != stretch.text and (len(parts) == 1 or own[-1].sort is Sort.BODY):
            stretches[place], following.joint = replace(stretch, text=whole, parts=parts), _Cue.OR
    return stretches


def _role(stretch: _Stretch, every: list[_Stretch]) -> Role:
    sort, cue = stretch.sort, stretch.cue
    said = senses(tuple(filter(is_word, words(stretch.text))))
    is_kind_of_study = said & _KINDS_OF_STUDY and not any(
        is_subject_word(word) and not senses((word,)) <= _KINDS_OF_STUDY for word in words(stretch.text)
    )
    if (
        design_of(stretch.text)
        or is_kind_of_study
        or (all(part.sort is Sort.METHOD for part in stretch.parts) and not said & _OUTCOMES)
    ):
        return Role.DESIGN
    if cue is _Cue.VERSUS and sort not in (Sort.CONDITION, Sort.PEOPLE):
        return Role.COMPARATOR
    if sort is Sort.CONDITION:  # what is prevented is the condition, unless the people have another
        has_other = any(each.sort is sort and each.cue is _Cue.WHO for each in every)
        return Role.OUTCOME if cue is _Cue.RESULT and has_other else Role.POPULATION
    if sort is Sort.PEOPLE:
        return Role.POPULATION
    if cue is _Cue.RESULT or (sort is Sort.OTHER and said & _OUTCOMES):
        return Role.OUTCOME
    if sort is Sort.OTHER:
        return Role.POPULATION if cue is _Cue.WHO else Role.INTERVENTION
    has_other = any(
        each.cue is not _Cue.WHO and each.sort is not Sort.CONDITION and each.parts[-1].is_subject
        for each in every
    )
    return Role.POPULATION if cue is _Cue.WHO and has_other else Role.INTERVENTION
