"""Items and users as points in latent space."""

from collections.abc import Iterable, Sequence

import numpy as np
import plotly.graph_objects as go

from cfviz.charts import theme
from cfviz.factorization.latent import NO_GENRE, LatentMap
from cfviz.ratings import Ratings
from cfviz.titles import shortened

_MOST_NAMES = 16
_NAME_SIZE = np.array([0.24, 0.075])  # the room that a name needs, as shares of the map


def map_chart(
    space: LatentMap,
    ratings: Ratings,
    item: int,
    nearest: np.ndarray,
    with_users: bool,
    height: int,
) -> go.Figure:
    """The chosen item is tied to its nearest. A click on an item gives its index."""
    names, genres = ratings.names("item")[space.items], np.array(space.genres)
    places = {one: place for place, one in enumerate(space.items.tolist())}
    points, chosen, near = space.item_points, places[item], [places[one] for one in nearest]
    few = len(points) <= 30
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
    spots, words = points[named], _short(names[named])
    words[0] = f"<b>{words[0]}</b>"
    if with_users:
        people = ratings.names("user")[space.users]
        look = {"symbol": "x-thin", "size": 12 if few else 7}
        marker = look | {"line": {"color": theme.GRAY, "width": 3 if few else 1.5}}
        hovers = [f"User {theme.plain(name)}" for name in people]
        traces.insert(0, _points(space.user_points, hovers, name="Users", marker=marker))
        if len(people) <= 30:
            spots = np.vstack([spots, space.user_points])
            words += [f"<i>{name}</i>" for name in _short(people)]
    ring = {"symbol": "circle-open", "size": 26, "color": theme.RED, "line": {"width": 3}}
    traces.append(_points([points[chosen]], marker=ring, unselected={"marker": {"opacity": 1}}))

    on_factors = space.kept is None
    axes = [{"title": {"text": f"Factor {f}"}, "showgrid": False, "zeroline": True} for f in (1, 2)]
    return theme.figure(
        traces,
        height,
        xaxis=axes[0] | {"visible": on_factors},
        yaxis=axes[1] | {"visible": on_factors},
        annotations=_names(spots, words, _NAME_SIZE * (0.4 if few else 1, 0.7 if few else 1)),
        hovermode="closest",
        dragmode="zoom",
    )


def _short(names: Iterable[str]) -> list[str]:
    return [theme.plain(name) for name in shortened(names, 22)]


def _points(points: Sequence | np.ndarray, hovers: Sequence[str] = (), **style: object) -> dict:
    x, y = np.reshape(points, (-1, 2)).T.round(5).tolist()
    hover = {"hovertext": hovers, "hoverinfo": "text"} if hovers else {"hoverinfo": "skip"}
    return {"x": x, "y": y, "mode": "markers", "showlegend": "name" in style, **hover, **style}


def _names(points: np.ndarray, words: list[str], room: np.ndarray) -> list[dict]:
    """As many names as fit without covering each other, earlier ones first."""
    room, taken = room * np.maximum(np.ptp(points, axis=0), 1e-9), list[int]()
    for place, point in enumerate(points):
        if len(taken) < _MOST_NAMES and not (np.abs(points[taken] - point) < room).all(1).any():
            taken.append(place)
    above = {"showarrow": False, "yanchor": "bottom", "yshift": 9}
    return [{"text": words[at], "x": points[at, 0], "y": points[at, 1], **above} for at in taken]
