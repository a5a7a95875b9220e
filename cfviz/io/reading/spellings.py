"""Names that differ only as typing makes them differ: "Chen", "chen" and "Chen."."""

import numpy as np
import pandas as pd

from cfviz.io.reading.attempt import Attempt
from cfviz.io.reading.notes import listing, quote
from cfviz.io.reading.options import Answer, Question


def settle_spellings(it: Attempt) -> None:
    """Ids are text, so they stay apart with a note. Only what looks like a slip is asked about."""
    rows, options, notes = it.rows, it.options, it.notes
    for axis, labels in it.labels.items():
        plain = labels.str.normalize("NFKC").str.lower().str.rstrip(".")
        if plain.is_unique:
            continue
        uses = np.bincount(rows[axis], minlength=len(labels))
        usual = pd.Series(uses).groupby(plain).transform("idxmax").to_numpy()
        others = np.flatnonzero(usual != np.arange(len(labels)))
        pairs = [f"{quote(labels[n])} and {quote(labels[usual[n]])}" for n in others]
        rare = others[(2 * uses[others] <= uses[usual[others]]) & (uses[others] > 0)]
        slips = rare[~labels[rare].str.contains(r"\d")]
        if options.merge_spellings is None and len(slips) > len(others) / 2:
            slip = slips[0]
            raise Question(
                f"Are {quote(labels[slip])} on {notes.at(rows['line'][rows[axis] == slip])} and "
                f"{quote(labels[usual[slip]])} the same {axis}? The answer holds for all names "
                "that differ only in letter case or a final period.",
                Answer("Yes, merge them", {"merge_spellings": True}),
                Answer("No, keep them apart", {"merge_spellings": False}),
            )
        done = "Merged" if options.merge_spellings else "Kept apart"
        notes.append(f"{done} {axis}s that are spelled nearly alike: {listing(pairs, str)}.")
        if options.merge_spellings:
            kept, places = np.unique(usual, return_inverse=True)
            rows[axis], it.labels[axis] = places[rows[axis]], labels[kept]
