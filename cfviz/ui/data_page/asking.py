"""The reader's question, beside the cells that it is about."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from cfviz.io.reading import Question
from cfviz.io.reading.options import NONE
from cfviz.ui.text import md

Answering = Callable[[Mapping[str, Any]], None]  # takes the options that an answer sets


def show(question: Question, answering: Answering) -> None:
    choices, cells = st.columns([3, 2], gap="medium")
    answers = question.answers
    with choices.container(gap="xsmall"):
        if question.counts and "weights" in (proposal := answers[0].change):
            weights_form(question.counts, proposal, answering)
            answers = answers[1:]
        elif question.counts and "order" in proposal:
            order_form(proposal["order"], answering, question.counts)
            answers = tuple(answer for answer in answers if not answer.change.get("order"))
        for answer in answers:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.button(md(answer.label), on_click=answering, args=[answer.change])
                if answer.gives:
                    st.caption(md(answer.gives))
    if question.preview is not None:
        cells.dataframe(question.preview.rename(columns=str), alt="How the file begins")


def weights_form(counts: Mapping[str, int], given: Mapping[str, Any], answering: Answering) -> None:
    """A weight for each type of event, and the type to predict."""
    with st.form("event-weights", border=False):
        with st.grid(4, min_column_width=130, gap="xsmall"):
            weights = {
                name: st.number_input(
                    f"{md(name)} ({count:,})", 0.0, None, given["weights"][name], 1.0, "%g"
                )
                for name, count in counts.items()
            }
        with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
            targets = {name: name for name in counts} | {NONE: "Any event that counts"}
            chosen = list(targets).index(given["target"])
            target = st.selectbox("Predict", targets, chosen, targets.__getitem__, width=220)
            if st.form_submit_button("Use these weights", type="primary"):
                answering({**given, "weights": weights, "target": target})
                st.rerun()


def order_form(order: Sequence[str], answering: Answering, counts: Mapping[str, int]) -> None:
    """The words in their order. One that is taken out and picked again goes to the end."""
    with st.form("word-order", border=False):
        chosen = st.multiselect(
            "From worst to best. To move a word to the end, remove it and pick it again.",
            order,
            order,
            lambda word: f"{word} ({counts[word]:,})" if counts else word,
        )
        with st.container(horizontal=True, gap="xsmall"):
            kept = st.form_submit_button("Use this order", type="primary")
            if st.form_submit_button("Use it in reverse") or kept:
                answering({"order": chosen if kept else chosen[::-1]})
                st.rerun()
