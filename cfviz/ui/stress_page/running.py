"""Choosing the models, and running an experiment in the background."""

from collections.abc import Iterable

import streamlit as st

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.evaluation.stress.experiment import Experiment, Outcome, stress
from cfviz.execution.progress import Progress
from cfviz.models import MODELS, Spec
from cfviz.ratings import Ratings
from cfviz.ui import jobs, link
from cfviz.ui.text import md

MOST_MODELS = 12
_SMALL = 20_000  # ratings, up to which an experiment takes about a second
_FEW_USERS = 30


def choose_models() -> tuple[Spec, ...]:
    """Every model by name, and any with settings that the link holds."""
    linked = [] if link.get_all("model") == [""] else link.parsed_all("model", Spec.parse)
    titles = {spec.given: spec.label for spec in (*map(Spec.parse, MODELS), *linked)}
    with st.popover("Models", icon=":material/tune:"):
        chosen = link.choices(
            "Side by side", "model", titles, ("user-knn", "item-knn", "svd", "als"), width=420
        )
    if not 1 <= len(chosen) <= MOST_MODELS:
        raise CfvizError(f"Choose from 1 to {MOST_MODELS} models, under Models.")
    return tuple(map(Spec.parse, chosen))


def outcome_of(experiment: Experiment, ratings: Ratings, specs: tuple[Spec, ...]) -> Outcome | None:
    """The outcome, or None with a Run button or the progress in view. Light work needs no click."""
    experiment.levels(ratings)  # its refusal comes before any button
    key, heavy = ("stress", experiment, ratings.digest, specs), _is_heavy(ratings, specs)

    def work(progress: Progress) -> Outcome:
        return cache.shared(stress)(experiment, ratings, specs, report=progress)

    last_key, last_job = st.session_state.get("stress-job", (None, None))
    if last_job and last_key != key and not heavy:
        last_job.cancel()  # it is quick to make again, and must not hold up this one
    job = jobs.find(key)
    if job is None or job.state in ("cancelled", "failed"):
        slot = st.empty()
        arrived = not heavy and last_key != key
        if arrived or slot.button(
            "Run the experiment", type="primary", icon=":material/play_arrow:"
        ):
            slot.empty()
            job = jobs.start(key, work, heavy)
    st.session_state["stress-job"] = key, None if heavy else job
    if job is None or not jobs.watch(job, patience=0 if heavy else 1):
        return None
    for spec, reason in job.result.failures.items():
        st.warning(md(f"{spec.label} is left out. {reason}"), icon=":material/info:")
    return job.result


def _is_heavy(ratings: Ratings, specs: Iterable[Spec]) -> bool:
    slow = (spec.model.holds_gil or spec.changes.keys() & {"epochs", "factors"} for spec in specs)
    return len(ratings) > _SMALL or any(slow)


def offer_larger_data(ratings: Ratings) -> None:
    if ratings.n_users < _FEW_USERS:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown("With so few users, chance decides much of what happens.", width="content")
            larger = {"data": "film-club", "item": None}
            st.button("Use the film club", size="small", on_click=link.put, kwargs=larger)
