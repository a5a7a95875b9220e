"""The tabs that show the scores behind the verdict."""

from functools import lru_cache

import plotly.graph_objects as go
import streamlit as st

from cfviz.charts import comparison as charts
from cfviz.charts import standings
from cfviz.evaluation.conditions import conditions
from cfviz.evaluation.metrics import METRICS, NOTATION
from cfviz.evaluation.protocol import TASKS
from cfviz.evaluation.request import Request
from cfviz.evaluation.results import Comparison
from cfviz.evaluation.significance import METHOD, leads_with
from cfviz.evaluation.verdict import verdict, verdicts
from cfviz.execution.progress import Progress
from cfviz.ratings import Ratings
from cfviz.report import tables
from cfviz.ui import controls, layout
from cfviz.ui.compare_page import future, onward
from cfviz.ui.text import md
from cfviz.views.compare import CompareView
from cfviz.views.parameters import Choice


def html(markup: str) -> None:
    st.html(f"<style>{tables.STYLE}</style>{markup}")


def provisional(request: Request, progress: Progress) -> None:
    """The leaderboard of a run that has not ended."""
    comparison = request.so_far(progress)
    if not comparison.results:
        return
    # Most polls find the same results, whose pictures are then drawn already.
    if (last := st.session_state.get("provisional")) and last.results == comparison.results:
        comparison = last
    st.session_state["provisional"] = comparison
    have, wanted = len(comparison.results), len(request.specs)
    who = "every model" if have == wanted else f"{have} of {wanted} models"
    st.markdown(f"**Provisional:** {who}, on the folds done so far. A verdict takes all of them.")
    _pictures(comparison, "provisional")
    html(tables.leaderboard(comparison, "main"))


def _rows(comparison: Comparison) -> int:
    """Pictures side by side are as tall as the one with the most models."""
    return max(len(comparison.contestants(task)) for task in comparison.tasks)


@lru_cache(maxsize=16)
def _dots(comparison: Comparison, task: str) -> go.Figure:
    return standings.dots(comparison, verdict(comparison, task), _rows(comparison))


def _pictures(comparison: Comparison, key: str) -> None:
    said, both = verdicts(comparison), st.container(gap=None)
    for column, one in zip(both.columns(len(said)), said, strict=True):
        if comparison.contestants(one.task):
            with column:
                alt = f"{TASKS[one.task]}: each model's score, with its interval"
                layout.chart(_dots(comparison, one.task), f"{key}-{one.task}", alt)
    if _rows(comparison):
        both.caption(standings.reading(said))


def leaderboard(comparison: Comparison, ratings: Ratings | None) -> None:
    """`ratings` is the data that was compared, if the visitor has it."""
    timed = ratings is not None and future.has_timeline(ratings, comparison.protocol)
    beside = timed and len(comparison.tasks) == 1
    pictures, split = st.columns(2) if beside else (st.container(), layout.extra("timeline"))
    with pictures:
        _pictures(comparison, "standings")
    if timed and ratings is not None:
        with split:
            future.timeline(ratings, comparison.protocol)
    with layout.extra("table"):
        _table(comparison, openable=ratings is not None)


@st.fragment
def _table(comparison: Comparison, openable: bool) -> None:
    table = st.container()  # above its controls, which keeps them off the first screen
    with st.container(horizontal=True, vertical_alignment="center"):
        titles = tables.views(comparison)
        view = controls.buttons(
            "Metrics", CompareView.metrics, titles, label_visibility="collapsed"
        )
        about = st.popover(
            "Formulas and settings", icon=":material/function:", key="formulas", on_change="rerun"
        )
    if about.open:
        with about, st.container(width=620):
            _formulas(comparison, tables.VIEWS[view][1])
            st.markdown("**The settings that were used**")
            html(tables.settings_table(comparison.scored))
    with table:
        if openable:
            onward.table(comparison, view)
        else:
            html(tables.leaderboard(comparison, view))
    spread = "± is the standard deviation between folds. " * (comparison.fold_count > 1)
    st.caption(spread + md(conditions(comparison)))
    if view == "cost" and comparison.scored:
        layout.chart(charts.times(comparison), "times", "Each model's fit and scoring time")


def _about(comparison: Comparison, metric: str) -> str:
    return md(comparison.worded(METRICS[metric].about))


def _formulas(comparison: Comparison, metrics: tuple[str, ...]) -> None:
    for name in (name for name in metrics if name in comparison.metrics):
        st.markdown(f"**{md(comparison.title(name))}**. {_about(comparison, name)}")
        if METRICS[name].formula:
            st.latex(METRICS[name].formula)
    st.caption(md(comparison.worded(NOTATION)))


def noise(comparison: Comparison) -> None:
    said = verdicts(comparison)
    for column, one in zip(st.columns(len(said), gap="medium"), said, strict=True):
        with column:
            leads = leads_with(comparison, one.task, one.leader) if one.leader else []
            if leads:
                figure = charts.intervals(comparison, one.task, leads, _rows(comparison) - 1)
                layout.chart(figure, f"intervals-{one.task}", "Each model's gap to the leader")
            with layout.extra(f"statistics-{one.task}"):
                st.markdown(f"**{TASKS[one.task]}.** {md(one.statistics or one.headline)}")
                if leads:
                    html(tables.leads_table(leads, one.task))
    layout.extra("method").caption(f"A hollow mark could be noise. {METHOD}")


def _pick_metric(comparison: Comparison, label: str, parameter: Choice[str]) -> str:
    titles = {metric: comparison.title(metric) for metric in comparison.metrics}
    return controls.choice(label, parameter, titles)


def folds(comparison: Comparison) -> None:
    choice, words = layout.extra("metric").columns([1, 4], vertical_alignment="bottom")
    with choice:
        metric = _pick_metric(comparison, "Metric", CompareView.metric)
    reading = "Lines that rise and fall together show that some tests are harder for all."
    words.markdown(f"{_about(comparison, metric)} {reading}")
    layout.chart(charts.by_fold(comparison, metric), "by-fold", "Each model's score in each fold")


def tradeoffs(comparison: Comparison) -> None:
    up, across, words = layout.extra("axes").columns([1, 1, 3], vertical_alignment="bottom")
    with up:
        y = _pick_metric(comparison, "Up", CompareView.y)
    with across:
        x = _pick_metric(comparison, "Across", CompareView.x)
    words.markdown(f"**{md(comparison.title(x))}**: {_about(comparison, x)}")
    layout.chart(charts.one_against_another(comparison, x, y), "tradeoffs", "One metric by another")
    if lacking := [one.label for one in comparison.scored if not {x, y} <= one.folds.keys()]:
        st.caption(f"Not shown, for lack of one of the two: {md(', '.join(lacking))}.")
