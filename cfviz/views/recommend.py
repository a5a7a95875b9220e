"""The Recommend page: several models' lists, for a user, a newcomer or an item."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import Any

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.models import MODELS, Model, Spec, default_lineup
from cfviz.models.base import OnEpoch
from cfviz.models.seen import SEEN
from cfviz.models.serving import joined, knowing
from cfviz.models.settings import write
from cfviz.ratings import Ratings
from cfviz.recommending.lists import Listing, first_with_a_list, listing, usual_doubt
from cfviz.views.base import DataView, Parameter
from cfviz.views.parameters import Choice, Label, Many, Number
from cfviz.views.specs import SpecOf

Lineup = dict[str, Spec]  # by the model's name, which a repeat follows with 2, 3 and so on
Rating = tuple[int, float]  # of the item with this index
POPULAR = "popular"  # the list that a newcomer's are set against
MOST_MODELS = 12
SHOWN = SpecOf(allows=lambda model: not model.holds_gil)

# The page opens on the first three of these that the data's own line-up has.
_LISTS = {"explicit": ("user-knn", "svd", "als"), "implicit": ("blend", "item-knn", "als", "bpr")}
_SIMILAR = {"explicit": ("item-knn", "svd", "als", "bpr"), "implicit": ("item-knn", "als", "bpr")}


def relating(ratings: Ratings, also: Collection[str]) -> dict[str, str]:
    """The titles, by name, of the suitable models that can say which items are alike."""
    suited = (model for name, model in MODELS.items() if name in also or model.suits(ratings))
    return {model.name: model.title for model in suited if model.relates_items}


def _read_rating(view: RecommendView, text: str) -> Rating:
    label, _, number = text.rpartition(":")
    ratings, item, value = view.ratings, view.ratings.index("item", label), float(number)
    if not (0 < value < math.inf if ratings.implicit else ratings.scale.clip(value) == value):
        raise CfvizError("A count is above 0." if ratings.implicit else f"Use {ratings.scale}.")
    return item, value


def _write_rating(view: RecommendView, rating: Rating) -> str:
    return f"{view.ratings.item_labels[rating[0]]}:{write(rating[1])}"


def _read_why(view: RecommendView, text: str) -> tuple[str, int]:
    key, _, label = text.partition(":")
    if key not in view.lineup:
        raise CfvizError(f"This view shows {', '.join(view.lineup)}.")
    return key, view.ratings.index("item", label)


def _write_why(view: RecommendView, why: tuple[str, int] | None) -> str:
    return f"{why[0]}:{view.ratings.item_labels[why[1]]}" if why else ""


def _on(*tabs: str) -> Callable[[RecommendView], bool]:
    return lambda view: view.tab in tabs


class RecommendView(DataView):
    page = "recommend"

    tab = Choice(("lists", "try", "similar"))
    models = Many(SHOWN, name="model")
    user = Label("user", lambda view: first_with_a_list(view.ratings), when=_on("lists"))
    seed = Number(0, 0, 2**32 - 1)
    seen = Choice[Any](SEEN, lambda view: cache.usual_seen(view.ratings))
    n = Number(10, 1, 100, when=_on("lists"))
    rate = Many(Parameter[Rating](_read_rating, (0, 0.0), write=_write_rating))
    find = Label("item", when=_on("try"), fleeting=True)
    item = Label("item", lambda view: int(view.ratings.popular_items[0]), when=_on("similar"))
    by = Many(
        Choice[str](lambda view: relating(view.ratings, MODELS)),
        lambda v: v.usual_by,
        when=_on("similar"),
    )
    why = Parameter[tuple[str, int] | None](
        _read_why,
        None,
        write=_write_why,
        when=_on("lists", "try"),
        resets_with=[tab, models, user, rate],
        fleeting=True,
    )

    @cached_property
    def lineup(self) -> Lineup:
        """The very specs that this tab fits. Any that the link names stand for their models."""
        linked = _keyed(self.models[:MOST_MODELS])
        if self.tab == "lists":
            suited, wanted = default_lineup(self.ratings), _LISTS[self.ratings.kind]
            return linked or _keyed([one for one in map(Spec.parse, wanted) if one in suited][:3])
        if self.tab == "similar":
            return {name: linked.get(name) or Spec.parse(name) for name in self.by or self.usual_by}
        usual = _keyed(one for one in default_lineup(self.ratings) if not one.model.is_baseline)
        others = {key: spec for key, spec in usual.items() if key not in linked}
        return linked | others | {POPULAR: Spec.parse(POPULAR)}

    def fitted(self, spec: Spec, report: OnEpoch | None = None) -> Model:
        return cache.fitted(spec, self.ratings, self.seed, self.seen, report=report)

    @cached_property
    def grown(self) -> Ratings:
        """The data with the newcomer as its last user."""
        return joined(self.ratings, {self.ratings.item_labels[i]: value for i, value in self.rate})

    @property
    def person(self) -> int:
        """Whom the lists are for."""
        return self.ratings.n_users if self.tab == "try" else self.user

    def serving(self, spec: Spec) -> Model:
        """The fitted model, which knows that person."""
        return knowing(self.fitted(spec), self.grown) if self.tab == "try" else self.fitted(spec)

    def listings(self, keys: Iterable[str], n: int) -> dict[str, Listing]:
        with_support = self.tab == "lists"  # a newcomer's have no room for it, and it takes time
        return {key: self._of_person(listing, self.lineup[key], n, with_support) for key in keys}

    def doubt(self, spec: Spec) -> float:
        """How wide the person's intervals are, from a model that gives them."""
        return self._of_person(usual_doubt, spec)

    def _of_person[T](self, work: Callable[..., T], spec: Spec, *more: object) -> T:
        """Only the answer is cached, since each folded-in model holds a copy of the data."""

        @cache.shared
        def answer(*key: object) -> T:
            return work(self.serving(spec), self.person, *more)

        who = tuple(self.rate) if self.tab == "try" else self.user
        return answer(work, spec, self.ratings, self.seed, self.seen, who, more)

    @property
    def usual_by(self) -> list[str]:
        linked = [spec.model.name for spec in self.models if spec.model.relates_items]
        return list(dict.fromkeys([*_SIMILAR[self.ratings.kind], *linked]))


def _keyed(specs: Iterable[Spec]) -> Lineup:
    seen, lineup = Counter[str](), {}
    for spec in specs:
        seen[name := spec.model.name] += 1
        lineup[name if seen[name] == 1 else f"{name}{seen[name]}"] = spec
    return lineup
