"""What two reports of one study tend to share: a trial's number, or its acronym."""

import re

from indexer.records.record import Record
from medsift.references.registrations import trial_numbers

MOST_NUMBERS = 3  # a paper that names more reviews those trials
_ACRONYM = r"([A-Z][A-Za-z0-9]*(?:[-+][A-Z0-9][A-Za-z0-9]*)?(?: (?:[0-9]{1,2}|I{1,3}|IV))?)"
_KIND = (
    r"(?:(?i:randomi[sz]ed|controlled|clinical|pilot|cohort|extension|phase \w+),? ){0,4}(?i:trial|study)\b"
)
_NAMED = re.compile(
    rf"(?:\b[Tt]he |: ){_ACRONYM} {_KIND}|\({_ACRONYM}\) {_KIND}|(?i:trial|study) \({_ACRONYM}\)"
)
_IN_TITLE = re.compile(rf"\({_ACRONYM}\): ")
# These name a design, and so are no study's own.
_DESIGNS = {"RCT", "CRT", "CCT", "GWAS", "EWAS", "TWAS", "PHEWAS", "IPD", "EMA", "MRI", "FMRI", "PET", "EEG"}


def study_marks(record: Record) -> set[str]:
    text = f"{record.title}\n{record.abstract}"
    numbers = trial_numbers(" ".join([text, *(bank.value for bank in record.data_banks)]))
    named = [name for found in _NAMED.findall(text) for name in found] + _IN_TITLE.findall(record.title)
    acronyms = {name.upper() for name in named if sum(map(str.isupper, name)) >= 3} - _DESIGNS
    return acronyms | numbers if len(numbers) <= MOST_NUMBERS else set()
