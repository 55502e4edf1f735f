"""What a strategy needs to know of words: which name no subject, and which share a stem."""

import re
from functools import lru_cache
from os.path import commonprefix
from typing import TypeAlias

from indexer.query import english
from indexer.stop_words import STOP_WORDS
from indexer.text import words

Phrase: TypeAlias = tuple[str, ...]  # folded words; the last may end in a wildcard

# The language of reporting any study. One of these may be part of a name, but is never a term by itself.
_GENERAL = """
ability absence accuracy action activity acute addition administration adult advance adverse age agent aim
amount analysis application approach april area article aspect assay assessment association attack august
author background based baseline basis benefit blind care case cell center change characteristic
characterization chronic class clinic clinical cohort combination comparative comparison complication
component compound concentration conclusion condition content contribution control controlled correlation
course criterion crossover daily data day december decrease degree design detection determination
development diagnosis diagnostic difference disease disorder dosage dose double drug duration early effect
effectiveness efficacy episode estimation evaluation event evidence examination experience experiment
exposure expression factor feature february female field finding follow form formation frequency function
general good group health high hospital hour human identification impact implication importance improvement
incidence increase index individual induced influence inhibition inhibitor injury intervention investigation
january july june large late length lesion level life line literature long loss low major male man
management march marker material measure measurement mechanism medication medicine method mild minor model
moderate month multicenter multiple normal november number objective observation october onset oral outcome
paper parameter part participant patient pattern people performance period person phase placebo point poor
population potential practice prediction predictor preparation presence prevalence prevention primary
problem procedure process production profile prognosis program property prospective protocol purpose quality
randomized range rapid rate ratio reaction reduction related relation relationship release reliability
relief report research response result retrospective review risk role safety sample scale score screening
secondary sensitivity september series setting severe severity sign significance single site size small
specificity stage standard state status strategy structure study subject survey suspected symptom syndrome
system tablet technique term test testing therapeutic therapy thickness time tolerability tool total
treatment trial type unit update usefulness utility validation validity value versus volume week woman work
year
"""
GENERAL_WORDS = frozenset(form for word in _GENERAL.split() for form in english.forms(word))
FUNCTION_WORDS = STOP_WORDS | english.STOP_WORDS

_ENDING_LIST = """
a ae al ally ar ation ations e ed es ia ial ias iasis ic ical ically ics ies ing ion ions is oses osis otic
ous s tic um us y
"""
_ENDINGS = frozenset(_ENDING_LIST.split())
_ANCE = re.compile(r"(?<=.{5}[ae]n)[ct]$")  # resistance and resistant
_SHORTEST_STEM = 6  # shorter ones join strangers: organ and organic, fibre and fibrosis
# These leave the subject as it is: postmenopausal is about the menopause.
PREFIXES = ("post", "peri", "pre", "intra")


def is_word(token: str) -> bool:
    return token.isalnum() and not token.isdigit() and token not in FUNCTION_WORDS


def is_subject_word(token: str) -> bool:
    return len(token) > 2 and token[0].isalpha() and is_word(token) and token not in GENERAL_WORDS


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    """The word without its longest ending: `aspergill` for aspergillosis and aspergillus."""
    cuts = range(max(_SHORTEST_STEM, len(word) - 6), len(word))
    start = next((word[:cut] for cut in cuts if word[cut:] in _ENDINGS), word)
    return _ANCE.sub("", start)


@lru_cache(maxsize=65_536)
def root(word: str) -> str:
    """One key for a word's numbers, spellings and derived forms."""
    return min((stem(form) for form in english.forms(word.rstrip("*"))), key=lambda key: (len(key), key))


def roots(phrase: Phrase) -> frozenset[str]:
    return frozenset(root(word) for word in phrase if word not in FUNCTION_WORDS)


def natural_order(name: str) -> Phrase:
    """MeSH files `Leishmaniasis, Visceral` under its noun; authors write it the other way round."""
    return tuple(word for part in reversed(name.split(", ")) for word in words(part))


def written(phrase: Phrase) -> str:
    """With the apostrophe that splitting took out of `wilson's disease`."""
    return " ".join(phrase).replace(" s ", "'s ")


def spellings(word: str) -> list[str]:
    """The word in British and American spelling, in the same number."""
    others = [form for form in english.forms(word) if form not in numbers(word)]
    return [word, *others[:: len(numbers(word))]]


def numbers(word: str) -> list[str]:
    return [word, *english.other_number(word)] if len(english.forms(word)) > 1 else [word]


def covers(pattern: Phrase, phrase: Phrase) -> bool:
    """Whether every text with `phrase` has `pattern` too."""

    def fits(wanted: str, word: str) -> bool:
        return word.startswith(wanted[:-1]) if wanted.endswith("*") else word == wanted

    starts = range(len(phrase) - len(pattern) + 1)
    return any(all(map(fits, pattern, phrase[start:])) for start in starts)


def shared_start(forms: list[str]) -> str:
    return commonprefix(forms)  # noqa: RUF071 (by character is what is wanted)
