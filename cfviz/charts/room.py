"""A room's ratings, or the guesses at them. People go across, since a screen is wide."""

from collections.abc import Sequence

import pandas as pd
import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.charts.heatmap import heatmap, outline
from cfviz.scale import Scale

_MOST_NAMED = 24  # people, past which their names would overlap on a projector
_BUTTONS = 28  # pixels under the cells, for the buttons that save the chart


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
        most_printed=12 if places else _MOST_NAMED,
    )
    if len(people) <= _MOST_NAMED:
        figure.update_xaxes(theme.named_axis(people, 12))
    else:
        title = f"{len(people):,} people, a column each"
        figure.update_xaxes(showticklabels=False, title_text=title)
    frames = [outline(0, people.index(name), size=(len(rows), 1)) for name in marked]
    return figure.update_layout(shapes=frames, margin_b=_BUTTONS)
