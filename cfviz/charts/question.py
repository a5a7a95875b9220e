"""A small rating matrix, with what is asked about it marked."""

import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.charts.heatmap import heatmap, outline
from cfviz.ratings import Ratings


def marked_matrix(
    ratings: Ratings, user: str, target: str, answer: str = "?", clickable: bool = False
) -> go.Figure:
    """Frames two users' rows, or, if the target is an item, one blank cell with `answer` in it."""
    figure = heatmap(
        ratings.window(range(ratings.n_users), range(ratings.n_items)),
        ratings.names("user").tolist(),
        ratings.names("item").tolist(),
        (ratings.scale.low, ratings.scale.high),
        number_format="g",
        clickable=clickable,
        height=365,
    )
    row = ratings.index("user", user)
    if target in ratings.user_labels:
        rows = row, ratings.index("user", target)
        return figure.update_layout(shapes=[outline(r, 0, size=(1, ratings.n_items)) for r in rows])
    label = {"text": f"<b>{answer}</b>", "font": {"size": 24, "color": "black"}}
    cell = outline(row, ratings.index("item", target)) | {"fillcolor": theme.ORANGE, "label": label}
    return figure.update_layout(shapes=[cell])
