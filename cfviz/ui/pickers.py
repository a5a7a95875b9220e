"""Searching for a user or an item by name."""

from typing import Any, cast

import numpy as np
import pandas as pd
import streamlit as st

from cfviz.errors import CfvizError
from cfviz.ratings import Axis, Ratings
from cfviz.titles import distinct_starts
from cfviz.ui import link
from cfviz.ui.text import md
from cfviz.views.base import DataView
from cfviz.views.parameters import Label

MOST_LISTED = 10_000  # past this a list is slow to send; the others are found by typing
_MOST_IN_VIEW = 2_000  # a longer list slows every click in the browser, so it waits in a popover
_SURE_LETTERS, _MOST_ALIKE = 17, 50


def choose(label: str, parameter: Label, in_popover: bool = False, **style: Any) -> int:
    """A searchable list of names. Returns the index of the chosen one."""
    view, chosen = cast(DataView, link.view_with(parameter)), link.value(parameter)
    name, ratings, axis = parameter.name, view.ratings, parameter.axis(view)

    def typed_in(typed: str) -> None:
        try:
            link.change(parameter.to(find(ratings, axis, typed)))
        except CfvizError as refusal:
            st.toast(md(refusal))

    names, listed = ratings.names(axis), listed_names(ratings, axis, [chosen])
    partial = len(listed) < len(names)
    arguments = link.bound(name, names[chosen], typed_in)
    shown = _start_of(names, chosen)  # a select box would cut off what tells it from the others
    if in_popover or (len(listed) <= _MOST_IN_VIEW and shown == names[chosen]):
        st.selectbox(label, listed, accept_new_options=partial, **arguments, **style)
        return chosen
    with st.container(key=f"picker-{name}", gap=None, width=style.get("width", "stretch")):
        if style.get("label_visibility") != "collapsed":
            st.markdown(f":small[{label}]")
        # A new choice makes a new popover, which starts closed.
        with st.popover(md(shown), width="stretch", wrap=False, key=f"{name}-{chosen}"):
            st.selectbox(label, listed, accept_new_options=partial, width=420, **arguments)
    return chosen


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
