"""Ratings in words, such as "rotten" and "fresh", and the order that they seem to have."""

import re

import numpy as np

from cfviz.errors import CfvizError
from cfviz.io.reading.cells import DATE, NUMBER, yes_or_no
from cfviz.io.reading.headings import words
from cfviz.io.reading.notes import listing
from cfviz.io.reading.options import LAYOUTS, Answer, Question
from cfviz.io.reading.table import Column, Table

MOST_LEVELS = 15
_STEMS = {  # the first that fits a word gives the level
    0: "ok$|okay|average|neutral|neither|maybe|meh$|mixed|undecided|medium|sometimes|mittel"
    "|还行|一般",
    -2: "terribl|awful|horri|hate|worst|never|dreadful|ungenug|很差",
    -1: "bad$|poor|rotten|dislik|negativ|disagree|dissatis|unsatis|unlikely|unhappy|boring|low$"
    "|rarely|down$|schlecht|mal[oa]?$|mauvais|mangelhaft|плох|较?差|不喜欢",
    -0.2: "fair$|ausreichend",
    0.4: "fine$|decent|befriedigend",
    1: "good|fresh|like|positiv|agree|satisf|happy|recommend|interested|high$|often|up$|gut$"
    "|buen|bon$|хорош|好|推荐|喜欢",
    2: "great|love|always|favou?rite",
    3: "excel|amazing|outstanding|awesome|superb|perfect|masterpiece|best$|отличн|力荐",
}
_DEGREES = {
    1.5: "very|double|strongly|really|extremely|highly|all|sehr|muy|tres",
    0.5: "somewhat|slightly",
}


def level(text: str) -> float | None:
    """How good a verdict is, from about -3 to 3.

    >>> [level(t) for t in ("Strongly disagree", "didn't like it", "Very good", "B+", "Heat")]
    [-1.5, -1.0, 1.5, 1.3, None]
    """
    if re.fullmatch("[A-F][+-]?", text):
        return ord("C") - ord(text[0]) + {"+": 0.3, "-": -0.3}.get(text[1:], 0)
    said = words(text)
    found = (n for n, stems in _STEMS.items() if any(re.match(stems, word) for word in said))
    if len(said) > 6 or (base := next(found, None)) is None:
        return {"s": 3.0, "yes": 1.0, "no": -1.0, "👍": 1.0, "👎": -1.0}.get(text.casefold())
    degree = next((n for n, marks in _DEGREES.items() if {*said} & {*marks.split("|")}), 1.0)
    return base * degree * (-1 if {*said} & {"not", "t", "nicht", "no", "не"} else 1)


def holds_verdicts(column: Column) -> bool:
    """A few words that are mostly known as verdicts."""
    if column.numeric or len(column.distinct) > MOST_LEVELS:
        return False
    table, codes = column.table, column.distinct
    said = table.text(codes[table.types[codes] >= DATE])
    return sum(level(text) is not None for text in said) > 0.6 * len(said)


def in_words(
    table: Table, codes: np.ndarray, uses: np.ndarray, order: tuple[str, ...] | None
) -> np.ndarray:
    """The number for each of these distinct cells. If words are ratings, ask for their order."""
    types = table.types[codes]
    numbers = table.numbers[codes] if NUMBER in types else yes_or_no(table.texts.take(codes))
    wordy = np.isnan(numbers) & (types >= DATE)
    if order:
        return _placed(table.text(codes), wordy, order)
    if order is not None or not wordy.any():
        return numbers
    # One word may mean "unrated". Verdicts, and words that outnumber the numbers, are ratings.
    said = table.text(codes[wordy][: MOST_LEVELS + 1])
    outnumbered = len(said) > 2 and uses[wordy].sum() > uses[~np.isnan(numbers)].sum()
    prevail, filled = outnumbered or np.isnan(numbers).all(), types >= NUMBER
    verdicts = sum(level(text) is not None for text in said) > (NUMBER in types)
    if filled.sum() <= MOST_LEVELS and (prevail or verdicts):
        raise _order_question(table, codes[filled], uses[filled])
    if prevail:
        raise CfvizError(f"Ratings must be numbers or a few words, but there are {listing(said)}.")
    return numbers


def _order_question(table: Table, codes: np.ndarray, uses: np.ndarray) -> Question:
    """Numbers among the words, as in "Poor, 2, 3, Good", stand between the bad and the good."""
    counts: dict[str, int] = {}
    cells = zip(table.text(codes), np.nan_to_num(table.numbers[codes]), uses.tolist(), strict=True)
    for text, _, count in sorted(cells, key=lambda cell: (level(cell[0]) or 0, cell[1], cell[0])):
        word = next((known for known in counts if known.casefold() == text.casefold()), text)
        counts[word] = counts.get(word, 0) + count
    order = tuple(counts)
    layouts = () if any(map(level, order)) else ("lists", "baskets")
    unknown = [word for word in order if level(word) is None and not word[0].isdigit()]
    warning = f" The places of {listing(unknown)} are a guess: you can give any order (--order)."
    return Question(
        f"The ratings are words: {listing(order)}. In which order do they run, from worst to best?"
        f"{warning * (len(order) > 2 and bool(unknown))}",
        *(Answer(" < ".join(way), {"order": way}) for way in dict.fromkeys([order, order[::-1]])),
        Answer("They are no ratings: leave the words out", {"order": ()}),
        *(Answer(f"Each row is {LAYOUTS[one].lower()}", {"layout": one}) for one in layouts),
        counts=counts,
    )


def _placed(texts: list[str], wordy: np.ndarray, order: tuple[str, ...]) -> np.ndarray:
    """Each text's place in the order, from 1. A scale may have a word that nobody chose."""
    places = {word.strip().casefold(): place for place, word in enumerate(order, 1)}
    numbers = np.array([places.get(text.casefold(), np.nan) for text in texts], dtype=float)
    unused = sorted(places.keys() - {text.casefold() for text in texts})
    if len(places) < len(order):
        raise CfvizError(f"The order {listing(order)} has a word twice.")
    if unused and (np.isnan(numbers[wordy]).any() or np.isnan(numbers).all()):
        raise CfvizError(f"The order has {listing(unused)}, but the file has {listing(texts)}.")
    return numbers
