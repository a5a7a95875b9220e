"""The clickable heatmap."""

from pathlib import Path

import numpy as np
import streamlit as st

from cfviz.charts.similarity_map import names_columns, similarity_map
from cfviz.numbers import ratio, trimmed
from cfviz.similarity import MEASURES
from cfviz.ui import layout, outbox, sheet
from cfviz.ui.similarity_page.controls import act
from cfviz.views.similarity import SimilarityView
from cfviz.walkthrough import markup as m

_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")


def settings(measure: str, beta: float) -> str:
    return f"{MEASURES[measure].title} · β = {trimmed(beta, 6)}"


def _names(view: SimilarityView) -> list[str]:
    return view.ratings.names(view.axis)[list(view.shown)].tolist()


def show(view: SimilarityView, key: str, height: int, measure: str, beta: float) -> None:
    table, names, title = view.table(measure, beta), _names(view), settings(measure, beta)
    # Raw cosines can be negative too, on a scale that goes below 0.
    signed = MEASURES[measure].signed or (view.ratings.scale.low < 0 and "cosine" in measure)
    if layout.presenting():  # larger text leaves less of the screen to the picture
        height = round(height * 0.74)
    data = {
        "svg": str(similarity_map(table, names, signed, height, f"{title}, between {view.axis}s")),
        "about": view.ratings.digest,
        "axis": view.axis,
        "indices": [int(one) for one in view.shown],
        "names": names,
        "open": [int(view.a), int(view.b)],
        "values": [[ratio(value) for value in row] for row in table.similarity.tolist()],
        "overlaps": table.overlap.tolist(),
    }
    with st.container(gap=None):
        part = m.tag("small", f" · {view.about_part}") if view.about_part else ""
        sheet.show(m.tag("b", title), part)
        outbox.mount(key, sheet.handler(view, act), data, _SCRIPT, isolate_styles=False)


def key(view: SimilarityView) -> None:
    notes = {
        "Click a cell to open it.": True,
        "Columns repeat the rows.": not names_columns(_names(view)),
        "All the data is used.": bool(view.about_part),
        "Gray is not 0: – is no overlap, ? no variation.": np.isnan(view.table().similarity).any(),
    }
    sheet.show(m.note(" ".join(text for text, applies in notes.items() if applies)))
