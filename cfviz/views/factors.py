"""The Factors page: one factor model, seen in one of six ways."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import cast

from cfviz import cache
from cfviz.factorization import training
from cfviz.factorization.classical import FILLS, MOST_RANKS
from cfviz.factorization.corner import Corner
from cfviz.factorization.opening import opening, overfitting, with_those_it_has
from cfviz.models import Explanation, FactorModel, Spec
from cfviz.models.base import OnEpoch
from cfviz.models.settings import write
from cfviz.views.base import Change, DataView, Link
from cfviz.views.parameters import Choice, Flag, Label, Many, Number, Text
from cfviz.views.specs import SpecOf

TABS = "matrices", "learning", "update", "map", "ends", "classical"
_UNSPOKEN = "family", "overfit", "carried"

_watch, _corner = cache.shared(training.watch), cache.shared(Corner.of)


def _on(*tabs: str) -> Callable[[FactorsView], bool]:
    return lambda view: view.tab in tabs


def _first_item(view: FactorsView) -> int:
    return int(view.ratings.popular_items[0]) if view.tab == "map" else view.first_cell[1]


class FactorsView(DataView):
    page = "factors"

    tab = Choice(TABS)
    # These three make the default of `model`, which so follows a change of data or of family.
    family = Choice[str](
        lambda view: FactorsView.model.titles, lambda v: "als" if v.ratings.implicit else "svd"
    )
    overfit = Flag()
    carried = Many(Text(), resets_with=[overfit])  # typed for another family, as name=value
    model: SpecOf = SpecOf(
        lambda view: with_those_it_has(view.untouched(view.family), view.carried_settings),
        allows=lambda model: model.has_factors,
        resets_with=[family, overfit],
        pinned=True,
    )
    seed = Number(0, 0, 2**32 - 1)
    user = Label("user", lambda view: view.first_cell[0], when=_on("matrices", "update"))
    item = Label("item", _first_item, when=_on("matrices", "update", "map"))
    other = Label("item", when=_on("update"))
    epoch = Number(0, 1, 10_000, when=_on("update"))  # by default an early one
    users = Flag(lambda view: view.ratings.n_users <= 30, when=_on("map"))
    start = Number(0, 0, 1000, name="from", when=_on("ends"), resets_with=[family, model])
    rank = Number(2, 1, MOST_RANKS, when=_on("classical"))
    fill = Choice(
        FILLS, lambda view: "zero" if view.ratings.implicit else "item", when=_on("classical")
    )

    @property
    def tabs(self) -> list[str]:
        """Those that the model has something to show on."""
        model = cast(FactorModel, self.model.build())
        lacking = {"learning": not model.trains_in_epochs, "update": not model.update_rule}
        return [tab for tab in TABS if not lacking.get(tab)]

    @property
    def link(self) -> Link:
        """It spells the model out, which leaves the makings of its default nothing to say."""
        link = super().link
        return replace(link, pairs=tuple(pair for pair in link.pairs if pair[0] not in _UNSPOKEN))

    def untouched(self, family: str) -> Spec:
        """A model's spec on this page before anything is typed."""
        return (self.overfit and overfitting(family, self.ratings)) or opening(family, self.ratings)

    @property
    def carried_settings(self) -> dict[str, str]:
        return dict(text.partition("=")[::2] for text in self.carried)

    def switch_to(self, family: str) -> list[Change]:
        """Typed settings go along, and wait if a model on the way has no place for them."""
        spec, usual = self.model, self.untouched(self.model.model.name)
        waiting = {
            name: value
            for name, value in self.carried_settings.items()
            if with_those_it_has(usual, {name: value}) == usual
        }
        typed = {n: write(v) for n, v in spec.changes.items() if v != vars(usual.settings)[n]}
        texts = [f"{name}={value}" for name, value in (waiting | typed).items()]
        return [FactorsView.family.to(family), FactorsView.carried.to(texts)]

    def start_over(self, overfit: bool = False) -> list[Change]:
        return [FactorsView.family.to(self.model.model.name), FactorsView.overfit.to(overfit)]

    def fitted(self, report: OnEpoch | None = None) -> FactorModel:
        return cast(FactorModel, cache.fitted(self.model, self.ratings, self.seed, report=report))

    def run(self, report: OnEpoch | None = None) -> training.Run:
        """What Watch it learn plays."""
        return _watch(self.model, self.ratings, self.seed, report=report)

    @cached_property
    def explanation(self) -> Explanation:
        cell = self.ratings.user_labels[self.user], self.ratings.item_labels[self.item]
        return self.fitted().explain(*cell)

    @property
    def corner(self) -> Corner:
        return _corner(self.ratings)

    @property
    def first_cell(self) -> tuple[int, int]:
        return self.corner.first_cell(rated=self.tab == "update")
