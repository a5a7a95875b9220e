"""What stands when a user and an item occur together more than once."""

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.events import pair_keys
from cfviz.io.reading.attempt import Attempt
from cfviz.io.reading.options import Answer, Question
from cfviz.words import counted


def settle_repeats(it: Attempt, counts: bool) -> None:
    """Choose the rule that merges repeats, and note it if there are any."""
    rows, given = it.rows, it.options.repeats
    rule = given or ("separate" if it.options.layout == "wide" else "sum" if counts else "latest")
    it.guess(repeats=rule)
    pairs = pd.Index(pair_keys(rows["user"].to_numpy(), rows["item"].to_numpy()))
    if np.diff(np.sort(pairs)).all():
        return
    if rule == "separate":
        raise CfvizError("Only a matrix can keep repeats separate. Use latest, first, mean or sum.")
    repeated, merged = rows[pairs.duplicated(keep=False)], int(pairs.duplicated().sum())
    timed = "time" in rows and bool(repeated["time"].notna().any())
    unsettled = not (given or counts or timed) and merged > max(len(rows) / 3, 5)
    if unsettled and (rows["value"].groupby(pairs).nunique() > 1).any():
        raise Question(
            f"{counted(merged, 'row')} of {len(rows):,} repeat a user and an item, and "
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
    it.notes.append(
        f"Merged {counted(merged, 'repeat')} of a user and an item, so that {outcome}: "
        f"{it.notes.at(repeated['line'])}.{' A split by time still sees each one.' * timed}"
    )
