"""What the link asks the Similarity page to show, and the row of controls that changes it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.models.knn import KNNSettings
from cfviz.ratings import Axis, Ratings
from cfviz.similarity import MEASURES, Similarity, parts
from cfviz.similarity.pair import Pair
from cfviz.similarity.similarity import Table
from cfviz.ui import link, neighborhood, pickers, waiting
from cfviz.ui.sheet import Action
from cfviz.ui.text import md
from cfviz.walkthrough import bars
from cfviz.walkthrough.wording import spoken

BETA = KNNSettings.describe()["beta"]
WHOLE = 30  # a matrix up to this size is shown whole
_USUAL, _MOST = 20, 100  # in a part
_OF_ONE_AXIS = ("a", "b", "around", "picked")
_PARTS = {"active": "Most active", "around": "A neighborhood", "picked": "Hand-picked"}


@waiting.with_spinner("Preparing the ratings")
@cache.shared
def _similarity(ratings: Ratings, axis: Axis, measure: str) -> Similarity:
    return Similarity(ratings, axis, measure)


@waiting.with_spinner("Measuring similarity")
@cache.shared
def _table(ratings: Ratings, axis: Axis, measure: str, beta: float, part: tuple[int, ...]) -> Table:
    return _similarity(ratings, axis, measure).discounted(beta).table(part, part)


@dataclass(frozen=True)
class Scene:
    ratings: Ratings
    axis: Axis
    measure: str
    beta: float
    a: int
    b: int
    part: tuple[int, ...]  # those in the heatmap, in its order; the pair is always among them
    about_part: str

    @property
    def names(self) -> list[str]:
        return self.ratings.names(self.axis)[list(self.part)].tolist()

    @property
    def has_gaps(self) -> bool:
        return bool(np.isnan(self.table().similarity).any())

    def similarity(self, measure: str | None = None) -> Similarity:
        return _similarity(self.ratings, self.axis, measure or self.measure).discounted(self.beta)

    def table(self) -> Table:
        return _table(self.ratings, self.axis, self.measure, self.beta, self.part)

    def pair(self) -> Pair:
        return Pair.of(self.similarity(), self.a, self.b)

    def with_some_discount(self) -> Scene:
        """Under the link's β, or else under one that makes a difference to this part."""
        overlaps = self.table().overlap[np.triu_indices(len(self.part), 1)]
        return replace(self, beta=linked_beta(parts.telling_beta(overlaps)))

    def act(self, action: Action) -> None:
        match action.verb, action.indices:
            case "measure", [place]:
                link.put(measure=list(MEASURES)[place])
            case "pair", [index]:
                link.put(b=self.ratings.labels(self.axis)[index])
            case "unfold", []:
                link.put(unfold=True)

    def open_cell(self, cell: int) -> None:
        labels, (row, column) = self.ratings.labels(self.axis), divmod(cell, len(self.part))
        if link.get("part") == "around" and not link.get("around"):
            link.put(around=labels[self.a])  # or the neighborhood would follow the click
        link.put(a=labels[self.part[row]], b=labels[self.part[column]], unfold=None)


def lines(folded: int) -> int:
    return bars.UNFOLDED if link.flag("unfold") else folded


def linked_beta(default: float = 0.0) -> float:
    return link.parsed("beta", lambda text: BETA.parse("β", text), default)


def controls(ratings: Ratings, row: DeltaGenerator) -> Scene:
    if len(ratings) == 0:
        raise CfvizError("There are no ratings to compare yet. Type some in on the Data page.")
    axes: tuple[Axis, Axis] = ("user", "item")
    axis = link.parsed("axis", link.one_of(axes), axes[0])
    measure = link.parsed("measure", link.one_of(MEASURES), parts.textbook_measure(ratings))
    beta, (a, b) = linked_beta(), _opening_pair(ratings, axis)

    def set_axis(new: Axis) -> None:
        link.put(axis=new, **dict.fromkeys(_OF_ONE_AXIS))

    with row:
        neighborhood.axis_buttons("Compare", axis, set_axis)
        neighborhood.measure_box("Measure", measure, lambda new: link.put(measure=new), width=220)
        a = pickers.pick(axis.title(), "a", ratings, axis, a)
        b = pickers.pick(f"Other {axis}", "b", ratings, axis, b)
        orders = {"given": "As given", "clustered": "Clustered"}
        small = len(ratings.labels(axis)) <= 10
        order = link.choice("Order", "order", orders, "given" if small else "clustered", width=135)
        part, about = _part(_similarity(ratings, axis, measure).discounted(beta), a)

    if added := [one for one in dict.fromkeys((a, b)) if one not in part]:
        part, about = [*part, *added], f"{about}, and the open pair"
    if order == "clustered":
        places = parts.clustered(_table(ratings, axis, measure, beta, tuple(part)).similarity)
        part = [part[place] for place in places]
    return Scene(ratings, axis, measure, beta, a, b, tuple(part), about)


@cache.shared
def _opening_pair(ratings: Ratings, axis: Axis) -> tuple[int, int]:
    """By the textbook measure, so that the pair stays when another measure is chosen."""
    among = tuple(np.sort(ratings.most_active(axis, _USUAL)).tolist())
    a, b = parts.instructive_pair(_table(ratings, axis, parts.textbook_measure(ratings), 0, among))
    return among[a], among[b]


def _part(similarity: Similarity, a: int) -> tuple[list[int], str]:
    """Those to show, and which they are in words; no words if they are everyone."""
    ratings, axis = similarity.ratings, similarity.axis
    everyone = len(ratings.labels(axis))
    if everyone <= 10:
        return list(range(everyone)), ""
    with st.popover("Part"):
        kind = link.buttons("Show", "part", _PARTS)
        if kind == "picked":
            part = _hand_picked(ratings, axis)
            return part, f"{len(part)} hand-picked of {everyone:,} {axis}s"
        usual = everyone if everyone <= WHOLE else _USUAL
        size = link.number("How many", "size", usual, 2, min(everyone, _MOST))
        if kind == "around":
            center = pickers.pick("Around", "around", ratings, axis, a, in_popover=True)
            part = parts.neighborhood(similarity, center, size).tolist()
            name = spoken(ratings, axis, center)
            return part, f"{name} and the {len(part) - 1} nearest of {everyone:,} {axis}s"
    if size == everyone:
        return list(range(everyone)), ""
    about = f"the {size} most {'active' if axis == 'user' else 'popular'} of {everyone:,} {axis}s"
    return np.sort(ratings.most_active(axis, size)).tolist(), about


def _hand_picked(ratings: Ratings, axis: Axis) -> list[int]:
    picked = []
    if link.get_all("picked") != [""]:  # which is a list that was emptied
        picked = link.parsed_all("picked", lambda label: ratings.index(axis, label))[:_MOST]
        picked = picked or ratings.most_active(axis, 5).tolist()

    def save(typed: list[str]) -> None:
        try:
            found = [pickers.find(ratings, axis, name) for name in typed]
            link.put(picked=ratings.labels(axis)[found].tolist() or "")
        except CfvizError as refusal:
            st.toast(md(refusal))

    listed = pickers.listed_names(ratings, axis, picked)
    st.multiselect(
        f"{axis.title()}s",
        listed,
        max_selections=_MOST,
        accept_new_options=len(listed) < len(ratings.labels(axis)),
        **link.bound("picked", ratings.names(axis)[picked].tolist(), save),
    )
    return picked
