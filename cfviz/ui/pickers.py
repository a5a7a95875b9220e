"""Searching for a user or an item by name."""

from typing import Any

import numpy as np
import streamlit as st

from cfviz.errors import CfvizError
from cfviz.ratings import Axis, Ratings
from cfviz.ui import link
from cfviz.ui.text import md

MOST_LISTED = 10_000  # past this a list is slow to send; the others are found by typing
_MOST_IN_VIEW = 2_000  # a longer list slows every click in the browser, so it waits in a popover


def linked_index(name: str, ratings: Ratings, axis: Axis, default: int) -> int:
    """The index of the label that a link parameter holds."""
    return link.parsed(name, lambda label: ratings.index(axis, label), int(default))


def pick(
    label: str,
    name: str,
    ratings: Ratings,
    axis: Axis,
    default: int,
    clears: tuple[str, ...] = (),
    in_popover: bool = False,
    **style: Any,
) -> int:
    """A searchable list of names. The link holds the label, and the index is returned.

    A new choice removes the parameters in `clears`.
    """
    chosen, names = linked_index(name, ratings, axis, default), ratings.names(axis)

    def save(typed: str) -> None:
        try:
            link.put(
                **dict.fromkeys(clears) | {name: ratings.labels(axis)[find(ratings, axis, typed)]}
            )
        except CfvizError as refusal:
            st.toast(md(refusal))

    listed = listed_names(ratings, axis, [chosen])
    partial = len(listed) < len(names)
    arguments = link.bound(name, names[chosen], save)
    if len(listed) <= _MOST_IN_VIEW or in_popover:
        st.selectbox(label, listed, accept_new_options=partial, **arguments, **style)
        return chosen
    with st.container(key=f"picker-{name}", gap=None, width=style.get("width", "stretch")):
        if style.get("label_visibility") != "collapsed":
            st.markdown(f":small[{label}]")
        # A new choice makes a new popover, which starts closed.
        with st.popover(md(names[chosen]), width="stretch", wrap=False, key=f"{name}-{chosen}"):
            st.selectbox(label, listed, accept_new_options=partial, width=420, **arguments)
    return chosen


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
