"""The page's views: one matrix, two measures, the discount, and one's nearest neighbors."""

import math
from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from cfviz.charts.neighbors import names_columns, similarity_map
from cfviz.io.export import csv_bytes
from cfviz.numbers import ratio, trimmed
from cfviz.similarity import MEASURES, parts
from cfviz.ui import layout, link, neighborhood, sheet
from cfviz.ui.similarity_page.pair_panel import pair_panel
from cfviz.ui.similarity_page.state import BETA, Scene, lines
from cfviz.walkthrough import bars, pair_working
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.wording import Wording, spoken
from cfviz.words import counted

_MOST_DOWNLOADED = 2_000  # users or items of a whole matrix


def matrix(scene: Scene) -> None:
    pair = scene.pair()
    sheet.sentence(
        f"Each cell says how alike two {scene.axis}s are. ",
        pair_working.sentence(pair, discounted=True),
    )
    left, right = st.columns(2, gap="medium")
    with left:
        _heatmap(scene, "similarity-map", 400)
        _key(scene)
    with right:
        pair_panel(scene, pair)


def two_measures(scene: Scene) -> None:
    opposite = "cosine" if MEASURES[scene.measure].signed else "pearson"
    usual = "jaccard" if scene.ratings.implicit and scene.measure != "jaccard" else opposite
    against = link.parsed("against", link.one_of(MEASURES), usual)
    scenes = scene, replace(scene, measure=against)
    said = [m.say("{} by {}", _value(one), MEASURES[one.measure].title) for one in scenes]
    words, choice = st.columns([3, 1], vertical_alignment="center")
    with words:
        sheet.sentence(m.say("{} score {}, and {}.", pair_working.names(scene.pair()), *said))
    with choice:
        neighborhood.measure_box(
            "Second measure",
            against,
            lambda new: link.put(against=new),
            label_visibility="collapsed",
        )
    for place, (column, one) in enumerate(zip(st.columns(2, gap="medium"), scenes, strict=True)):
        with column:
            _heatmap(one, f"measure-map-{place}", 370)
            sheet.show(m.note(MEASURES[one.measure].about, " ", _nearest(one)))
    _key(scene)


def discount(scene: Scene) -> None:
    before, after = replace(scene, beta=0.0), scene.with_some_discount()
    pair, words = after.pair(), Wording.of(scene.ratings, scene.axis)
    if math.isnan(pair.raw):
        sheet.sentence(pair_working.sentence(pair))
    else:
        fate = "becomes" if pair.overlap < after.beta else "stays"
        template = "A small overlap is weak evidence. {} have {} in common, so {} {} {}."
        who, shared = pair_working.names(pair), counted(pair.overlap, words.across_axis)
        sheet.sentence(m.say(template, who, shared, _value(before), fate, _value(after)))
    left, right = st.columns(2, gap="medium")
    with left:
        _heatmap(before, "before-map", 300)
        sheet.show(pair_working.discount(words, pair))
    with right:
        _heatmap(after, "after-map", 300)
        most = int(scene.table().overlap.max())
        neighborhood.beta_slider(after.beta, _set_beta, most, reach=int(BETA.limits[1]))
        _key(scene)


def neighbors(scene: Scene) -> None:
    ranked, axis = parts.ranked(scene.similarity(), scene.a), scene.axis
    name = m.term("one", spoken(scene.ratings, axis, scene.a))
    count = counted(len(ranked), f"other {axis}")
    sheet.sentence(m.say("{} has a similarity to {}, listed from the nearest down.", name, count))
    left, right = st.columns(2, gap="medium")
    with left:
        wanted = link.get("find")
        arguments = link.bound("find", wanted, lambda new: link.put(find=new or None))
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.text_input("Search the list", **arguments, width=150)
            most = int(ranked["overlap"].to_numpy().max(initial=0))
            neighborhood.beta_slider(scene.beta, _set_beta, most)
        found = ranked[ranked["name"].str.contains(wanted, case=False, regex=False)]
        hint = "Click a name to open that pair." if len(found) else "The list is empty."
        if not scene.beta and ranked["overlap"].head(5).max() < ranked["overlap"].max() / 10:
            hint += " The first ones rest on tiny overlaps: raise β to see sounder neighbors."
        sheet.show(
            bars.nearest(found, axis, scene.b, lines(bars.FOLDED)),
            m.note(f"{_settings(scene)}. {hint}"),
        )
    with right:
        pair = scene.pair()
        sheet.show(pair_working.sentence(pair, discounted=True))
        pair_panel(scene, pair)


def downloads(scene: Scene, tab: str) -> None:
    if tab == "discount":
        scene = scene.with_some_discount()
    similarity, everyone = scene.similarity(), len(scene.ratings.labels(scene.axis))
    files = {
        "The matrix as shown": lambda: csv_bytes(parts.labelled(similarity, scene.part)),
        f"The open {scene.axis}’s neighbors": lambda: csv_bytes(parts.ranked(similarity, scene.a)),
    }
    if len(scene.part) < everyone <= _MOST_DOWNLOADED:
        whole = f"The whole matrix, {everyone:,} × {everyone:,}"
        files[whole] = lambda: csv_bytes(parts.labelled(similarity, range(everyone)))
    with st.popover("CSV", icon=":material/download:"):
        sheet.show(m.note(_settings(scene)))
        for label, content in files.items():
            name = f"{scene.axis}-{'neighbors' if 'neighbors' in label else 'similarity'}.csv"
            st.download_button(label, content, name, "text/csv", on_click="ignore")


def _set_beta(beta: float) -> None:
    link.put(beta=trimmed(beta, 6))


def _signed(scene: Scene) -> bool:
    """Raw cosines can be negative too, on a scale that goes below 0."""
    measure = MEASURES[scene.measure]
    return measure.signed or (scene.ratings.scale.low < 0 and "cosine" in measure.name)


def _settings(scene: Scene) -> str:
    return f"{MEASURES[scene.measure].title} · β = {trimmed(scene.beta, 6)}"


def _heatmap(scene: Scene, key: str, height: int) -> None:
    cell = scene.part.index(scene.a), scene.part.index(scene.b)
    if layout.presenting():  # larger text leaves less of the screen to the picture
        height = round(height * 0.8)
    figure = similarity_map(scene.table(), scene.names, _signed(scene), cell, height)
    with st.container(gap=None):
        part = m.tag("small", f" · {scene.about_part}") if scene.about_part else ""
        sheet.show(m.tag("b", _settings(scene)), part)
        layout.chart(figure, key, f"{_settings(scene)}, between {scene.axis}s", scene.open_cell)


def _key(scene: Scene) -> None:
    notes = {
        "Click a cell to open it.": True,
        "Columns repeat the rows.": not names_columns(scene.names),
        "All the data is used.": bool(scene.about_part),
        "Gray is not 0: – is no overlap, ? no variation.": scene.has_gaps,
    }
    sheet.show(m.note(" ".join(text for text, applies in notes.items() if applies)))


def _value(scene: Scene) -> Markup:
    value = scene.table().similarity[scene.part.index(scene.a), scene.part.index(scene.b)]
    return m.term("similarity", ratio(value).replace("–", "undefined"))


def _nearest(scene: Scene) -> Markup:
    ranked = parts.ranked(scene.similarity(), scene.a)
    if ranked.empty:
        return Markup()
    a, b = (spoken(scene.ratings, scene.axis, one) for one in (scene.a, ranked.index[0]))
    return m.say("The nearest to {} is <b>{}</b>, at {}.", a, b, ratio(ranked["similarity"].max()))
