"""The tab for taking a comparison away. A file is built only when its button is pressed."""

from collections.abc import Callable
from functools import partial
from typing import cast

import streamlit as st

from cfviz.ratings import Ratings
from cfviz.report import reproduce, tables, twins
from cfviz.report.page import html_report
from cfviz.ui import controls, link
from cfviz.ui.compare_page.saving import Finished
from cfviz.views.compare import CompareView


def show(finished: Finished, ratings: Ratings | None) -> None:
    comparison = finished.comparison
    request = cast(CompareView, link.view_with(CompareView.run)).request if ratings else None
    current = request is not None and request.has_the_data_of(comparison)
    with st.container(horizontal=True):
        _download("Report", "report.html", partial(html_report, comparison, finished.name))
        _download("Results", "results.csv", partial(tables.summary_csv, comparison))
        if comparison.fold_count > 1:
            by_fold = partial(tables.folds_csv, comparison)
            _download("Results by fold", "results-by-fold.csv", by_fold)
        if request and current:
            bundle = partial(
                reproduce.bundle,
                comparison,
                request.ratings,
                request.protocol.test,
                request.entrants,
            )
            _download("Data and code", "comparison.zip", bundle)
    notes = ["The report opens offline."]
    if current:
        notes.append("The zip holds the data as it was compared, its folds, and the code below.")
    if finished.record and ratings is not None:
        notes.append(
            "This page's address opens these results and their data for anyone who has it."
        )
    elif not (finished.record or finished.unsaved):
        notes.append("Press **Run** to save these results.")
    st.caption(" ".join(notes))

    forms = {"command": "Command", "python": "Python", "plain": "Plain Surprise and implicit"}
    form = controls.buttons("Code", CompareView.code, forms, label_visibility="collapsed")
    # Not highlighted: Streamlit's colors for code are too faint on white.
    if form == "command":
        st.code(reproduce.command(comparison), None, wrap_lines=True)
    elif form == "python":
        st.code(reproduce.script(comparison), None, wrap_lines=True)
    elif script := twins.twin_script(comparison):
        st.code(script, None, wrap_lines=True)
    else:
        st.info("None of these models has a twin in Surprise or implicit.")


def _download(label: str, file: str, build: Callable[[], str | bytes]) -> None:
    kind = file.rpartition(".")[2]
    mime = "application/zip" if kind == "zip" else f"text/{kind}"
    title = f"{label} ({kind.upper()})"
    st.download_button(title, build, file, mime, on_click="ignore", icon=":material/download:")
