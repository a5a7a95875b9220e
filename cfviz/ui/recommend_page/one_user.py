"""One user's history beside several models' lists."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import streamlit as st

from cfviz.charts import theme
from cfviz.charts.terms import precision
from cfviz.errors import CfvizError
from cfviz.factorization.presets import summary
from cfviz.io.export import csv_bytes
from cfviz.models import Model, Spec
from cfviz.ratings import Ratings
from cfviz.recommending.lists import (
    Listing,
    every_list,
    favorites,
    first_with_a_list,
    listing,
    times_listed,
)
from cfviz.ui import cache, layout, link, pickers, progress, ranked
from cfviz.ui.ranked import Card, Row
from cfviz.ui.recommend_page import lineup, why
from cfviz.ui.recommend_page.lineup import Lineup
from cfviz.ui.text import md, mention
from cfviz.words import counted

Report = Callable[[float], None]
Fill = Callable[[str], tuple[str, list[Row]]]
_DEFAULT = {"explicit": ("user-knn", "svd", "als"), "implicit": ("item-knn", "als", "bpr")}


def show(ratings: Ratings) -> None:
    specs = lineup.linked(ratings, _DEFAULT[ratings.kind])
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        user = pickers.pick("User", "user", ratings, "user", first_with_a_list(ratings))
        lineup.choose_ranking(specs, ratings)
        with layout.extra("lists", horizontal=True, vertical_alignment="bottom", width="content"):
            n = link.number("Top", "n", 10, 1, 100, st.number_input, width=130)
            lineup.choose(specs, ratings)
            download = st.popover("CSV", icon=":material/download:", key="csv", on_change="rerun")
    models, refusals = fit_all(specs, ratings)
    with st.spinner("Ranking the items"):
        listings = {key: _listing(specs[key], ratings, user, n) for key in models}
    shared = times_listed(one.items for one in listings.values())

    def fill(key: str) -> tuple[str, list[Row]]:
        return listings[key].kind, _rows(key, listings[key], ratings, shared)

    st.markdown(_sentence(ratings, user, shared, len(listings)))
    history = _history(ratings, user, n)
    ranked.show([history, *cards(specs, refusals, fill)], "lists", why.opener(ratings))
    settings = "; ".join(f"{lineup.title(k, s)}: {summary(s, ratings)}" for k, s in specs.items())
    st.caption(
        "★ marks a predicted rating. Votes and ranking scores only order their own list. The bars "
        f"show popularity. {md(settings)}."
    )
    if download.open and models:
        with download:
            _download({key: specs[key] for key in models}, ratings, n)
    why.show(specs, models, user, linked=True)


def fit_all(specs: Lineup, ratings: Ratings) -> tuple[dict[str, Model], dict[str, str]]:
    """The models that fit, and the reason for each that does not."""
    models, refusals = {}, {}
    for key, spec in specs.items():
        try:
            models[key] = progress.fitted(spec, ratings)
        except CfvizError as refusal:
            refusals[key] = str(refusal)
    return models, refusals


def cards(specs: Lineup, refusals: Mapping[str, str], fill: Fill) -> list[Card]:
    """A card for each model. `fill` gives the subtitle and the rows of one that did fit."""

    def card(key: str, spec: Spec) -> Card:
        subtitle, rows = ("", []) if key in refusals else fill(key)
        empty, color = refusals.get(key, "Nothing to list."), theme.model_color(spec.model.name)
        return Card(lineup.title(key, spec), subtitle, rows, empty, color)

    return [card(key, spec) for key, spec in specs.items()]


def _rows(key: str, one: Listing, ratings: Ratings, shared: Mapping[int, int]) -> list[Row]:
    rows = []
    for place, item in enumerate(one.items.tolist()):
        row = _item_row(ratings, item, _score(one, one.scores[place]))
        support = f" · {counted(one.support[place], 'neighbor')}" if one.support else ""
        detail, action = row.detail + support, f"{key}:{item}"
        rows.append(replace(row, detail=detail, lists=shared[item], action=action))
    return rows


def _item_row(ratings: Ratings, item: int, value: str) -> Row:
    counts = ratings.counts("item")
    popularity = counted(counts[item], "user" if ratings.implicit else "rating")
    return Row(ratings.names("item")[item], value, popularity, counts[item] / counts.max())


def _score(one: Listing, score: float) -> str:
    if one.kind == "predicted rating":
        return f"★ {score:z.2f}"
    return f"{score:,.0f}" if one.kind == "popularity" else f"{score:{precision(one.scores)}}"


@cache.shared
def _listing(spec: Spec, ratings: Ratings, user: int, n: int) -> Listing:
    return listing(cache.fitted(spec, ratings), user, n)


def _history(ratings: Ratings, user: int, n: int) -> Card:
    items, values = favorites(ratings, user)
    rows = [_item_row(ratings, i, f"{v:g}") for i, v in zip(items[:n], values, strict=False)]
    what = "counts" if ratings.implicit else "ratings"
    subtitle = f"top of {len(items):,} {what}" if len(items) > n else what
    return Card("History", subtitle, rows, "Nothing yet.")


def _sentence(ratings: Ratings, user: int, shared: Mapping[int, int], lists: int) -> str:
    name = mention("user", ratings.names("user")[user])
    if not ratings.counts("user")[user]:
        return f"With no history for {name}, every model falls back on the popular items."
    if not shared:
        return f"There is nothing left to recommend to {name}."
    agreed = sum(times > 1 for times in shared.values())
    marked = f"{agreed} of them in more than one list (shaded)" if agreed else "with none shared"
    overlap = f", {marked}" if lists > 1 else ""
    items = counted(len(shared), "item")
    return f"For {name}, the models pick {items}{overlap}. **Click one to see why.**"


def _download(specs: Lineup, ratings: Ratings, n: int) -> None:
    try:
        with progress.bar("Ranking the items for every user") as report:
            table = _every_list(tuple(specs.values()), ratings, n, report=report)
    except CfvizError as refusal:
        st.warning(md(refusal))
        return
    st.download_button(
        f"Download every user's top {n}", table, "recommendations.csv", "text/csv",
        on_click="ignore", type="primary",
    )  # fmt: skip


@cache.shared
def _every_list(specs: tuple[Spec, ...], ratings: Ratings, n: int, *, report: Report) -> bytes:
    models = {str(spec): cache.fitted(spec, ratings) for spec in specs}
    return csv_bytes(every_list(models, n, report))
