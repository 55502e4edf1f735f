"""The language of reporting any study. Such a word may be part of a name, but names no subject alone."""

from functools import lru_cache

from indexer.query.english import forms

GENERAL_WORDS = """
ability absence accuracy action activity acute addition administration adult advance advanced adverse affect
age agent aim amount analysis application approach april area article aspect assay assess assessment
association august author background based baseline basis benefit blind care case cell center challenge change
characteristic characterization chronic class clinic clinical cohort combination comparative compared
comparison complication component compound concentration conclusion condition content contribution control
controlled correlation course criterion cross crossover daily data day december decrease degree design
detection determination development diagnosing diagnosis diagnostic difference disease disorder dosage dose
double drug duration early effect effective effectiveness efficacy enhance episode estimation evaluate
evaluation event evidence examination experience experiment experimental exposure expression factor feature
february female field finding follow form formation frequency function general good group health high hospital
hour human identification impact implication importance improve improvement incidence increase index
individual induced influence inhibition inhibitor injury insight intervention investigation january july june
large late length lesion level life line literature living long loss low major male man management march
marker material measure measurement mechanism medical medication medicine meta method mild minor model
moderate month multicenter multiple normal november number objective observation october onset oral outcome
paper parameter part participant patient pattern people performance period person perspective phase pilot
placebo point poor population potential practice predict prediction predictor preparation presence prevalence
prevention primary problem procedure process production profile prognosis program promote property prospective
protocol purpose quality randomized range rapid rate ratio reaction receiving reduce reduction regulate
related relation relationship release reliability report research response result retrospective review risk
role safety sample scale score secondary sectional sensitivity september series setting severe severity sign
significance single site size small specificity stage standard state status strategy structure study subject
survey suspected symptom syndrome system systematic technique term test testing therapeutic therapy time
tolerability tool total treated treatment trial type unit update usefulness utility validation validity value
versus volume week woman work year
""".split()  # noqa: SIM905
_ENDINGS = ("", "d", "ed", "ing", "ly")
_WITH_ENDINGS = frozenset(
    start + ending
    for word in GENERAL_WORDS
    for start in (word, word.removesuffix("e"))
    for ending in _ENDINGS
)
# Verbs and adjectives of reporting, which no strategy would offer as a term.
_REPORTING = """
achieved additional aimed analysed analyzed caused collected common conducted confirmed considered contrast
defined demonstrate demonstrated describe detected determine determined developed discussed established
examine examined found greater higher identified identify important include included including investigate
investigated involved lower made main mean median number observed obtained occurred performed present
presented previous previously provide provided received recent remained required revealed selected show showed
shown shows significant significantly similar specific statistically studied suggest suggested suggesting
suggests underwent
""".split()  # noqa: SIM905


@lru_cache(maxsize=20_000)
def is_general(word: str) -> bool:
    """Takes a folded word, in any form."""
    return word in _REPORTING or not _WITH_ENDINGS.isdisjoint(forms(word))
