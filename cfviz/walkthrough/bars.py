"""Tables with a bar on each line: the discount, the ranking, the waterfall and the predictors."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from cfviz.models.candidates import SWITCHED_OFF, USED
from cfviz.models.knn import MOST_K
from cfviz.numbers import Figures, ratio, trimmed
from cfviz.ratings import Axis, Ratings
from cfviz.similarity import MEASURES
from cfviz.similarity.measures import distance_of
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.case import Case, NeighborCase, answer_of
from cfviz.walkthrough.wording import FATES, cell_ref, named

FOLDED, UNFOLDED = 10, 500  # about how many lines a list has, in brief and in full


@dataclass(frozen=True)
class Track:
    """A horizontal axis, on which marks are placed by value."""

    low: float
    high: float

    @classmethod
    def over(cls, values: Iterable[float]) -> Track:
        known = [value for value in values if not math.isnan(value)]
        low, high = min(known), max(known)
        room = 0.03 * (high - low) or 1
        return cls(low - room, high + room)

    def mark(self, kind: str, start: float, end: float | None = None, text: str = "") -> Markup:
        """A bar between two values, or a point at one."""
        ends = start, start if end is None else end
        if any(map(math.isnan, ends)):
            return Markup()
        left, right = sorted(100 * (value - self.low) / (self.high - self.low) for value in ends)
        width = "" if end is None else f";width:{right - left:.1f}%"
        return m.tag("i", text, kind=kind, style=f"left:{left:.1f}%{width}")


def lane(*marks: Markup) -> Markup:
    return m.tag("td", m.tag("div", *marks), kind="lane")


def _name(one: Any) -> Markup:
    """A candidate's name, which opens its arithmetic, after a box that switches it off."""
    name = m.button(f"open {one.index}", one.short, kind="name", title=one.name)
    if one.status not in (USED, SWITCHED_OFF):
        return m.tag("span", m.tag("span", kind="switch"), name, kind="who")
    box = m.button(
        f"use {one.index} {int(one.status != USED)}",
        kind="switch",
        role="checkbox",
        label=f"Use {one.name}",
        **{"aria-checked": str(one.status == USED).lower()},
    )
    return m.tag("span", box, name, kind="who")


def _similarity(one: Any) -> Markup:
    return m.term("similarity", ratio(one.similarity), ref=f"s{one.index}")


def _runs(table: pd.DataFrame, shown: np.ndarray) -> Iterator[Any]:
    """Each shown line as a tuple, and each run of hidden lines of one status as a frame."""
    status = pd.factorize(table["status"])[0]
    breaks = shown[1:] | shown[:-1] | (status[1:] != status[:-1])
    starts = np.flatnonzero(np.append(True, breaks)[: len(table)])
    alone = np.diff(starts, append=len(table)) == 1
    lines = table.iloc[starts[alone]].itertuples(index=False)
    for start, stop in zip(starts, [*starts[1:], len(table)], strict=False):
        yield next(lines) if stop - start == 1 else table.iloc[start:stop]


def more(count: int, limit: int) -> Markup:
    """What stands for the lines that are left out. Unless the list is in full, it unfolds them."""
    text = f"{count:,} more"
    return m.button("unfold", text, kind="link") if limit < UNFOLDED else m.join(text)


def _first(table: pd.DataFrame, count: int) -> np.ndarray:
    return np.arange(len(table)) < count


def discounts(case: NeighborCase, focus: int | None, limit: int) -> Markup:
    """Each similarity before the discount, as an outline, and after it.

    A long list is cut down to those that lead before the discount and those that lead after it.
    """
    beta, table = case.model.settings.beta, case.candidates.dropna(subset="raw_similarity")
    places = table[["raw_similarity", "similarity"]].rank(ascending=False, method="first")
    leading = places.min(axis=1).mask(table["index"] == focus, 0).nsmallest(limit).index
    shown = table.loc[leading].sort_values("raw_similarity", ascending=False, kind="stable")
    track, rows = Track.over([0, *shown["raw_similarity"]]), []
    for one in shown.itertuples(index=False):
        share = f"{one.overlap}/{trimmed(beta, 6)}" if one.overlap < beta else "1"
        name = m.button(f"focus {one.index}", one.short, kind="name", title=one.name)
        numbers = m.cells(one.overlap, ratio(one.raw_similarity), f"× {share}", _similarity(one))
        bars = track.mark("ghost", 0, one.raw_similarity), track.mark("bar", 0, one.similarity)
        drawn = lane(track.mark("rule", 0), *bars)
        rows.append(m.row(name, numbers, drawn, kind="focus" if one.index == focus else None))
    if len(table) > limit:
        rows.append(m.row(more(len(table) - limit, limit), kind="folded"))
    return m.table("list discounts", ["", "overlap", "before", "", "≈ after", ""], rows)


def ranking(case: NeighborCase, limit: int) -> Markup:
    """The candidates from the most similar down, the cut, and what becomes of each."""
    table, k = case.candidates, case.model.settings.k
    undefined = table["similarity"].isna()
    table = pd.concat([table[~undefined], table[undefined].sort_values("status", kind="stable")])
    table["rank"] = places = np.arange(1, len(table) + 1)
    cut = int(places[table["status"] == USED].max(initial=0))
    shown = _first(table, limit if len(table) <= limit else cut if cut <= limit - 4 else limit // 3)
    shown |= (places > cut - max(limit // 10, 1)) & (places <= cut + limit // 5)
    shown |= (table["status"] == SWITCHED_OFF).to_numpy()
    track, rows = Track.over([0, *table["similarity"].agg(["min", "max"])]), []
    for one in _runs(table, shown):
        if isinstance(one, pd.DataFrame):
            status, rank = one["status"].iloc[0], one["rank"].iloc[-1]
            ends = track.mark("ghost", *one["similarity"].iloc[[0, -1]])
            head, value, marks = more(len(one), limit), Markup(), [ends]
        else:
            status, rank = one.status, one.rank
            head, value = _name(one), _similarity(one)
            marks = [track.mark("bar", 0, one.similarity)]
        verdict = m.tag("td", FATES[status][0], kind="verdict")
        drawn = lane(track.mark("rule", 0), *marks)
        rows.append(m.row(head, m.cells(value), drawn, verdict, kind=_status_kind(status)))
        if rank == cut:
            line = m.tag("span", f"the cut: k = {k:,}" if k < MOST_K else "the cut")
            rows.append(m.tag("tr", m.tag("td", line, colspan=4), kind="cut"))
    return m.table("list", ["", "similarity", "", ""], rows)


def _status_kind(status: str) -> str:
    return {USED: "used", SWITCHED_OFF: "out off"}.get(status, "out")


def waterfall(case: NeighborCase, limit: int) -> Markup:
    """From the base to the score, one neighbor at a time. The last column adds up as shown."""
    explanation, figures = case.explanation, case.figures
    table = case.candidates[case.candidates["status"].isin([USED, SWITCHED_OFF])]
    levels = explanation.base + np.append(0, table["contribution"].cumsum())
    shown = _first(table, limit - 2) | (table["status"] == SWITCHED_OFF).to_numpy()
    track, level = Track.over([levels.min(), levels.max()]), explanation.base
    start, parts = track.mark("rule", level), [level]
    rows = []
    if case.centered or explanation.fallback:
        base = m.term("center", figures.column(level), ref=f"m{case.one}")
        drawn = lane(start, track.mark("dot center", level))
        rows.append(m.row(explanation.terms[0].label, m.cells("", "", base), drawn))
    for one in _runs(table, shown):
        if isinstance(one, pd.DataFrame):
            added, kind = one["contribution"].sum(), "folded"
            head, factors = more(len(one), limit), m.cells(ratio(one["weight"].abs().sum()), "")
        else:
            added, kind = one.contribution, _status_kind(one.status)
            head, factors = _name(one), _factors(case, one)
        bar = track.mark("bar up" if added >= 0 else "bar down", level, level + added)
        rows.append(
            m.row(head, factors, m.cells(figures.column(added, "+")), lane(start, bar), kind=kind)
        )
        level += added
        parts.append(added)
    if lost := figures.lost(parts, explanation.score):
        rounding = m.cells("", "", figures.column(lost, "+"))
        rows.append(m.row("Rounding", rounding, lane(start), kind="folded"))
    total = m.cells("", "", m.term("answer", figures.column(explanation.score)))
    drawn = lane(start, track.mark("dot answer", explanation.score))
    rows.append(m.row("Total", total, drawn, kind="total"))
    z = case.model.settings.predictor == "z-score"
    value = "× σ × z" if z else "× deviation" if case.centered else "× rating"
    return m.table("list waterfall", ["", "weight", value, "≈ adds", ""], rows)


def terms(case: Case) -> Markup:
    """A waterfall of the few terms of a model that has no neighbors."""
    figures, (base, *rest), score = case.figures, case.explanation.terms, case.explanation.score
    parts = [term.value for term in case.explanation.terms]
    levels = np.cumsum(parts)
    track = Track.over(levels)
    start, first = track.mark("rule", base.value), m.term("center", figures.column(base.value))
    rows = [m.row(base.label, m.cells(first), lane(start, track.mark("dot center", base.value)))]
    for term, level in zip(rest, levels, strict=False):
        bar = track.mark("bar up" if term.value >= 0 else "bar down", level, level + term.value)
        rows.append(m.row(term.label, m.cells(figures.column(term.value, "+")), lane(start, bar)))
    if lost := figures.lost(parts, score):
        rows.append(
            m.row("Rounding", m.cells(figures.column(lost, "+")), lane(start), kind="folded")
        )
    total, dot = m.term("answer", figures.column(score)), track.mark("dot answer", score)
    rows.append(m.row("Total", m.cells(total), lane(start, dot), kind="total"))
    return m.table("list", ["", "adds", ""], rows)


def _factors(case: NeighborCase, one: Any) -> Markup:
    value = case.figures(case.explanation.spread * one.deviation, "+" if case.centered else "")
    weight = m.term("similarity", ratio(one.weight), ref=f"s{one.index}")
    return m.cells(weight, m.term("other", value, ref=cell_ref(case.axis, one.index, case.target)))


def predictors(case: NeighborCase, revealed: bool) -> Markup:
    """Every predictor's answer as a point on the scale."""
    figures, scale, answers = case.figures, case.train.signal_scale, case.predictors
    actual = case.actual if revealed and case.actual is not None else math.nan
    track = Track.over([scale.low, scale.high, actual, *(one.score for one in answers.values())])
    ground = m.join(track.mark("scale", scale.low, scale.high), track.mark("rule actual", actual))
    rows = []
    for name, one in answers.items():
        chosen, answer = name == case.model.settings.predictor, answer_of(one)
        clipped = answer != one.score
        before = track.mark("dot hollow", one.score) if clipped else Markup()
        drawn = lane(ground, before, track.mark("dot answer" if chosen else "dot", answer))
        value = m.term("answer", case.write(answer)) if chosen else case.write(answer)
        was = m.tag("small", f"{case.write(one.score)} → ") if clipped else ""
        head = m.button(f"predictor {name}", name.capitalize(), kind="name wide")
        rows.append(
            m.row(head, m.cells(m.join(was, value)), drawn, kind="focus" if chosen else None)
        )
    ends = (track.mark("tick", end, text=figures.brief(end)) for end in (scale.low, scale.high))
    truth = track.mark("tick actual", actual, text=f"actual {figures.brief(actual)}")
    rows.append(m.row("", m.cells(""), lane(*ends)))
    return m.table("list roomy", ["Predictor", "", m.tag("div", truth, kind="over")], rows)


def _distance(ratings: Ratings, similarity: float) -> str:
    return Figures.of(ratings)(distance_of(similarity))


def measures(ratings: Ratings, pairs: Mapping[str, tuple[float, float]], chosen: str) -> Markup:
    """What each measure says of one pair: its similarity before any discount, and after."""
    track, rows = Track.over([0, 1, *(value for _, value in pairs.values())]), []
    for name, (raw, value) in pairs.items():
        measure = MEASURES[name]
        head = m.button(f"measure {name}", measure.title, kind="name wide", title=measure.about)
        numbers = m.cells(_distance(ratings, raw) if measure.distance else "", ratio(value))
        drawn = lane(track.mark("rule", 0), track.mark("bar", 0, value))
        rows.append(m.row(head, numbers, drawn, kind="focus" if name == chosen else None))
    return m.table("list close", ["Measure", "distance", "similarity", ""], rows)


def nearest(ranked: pd.DataFrame, ratings: Ratings, axis: Axis, chosen: int, limit: int) -> Markup:
    """The head of one's ranked neighbors. A click on a name opens that pair."""
    head = named(ranked.head(limit).reset_index(), ratings, axis, within=17)
    apart = "distance" in ranked
    track, rows = Track.over([0, 1, *head["similarity"]]), []
    for one in head.itertuples(index=False):
        name = m.button(
            f"pair {one.index}", f"{one.rank:,}. {one.short}", kind="name", title=one.name
        )
        distance = [Figures.of(ratings)(one.distance)] if apart else []
        numbers = m.cells(
            f"{one.overlap:,}", *distance, m.term("similarity", ratio(one.similarity))
        )
        drawn = lane(track.mark("rule", 0), track.mark("bar", 0, one.similarity))
        rows.append(m.row(name, numbers, drawn, kind="focus" if one.index == chosen else None))
    if len(ranked) > limit:
        rows.append(m.row(more(len(ranked) - limit, limit), kind="folded"))
    return m.table("list nearest", ["", "overlap", *["distance"] * apart, "similarity", ""], rows)
