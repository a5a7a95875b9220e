"""Items and users as points in latent space."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.charts.point_names import places_of
from cfviz.factorization.latent import NO_GENRE, LatentMap
from cfviz.ratings import Ratings
from cfviz.titles import shortened

_LONGEST_NAME = 22


def is_crowded(space: LatentMap) -> bool:
    return len(space.items) > 30


def map_chart(
    space: LatentMap,
    ratings: Ratings,
    item: int,
    nearest: np.ndarray,
    with_users: bool,
    height: int,
    lines: float,
) -> go.Figure:
    """The chosen item is tied to its nearest. A click on an item gives its index.

    `lines` is the height in units of the text's size.
    """
    names, genres = ratings.names("item")[space.items], np.array(space.genres)
    places = {one: place for place, one in enumerate(space.items.tolist())}
    points, chosen, near = space.item_points, places[item], [places[one] for one in nearest]
    few = not is_crowded(space)
    ties = [end for place in near for end in (points[chosen], points[place], [np.nan] * 2)]
    traces = [_points(ties, mode="lines", line={"color": theme.GRAY, "width": 1.5})]

    known = sorted(set(space.genres) - {NO_GENRE})
    colors = dict(zip(known, theme.PALETTE, strict=False))
    for genre, color in ({NO_GENRE: theme.GRAY if known else theme.BLUE} | colors).items():
        among = np.flatnonzero(genres == genre)
        trace = _points(
            points[among],
            [theme.plain(name) for name in names[among]],
            name=theme.plain(genre, 20) if known else "Items",
            marker={"color": color, "size": 16 if few else 11 if len(points) < 200 else 8},
            customdata=space.items[among].tolist(),
            unselected={"marker": {"opacity": 1}},
        )
        traces += [trace] if len(among) else []

    named = [chosen, *(near if few else []), *range(len(points))]
    named = list(dict.fromkeys(named))
    spots, words = points[named], shortened(names[named], _LONGEST_NAME)
    styles = ["<b>{}</b>"] + ["{}"] * (len(named) - 1)
    if with_users:
        people = ratings.names("user")[space.users]
        look = {"symbol": "x-thin", "size": 12 if few else 7}
        marker = look | {"line": {"color": theme.GRAY, "width": 3 if few else 1.5}}
        hovers = [f"User {theme.plain(name)}" for name in people]
        traces.insert(0, _points(space.user_points, hovers, name="Users", marker=marker))
        if len(people) <= 30:
            spots = np.vstack([spots, space.user_points])
            words += shortened(people, _LONGEST_NAME)
            styles += ["<i>{}</i>"] * len(people)
    ring = {"symbol": "circle-open", "size": 26, "color": theme.RED, "line": {"width": 3}}
    traces.append(_points([points[chosen]], marker=ring, unselected={"marker": {"opacity": 1}}))

    on_factors = space.kept is None
    axes = [{"title": {"text": f"Factor {f}"}, "showgrid": False, "zeroline": True} for f in (1, 2)]
    # What the points span, in units of the text's size, once the legend and any axes have theirs.
    span = (35, 0.88 * (lines - 8)) if on_factors else (40, 0.88 * (lines - 5))
    labels = [
        {"text": styles[at].format(theme.plain(words[at])), "showarrow": False, **place}
        for at, place in places_of(spots, words, span, few).items()
    ]
    return theme.figure(
        traces,
        height,
        xaxis=axes[0] | {"visible": on_factors},
        yaxis=axes[1] | {"visible": on_factors},
        annotations=labels,
        hovermode="closest",
        dragmode="zoom",
    )


def _points(points: Sequence | np.ndarray, hovers: Sequence[str] = (), **style: object) -> dict:
    x, y = np.reshape(points, (-1, 2)).T.round(5).tolist()
    hover = {"hovertext": hovers, "hoverinfo": "text"} if hovers else {"hoverinfo": "skip"}
    return {"x": x, "y": y, "mode": "markers", "showlegend": "name" in style, **hover, **style}
