"""Searching for a user or an item by name."""

from pathlib import Path
from typing import Literal, cast

import numpy as np
import pandas as pd
import streamlit as st

from cfviz.errors import CfvizError
from cfviz.ratings import Axis, Ratings
from cfviz.titles import distinct_starts
from cfviz.ui import link, outbox
from cfviz.views.base import DataView
from cfviz.views.parameters import Label

type Width = int | Literal["stretch"]

MOST_LISTED = 10_000  # past this a list is slow to send; the others are found by typing
_MOST_IN_A_SELECT_BOX = 100  # Streamlit's renders every option again at each click on the page
_SURE_LETTERS, _MOST_ALIKE = 17, 50
_SCRIPT = Path(__file__).with_name("long_list.js").read_text(encoding="utf-8")
_STYLE = Path(__file__).with_name("long_list.css").read_text(encoding="utf-8")


def choose(label: str, parameter: Label, labeled: bool = True, width: Width = "stretch") -> int:
    """A searchable list of names. Returns the index of the chosen one."""
    chosen = link.value(parameter)
    _show(label, parameter, chosen, labeled, width)
    return chosen


def search(label: str, parameter: Label) -> None:
    """The same list, which is empty again after each choice."""
    _show(label, parameter, None, labeled=False, width="stretch")


def _show(label: str, parameter: Label, chosen: int | None, labeled: bool, width: Width) -> None:
    view = cast(DataView, link.view_with(parameter))
    ratings, axis = view.ratings, parameter.axis(view)
    names = ratings.names(axis)
    name, shown = (None, "") if chosen is None else (names[chosen], _start_of(names, chosen))

    def pick(typed: str) -> None:
        link.change(parameter.to(find(ratings, axis, typed)))

    # A select box would also cut off what tells a name from the others.
    if len(names) <= _MOST_IN_A_SELECT_BOX and shown == (name or ""):
        st.selectbox(
            label, names.tolist(), index=None if chosen is None else 0, placeholder=label,
            label_visibility="visible" if labeled else "collapsed", width=width,
            **link.bound(parameter.name, name, pick),
        )  # fmt: skip
        return

    about = f"{ratings.digest} {axis}"

    def apply(entries: list[dict[str, str]]) -> None:
        latest = link.view_with(parameter)
        if entries[-1]["about"] == about and isinstance(latest, type(view)):
            link.problems().clear()
            pick(entries[-1]["name"])

    listed = listed_names(ratings, axis, [] if chosen is None else [chosen])
    data = {"label": label, "labeled": labeled, "chosen": name, "shown": shown}
    data |= {"about": about, "names": listed, "partial": len(listed) < len(names)}
    key = f"picker-{link.page()}-{parameter.name}"
    outbox.mount(key, apply, data, _SCRIPT, _STYLE, isolate_styles=False, width=width)


def _start_of(names: pd.Index, chosen: int) -> str:
    """The name, in a form that a narrow button tells apart from those that begin alike."""
    alike = names[names.str.startswith(names[chosen][:_SURE_LETTERS])].tolist()[:_MOST_ALIKE]
    return distinct_starts([names[chosen], *alike], _SURE_LETTERS)[0]


def listed_names(ratings: Ratings, axis: Axis, including: list[int]) -> list[str]:
    """Every name, or on large data the most active ones and those asked for."""
    names = ratings.names(axis)
    if len(names) > MOST_LISTED:
        names = names[np.union1d(ratings.most_active(axis, MOST_LISTED), np.array(including, int))]
    return names.tolist()


def find(ratings: Ratings, axis: Axis, typed: str) -> int:
    """The index of a name or a label, or else of the most active name that contains the text."""
    names = ratings.names(axis)
    for known in (names, ratings.labels(axis)):
        if typed in known:
            return known.get_loc(typed)
    matches = np.flatnonzero(names.str.contains(typed, case=False, regex=False))
    if len(matches) == 0:
        raise CfvizError(f'No {axis} has "{typed}" in its name.')
    return int(matches[ratings.counts(axis)[matches].argmax()])
