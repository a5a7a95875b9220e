"""What the text of a cell is: blank, a mark for "unrated", a number, a date or a word."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cfviz.errors import CfvizError
from cfviz.io.reading.notes import quote

SPACE = " \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff"  # trimmed from each cell
BLANK, UNRATED, NUMBER, DATE, WORD = range(5)

_PLAIN = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$"
_DIGITS = r"[-+−–]?\p{Nd}+([.,．'’\pZ]\p{Nd}+)*([eE][+-]?\d\d?)?"
OUT_OF = r"(?:/|out of|of) ?(?P<top>4|5|10|20|100)"
_UNIT = rf"\pZ*(stars?|(st|nd|rd|th)( choice)?|points?|pts|%|[★⭐*]|{OUT_OF}( stars)?)"
_LETTER = r"[a-z\x{C0}-\x{1FFF}\x{3040}-\x{D7FF}]"  # \pL takes milliseconds to compile
# As people write ratings: 3,5  1,200  4 stars  4/5  5 - Loved it  Good (4)  ★★★½
_LABELED = rf"-?\d\d? ?[-–=:(] ?{_LETTER}\D*|{_LETTER}\D* \(-?\d\d?\)"
_WRITTEN = rf"^({_DIGITS}({_UNIT})?|{_LABELED}|[★⭐][★⭐☆\x{{FE0F}} ]*½?)$"
_UNRATED = (
    r"^([-–—_.?/*x×]+|n[./]?a\.?|nan|<na>|nat|null|none|nil|\\n|#n/a|missing|unknown|skip(ped)?"
    r"|un(rated|seen|watched|read)|no (rating|opinion|answer|idea)|(i )?(not|never"
    r"|(have|has|did|do) ?(n['’]?t|not)) (yet )?"
    r"(seen?|rated?|watch|read|heard|know|tr[iy]|appl).*"
    r"|-?\d\d? ?[-–=:(] ?(n/a|(i )?(not|never|have ?(n['’]?t|not)) (seen|watched|read)( it)?)\)?)$"
)
MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = (
    rf"^(\d{{1,4}}[-/.] ?\d\d?[-/.] ?\d{{2,4}}\b|\d{{4}}[-/.年]\d\d?[-/.月]\d"
    rf"|([a-z]{{3,9}},? )?(\d\d?[a-z.]{{0,2}}[- ]{MONTH},?[- ]\d\d"
    rf"|{MONTH} \d\d?[a-z]{{0,2}},? \d\d))"
)
_YES = r"^(true|yes|oui|ja|sí|sim|да|是|y|t|x|liked?|up|[✓✔✅👍]\x{FE0F}?)$"
_NO = r"^(false|no|non|nein|não|нет|否|n|f|[✗✘❌])$"
_FORMULA_GUARD = re.compile(r"^'(?='*[=+\-@\t\r])")


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    if not len(texts):  # compiling a pattern can take milliseconds
        return np.zeros(0, dtype=bool)
    found = pc.match_substring_regex(texts, pattern, ignore_case=True)
    return found.to_numpy(zero_copy_only=False)


def classify(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The type of each text, and its number or NaN."""
    types = np.full(len(texts), WORD, dtype=np.int8)
    numbers = np.full(len(texts), np.nan)
    core = pc.ascii_trim(texts, "0123456789")  # several times as fast as the pattern
    plain = np.array(pc.and_(pc.is_in(core, pa.array(["", "."])), pc.not_equal(core, texts)))
    plain[~plain] = matches(texts.filter(~plain), _PLAIN)
    numbers[plain] = texts.filter(plain).cast(pa.float64()).to_numpy()
    rest = np.flatnonzero(~plain)
    for kind, pattern in ((DATE, _DATE), (UNRATED, _UNRATED), (BLANK, "^$")):
        found = matches(texts.take(rest), pattern)
        types[rest[found]], rest = kind, rest[~found]
    written = rest[matches(texts.take(rest), _WRITTEN)]
    numbers[written] = [written_number(text) for text in texts.take(written).to_pylist()]
    numbers[np.abs(numbers) > 1e100] = np.nan  # their squares must stay finite
    types[~np.isnan(numbers)] = NUMBER
    return types, numbers


def read_cell(text: str, counts: bool = False) -> float | None:
    """A typed or pasted cell, read as in a file: its number, or None if it says "unrated".

    >>> [read_cell(text) for text in ("3,5", " ★★½", "n/a", "")], read_cell("1,200", counts=True)
    ([3.5, 2.5, None, None], 1200.0)
    """
    text = text.strip(SPACE)
    (kind,), (number,) = classify(pa.array([text], pa.large_string()))
    if kind >= DATE:
        raise CfvizError(f"{quote(text)} is not a number.")
    if counts and re.fullmatch(r"[1-9]\d?\d?,\d\d\d", text):
        return float(text.replace(",", ""))
    return float(number) if kind == NUMBER else None


def written_number(text: str) -> float:
    """The number in a rating or count as people write it. A lone comma is a decimal mark.

    >>> [written_number(t) for t in ("3,5", "1,234,567", "1.234,5", "4/5", "5 - Great", "★★½")]
    [3.5, 1234567.0, 1234.5, 4.0, 5.0, 2.5]
    """
    if text[0] in "★⭐":
        return text.count(text[0]) + text.count("½") / 2
    text = re.sub("[−–]", "-", unicodedata.normalize("NFKC", text))
    digits = re.findall(r"[-+]?\d+(?:[.,'’ ]\d+)*(?:[eE][-+]?\d+)?", text)[0]
    if grouped := re.fullmatch(r"([-+]?\d{1,3}([.,'’ ])\d{3}(?:\2\d{3})*)([.,]\d+)?", digits):
        whole, mark, fraction = grouped.groups("")
        if fraction or mark not in ".," or whole.count(mark) > 1:
            digits = whole.replace(mark, "") + fraction
    try:
        return float(digits.replace(",", "."))
    except ValueError:
        return np.nan


def yes_or_no(texts: pa.Array) -> np.ndarray:
    """1 for a tick, a yes or a TRUE, 0 for their opposites, and NaN for the rest."""
    return np.select([matches(texts, _YES), matches(texts, _NO)], [1.0, 0.0], np.nan)


def as_labels(texts: Sequence[str], literal: bool = False) -> list[str]:
    """Ids as they are meant: one spelling of each accent and space, and 7 for pandas' 7.0."""
    if not literal:
        texts = [unicodedata.normalize("NFC", text).replace("\xa0", " ") for text in texts]
        if all(re.fullmatch(r"\d+\.0|", text) for text in texts):
            texts = [text.removesuffix(".0") for text in texts]
    return [_FORMULA_GUARD.sub("", text) if text[:1] == "'" else text for text in texts]


def numbered_apart(names: Sequence[str]) -> list[str]:
    """No two alike: the second Chen becomes "Chen (2)"."""
    taken, distinct = set(names), []
    last_number: dict[str, int] = {}
    for name in names:
        candidate = name
        while name in last_number and candidate in taken:
            last_number[name] += 1
            candidate = f"{name} ({last_number[name]})"
        last_number.setdefault(name, 1)
        taken.add(candidate)
        distinct.append(candidate)
    return distinct


def text_of(value: Any) -> str:
    """A typed cell as a spreadsheet shows it."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) is True else str(value)
