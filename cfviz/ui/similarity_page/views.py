"""The page's views: one matrix, two measures, the discount, and one's nearest neighbors."""

from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from cfviz.charts.neighbors import similarity_map
from cfviz.io.export import csv_bytes
from cfviz.similarity import MEASURES, parts
from cfviz.ui import layout, link, neighborhood, sheet
from cfviz.ui.similarity_page.pair_panel import pair_panel
from cfviz.ui.similarity_page.state import Scene, linked_beta
from cfviz.walkthrough import markup as m
from cfviz.walkthrough import pair_working
from cfviz.walkthrough.numbers import counted, ratio, trimmed
from cfviz.walkthrough.wording import Wording

_MOST_LISTED = 1_000  # neighbors; a search and the download reach the rest
_MOST_DOWNLOADED = 2_000  # users or items of a whole matrix


def matrix(scene: Scene) -> None:
    pair = scene.pair()
    sheet.sentence(f"Each cell says how alike two {scene.axis}s are. ", pair_working.sentence(pair))
    left, right = st.columns(2, gap="medium")
    with left:
        _heatmap(scene, "similarity-map", 420)
        _key(scene)
    with right:
        pair_panel(scene, pair)


def two_measures(scene: Scene) -> None:
    usual = (
        "cosine"
        if scene.measure.startswith("pearson")
        else "jaccard"
        if scene.ratings.implicit
        else "pearson"
    )
    against = link.parsed("against", link.one_of(MEASURES), usual)
    scenes = scene, replace(scene, measure=against)
    said = [m.say("{} by {}", _value(one), MEASURES[one.measure].title) for one in scenes]
    with st.container(horizontal=True, vertical_alignment="center"):
        sheet.sentence(m.say("{} score {}, and {}.", _who(scene), *said))
        neighborhood.measure_box(
            "Second measure", against, lambda new: link.put(against=new),
            label_visibility="collapsed", width=230,
        )  # fmt: skip
    for place, (column, one) in enumerate(zip(st.columns(2, gap="medium"), scenes, strict=True)):
        with column:
            _heatmap(one, f"measure-map-{place}", 370)
            sheet.show(m.note(MEASURES[one.measure].about, " ", _nearest(one)))
    _key(scene)


def discount(scene: Scene) -> None:
    overlap = scene.table().overlap
    after = replace(scene, beta=linked_beta(parts.telling_beta(overlap)))
    before, pair = replace(scene, beta=0.0), after.pair()
    words = Wording.of(scene.ratings, scene.axis)
    template = "A small overlap is weak evidence: {} have {} in common, so {} becomes {}."
    shared = counted(pair.overlap, words.across_axis)
    sheet.sentence(m.say(template, _who(scene), shared, _value(before), _value(after)))
    left, right = st.columns(2, gap="medium")
    with left:
        _heatmap(before, "before-map", 340)
        numbers = pair.raw, pair.overlap, pair.similarity
        sheet.show(pair_working.discount(words, after.beta, numbers))
    with right:
        _heatmap(after, "after-map", 340)
        neighborhood.beta_slider(after.beta, int(overlap.max()), lambda new: link.put(beta=new))
    _key(scene)


def neighbors(scene: Scene) -> None:
    ranked, name = (
        parts.ranked(scene.similarity(), scene.a),
        scene.ratings.names(scene.axis)[scene.a],
    )
    count = counted(len(ranked), scene.axis)
    sheet.sentence(
        m.say("{} can be compared with {}. {}", m.term("one", name), count, _nearest(scene))
    )
    left, right = st.columns(2, gap="medium")
    with left:
        arguments = link.bound("find", link.get("find"), lambda new: link.put(find=new or None))
        st.text_input(
            "Search", placeholder="Search the list", label_visibility="collapsed", **arguments
        )
        found = ranked[ranked["name"].str.contains(link.get("find"), case=False, regex=False)]
        listed, key = found.head(_MOST_LISTED), "nearest-list"

        def open_pair() -> None:
            for row, _ in st.session_state[key].selection.cells:
                link.put(b=listed["id"].iloc[row])

        bar = st.column_config.ProgressColumn(
            format="%.3f", min_value=-1 if _signed(scene) else 0, max_value=1
        )
        st.dataframe(
            listed.drop(columns="id"),
            height=min(38 * (len(listed) + 1), 380),
            row_height=36,
            hide_index=True,
            column_config={"similarity": bar, "name": scene.axis},
            key=key,
            on_select=open_pair,
            selection_mode="single-cell",
        )
        more = f"The first {len(listed):,} of {len(found):,}. " if len(listed) < len(found) else ""
        sheet.show(m.note(f"{_settings(scene)}. {more}Click a row to open that pair."))
    with right:
        pair = scene.pair()
        sheet.show(pair_working.sentence(pair))
        pair_panel(scene, pair)


def downloads(scene: Scene, tab: str) -> None:
    if tab == "discount":
        scene = replace(scene, beta=linked_beta(parts.telling_beta(scene.table().overlap)))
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


def _signed(scene: Scene) -> bool:
    """Raw cosines can be negative too, on a scale that goes below 0."""
    measure = MEASURES[scene.measure]
    return measure.signed or (scene.ratings.scale.low < 0 and "cosine" in measure.name)


def _settings(scene: Scene) -> str:
    return f"{MEASURES[scene.measure].title} · β = {trimmed(scene.beta, 6)}"


def _heatmap(scene: Scene, key: str, height: int) -> None:
    names = scene.ratings.names(scene.axis)[list(scene.part)].tolist()
    cell = scene.part.index(scene.a), scene.part.index(scene.b)
    figure = similarity_map(scene.table(), names, _signed(scene), cell, height)
    with st.container(gap=None):
        sheet.show(m.tag("b", _settings(scene)))
        layout.chart(figure, key, f"{_settings(scene)}, between {scene.axis}s", scene.open_cell)


def _key(scene: Scene) -> None:
    part = f"Showing {scene.about_part}, computed from all the data. " if scene.about_part else ""
    gray = "Gray is undefined, not 0: no overlap (–) or no variation (?)."
    sheet.show(m.note(part, "Click a cell to open it. ", gray))


def _who(scene: Scene) -> Markup:
    names = scene.ratings.names(scene.axis)
    return m.say("{} and {}", m.term("one", names[scene.a]), m.term("other", names[scene.b]))


def _value(scene: Scene) -> Markup:
    value = scene.table().similarity[scene.part.index(scene.a), scene.part.index(scene.b)]
    return m.term("similarity", ratio(value).replace("–", "undefined"))


def _nearest(scene: Scene) -> Markup:
    names, nearest = scene.ratings.names(scene.axis), scene.similarity().nearest([scene.a], 1)
    if (index := nearest.indices[0, 0]) < 0:
        return Markup()
    template = "The nearest to {} is <b>{}</b>, at {}."
    return m.say(template, names[scene.a], names[index], ratio(nearest.similarity[0, 0]))
