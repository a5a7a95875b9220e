"""The verdict, and the tabs that show the numbers behind it."""

import streamlit as st

from cfviz.charts import comparison as charts
from cfviz.evaluation.metrics import METRICS, NOTATION
from cfviz.evaluation.protocol import TASKS
from cfviz.evaluation.results import Comparison
from cfviz.evaluation.significance import METHOD, leaders_leads
from cfviz.evaluation.verdict import conditions, verdicts
from cfviz.report import tables
from cfviz.ui import layout, link
from cfviz.ui.text import md

_ICONS = {"clear": "trophy", "close": "balance", "none": "help"}


def html(markup: str) -> None:
    st.html(f"<style>{tables.STYLE}</style>{markup}")


def table(comparison: Comparison, view: str) -> None:
    html(tables.leaderboard(comparison, view))


def verdict(comparison: Comparison) -> None:
    for column, one in zip(st.columns(2), verdicts(comparison), strict=True):
        with column.container(key=f"verdict-{one.task}", height="stretch", gap="xxsmall"):
            icon = f":material/{_ICONS[one.outcome]}:"
            st.markdown(f"{icon} {TASKS[one.task]}: **{md(one.headline)}**")
            st.markdown(md(one.detail))


def leaderboard(comparison: Comparison) -> None:
    titles = {name: title for name, (title, _) in tables.VIEWS.items()}
    place, controls = st.container(), layout.extra("view", horizontal=True)
    with controls:
        view = link.buttons("Metrics", "view", titles, label_visibility="collapsed")
        with st.popover("Formulas", icon=":material/function:"), st.container(width=620):
            _formulas(comparison, tables.VIEWS[view][1])
        with st.popover("Settings used"), st.container(width=620):
            html(tables.settings_table(comparison.scored))
    with place:
        table(comparison, view)
    spread = "± is the standard deviation between folds. " * comparison.protocol.cross_validates
    st.caption(spread + md(conditions(comparison)))
    if view == "cost" and comparison.scored:
        layout.chart(charts.times(comparison), "times", "Each model's fit and scoring time")


def _formulas(comparison: Comparison, metrics: tuple[str, ...]) -> None:
    for name in metrics:
        st.markdown(f"**{md(comparison.title(name))}**. {md(METRICS[name].about)}")
        if METRICS[name].formula:
            st.latex(METRICS[name].formula)
    st.caption(md(NOTATION))


def noise(comparison: Comparison) -> None:
    for column, one in zip(st.columns(2, gap="medium"), verdicts(comparison), strict=True):
        if one.leader is None:
            column.markdown(f"**{TASKS[one.task]}.** {md(one.headline)} {md(one.detail)}")
            continue
        leads = leaders_leads(comparison, one.task)
        with column:
            st.markdown(
                f"**{TASKS[one.task]}.** How far each model is behind {md(one.leader.label)}, "
                "with a 95% interval. A hollow mark could be noise."
            )
            figure = charts.intervals(comparison, one.task, leads)
            layout.chart(figure, f"intervals-{one.task}", "Each model's distance from the leader")
            with st.expander("The numbers"):
                html(tables.leads_table(leads))
    st.caption(METHOD)


def pick_metric(comparison: Comparison, label: str, name: str, *preferred: str) -> str:
    titles = {metric: comparison.title(metric) for metric in comparison.metrics}
    default = next((metric for metric in preferred if metric in titles), None)
    return link.choice(label, name, titles, default)


def folds(comparison: Comparison) -> None:
    choice, words = layout.extra("metric").columns([1, 4], vertical_alignment="bottom")
    with choice:
        metric = pick_metric(comparison, "Metric", "metric", "rmse", "ndcg")
    with words:
        reading = "Lines that rise and fall together show that some folds are harder for all."
        if not comparison.protocol.cross_validates:
            reading = "This split has one fold."
        st.markdown(f"{md(METRICS[metric].about)} {reading}")
    layout.chart(charts.by_fold(comparison, metric), "by-fold", "Each model's score in each fold")


def tradeoffs(comparison: Comparison) -> None:
    up, across, words = layout.extra("axes").columns([1, 1, 3], vertical_alignment="bottom")
    with up:
        y = pick_metric(comparison, "Up", "y", "ndcg", "rmse")
    with across:
        x = pick_metric(comparison, "Across", "x", "coverage", "fit_seconds")
    words.markdown(f"**{md(comparison.title(x))}**: {md(METRICS[x].about)}")
    layout.chart(charts.one_against_another(comparison, x, y), "tradeoffs", "One metric by another")
    if lacking := [one.label for one in comparison.scored if not {x, y} <= one.folds.keys()]:
        st.caption(f"Not shown, for lack of one of the two: {md(', '.join(lacking))}.")
