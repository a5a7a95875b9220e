"""The tabs that look deeper: where each model wins, and tuning."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, cast

import streamlit as st

from cfviz import cache
from cfviz.charts import comparison as charts
from cfviz.evaluation import curves
from cfviz.evaluation.breakdowns import attributes, breakdowns, overlap
from cfviz.evaluation.costs import seconds_to_compare, seconds_to_fit
from cfviz.evaluation.metrics import DECIDING
from cfviz.evaluation.protocol import Protocol
from cfviz.evaluation.results import Comparison
from cfviz.evaluation.significance import leads_with
from cfviz.evaluation.verdict import about_groups, names_a_winner
from cfviz.execution.job_queue import is_quick
from cfviz.execution.progress import Progress
from cfviz.models import Spec
from cfviz.models.settings import write
from cfviz.numbers import fixed
from cfviz.ratings import Ratings
from cfviz.report import tables
from cfviz.ui import controls, jobs, layout, link
from cfviz.ui.compare_page import running, scores
from cfviz.ui.text import md
from cfviz.views.compare import CompareView
from cfviz.words import listed

_VIEWS = {
    "user": "User activity",
    "item": "Item popularity",
    "rating": "True rating",
    "overlap": "List overlap",
    "growth": "More data",
}
_USUAL_TRIALS = 20

_sweep_values = cache.shared(curves.sweep_values)


def where(comparison: Comparison, ratings: Ratings | None) -> None:
    applies = {
        "rating": "rmse" in comparison.metrics,
        "overlap": "ndcg" in comparison.metrics,
        "growth": ratings is not None,
    }
    titles = {name: title for name, title in _VIEWS.items() if applies.get(name, True)}
    titles |= {grouping: md(name) for grouping, name in attributes(comparison).items()}
    with layout.extra("by"):
        view = controls.buttons("Compare by", CompareView.by, titles, label_visibility="collapsed")
    if view == "growth" and ratings is not None:
        _growth(comparison, ratings)
    elif view == "overlap":
        st.markdown("The share of a user's list that two models have in common, in one fold.")
        figure = charts.overlap(*overlap(comparison))
        layout.chart(figure, "overlap", "The overlap between the models' lists")
    elif parts := breakdowns(comparison, view):
        above, below = st.columns(len(parts)), st.columns(len(parts))
        for part, words, picture in zip(parts, above, below, strict=True):
            words.markdown(md(sentence := about_groups(comparison, part)))
            with picture:
                layout.chart(charts.by_group(comparison, part), f"by-{part.metric}", sentence)
        layout.extra("groups").caption(
            "These groups are not tested for noise, and a small one varies more."
        )
    else:
        st.info("No model here has a score of this kind.")


def _specs(comparison: Comparison) -> list[Spec]:
    return [spec for one in comparison.scored if (spec := one.parsed)]


def _untuned(comparison: Comparison) -> Protocol:
    """With the test file, if there is one, which a comparison does not hold."""
    view = cast(CompareView, link.view_with(CompareView.run))
    test = view.protocol.test
    same = test is not None and test.digest == comparison.data.get("test")
    return replace(comparison.protocol, tune=0, test=test if same else None)


def _study(
    key: Hashable, work: Callable[[Progress, str | None], Any], seconds: float, button: str
) -> Any:
    """A further run's result, or None."""
    cluster = None if is_quick(seconds) else jobs.scheduler()
    return jobs.result(key, lambda progress: work(progress, cluster), seconds, button)


def _growth(comparison: Comparison, ratings: Ratings) -> None:
    st.markdown(
        "Each model is trained on a growing random part of one fold's training data, and always "
        "tested on the same. A line that is still steep at 100% would gain from more data."
        + " The settings are not tuned."
        * bool(comparison.protocol.tune)
    )
    specs, protocol = _specs(comparison), _untuned(comparison)

    def work(progress: Progress, cluster: str | None) -> Any:
        return curves.growth(ratings, specs, protocol, progress, cluster)

    seconds = len(curves.SHARES) * sum(seconds_to_fit(spec, ratings) for spec in specs)
    if found := _study(("growth", ratings.digest, protocol, *specs), work, seconds, "Measure it"):
        metrics = [m for m in (*DECIDING.values(), "fit_seconds") if m in comparison.metrics]
        for column, metric in zip([*st.columns(2)] * 2, metrics, strict=False):
            with column:
                figure = charts.growth(comparison, found, metric)
                layout.chart(figure, f"growth-{metric}", "A metric as the training data grows")


def tuning(comparison: Comparison, ratings: Ratings | None) -> None:
    if comparison.protocol.tune:
        _tuned(comparison)
    else:
        with layout.extra("auto-tune", horizontal=True, vertical_alignment="center"):
            trials = [CompareView.tune.to(_USUAL_TRIALS)]
            st.button("Auto-tune", icon=":material/auto_fix:", on_click=running.ask, args=trials)
            st.markdown(
                f"Compare again, with {_USUAL_TRIALS} trials for each model inside each training "
                "fold. Or sweep one setting below.",
                width="stretch",
            )
    if ratings is not None:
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
    with layout.extra("sweep", horizontal=True):
        labels = {text: spec.label for text, spec in specs.items()}
        spec = specs[controls.choice("Sweep", CompareView.swept, labels, width=280)]
        names = {name: name for name in spec.settings.describe()}
        name = controls.choice("Setting", CompareView.setting, names, width=200)
        usual = ", ".join(map(write, _sweep_values(spec, name, ratings)))
        typed = link.value(CompareView.values) or usual
        st.text_input("Values", **controls.binding(CompareView.values, typed))
    values, protocol = typed.replace(",", " ").split(), _untuned(comparison)
    varied = [spec.replace(**{name: value}) for value in values[: curves.MOST_VALUES + 1]]

    def work(progress: Progress, cluster: str | None) -> Any:
        return curves.sweep(ratings, spec, name, values, protocol, progress, cluster)

    key = "sweep", ratings.digest, protocol, name, *varied
    if curve := _study(key, work, seconds_to_compare(ratings, protocol, varied), "Sweep"):
        if layout.presenting():  # which hides the controls that say so
            st.markdown(f"**{md(spec.label)}**, at several values of {md(name)}")
        _show_curve(comparison, name, curve)


def _show_curve(comparison: Comparison, name: str, curve: curves.Curve) -> None:
    along = replace(comparison, results=list(curve.values()))
    tasks = [task for task, metric in DECIDING.items() if metric in along.metrics]
    for column, task in zip(st.columns(len(tasks) or 1), tasks, strict=False):
        metric = DECIDING[task]
        with column:
            st.markdown(md(_best_point(comparison, along, name, curve, task)))
            figure = charts.sweep(along, name, curve, metric)
            layout.chart(figure, f"sweep-{metric}", f"The metric at each value of {name}")
    for error in dict.fromkeys(filter(None, (result.error for result in along.results))):
        st.warning(md(error))
    layout.extra("optimism").caption(
        "Bars are the standard deviation between folds. "
        * (along.fold_count > 1)
        + "A point that is picked here is picked on the held-out data, so its score is a little "
        "optimistic. Auto-tune's scores are not."
    )


def _best_point(
    comparison: Comparison, along: Comparison, name: str, curve: curves.Curve, task: str
) -> str:
    metric, values = DECIDING[task], {result: value for value, result in curve.items()}
    best, title = along.ranked(metric)[0], along.title(metric)
    leads = leads_with(along, task, best)
    close = [write(values[lead.worse]) for lead in leads if not lead.real]
    if len(close) == len(leads) or not names_a_winner(comparison, metric):
        return f"By {title}, the data cannot tell which {name} is best."
    said = f"{title} is best at {name}={write(values[best])}: {fixed(best.mean(metric), 4)}."
    return f"{said} Its lead over {listed(close)} could be noise." if close else said
