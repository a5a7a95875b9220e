"""The tabs that look deeper: where each model wins, and tuning."""

from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from cfviz import cache
from cfviz.charts import comparison as charts
from cfviz.evaluation import curves
from cfviz.evaluation.breakdowns import breakdowns, overlap
from cfviz.evaluation.metrics import DECIDING
from cfviz.evaluation.results import Comparison
from cfviz.execution.progress import Progress
from cfviz.models import MODELS, Spec
from cfviz.models.settings import write
from cfviz.ratings import Ratings
from cfviz.report import tables
from cfviz.ui import jobs, layout, link
from cfviz.ui.compare_page import running, scores
from cfviz.ui.compare_page.request import is_quick, scheduler
from cfviz.ui.text import md

_VIEWS = {
    "user": "User activity",
    "item": "Item popularity",
    "rating": "True rating",
    "overlap": "List overlap",
    "growth": "More data",
}
_USUAL_TRIALS = 20

_sweep_values = cache.shared(curves.sweep_values)


def where(comparison: Comparison, ratings: Ratings) -> None:
    view = link.buttons("Compare by", "by", _VIEWS, label_visibility="collapsed")
    if view == "growth":
        _growth(comparison, ratings)
    elif view == "overlap" and (found := overlap(comparison))[0]:
        st.markdown("The share of a user's list that two models have in common, in one fold.")
        layout.chart(charts.overlap(*found), "overlap", "The overlap between the models' lists")
    elif parts := breakdowns(comparison, view):
        for part in parts:
            st.markdown(md(part.sentence))
            layout.chart(charts.by_group(comparison, part), f"by-{part.metric}", part.sentence)
        st.caption("These groups are not tested for noise, and a small one varies more.")
    else:
        st.info("No model here has a score of this kind.")


def _specs(comparison: Comparison) -> list[Spec]:
    return [Spec.parse(one.spec) for one in comparison.scored if one.name in MODELS]


def _study(
    comparison: Comparison,
    ratings: Ratings,
    button: str,
    specs: list[Spec],
    key: Hashable,
    work: Callable[[Progress, str | None], Any],
) -> Any:
    """A further run's result, or None. A quick one starts by itself."""
    if comparison.data["digest"] != ratings.digest:
        st.info("This needs the data that was compared. Press **Run** first.")
        return None
    key, cluster = (key, ratings.digest, comparison.protocol), scheduler()
    if is_quick(ratings, specs, comparison.protocol):
        return jobs.result(key, lambda progress: work(progress, None), heavy=False)
    job = jobs.find(key)
    if job is None or job.state in ("cancelled", "failed"):
        slot = st.empty()
        if slot.button(button, type="primary"):
            slot.empty()
            job = jobs.start(key, lambda progress: work(progress, cluster))
    return job.result if job and jobs.watch(job) else None


def _growth(comparison: Comparison, ratings: Ratings) -> None:
    st.markdown(
        "Each model is trained on a growing random part of one fold's training ratings, and tested "
        "on the same held-out ones. A line that is still steep at 100% would gain from more data."
        + " The settings are not tuned."
        * bool(comparison.protocol.tune)
    )
    specs = _specs(comparison)

    def work(progress: Progress, cluster: str | None) -> Any:
        return curves.growth(ratings, specs, comparison.protocol, progress, cluster)

    if found := _study(comparison, ratings, "Measure it", specs, ("growth", *specs), work):
        for metric in (*DECIDING.values(), "fit_seconds"):
            if metric in comparison.metrics:
                figure = charts.growth(comparison, found, metric)
                layout.chart(figure, f"growth-{metric}", "A metric as the training data grows")


def tuning(comparison: Comparison, ratings: Ratings) -> None:
    if comparison.protocol.tune:
        _tuned(comparison)
    else:
        with layout.extra("auto-tune", horizontal=True, vertical_alignment="center"):
            trials = {"tune": _USUAL_TRIALS}
            st.button("Auto-tune", icon=":material/auto_fix:", on_click=running.ask, kwargs=trials)
            st.markdown(
                f"Compare again, with {_USUAL_TRIALS} trials for each model inside each training "
                "fold. Or sweep one setting below.",
                width="stretch",
            )
    _sweep(comparison, ratings)


def _tuned(comparison: Comparison) -> None:
    st.markdown(
        "The best validation score so far, trial by trial. Trial 1 is the model as you chose it, "
        "and it stays unless another beats it by more than noise."
    )
    for metric in DECIDING.values():
        if (figure := charts.trials(comparison, metric)).data:
            layout.chart(figure, f"trials-{metric}", "The best score so far, by trial")
    with st.expander("The settings that were chosen"):
        scores.html(tables.settings_table(comparison.scored))


def _sweep(comparison: Comparison, ratings: Ratings) -> None:
    specs = {str(spec): spec for spec in _specs(comparison) if spec.settings.describe()}
    if not specs:
        st.info("None of these models has a setting to sweep.")
        return
    with st.container(horizontal=True):
        labels = {text: spec.label for text, spec in specs.items()}
        spec = specs[link.choice("Sweep", "swept", labels, width=280)]
        name = link.choice("Setting", "setting", spec.settings.describe().keys(), width=200)
        usual = ", ".join(map(write, _sweep_values(spec, name, ratings)))
        typed = st.text_input("Values", usual, key=f"compare-values-{spec}-{name}-{usual}")
    values = (typed or usual).replace(",", " ").split()
    varied = [spec.replace(**{name: value}) for value in values]

    def work(progress: Progress, cluster: str | None) -> Any:
        return curves.sweep(ratings, spec, name, values, comparison.protocol, progress, cluster)

    if curve := _study(comparison, ratings, "Sweep", varied, ("sweep", name, *varied), work):
        _show_curve(comparison, name, curve)


def _show_curve(comparison: Comparison, name: str, curve: curves.Curve) -> None:
    along = Comparison(comparison.protocol, comparison.data, {}, list(curve.values()))
    metrics = [metric for metric in DECIDING.values() if metric in along.metrics]
    values = {result: value for value, result in curve.items()}
    for column, metric in zip(st.columns(len(metrics) or 1), metrics, strict=False):
        best = along.ranked(metric)[0]
        with column:
            at = md(f"{name}={write(values[best])}")
            st.markdown(f"{md(along.title(metric))} is best at **{at}**: {best.mean(metric):.4f}.")
            figure = charts.sweep(along, name, curve, metric)
            layout.chart(figure, f"sweep-{metric}", f"The metric at each value of {name}")
    for error in dict.fromkeys(filter(None, (result.error for result in along.results))):
        st.warning(md(error))
    st.caption(
        "Bars are the standard deviation between folds. The best point is picked on the held-out "
        "ratings, so it is a little optimistic. Auto-tune's scores are not."
    )
