"""The Similarity page: a measure, a part of its matrix, and the pair that is open."""

from functools import cached_property

import numpy as np

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.ratings import Axis, Ratings
from cfviz.similarity import MEASURES, Similarity, parts
from cfviz.similarity.pair import Pair
from cfviz.similarity.similarity import SimilarityTable
from cfviz.views.base import DataView
from cfviz.views.parameters import Choice, Flag, Label, Many, Number, Text
from cfviz.walkthrough.wording import spoken

FEW = 10  # users or items, of which no part need be chosen
MOST_SHOWN = 100
_WHOLE, _USUAL = 30, 20  # a matrix up to the first size is shown whole, and else the second


@cache.shared
def _similarity(ratings: Ratings, axis: Axis, measure: str) -> Similarity:
    if len(ratings) == 0:
        raise CfvizError("There are no ratings to compare yet. Type some in on the Data page.")
    return Similarity(ratings, axis, measure)


@cache.shared
def _table(
    ratings: Ratings, axis: Axis, measure: str, beta: float, part: tuple[int, ...]
) -> SimilarityTable:
    return _similarity(ratings, axis, measure).discounted(beta).table(part, part)


@cache.shared
def _opening_pair(ratings: Ratings, axis: Axis) -> tuple[int, int]:
    """By the textbook measure, so that the pair stays when another measure is chosen."""
    among = tuple(np.sort(ratings.most_active(axis, _USUAL)).tolist())
    a, b = parts.instructive_pair(_table(ratings, axis, parts.textbook_measure(ratings), 0, among))
    return among[a], among[b]


def _opposite(view: SimilarityView) -> str:
    if view.ratings.implicit and view.measure != "jaccard":
        return "jaccard"
    return "cosine" if MEASURES[view.measure].signed else "pearson"


def _usual_beta(view: SimilarityView) -> float:
    """Small overlaps opens on one that makes a difference. Tabs with no control for it have 0."""
    if view.tab == "discount":
        overlaps = view.table(beta=0).overlap
        return parts.telling_beta(overlaps[np.triu_indices(len(overlaps), 1)])
    return parts.usual_beta(view.ratings) if view.tab == "neighbors" else 0.0


class SimilarityView(DataView):
    """
    >>> from cfviz import load_example
    >>> view = SimilarityView(load_example("harsh-rater"), given={"a": ("User3",), "b": ("User1",)})
    >>> view.pair.overlap, round(view.pair.similarity, 3)
    (4, 0.894)
    """

    page = "similarity"

    tab = Choice(("matrix", "measures", "discount", "neighbors"))
    axis = Choice[Axis](("user", "item"))
    measure = Choice[str](MEASURES, lambda view: parts.textbook_measure(view.ratings))
    against = Choice[str](MEASURES, _opposite, when=lambda view: view.tab == "measures")
    beta = Number(_usual_beta, 0.0, 100_000.0, when=lambda v: v.tab in ("discount", "neighbors"))
    a = Label(lambda v: v.axis, lambda v: _opening_pair(v.ratings, v.axis)[0], resets_with=[axis])
    b = Label(lambda v: v.axis, lambda v: _opening_pair(v.ratings, v.axis)[1], resets_with=[axis])
    detail = Choice(
        ("formula", "scatter", "measures"), when=lambda view: view.tab in ("matrix", "neighbors")
    )
    says = Text(when=lambda view: view.detail == "measures", resets_with=[a, b], fleeting=True)
    unfold = Flag(resets_with=[tab, axis, a])
    find = Text(when=lambda v: v.tab == "neighbors", resets_with=[tab, axis], fleeting=True)

    order = Choice(("given", "clustered"), lambda v: "given" if v.everyone <= FEW else "clustered")
    part = Choice(("active", "around", "picked"), when=lambda view: view.everyone > FEW)
    size = Number(
        lambda view: view.everyone if view.everyone <= _WHOLE else _USUAL,
        2,
        lambda view: min(view.everyone, MOST_SHOWN),
        when=lambda view: view.everyone > FEW and view.part != "picked",
    )
    around = Label(
        lambda v: v.axis, lambda v: v.a, when=lambda v: v.part == "around", resets_with=[axis]
    )
    picked = Many(
        Label(lambda view: view.axis),
        lambda view: view.ratings.most_active(view.axis, 5).tolist(),
        when=lambda view: view.part == "picked",
        resets_with=[axis],
    )

    @property
    def everyone(self) -> int:
        return len(self.ratings.labels(self.axis))

    def similarity(self, measure: str | None = None, beta: float | None = None) -> Similarity:
        plain = _similarity(self.ratings, self.axis, measure or self.measure)
        return plain.discounted(self.beta if beta is None else beta)

    @cached_property
    def pair(self) -> Pair:
        return Pair.of(self.similarity(), self.a, self.b)

    def table(self, measure: str | None = None, beta: float | None = None) -> SimilarityTable:
        """The similarities among those who are shown."""
        beta = self.beta if beta is None else beta
        return _table(self.ratings, self.axis, measure or self.measure, beta, self.shown)

    @cached_property
    def shown(self) -> tuple[int, ...]:
        """Those in the heatmap, in its order. The pair is always among them."""
        part = tuple(dict.fromkeys([*self._part, self.a, self.b]))
        if self.order == "given":
            return part
        places = parts.clustered(_table(self.ratings, self.axis, self.measure, 0, part).similarity)
        return tuple(part[place] for place in places)

    @cached_property
    def _part(self) -> list[int]:
        if self.part == "picked":
            return list(self.picked[:MOST_SHOWN])
        if self.part == "around":
            sound = self.similarity(beta=parts.usual_beta(self.ratings))
            return parts.neighborhood(sound, self.around, self.size).tolist()
        return np.sort(self.ratings.most_active(self.axis, self.size)).tolist()

    @property
    def about_part(self) -> str:
        """Who is shown, in words; no words if it is everyone."""
        count, everyone = len(self._part), f"of {self.everyone:,} {self.axis}s"
        if self.part == "picked":
            about = f"{count} hand-picked {everyone}"
        elif self.part == "around":
            beta = parts.usual_beta(self.ratings)
            about = f"{spoken(self.ratings, self.axis, self.around)} and the {count - 1} nearest "
            about += f"{everyone}, chosen with β = {beta:g}" if beta else everyone
        elif count < self.everyone:
            about = f"the {count} most {'active' if self.axis == 'user' else 'popular'} {everyone}"
        else:
            return ""
        return about if len(self.shown) == count else f"{about}, and the open pair"
