"""Where a newcomer rates. No click is lost to a redraw, and no rating to a change of data set."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import streamlit as st

from cfviz.ratings import Ratings
from cfviz.recommending.lists import rating_steps
from cfviz.ui import link, outbox
from cfviz.views.recommend import Rating, RecommendView

_SUGGESTED = 6
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

ByName = dict[str, float | None]  # None takes a rating back


@dataclass
class _Shelf:
    """The visitor's ratings by scale and title, which is what they mean in any data set."""

    rated: dict[str, ByName] = field(default_factory=dict)
    shown_on: str = ""  # the digest of the data that the page last showed
    clicks: list[dict[str, Any]] = field(default_factory=list)  # not yet in the view


def _shelf() -> _Shelf:
    return st.session_state.setdefault("rating-shelf", _Shelf())


def _scale_of(ratings: Ratings) -> str:
    return ratings.kind if ratings.implicit else str(ratings.scale)


def with_latest_ratings() -> RecommendView:
    """The view with the clicks that have come, and what was rated before the data set changed."""
    view = _latest()
    shelf, ratings, scale = _shelf(), view.ratings, _scale_of(view.ratings)
    names, own, clicks = ratings.names("item"), not link.frame().on_detour, list(shelf.clicks)
    rated: ByName = {names[item]: value for item, value in view.rate}
    shelved = shelf.rated.get(scale, {}) if own else {}
    if own and shelf.shown_on not in ("", ratings.digest) and not link.just_arrived():
        rated = dict(shelved)
    else:
        rated = {name: value for name, value in shelved.items() if name not in names} | rated
    for click in clicks:
        place = rated if click["scale"] == scale else shelf.rated.setdefault(click["scale"], {})
        place[click["name"]] = click["value"]
    if (now := _in_data(rated, ratings)) != list(view.rate):
        link.change(RecommendView.rate.to(now))
    if own:
        shelf.rated[scale], shelf.shown_on = rated, ratings.digest
    del shelf.clicks[: len(clicks)]
    return _latest()


def _latest() -> RecommendView:
    return cast(RecommendView, link.view_with(RecommendView.rate))


def _in_data(rated: ByName, ratings: Ratings) -> list[Rating]:
    items = ratings.names("item").get_indexer(list(rated)).tolist()
    pairs = zip(items, rated.values(), strict=True)
    return [(item, float(value)) for item, value in pairs if item >= 0 and value is not None]


def forget() -> None:
    """Once the ratings are part of the data."""
    _shelf().rated.clear()
    link.change(RecommendView.rate.to(None))


def show(view: RecommendView) -> None:
    """What was searched for and rated, then the best-known items."""
    ratings, given = view.ratings, dict(view.rate)
    suggested = ratings.popular_items[:_SUGGESTED].tolist()
    sought = [view.find] if view.has(RecommendView.find) else []
    rated = [item for item in reversed(given) if item not in suggested]
    steps = [1.0] if ratings.implicit else rating_steps(ratings.scale)

    def row(item: int) -> dict[str, Any]:
        values = sorted({*steps, given.get(item, steps[0])})
        choices = [[v, "I like this" if ratings.implicit and v == 1 else f"{v:g}"] for v in values]
        return {"name": ratings.names("item")[item], "value": given.get(item), "choices": choices}

    card = {
        "scale": _scale_of(ratings),
        "rows": [row(item) for item in dict.fromkeys([*sought, *rated, *suggested])],
    }
    outbox.mount("rating-card", _shelf().clicks.extend, card, _SCRIPT, isolate_styles=False)
