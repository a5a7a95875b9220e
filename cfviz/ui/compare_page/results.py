"""A finished comparison: the verdict, and a tab for each way of looking at it."""

import streamlit as st

from cfviz.evaluation.protocol import TASKS, Protocol
from cfviz.evaluation.question import about_entrants, question
from cfviz.evaluation.results import Comparison
from cfviz.evaluation.verdict import Verdict, verdicts
from cfviz.models import Spec
from cfviz.ratings import Ratings
from cfviz.ui import controls, hand_over, layout, link
from cfviz.ui.compare_page import choosing, export, running, scores, studies
from cfviz.ui.compare_page.saving import Finished
from cfviz.ui.text import md
from cfviz.views.compare import CompareView

_ICONS = {"clear": "trophy", "close": "balance", "none": "help"}


def show(finished: Finished, ratings: Ratings | None) -> None:
    """`ratings` is the data that was compared, if the visitor has it."""
    comparison = finished.comparison
    said = verdicts(comparison)
    # On a projector, the other tabs' charts need the room.
    about_it = link.value(CompareView.tab) in ("leaderboard", "noise")
    cards = st.container(key="verdicts") if about_it else layout.extra("verdicts")
    for column, one in zip(cards.columns(len(said)), said, strict=True):
        with column.container(key=f"verdict-{one.task}", height="stretch", gap="xxsmall"):
            _card(comparison, one, ratings)
    _entrants(about_entrants(comparison))
    tab = controls.tabs(CompareView.tab, _tabs(comparison, ratings))
    if tab == "leaderboard":
        scores.leaderboard(comparison, ratings)
    elif tab == "noise":
        scores.noise(comparison)
    elif tab == "folds":
        scores.folds(comparison)
    elif tab == "tradeoffs":
        scores.tradeoffs(comparison)
    elif tab == "where":
        studies.where(comparison, ratings)
    elif tab == "tuning":
        studies.tuning(comparison, ratings)
    else:
        export.show(finished, ratings)


def _entrants(said: list[str]) -> None:
    if said:
        with st.expander(f"The {len(said)} files") if len(said) > 2 else st.container():
            st.markdown("  \n".join(map(md, said)))


def _tabs(comparison: Comparison, ratings: Ratings | None) -> dict[str, str]:
    """Only those that have something to show."""
    scored, led = bool(comparison.scored), any(one.leader for one in verdicts(comparison))
    rolling = comparison.protocol.split == "rolling"
    every = {
        "leaderboard": ("Leaderboard", True),
        "noise": ("Real or noise?", any(one.statistics for one in verdicts(comparison))),
        "folds": ("Window by window" if rolling else "Fold by fold", comparison.fold_count > 1),
        "tradeoffs": ("Trade-offs", scored),
        "where": ("Where each wins" if led else "Group by group", scored),
        "tuning": ("Tuning", scored and (ratings is not None or comparison.protocol.tune)),
        "export": ("Take it away", scored),
    }
    return {name: title for name, (title, applies) in every.items() if applies}


def _card(comparison: Comparison, verdict: Verdict, ratings: Ratings | None) -> None:
    icon = f":material/{_ICONS[verdict.outcome]}:"
    with st.container(key=f"headline-{verdict.task}", horizontal=True, wrap=False, gap="xsmall"):
        st.markdown(f"{icon} {TASKS[verdict.task]}: **{md(verdict.headline)}**", width="stretch")
        if ratings is not None and verdict.leader and (winner := verdict.leader.evaluated):
            with layout.extra(f"use-{verdict.task}", width="content"):
                _hand_over(winner, ratings, comparison.protocol, verdict.task)
    asked = question(comparison) if verdict.task == "ranking" else ""
    st.markdown(md(verdict.detail) + f"  \n{md(asked)}" * bool(asked))
    if ratings is None:
        return
    if remedy := verdict.remedy:
        change = CompareView.parameters()[remedy.choice].to(remedy.value)
        key = f"remedy-{verdict.task}"
        st.button(remedy.title, key, size="small", on_click=running.ask, args=[change])
    elif verdict.too_sparse:
        with layout.extra(f"filter-{verdict.task}"):
            choosing.offer_the_filter()


def _hand_over(spec: Spec, ratings: Ratings, protocol: Protocol, task: str) -> None:
    key = f"hand-over-{task}"
    popover = st.popover(
        "Use it", icon=":material/download:", size="small", key=key, on_change="rerun"
    )
    if popover.open:
        with popover:
            st.markdown(f"**{md(spec.label)}**, as it was tested, and trained on all the data.")
            hand_over.show(spec, ratings, protocol.seed, protocol.seen, key, protocol.cutoff)
