"""Find labelled names, in which a letter or a number tells things apart: `hepatitis C`, `IL-6`, `T cell`.

A labelled name is two neighbouring words, of which one is the *label*. The rules need no vocabulary, because
these names are features of the stream, and MeSH changes every year. They run in a kernel, since every record
passes through them.
"""

import re
import unicodedata
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from indexer.kernels import kernel
from indexer.stop_words import STOP_WORDS
from indexer.text import GREEK_LETTERS, fold, words

UNITS = """
mg kg ml dl ng pg mug microg mcg ug mul microl ul mum microm mm cm nm mmol mumol micromol umol nmol pmol mol
meq mosm iu mmhg kpa kda hz khz mhz kv kvp kcal kj ppm bpm rpm lb lbs msec sec min hr hrs wk wks mo yr yrs
""".split()  # noqa: SIM905
# After one of these, a number is a dose, a time or a count.
_COUNTED = """
gy ms mv mu micro degree degrees percent per fold times to of out second seconds minute minutes hour hours day
days week weeks month months year years patients subjects cases children women men
""".split()  # noqa: SIM905
_NUMERALS = {
    numeral: str(number)
    for number, numeral in enumerate(
        ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii", "xiii"), 1
    )
    if numeral not in ("v", "x")  # which are more often letters
}

_OTHER_NUMERALS = _NUMERALS | {number: numeral for numeral, number in _NUMERALS.items()}
_GREEK_NAMES = "alpha|beta|gamma|delta|kappa"
_LOOSE_LABEL = re.compile(rf"(?<=[a-z]) (?=[0-9]|(?:{_GREEK_NAMES})\b)")
_CLOSED_LABEL = re.compile(rf"(?<=[a-z]{{2}})(?=(?:[0-9]{{1,3}}[a-z]?|{_GREEK_NAMES})\b)")

# Kinds of character. The first four make up words.
_LOWER, _UPPER, _GREEK, _DIGIT, _SPACE, _HYPHEN, _POINT, _SIGN, _BOND, _STAR, _OTHER = range(11)
_PUNCTUATION = {_HYPHEN: "-‐‑–−", _POINT: ".,:·", _SIGN: "%±+=<>≤≥°×", _BOND: "'’/", _STAR: "*∗"}
# Kinds of word. Any other is a plain _WORD.
_WORD, _LETTER, _ARTICLE, _NUMERAL, _GREEK_NAME, _NUMBER, _CODE, _UNIT, _COMMON = range(9)
_CLASSIFIED = 0x2400  # code points; later ones are in no English name
_TABLE_BITS = 12
_MIXER = 0x9E3779B97F4A7C15
_DASH, _GAP = re.compile(f"[{_PUNCTUATION[_HYPHEN]}]"), re.compile(r"\s")
_VERB_ENDINGS = (int.from_bytes(b"ed"), int.from_bytes(b"ly"))

Bytes = NDArray[np.uint8]
# Its start, its end, its kind, its length, its last eight letters, and the kind of the gap before it.
Word = tuple[int, int, int, int, int, int]


class LabelledName(NamedTuple):
    start: int  # in characters
    end: int
    name: str  # the same for all its spellings
    written: str  # folded


def labelled_name(first: str, second: str) -> str:
    """The one spelling of a pair of folded words: `type II` and `type-2` both give `type2`.

    A number or a Greek letter is closed up, so that `IL-6` is the same feature as `IL6`. A Latin letter stays
    apart, or `protein S` would be `proteins`.
    """
    second = _NUMERALS.get(second, second)
    if len(second) > 3 and second.endswith("s") and not second.endswith(("ss", "us", "is")):
        second = second[:-1]
    is_closed = second[0].isdigit() or second in GREEK_LETTERS or first in GREEK_LETTERS
    return first + second if is_closed else f"{first} {second}"


def label_spellings(name: str) -> list[str]:
    """Some folded words, and then the same with each label closed up, or in the other kind of numeral."""
    found = [name]
    for label, other in _OTHER_NUMERALS.items():
        if f" {label} " in f"{name} ":
            found.append(f"{name} ".replace(f" {label} ", f" {other} ").rstrip())
    return list(
        dict.fromkeys([*found, *(_LOOSE_LABEL.sub("", each) for each in found), _CLOSED_LABEL.sub(" ", name)])
    )


def name_of(written: str) -> str | None:
    """The `labelled_name` of a stretch that the kernel found, unless one of its words is too common."""
    found = words(written)
    if len(found) != 2 or any(len(word) > 1 and word in STOP_WORDS for word in found):
        return None
    return labelled_name(*found)


def labelled_names(text: str) -> list[LabelledName]:
    """In the order of the text. They may overlap, as the two of `hepatitis C virus` do."""
    encoded = text.encode(errors="replace")
    data = np.frombuffer(encoded, np.uint8)
    spans = spans_in_bytes(data)
    if len(encoded) > len(text):
        spans = np.concatenate(([0], np.cumsum(data & 0xC0 != 0x80)))[spans]
    return [
        LabelledName(start, end, name, _GAP.sub(" ", _DASH.sub("-", fold(text[start:end]))))
        for start, end in spans.tolist()
        if (name := name_of(text[start:end]))
    ]


def spans_in_bytes(utf8: Bytes) -> NDArray[np.int64]:
    """A line for each stretch that may be a labelled name, with its start and its end."""
    return _find(utf8, _CHARACTER_KINDS, _SHORT_WORDS, _SHORT_WORD_KINDS)


def _character_kind(character: str) -> int:
    if character.isdecimal():
        return _DIGIT
    if "α" <= character <= "ω" or "Α" <= character <= "Ω":
        return _GREEK
    category = unicodedata.category(character)
    if category[0] in "LMN" or character == "\N{SOFT HYPHEN}":
        return _UPPER if category == "Lu" else _LOWER
    if category == "Zs":
        return _SPACE
    return next((kind for kind, marks in _PUNCTUATION.items() if character in marks), _OTHER)


def _short_word_table() -> tuple[NDArray[np.uint64], Bytes]:
    """A hash table of the words of up to eight letters that are of a special kind, each as one number."""
    kinds = dict.fromkeys((word for word in STOP_WORDS if len(word) > 1), _COMMON)
    kinds |= dict.fromkeys(GREEK_LETTERS, _GREEK_NAME) | dict.fromkeys(_NUMERALS, _NUMERAL)
    kinds |= dict.fromkeys((*UNITS, *_COUNTED), _UNIT)
    table, table_kinds = np.zeros(1 << _TABLE_BITS, np.uint64), np.zeros(1 << _TABLE_BITS, np.uint8)
    for word, kind in kinds.items():
        if len(word) <= 8:
            packed = int.from_bytes(word.encode())
            slot = packed * _MIXER % 2**64 >> 64 - _TABLE_BITS
            while table[slot]:
                slot = (slot + 1) % len(table)
            table[slot], table_kinds[slot] = packed, kind
    return table, table_kinds


_CHARACTER_KINDS = np.array([*(_character_kind(chr(code)) for code in range(_CLASSIFIED)), _OTHER], np.uint8)
_SHORT_WORDS, _SHORT_WORD_KINDS = _short_word_table()


@kernel
def _is_name(first: Word, second: Word, third: Word) -> bool:
    """Whether the first two words make a name. The third tells a label from a quantity."""
    _, _, head, head_length, head_letters, _ = first
    _, _, kind, length, _, gap = second
    _, _, following, _, _, next_gap = third
    if gap == _STAR:  # CYP2C19*2
        return (head in (_WORD, _LETTER)) and (kind in (_NUMBER, _CODE)) and length <= 4
    if gap != _SPACE and gap != _HYPHEN:
        return False
    if kind == _WORD:  # T cell, beta blocker
        return (head in (_LETTER, _GREEK_NAME)) and length > 2 and head_letters != ord("a")
    if kind in (_NUMBER, _CODE):
        is_number_next = following in (_NUMBER, _CODE)
        if head not in (_WORD, _LETTER, _GREEK_NAME) or (is_number_next and next_gap == _POINT):
            return False
        if gap == _HYPHEN:  # miR-155, IL-17A
            return length <= 4
        is_quantity = next_gap == _SIGN or (next_gap == _HYPHEN and is_number_next)
        is_quantity |= following == _UNIT and (next_gap in (_SPACE, _HYPHEN))
        is_verb = head_length > 4 and (head_letters & 0xFFFF) in _VERB_ENDINGS  # included 25
        return kind == _NUMBER and length <= 2 and not is_quantity and not is_verb
    if head != _WORD:
        return False
    if kind == _LETTER:  # but not the start of e.g., or of p < 0.05
        return next_gap != _POINT and next_gap != _SIGN
    if kind == _ARTICLE:  # which is no article at the end of a phrase
        return next_gap == _OTHER
    return kind in (_NUMERAL, _GREEK_NAME)


@kernel
def _find(
    text: Bytes, kinds: Bytes, short_words: NDArray[np.uint64], short_kinds: Bytes
) -> NDArray[np.int64]:
    """Adding 0 widens a byte, so that all the numbers of a `Word` are of one type."""
    spans, found = np.empty((len(text) // 2 + 1, 2), np.int64), 0
    first = second = (0, 0, _COMMON, 0, 0, _OTHER)
    at = 0
    while second[3] or at < len(text):
        gap = opening = _OTHER
        gap_length = int(at == 0)  # a text starts as if after a break, as it does among others
        start, length, digits, letters, is_after_stop = at, 0, 0, 0, False
        while at < len(text):
            code, size = text[at] + 0, 1
            if code >= 0x80:
                size = 2 if code < 0xE0 else 3 if code < 0xF0 else 4
                code &= 0x7F >> size
                for more in range(at + 1, at + size):
                    code = code << 6 | text[more] & 0x3F
            character = kinds[min(code, len(kinds) - 1)] + 0
            if character <= _DIGIT:
                if not length:
                    start, opening = at, character
                length, digits = length + 1, digits + (character == _DIGIT)
                letters = letters << 8 | text[at] | 0x20
            elif length:
                break
            elif gap != _SIGN:
                is_after_stop = gap_length == 1 and character == _SPACE and text[at - 1] == ord(".")
                gap = character if character == _SIGN or not gap_length else _OTHER
                gap_length += 1
            at += size

        if is_after_stop and opening == _LOWER and second[2] == _LETTER:
            gap = _POINT  # P. falciparum
        kind = _WORD
        if not length:
            kind, gap = _COMMON, _SIGN if gap == _SIGN else _OTHER
        elif opening == _DIGIT:
            kind = _NUMBER if digits == length else _CODE
        elif length == 1 and opening == _GREEK:
            kind = _GREEK_NAME
        elif length == 1 and (gap == _BOND or (opening == _LOWER and second[2] == _NUMBER and gap == _SPACE)):
            kind = _UNIT  # mg/l, 24 h, and also Crohn's
        elif length == 1 and letters != ord("i"):
            kind = _ARTICLE if text[start] == ord("a") else _LETTER
        elif length <= 8:
            slot = np.int64(np.uint64(letters) * np.uint64(_MIXER) >> np.uint64(64 - _TABLE_BITS))
            while short_words[slot] and short_words[slot] != np.uint64(letters):
                slot = (slot + 1) % len(short_words)
            kind = short_kinds[slot] + 0

        third = (start, at, kind, length, letters, gap)
        if _is_name(first, second, third):
            spans[found] = first[0], second[1]
            found += 1
        first, second = second, third
    return spans[:found]
