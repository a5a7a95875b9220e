"""The Walkthrough page: a model, the cell that it predicts, and any what-ifs."""

import json
import math
from collections.abc import Mapping
from functools import cached_property

from markupsafe import Markup

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.io import edits
from cfviz.io.examples import load_example
from cfviz.models import MODELS, Spec
from cfviz.models.books import CONVENTIONS
from cfviz.ratings import Axis, Ratings
from cfviz.views.base import Change, DataView, Parameter, View
from cfviz.views.parameters import Choice, Flag, Label, Many, Number, Text
from cfviz.views.specs import SpecOf
from cfviz.walkthrough import Case, Display, bars, opening, step, steps_of
from cfviz.walkthrough.steps import every_step
from cfviz.walkthrough.wording import spoken

WhatIf = tuple[tuple[str, str], float | None]  # a user and an item, and what if it were this

_case = cache.shared(Case.of)


@cache.shared
def _changed(ratings: Ratings, changes: tuple[WhatIf, ...]) -> Ratings:
    return edits.set_ratings(ratings, dict(changes))


@cache.shared
def _worked(
    ratings: Ratings, spec: Spec, cell: tuple[str, str], off: tuple[str, ...], display: Display
) -> dict[str, Markup]:
    case = _case(ratings, spec, *cell, off)
    return {name: step(case, name, display).html() for name in steps_of(case)}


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


class _WhatIf(Parameter[WhatIf]):
    def __init__(self) -> None:
        super().__init__(_read_what_if, (("", ""), None), write=_write_what_if)

    def renamed(self, view: View, text: str, users: Mapping[str, str]) -> str:
        (user, item), value = self.read(view, text)
        return self.write(view, ((users.get(user, user), item), value))


class _Step(Choice[str]):
    """A step's name, or its number among all of the model's steps, the discount included."""

    def _read(self, view: View, text: str) -> str:
        names = self.options(view)
        by_number = {str(number): name for number, name in enumerate(names[:-1], 1)}
        return super()._read(view, by_number.get(text, text))


@cache.shared
def _opening(ratings: Ratings) -> tuple[Spec, str, str]:
    """A book's example opens on the cell that the book works out."""
    spec, user, item = opening(ratings)
    in_books = (one.cell for one in CONVENTIONS.values() if load_example(one.example) == ratings)
    return spec, *next(in_books, (user, item))


def _usual_model(view: WalkthroughView) -> Spec:
    return CONVENTIONS[view.book].spec if view.book else _opening(view.ratings)[0]


def _tabs(view: WalkthroughView) -> list[str]:
    with_neighbors = ["axes", "k"] if view.model.model.neighbor_axis else []
    return ["steps", "what-if", *with_neighbors, "matrix", "says"]


class WalkthroughView(DataView):
    """What-ifs live in the link alone, so the data set itself is never altered.

    >>> from cfviz import load_example
    >>> view = WalkthroughView(load_example("harsh-rater"))
    >>> view.cell, view.case.written, view.changed(*view.following("aggarwal-items")).case.written
    (('User3', 'Item1'), '3.35', '3.00')
    """

    page = "walkthrough"

    book = Choice(("", *CONVENTIONS))
    model = SpecOf(_usual_model, lambda model: model.walkthrough)
    user = Label("user", lambda view: view.ratings.index("user", _opening(view.ratings)[1]))
    item = Label("item", lambda view: view.ratings.index("item", _opening(view.ratings)[2]))
    tab = Choice(_tabs)
    step = _Step(lambda view: [*every_step(view.model.model), "all"])
    neighbor = Label(lambda view: view.axis, -1, resets_with=[user, item])
    off = Many(Label(lambda view: view.axis), resets_with=[user, item])
    what_ifs = Many(_WhatIf(), name="set")
    reveal = Flag(resets_with=[user, item])
    unfold = Flag(resets_with=[user, item])
    says = Text(when=lambda view: view.tab == "says", fleeting=True)
    user_page = Number(0, 1, 10**9, when=lambda v: v.tab == "matrix", resets_with=[user, item])
    item_page = Number(0, 1, 10**9, when=lambda v: v.tab == "matrix", resets_with=[user, item])

    @property
    def axis(self) -> Axis:
        """Whose neighbors are sought. A model that has none works along the user's items."""
        return self.model.model.neighbor_axis or "item"

    @property
    def cell(self) -> tuple[str, str]:
        return self.ratings.user_labels[self.user], self.ratings.item_labels[self.item]

    @property
    def followed(self) -> str | None:
        """The book that the model follows. Where two agree, it is the one that was chosen."""
        keys = (key for key in (self.book, *CONVENTIONS) if key)
        return next((key for key in keys if CONVENTIONS[key].describes(self.model)), None)

    @property
    def edited(self) -> Ratings:
        """The ratings with the what-ifs."""
        return _changed(self.ratings, tuple(self.what_ifs)) if self.what_ifs else self.ratings

    @property
    def _off_labels(self) -> tuple[str, ...]:
        return tuple(self.ratings.labels(self.axis)[list(self.off)])

    @cached_property
    def case(self) -> Case:
        """The prediction that the page shows, with its model and its explanation."""
        return _case(self.edited, self.model, *self.cell, self._off_labels)

    @property
    def case_as_given(self) -> Case:
        """Without any what-if."""
        return _case(self.ratings, self.model, *self.cell, ())

    @property
    def display(self) -> Display:
        lines = bars.UNFOLDED if self.unfold else bars.FOLDED
        return Display(self.neighbor if self.neighbor >= 0 else None, lines, self.reveal)

    @property
    def open_step(self) -> str:
        """The step that shows: the next one, if that of the link has nothing to do."""
        undiscounted = not vars(self.model.build().settings_for(self.ratings)).get("beta")
        return "selection" if self.step == "discount" and undiscounted else self.step

    @property
    def worked(self) -> dict[str, Markup]:
        """Every step's HTML, by its name."""
        return _worked(self.edited, self.model, self.cell, self._off_labels, self.display)

    @property
    def what_ifs_in_words(self) -> list[str]:
        def name(axis: Axis, label: str) -> str:
            return spoken(self.ratings, axis, self.ratings.index(axis, label))

        changed = (
            f"{name('user', user)} on {name('item', item)} is "
            + ("blank" if value is None else f"{value:.10g}")
            for (user, item), value in dict(self.what_ifs).items()
        )
        return [*changed, *(f"{name(self.axis, one)} is switched off" for one in self._off_labels)]

    # Changes

    def by(self, spec: Spec, book: str = "") -> list[Change]:
        """To another model, and away from the choices that meant something only for this one."""
        kind, book = WalkthroughView, book or self.book
        of_axis = () if spec.model is self.model.model else (kind.neighbor, kind.off)
        return [
            kind.step.to(self.step if self.has(kind.step) else None),  # by name, not by number
            *(one.to(None) for one in of_axis),
            kind.model.to(spec),
            kind.book.to(book if book and CONVENTIONS[book].describes(spec) else None),
        ]

    def setting(self, **settings: object) -> list[Change]:
        """Those that the model lacks are left out, since a click may come after it was changed."""
        known = {n: v for n, v in settings.items() if n in vars(self.model.settings)}
        return self.by(self.model.replace(**known))

    def following(self, book: str | None) -> list[Change]:
        """To a book's convention, or with none to the one that the page opens on."""
        return self.by(CONVENTIONS[book].spec if book else _opening(self.ratings)[0], book or "")

    def on_axis(self, axis: Axis) -> list[Change]:
        spec = self.model if self.model.model.neighbor_axis else _opening(self.ratings)[0]
        return self.by(Spec(MODELS[f"{axis}-knn"], spec.settings))

    def what_if(self, user: int, item: int, value: float | None) -> Change:
        """To this value in a cell, or with None to a blank."""
        cell = self.ratings.user_labels[user], self.ratings.item_labels[item]
        changes = dict(self.what_ifs) | {cell: value}
        if value == self.ratings.rating(*cell):
            del changes[cell]
        return WalkthroughView.what_ifs.to(list(changes.items()))
