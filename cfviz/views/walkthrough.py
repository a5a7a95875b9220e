"""The Walkthrough page: a model, the cell that it predicts, and any what-ifs."""

from __future__ import annotations

import json
import math
from functools import cached_property

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.models import Spec
from cfviz.ratings import Axis, Ratings
from cfviz.views.base import DataView, Parameter
from cfviz.views.parameters import Choice, Flag, Label, Many
from cfviz.views.specs import SpecOf
from cfviz.walkthrough import Case, opening

WhatIf = tuple[tuple[str, str], float | None]  # a user and an item, and what if it were this

_opening = cache.shared(opening)
_case = cache.shared(Case.of)


@cache.shared
def _changed(ratings: Ratings, changes: tuple[WhatIf, ...]) -> Ratings:
    return edits.set_ratings(ratings, dict(changes))


def _read_what_if(view: DataView, text: str) -> WhatIf:
    ratings = view.ratings
    match json.loads(text, parse_int=float):
        case [str(user), str(item), float() | None as value]:
            ratings.row_of(user, item)  # which refuses an unknown label
            if value is None or (math.isfinite(value) and edits.fits(ratings, value)):
                return (user, item), value
            allowed = "a count of 0 or more" if ratings.implicit else f"from {ratings.scale}"
            raise CfvizError(f"The value must be {allowed}.")
    raise CfvizError('Write a what-if as ["user", "item", rating].')


def _write_what_if(view: DataView, what_if: WhatIf) -> str:
    return json.dumps([*what_if[0], what_if[1]], ensure_ascii=False)


class WalkthroughView(DataView):
    """What-ifs live in the link alone, so the data set itself is never altered.

    >>> from cfviz import load_example
    >>> view = WalkthroughView(load_example("harsh-rater"))
    >>> view.cell, round(view.case.answer, 2)
    (('User3', 'Item1'), 3.35)
    """

    page = "walkthrough"

    model = SpecOf(lambda view: _opening(view.ratings)[0], lambda model: model.walkthrough)
    user = Label("user", lambda view: view.ratings.index("user", _opening(view.ratings)[1]))
    item = Label("item", lambda view: view.ratings.index("item", _opening(view.ratings)[2]))
    tab = Choice(("steps", "what-if", "axes", "k", "matrix"))
    step = Choice((*"1234567", "all"))
    neighbor = Label(lambda view: view.axis, -1, resets_with=[user, item])
    off = Many(Label(lambda view: view.axis), resets_with=[user, item])
    what_ifs = Many(Parameter(_read_what_if, (("", ""), None), write=_write_what_if), name="set")
    reveal = Flag(resets_with=[user, item])
    unfold = Flag(resets_with=[user, item])

    @property
    def axis(self) -> Axis:
        """Whose neighbors are sought. A model that has none works along the user's items."""
        return self.model.model.neighbor_axis or "item"

    @property
    def cell(self) -> tuple[str, str]:
        return self.ratings.user_labels[self.user], self.ratings.item_labels[self.item]

    @property
    def edited(self) -> Ratings:
        """The ratings with the what-ifs."""
        return _changed(self.ratings, tuple(self.what_ifs)) if self.what_ifs else self.ratings

    @cached_property
    def case(self) -> Case:
        """The prediction that the page shows, with its model and its explanation."""
        off = tuple(self.ratings.labels(self.axis)[list(self.off)])
        return _case(self.edited, self.model, *self.cell, off)

    def case_by(self, spec: Spec) -> Case:
        return self.case if spec == self.model else _case(self.edited, spec, *self.cell, ())

    @property
    def case_as_given(self) -> Case:
        """Without any what-if."""
        return _case(self.ratings, self.model, *self.cell, ())
