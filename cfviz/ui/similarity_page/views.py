"""The page's views: one matrix, two measures, the discount, and one's nearest neighbors."""

import math

import streamlit as st
from markupsafe import Markup

from cfviz.io.export import csv_bytes
from cfviz.numbers import ratio
from cfviz.similarity import MEASURES, parts
from cfviz.ui import controls, neighborhood, sheet
from cfviz.ui.similarity_page import heatmap
from cfviz.ui.similarity_page.controls import beta_slider
from cfviz.ui.similarity_page.pair_panel import pair_panel
from cfviz.views.similarity import SimilarityView as View
from cfviz.walkthrough import bars, pair_working, working
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.wording import Wording, readable, spoken
from cfviz.words import counted

_MOST_DOWNLOADED = 2_000  # users or items of a whole matrix


def matrix(view: View) -> None:
    sheet.sentence(
        f"Each cell says how alike two {view.axis}s are. ",
        pair_working.sentence(view.pair, discounted=True),
    )
    left, right = st.columns(2, gap="medium")
    with left:
        heatmap.show(view, "similarity-map", 380, view.measure, view.beta)
        heatmap.key(view)
    with right:
        pair_panel(view)


def two_measures(view: View) -> None:
    both = view.measure, view.against
    said = [m.say("{} by {}", _value(view, one, 0), MEASURES[one].title) for one in both]
    words, choice = st.columns([3, 1], vertical_alignment="center")
    with words:
        sheet.sentence(m.say("{} score {}, and {}.", pair_working.names(view.pair), *said))
    with choice:
        titles = neighborhood.MEASURE_TITLES
        controls.choice("Second measure", View.against, titles, label_visibility="collapsed")
    for place, (column, one) in enumerate(zip(st.columns(2, gap="medium"), both, strict=True)):
        with column:
            heatmap.show(view, f"measure-map-{place}", 340, one, 0)
            sheet.show(m.note(MEASURES[one].about, " ", _nearest(view, one)))
    heatmap.key(view)


def discount(view: View) -> None:
    pair, words = view.pair, Wording.of(view.ratings, view.axis)
    if math.isnan(pair.raw):
        sheet.sentence(pair_working.sentence(pair))
    else:
        fate = "becomes" if pair.overlap < view.beta else "stays"
        template = "A small overlap is weak evidence. {} have {} in common, so {} {} {}."
        who, shared = pair_working.names(pair), counted(pair.overlap, words.across_axis)
        before, after = (_value(view, view.measure, beta) for beta in (0, view.beta))
        sheet.sentence(m.say(template, who, shared, before, fate, after))
    left, right = st.columns(2, gap="medium")
    with left:
        heatmap.show(view, "before-map", 300, view.measure, 0)
        sheet.show(pair_working.discount(words, pair))
    with right:
        heatmap.show(view, "after-map", 300, view.measure, view.beta)
        beta_slider(view, int(view.table().overlap.max()), int(View.beta.limits(view)[1]))
        heatmap.key(view)


def neighbors(view: View) -> None:
    ranked, axis = parts.ranked(view.similarity(), view.a), view.axis
    name = m.term("one", spoken(view.ratings, axis, view.a))
    count = counted(len(ranked), f"other {axis}")
    sheet.sentence(m.say("{} has a similarity to {}, listed from the nearest down.", name, count))
    left, right = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            controls.text("Search the list", View.find, width=150)
            beta_slider(view, int(ranked["overlap"].to_numpy().max(initial=0)))
        found = ranked[ranked["name"].str.contains(view.find, case=False, regex=False)]
        hint = "Click a name to open that pair." if len(found) else "The list is empty."
        if not view.beta and ranked["overlap"].head(5).max() < ranked["overlap"].max() / 10:
            hint += " The first ones rest on tiny overlaps: raise β to see sounder neighbors."
        lines = bars.UNFOLDED if view.unfold else bars.FOLDED
        sheet.show(
            bars.nearest(found, view.ratings, axis, view.b, lines),
            m.note(f"{heatmap.settings(view.measure, view.beta)}. {hint}"),
        )
    with right:
        sheet.show(pair_working.sentence(view.pair, discounted=True))
        pair_panel(view)


def take_away(view: View) -> None:
    similarity, everyone = view.similarity(), view.everyone
    files = {
        "The matrix as shown": lambda: csv_bytes(parts.labelled(similarity, view.shown)),
        f"The open {view.axis}’s neighbors": lambda: csv_bytes(parts.ranked(similarity, view.a)),
    }
    if len(view.shown) < everyone <= _MOST_DOWNLOADED:
        whole = f"The whole matrix, {everyone:,} × {everyone:,}"
        files[whole] = lambda: csv_bytes(parts.labelled(similarity, range(everyone)))
    st.markdown(f":small[CSV, by {heatmap.settings(view.measure, view.beta)}]")
    with st.container(horizontal=True, width=480):
        for label, content in files.items():
            name = f"{view.axis}-{'neighbors' if 'neighbors' in label else 'similarity'}.csv"
            st.download_button(label, content, name, "text/csv", on_click="ignore")
    names = readable(view.ratings, view.axis, view.shown)
    neighborhood.as_latex(
        {
            "The pair": lambda: working.similarity(view.pair),
            "Its ratings": lambda: working.matrix_of_pair(view.pair),
            "The similarities": lambda: working.similarities(names, view.table().similarity),
        }
    )


def _value(view: View, measure: str, beta: float) -> Markup:
    value = view.table(measure, beta).similarity[view.shown.index(view.a), view.shown.index(view.b)]
    return m.term("similarity", ratio(value).replace("–", "undefined"))


def _nearest(view: View, measure: str) -> Markup:
    """On large data, with the usual discount, or else it would be a fluke."""
    beta = parts.usual_beta(view.ratings)
    ranked = parts.ranked(view.similarity(measure, beta), view.a)
    if ranked.empty:
        return Markup()
    a, b = readable(view.ratings, view.axis, [view.a, ranked.index[0]])
    said = m.say("The nearest to {} is <b>{}</b>, at {}", a, b, ratio(ranked["similarity"].max()))
    return said + (f" with β = {beta:g}." if beta else ".")
