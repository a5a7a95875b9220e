"""What the link asks the walkthrough to show, and how clicks on its tables change that."""

from __future__ import annotations

import json
import math
from dataclasses import dataclass

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.models import Spec
from cfviz.models.knn import PREDICTORS
from cfviz.ratings import Axis, Ratings
from cfviz.ui import forms, link, pickers, waiting
from cfviz.ui.sheet import Action
from cfviz.walkthrough import Case, View, bars, opening
from cfviz.walkthrough.wording import readable

# The parameters that a new question drops.
OF_ONE_CELL = ("neighbor", "off", "reveal", "unfold", "user_page", "item_page")

Change = tuple[tuple[str, str], float | None]  # a user and an item, and what if it were this


@waiting.with_spinner("Making the change")
@cache.shared
def _changed(ratings: Ratings, changes: tuple[Change, ...]) -> Ratings:
    return edits.set_ratings(ratings, dict(changes))


@waiting.with_spinner("Finding the neighbors")
@cache.shared
def _case(ratings: Ratings, spec: Spec, user: str, item: str, off: tuple[str, ...]) -> Case:
    return Case.of(ratings, spec, user, item, off)


_opening = waiting.with_spinner("Choosing a cell")(cache.shared(opening))


@dataclass(frozen=True)
class Question:
    """What-ifs live in the link alone, so the data set itself is never altered."""

    given: Ratings
    spec: Spec
    user: int
    item: int
    changes: tuple[Change, ...]

    @classmethod
    def linked(cls, ratings: Ratings) -> Question:
        spec, user, item = _opening(ratings)
        return cls(
            ratings,
            forms.linked_spec(spec, ("user-knn", "item-knn")),
            pickers.linked_index("user", ratings, "user", ratings.index("user", user)),
            pickers.linked_index("item", ratings, "item", ratings.index("item", item)),
            tuple(dict(link.parsed_all("set", lambda text: _change(ratings, text))).items()),
        )

    @property
    def axis(self) -> Axis:
        return "user" if self.spec.model.name == "user-knn" else "item"

    @property
    def ratings(self) -> Ratings:
        return _changed(self.given, self.changes) if self.changes else self.given

    @property
    def off(self) -> tuple[str, ...]:
        labels = self.given.labels(self.axis)
        return tuple(link.parsed_all("off", lambda text: labels[self.given.index(self.axis, text)]))

    @property
    def view(self) -> View:
        neighbor = link.parsed("neighbor", lambda text: self.given.index(self.axis, text), None)
        lines = bars.UNFOLDED if link.flag("unfold") else bars.FOLDED
        return View(neighbor, lines, revealed=link.flag("reveal"))

    def spec_on(self, axis: Axis) -> Spec:
        return Spec(Spec.parse(f"{axis}-knn").model, self.spec.settings)

    def case(self, axis: Axis | None = None) -> Case:
        axis = axis or self.axis
        off = self.off if axis == self.axis else ()
        return _case(self.ratings, self.spec_on(axis), *self._labels(self.user, self.item), off)

    def case_as_given(self) -> Case:
        """Without any what-if."""
        return _case(self.given, self.spec, *self._labels(self.user, self.item), ())

    def what_ifs(self) -> list[str]:
        def name(axis: Axis, label: str) -> str:
            return readable(axis, self.given.name(axis, label))

        changed = (
            f"{name('user', user)} on {name('item', item)} is "
            + ("blank" if value is None else f"{value:.10g}")
            for (user, item), value in self.changes
        )
        return [*changed, *(f"{name(self.axis, label)} is switched off" for label in self.off)]

    def _labels(self, user: int, item: int) -> tuple[str, str]:
        return self.given.user_labels[user], self.given.item_labels[item]

    # Changes to the link

    def set(self, **settings: object) -> None:
        # From the link, since another control may have changed it just before.
        link.put(model=Spec.parse(link.get("model") or self.spec).replace(**settings))

    def set_axis(self, axis: Axis) -> None:
        link.put(model=self.spec_on(axis), neighbor=None, off=None)

    def act(self, action: Action) -> None:
        labels = self.given.labels(self.axis)
        match action.verb, action.indices:
            case "cell", [user, item]:
                cell = dict(zip(("user", "item"), self._labels(user, item), strict=True))
                link.put(**dict.fromkeys(OF_ONE_CELL) | cell, tab=None)
            case "focus", [index]:
                link.put(neighbor=labels[index])
            case "open", [index]:
                link.put(neighbor=labels[index], tab=None, step=3)
            case "switch", [index]:
                link.put(off=sorted({*self.off} ^ {labels[index]}))
            case "predictor", [place]:
                self.set(predictor=list(PREDICTORS)[place])
            case "beta", [beta]:
                self.set(beta=beta)
            case "restore", []:
                link.put(set=None, off=None)
            case "unfold", []:
                link.put(unfold=True)
            case "rate", [user, item]:
                self._rate(self._labels(user, item), action.typed)

    def _rate(self, cell: tuple[str, str], typed: str) -> None:
        value = float(typed) if typed else None  # the field has checked it, and the link will
        changes = dict(self.changes) | {cell: value}
        if value == self.given.rating(*cell):
            del changes[cell]
        link.put(set=[json.dumps([*at, new], ensure_ascii=False) for at, new in changes.items()])


def _change(ratings: Ratings, text: str) -> Change:
    match json.loads(text, parse_int=float):
        case [str(user), str(item), float() | None as value]:
            ratings.row_of(user, item)  # which refuses an unknown label
            if value is None or (math.isfinite(value) and edits.fits(ratings, value)):
                return (user, item), value
            allowed = "a count of 0 or more" if ratings.implicit else f"from {ratings.scale}"
            raise CfvizError(f"The value must be {allowed}.")
    raise CfvizError('Write a what-if as ["user", "item", rating].')
