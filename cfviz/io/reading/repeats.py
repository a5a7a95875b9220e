"""What stands when a user and an item occur together more than once."""

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.events import pair_keys
from cfviz.io.reading.notes import Notes
from cfviz.io.reading.options import Answer, Question, ReadOptions
from cfviz.words import counted


def settle_repeats(
    rows: pd.DataFrame, counts: bool, options: ReadOptions, notes: Notes
) -> ReadOptions:
    """The options with the rule that merges repeats, which is noted if there are any."""
    usual = "separate" if options.layout == "wide" else "sum" if counts else "latest"
    rule = options.repeats or usual
    pairs = pair_keys(rows["user"].to_numpy(), rows["item"].to_numpy())
    if np.diff(np.sort(pairs)).all():
        return options.filled(repeats=rule)
    if rule == "separate":
        raise CfvizError("Only a matrix can keep repeats separate. Use latest, first, mean or sum.")

    rows = rows.assign(pair=pairs).reset_index(drop=True)
    repeated = rows[rows["pair"].duplicated(keep=False)]
    timed = "time" in rows and bool(repeated["time"].notna().any())
    merged = repeated["pair"].duplicated()
    values = repeated.groupby("pair", sort=False)["value"]
    unsettled = options.repeats is None and not counts and not timed
    if unsettled and merged.sum() > max(len(rows) / 3, 5) and (values.nunique() > 1).any():
        raise Question(
            f"{counted(merged.sum(), 'row')} of {len(rows):,} repeat a user and an item, and "
            "there are no times to say which rating is the latest. Which should stand?",
            Answer("The last in the file", {"repeats": "latest"}),
            Answer("The first in the file", {"repeats": "first"}),
            Answer("Their mean", {"repeats": "mean"}),
            Answer("Their sum: they are counts", {"repeats": "sum", "kind": "implicit"}),
        )
    outcome = {
        "latest": "the latest by time stands" if timed else "the last in the file stands",
        "first": "the earliest by time stands" if timed else "the first in the file stands",
        "mean": "their mean stands",
        "sum": "they add up",
    }[rule]
    notes.append(
        f"Merged {counted(merged.sum(), 'repeat')} of a user and an item, so that {outcome}: "
        f"{notes.at(repeated['line'])}.{' A split by time still sees each one.' * timed}"
    )
    return options.filled(repeats=rule)
