"""A room's ratings, or the guesses at them. People go across, since a screen is wide."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from cfviz.charts.heatmap import heatmap, outline
from cfviz.scale import Scale


def by_person(
    table: pd.DataFrame, scale: Scale, places: int, marked: Sequence[str] = (), height: int = 430
) -> go.Figure:
    """`table` has a column for each person, and those who are `marked` are framed."""
    rows, people = list(table.index), list(table.columns)
    figure = heatmap(
        table.to_numpy(dtype=float),
        rows,
        people,
        (scale.low, scale.high),
        number_format=f".{places}f",
        height=min(height, 110 + 52 * len(rows)),
        most_printed=16 if places else 24,
    )
    frames = [outline(0, people.index(name), size=(len(rows), 1)) for name in marked]
    return figure.update_layout(shapes=frames)
