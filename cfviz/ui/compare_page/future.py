"""Testing on the future: the moment, what counts as a hit, and the picture of the split."""

from datetime import UTC, date, datetime
from typing import cast

import numpy as np
import streamlit as st

from cfviz import cache
from cfviz.charts import timeline as chart
from cfviz.evaluation import splits
from cfviz.evaluation.protocol import Protocol
from cfviz.models.seen import SEEN
from cfviz.moments import DAY, is_date, read_moment, write_moment
from cfviz.ratings import Ratings
from cfviz.ui import controls, layout, link
from cfviz.ui.text import md
from cfviz.views.compare import CompareView

_ABOUT = "Everything from this moment on is held out, and the models learn from what came before."


@cache.shared
def _span(ratings: Ratings) -> tuple[float, float]:
    times = np.asarray(ratings.log.times)
    return float(np.nanmin(times)), float(np.nanmax(times))


def _day(moment: float) -> date:
    return datetime.fromtimestamp(moment, UTC).date()


def moment(view: CompareView, split: str, key: str) -> None:
    """Choosing a moment also chooses this split. It is a date wherever a date is enough."""

    def save(chosen: object) -> None:
        changes = CompareView.split.to(split), CompareView.test_from.to(str(chosen or "") or None)
        changed = cast(CompareView, link.view_with(CompareView.split)).changed(*changes)
        if why := chosen and CompareView.test_from.refusal(changed, str(chosen)):
            st.toast(md(why), icon=":material/info:", duration="long")
        else:
            link.change(*changes)

    (first, last), text = _span(view.ratings), view.test_from if view.split == split else ""
    now = read_moment(text) if text else 0
    if is_date(first) and is_date(last) and last - first > 3 * DAY and now % DAY == 0:
        binding = link.bound(key, _day(now) if text else None, save)
        st.date_input(
            "Test from",
            None,
            _day(first + DAY),
            _day(last),
            format="YYYY-MM-DD",
            help=_ABOUT,
            **binding,
        )
    else:
        hint = f"{write_moment(first)} to {write_moment(last)}"
        st.text_input("Test from", placeholder=hint, help=_ABOUT, **link.bound(key, text, save))


def seen(view: CompareView) -> None:
    if CompareView.seen.when(view):
        about = "By default, repeats count where users often come back for an item."
        controls.choice("Lists may hold", CompareView.seen, SEEN, help=about)


@cache.shared
def _split(ratings: Ratings, protocol: Protocol) -> tuple[chart.Activity, list[float]] | None:
    if protocol.split not in ("time", "rolling") or splits.obstacle(ratings, protocol):
        return None
    cuts = splits.cuts(ratings, protocol).tolist()
    return chart.activity(ratings, cuts), cuts


def has_timeline(ratings: Ratings, protocol: Protocol) -> bool:
    return _split(ratings, protocol) is not None


def timeline(ratings: Ratings, protocol: Protocol, height: int = 260) -> None:
    if found := _split(ratings, protocol):
        figure = chart.timeline(*found, "event" if ratings.implicit else "rating", height)
        starts = ", ".join(map(write_moment, found[1]))
        layout.chart(figure, "timeline", f"The data over time, with a test from {starts}")
