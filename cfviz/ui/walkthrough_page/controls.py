"""The row of controls, and the line that says what is in force."""

from collections.abc import Callable, Iterable
from typing import Any, cast

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from cfviz.errors import CfvizError
from cfviz.io.examples import load_example
from cfviz.models import Spec
from cfviz.models.books import CONVENTIONS
from cfviz.models.knn import MOST_K
from cfviz.models.predictors import PREDICTORS
from cfviz.models.settings import AUTO
from cfviz.similarity.parts import textbook_measure
from cfviz.ui import data, forms, layout, link, neighborhood, pickers, sheet, waiting
from cfviz.views.base import Change, Link
from cfviz.views.walkthrough import WalkthroughView as View
from cfviz.walkthrough import markup as m
from cfviz.walkthrough import printout, working
from cfviz.walkthrough.case import NeighborCase
from cfviz.walkthrough.sentences import headline, settings_in_force

_WIDTHS = {"user": 125, "measure": 190, "predictor": 160, "k": 70}
_ELSEWHERE = ("k", "similarity", "predictor", "rank_by", "count_dislikes")  # than under More


def change(how: Callable[[View], Iterable[Change]]) -> None:
    """From the latest view, since another control may have changed it just before."""
    link.change(*how(cast(View, link.view_with(View.model))))


def _setting(name: str, value: object) -> dict[str, Any]:
    return link.bound(name, value, lambda new: change(lambda view: view.setting(**{name: new})))


def controls(view: View, row: DeltaGenerator) -> None:
    settings, axis = vars(view.model.settings), view.model.model.neighbor_axis
    widths = {name: round(0.78 * px) if layout.embedded() else px for name, px in _WIDTHS.items()}
    with row:
        if layout.presenting():
            _book_box(view, "stretch")
        pickers.choose("User", View.user, width=widths["user"])
        pickers.choose("Item", View.item)
        st.segmented_control(
            "Neighbors",
            list(neighborhood.AXES),
            format_func=neighborhood.AXES.__getitem__,
            required=True,
            **link.bound("axis", axis, lambda new: change(lambda view: view.on_axis(new))),
        )
        if axis:
            titles, measure = neighborhood.MEASURE_TITLES, settings["similarity"]
            shown = _setting(
                "similarity", textbook_measure(view.ratings) if measure == AUTO else measure
            )
            st.selectbox(
                "Measure",
                list(titles),
                format_func=titles.__getitem__,
                width=widths["measure"],
                **shown,
            )
            shown = _setting("predictor", settings["predictor"])
            st.selectbox(
                "Predictor",
                list(PREDICTORS),
                format_func=str.capitalize,
                width=widths["predictor"],
                **shown,
            )
            st.number_input("k", 1, MOST_K, width=widths["k"], **_setting("k", settings["k"]))
        more = st.popover("More", key="more", on_change="rerun")
    if more.open:
        with more:
            _rare_settings(view)


def _rare_settings(view: View) -> None:
    settings = vars(view.model.settings)
    idle = ("user_penalty", "item_penalty") if settings.get("method") == "means" else ()
    names = [name for name in settings if name not in (*_ELSEWHERE, *idle)]

    def save(spec: Spec) -> None:
        change(lambda view: view.setting(**{name: vars(spec.settings)[name] for name in names}))

    forms.settings_form(view.model, "more", save, names)


def _book_box(view: View, width: Any) -> None:
    st.selectbox(
        "Follow a book",
        list(CONVENTIONS),
        index=None,
        format_func=lambda key: CONVENTIONS[key].name,
        placeholder="Follow a book, or another method",
        label_visibility="visible" if layout.presenting() else "collapsed",
        width=width,
        **link.bound("book", view.followed, lambda new: change(lambda view: view.following(new))),
    )


def status(view: View) -> None:
    """The book, the settings and the answer, and a line for any what-ifs."""
    what_ifs, way_back = view.what_ifs_in_words, Markup()
    if what_ifs:
        undo = m.button("restore", "Put back", kind="link")
        way_back = m.join(m.term("other", "What if"), f" {', '.join(what_ifs)}? ", undo)
    try:
        with waiting.spinner("Working out the prediction", view.ratings):
            case = view.case
    except CfvizError:  # a what-if may leave nothing to predict from
        sheet.show(way_back)
        raise
    being_asked = link.frame().lesson and view.tab == "steps" and view.step == "question"
    answer = m.term("answer", "?") if being_asked else headline(case)
    if what_ifs:
        answer += f" (was {view.case_as_given.written})"
    book = CONVENTIONS[view.followed] if view.followed and not link.frame().lesson else None
    about = m.join(m.tag("b", book.source), ": ", book.about) if book else settings_in_force(case)
    settings = m.tag("span", about, kind="settings book" if book else "settings")
    cell = m.tag("span", f"{case.name('user')} · {case.name('item')}", kind="name")
    named = not book or layout.presenting()
    asked = m.tag("span", cell if named else "", m.whole("→ ", answer), kind="asked")
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="status-row"):
        if not layout.presenting():
            with layout.extra("book", width=270):
                _book_box(view, "stretch")
            _example_link(view)
        sheet.show(m.tag("div", settings, asked, kind="status"), way_back)


def _example_link(view: View) -> None:
    book, slot = CONVENTIONS.get(view.followed or ""), st.empty()  # so the answer keeps its place
    if book and (view.cell, view.ratings.digest) != (book.cell, load_example(book.example).digest):
        example = Link.to(View.page, book=view.followed, user=book.cell[0], item=book.cell[1])
        with slot, layout.extra("example", width="content"):
            st.button("Its example", on_click=link.visit, args=[example.on(book.example)])


def take_away(view: View) -> None:
    case, name, what_ifs = view.case, data.current_name(), view.what_ifs_in_words
    files = {
        "Page to print": ("html", lambda: printout.solution(case, name, what_ifs)),
        "LaTeX file": ("tex", lambda: printout.solution_in_latex(case, name, what_ifs)),
    }
    with st.container(horizontal=True):
        for label, (kind, content) in files.items():
            st.download_button(label, content, f"worked-solution.{kind}", on_click="ignore")
    sheets = {
        "Prediction": lambda: working.prediction(case),
        "Matrix": lambda: working.matrix_of(case),
    }
    if isinstance(case, NeighborCase) and (focus := case.candidate(view.display.neighbor)):
        sheets["Similarity"] = lambda: working.similarity(case.pair(focus.index))
    neighborhood.as_latex(sheets)
