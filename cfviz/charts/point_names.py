"""Where to write the names of a map's points, so that none covers another."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_MOST = 16
_LETTER, _LINE, _MARK = 0.52, 1.25, 0.6  # in units of the text's size; the last is a mark's radius
_SIDES: list[tuple[tuple[int, int], dict[str, Any]]] = [
    ((0, 1), {"xanchor": "center", "yanchor": "bottom", "yshift": 9}),
    ((0, -1), {"xanchor": "center", "yanchor": "top", "yshift": -9}),
    ((1, 0), {"xanchor": "left", "yanchor": "middle", "xshift": 12}),
    ((-1, 0), {"xanchor": "right", "yanchor": "middle", "xshift": -12}),
]


def places_of(
    points: np.ndarray, names: Sequence[str], span: tuple[float, float], few: bool
) -> dict[int, dict[str, Any]]:
    """By a point's index, the place of its annotation: as many as fit, earlier ones first.

    `span` is the width and the height that the points cover, in units of the text's size. With
    `few`, a name may go on any side, and keeps off the other points. In a crowd it goes above, or
    nobody could tell whose it is.

    >>> points, names = np.array([[0, 0], [0.01, 0], [1, 1]]), ["Ann", "Bo", "Cy"]
    >>> [one["yanchor"] for one in places_of(points, names, (30, 20), few=True).values()]
    ['bottom', 'top', 'bottom']
    >>> list(places_of(points, names, (30, 20), few=False))
    [0, 2]
    """
    spots = points * span / np.maximum(np.ptp(points, axis=0), 1e-9)
    # Each box is a center and half a size.
    marks = [(spot, np.full(2, _MARK / 2)) for spot in spots] if few else []
    taken: list[tuple[np.ndarray, np.ndarray]] = []
    places: dict[int, dict[str, Any]] = {}
    for index, (spot, name) in enumerate(zip(spots, names, strict=True)):
        half = np.array([_LETTER * len(name) + 0.5, _LINE]) / 2
        sides = [(spot + way * (half + _MARK), at) for way, at in _SIDES[: None if few else 1]]
        free = [side for side in sides if _is_clear(side[0], half, taken)]
        if free:
            center, anchor = min(free, key=lambda side: not _is_clear(side[0], half, marks))
            taken.append((center, half))
            places[index] = {"x": points[index, 0], "y": points[index, 1], **anchor}
        if len(places) == _MOST:
            break
    return places


def _is_clear(
    center: np.ndarray, half: np.ndarray, boxes: Sequence[tuple[np.ndarray, np.ndarray]]
) -> bool:
    return not any((np.abs(center - other) < half + size).all() for other, size in boxes)
