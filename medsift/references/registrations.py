"""Trial registrations: entries of ClinicalTrials.gov, the WHO's ICTRP and CENTRAL that are no papers."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from indexer.records.record import Record

REGISTRATION = "Trial Registration"  # their publication type
# The primary registers of the ICTRP. It writes some numbers with a prefix or a country, which is left off.
_NUMBERS = {
    "ClinicalTrials.gov": r"NCT\d{8}",
    "ISRCTN": r"ISRCTN\d{8}",
    "EudraCT": r"EUCTR\d{4}-\d{6}-\d\d",
    "CTIS": r"CTIS\d{4}-\d{6}-\d\d",
    "ANZCTR": r"ACTRN\d{14}",
    "DRKS": r"DRKS\d{8}",
    "ChiCTR": r"ChiCTR(?:-[A-Z]{2,5}-)?\d{8,10}",
    "IRCT": r"IRCT\d{8,16}N\d{1,3}",
    "JPRN": r"UMIN\d{9}|jRCT[a-z]?\d{9,10}|JapicCTI-\d{6}",
    "CTRI": r"CTRI/\d{4}/\d{2,3}/\d{6}",
    "NTR": r"NTR\d{2,4}|NL\d{2,4}|NL-OMON\d{5}",
    "PACTR": r"PACTR\d{15,16}",
    "ReBec": r"RBR-[a-z0-9]{6,10}",
    "CRiS": r"KCT\d{7}",
    "TCTR": r"TCTR\d{11}",
    "SLCTR": r"SLCTR/\d{4}/\d{3}",
    "RPCEC": r"RPCEC\d{8}",
    "LBCTR": r"LBCTR\d{10}",
    "REPEC": r"PER-\d{3}-\d\d",
    "ITMCTR": r"ITMCTR\d{10}",
}
_NUMBER = re.compile(rf"\b(?:{'|'.join(f'({number})' for number in _NUMBERS.values())})\b", re.IGNORECASE)
_REGISTER = re.compile(r"clinical ?trials\.gov|ictrp|trials? regist", re.IGNORECASE)


class Registration(NamedTuple):
    register: str
    number: str


def first_registration(texts: Iterable[str]) -> Registration | None:
    found = next(filter(None, (_NUMBER.search(text[:300]) for text in texts)), None)
    return Registration(list(_NUMBERS)[(found.lastindex or 1) - 1], found[0]) if found else None


def trial_numbers(text: str) -> set[str]:
    """In capitals. The Dutch register's shortest form is left out, since ethics approvals look the same."""
    words = " ".join(
        re.findall(r"\b[A-Za-z][\w/-]*[0-9][\w/-]*", re.sub(r"\b(NCT|ISRCTN) (?=\d)", r"\1", text))
    )
    return {
        number for found in _NUMBER.finditer(words) if not re.fullmatch(r"NL\d+", number := found[0].upper())
    }


def is_register(name: str) -> bool:
    return bool(_REGISTER.search(name) or _NUMBER.search(name[:300]))


def trial_of(record: Record) -> str:
    """The number of a registration. A paper that only reports a trial has none."""
    is_one = any(kind.name == REGISTRATION for kind in record.publication_types)
    return record.data_banks[0].value.upper() if is_one and record.data_banks else ""
