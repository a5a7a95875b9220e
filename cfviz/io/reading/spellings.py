"""Names that differ only as typing makes them differ: "Chen", "chen" and "Chen."."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cfviz.io.reading.entries import Entries
from cfviz.io.reading.notes import Notes, listing, quote
from cfviz.io.reading.options import Answer, Question, ReadOptions


def settle_spellings(entries: Entries, options: ReadOptions, notes: Notes) -> Entries:
    """Ids are text, so they stay apart with a note. Only what looks like a slip is asked about."""
    rows = entries.rows
    labels_of = {"user": entries.user_labels, "item": entries.item_labels}
    for axis, labels in labels_of.items():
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
            rows = rows.assign(**{axis: places[rows[axis]]})
            labels_of[axis] = labels[kept]
    users, items = labels_of.values()
    return replace(entries, user_labels=users, item_labels=items, rows=rows)
