"""Choosing among the sheets of a workbook, or the files in a zip."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from cfviz.errors import CfvizError
from cfviz.io.reading import limits
from cfviz.io.reading.notes import listing, quote
from cfviz.io.reading.options import Answer, Question, Reading
from cfviz.io.reading.sources import Unpacked
from cfviz.io.reading.table import Table
from cfviz.io.reading.titles import titled_from

TRIED = 12
_RATINGS = re.compile(r"(^|/)(ratings?(\.\w+)*|u\.data|[^/]*\.inter)$", re.IGNORECASE)
_TITLES = re.compile(r"(^|/)((movie|film|item|title|book|product)s?(\.\w+)*|[^/]*\.item)$", re.I)


def read_sheet(contents: Unpacked, wanted: str | None, read: Callable[[Table], Reading]) -> Reading:
    """Read the sheet that is wanted, or is named for ratings, or holds by far the most."""
    names = list(contents.sheets)
    if names == [""]:
        return read(contents.sheets[""]())
    if wanted is not None:
        names = [name for name in names if name.casefold() == wanted.casefold()][:1]
        if not names:
            there = listing(contents.sheets)
            raise CfvizError(f"There is no sheet {quote(wanted)}. There are {there}.")
    names = list(filter(_RATINGS.search, names)) or names
    names = sorted(names, key=lambda name: -contents.sizes.get(name, 0))[:TRIED]
    limits.check(sum(contents.sizes.get(name, 0) for name in names), "bytes")
    outcomes, sizes = {}, {}
    for name in names:
        outcomes[name], size = _attempt(contents.sheets[name], read)
        sizes[name] = size / 10 if _TITLES.search(name) else size
    best = max(names, key=sizes.__getitem__)
    rivals = [name for name in names if sizes[name] > sizes[best] / 2]
    different = {getattr(outcomes[name], "ratings", name) for name in rivals}
    readable = any(isinstance(outcomes[name], Reading | Question) for name in rivals)
    if len(different) > 1 and readable:
        answers = (Answer(name, {"sheet": name}) for name in rivals)
        raise Question("Several tables could hold the ratings. Which one?", *answers)
    if isinstance(outcome := outcomes[best], Reading):
        return _among_others(outcome, contents, best)
    if isinstance(outcome, Question) or len(contents.sheets) == 1:
        raise outcome
    others = listing([name for name in contents.sheets if name != best])
    raise CfvizError(f"In {quote(best)}: {outcome} The sheet option can choose {others} instead.")


def _attempt(
    load: Callable[[], Table], read: Callable[[Table], Reading]
) -> tuple[Reading | CfvizError, float]:
    """How reading a sheet ends, and roughly how many ratings it seems to have."""
    cells = 0
    try:
        table = load()
        cells = int(np.count_nonzero(table.codes))
        reading = read(table)
    except limits.TooLarge as error:
        return error, np.inf
    except CfvizError as error:
        return error, cells / (3 if isinstance(error, Question) else 30)
    ratings = reading.ratings
    return reading, len(ratings) / (1 if min(ratings.n_users, ratings.n_items) > 1 else 10)


def titles_sheet(names: list[str]) -> str | None:
    return next(filter(_TITLES.search, names), None)


def _among_others(reading: Reading, contents: Unpacked, sheet: str) -> Reading:
    """Take titles from the sheet that is named for them, and say what was not read."""
    others = [name for name in contents.sheets if name != sheet]
    ratings, notes, options = reading.ratings, list(reading.notes), reading.options
    if titles := titles_sheet(others):
        others.remove(titles)
        try:
            table = contents.sheets[titles]()
            ratings, options = titled_from(ratings, table), options.filled(encoding=table.encoding)
            notes.append(f"Took the items' titles from {quote(titles)}.")
        except CfvizError as error:
            notes.append(f"Took no titles from {quote(titles)}. {error}")
    if others:
        notes.append(f"Read {quote(sheet)}, and not {listing(others)}.")
    options, sheets = replace(options, sheet=sheet), tuple(contents.sheets)
    return replace(reading, ratings=ratings, notes=tuple(notes), options=options, sheets=sheets)
