"""Choosing a ranker's settings by making lists for parts of its training data."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from cfviz import cache
from cfviz.execution.progress import checkpoint
from cfviz.models.base import Model
from cfviz.models.seen import Seen
from cfviz.moments import cut_for_share
from cfviz.ratings import Ratings

LENGTH = 10
_KEPT_BACK = 0.15
_MOST_TURNS = 3
_ENOUGH_LISTS, MOST_LISTS = 500, 1500


class Rehearsal(NamedTuple):
    past: Ratings
    wanted: Ratings  # kept back from `past`, for the lists to find
    users: np.ndarray  # those whose lists are judged

    def hits(self, lists: np.ndarray) -> np.ndarray:
        """Which entries are wanted, given a list for each of `users`."""
        return self.wanted.has(self.users[:, None], lists)

    def gains(self, hits: np.ndarray) -> np.ndarray:
        """The nDCG of each list."""
        gains = 1 / np.log2(np.arange(LENGTH) + 2)
        best = gains.cumsum()[np.minimum(self.wanted.counts("user")[self.users], LENGTH) - 1]
        return hits @ gains[: hits.shape[1]] / best


def rehearsals(ratings: Ratings, seen: Seen, by_time: bool) -> list[Rehearsal]:
    """The latest events kept back, or else a random part. Small data takes several turns."""
    found: list[Rehearsal] = []
    for past, later in _windows(ratings) if by_time else _random_parts(ratings):
        later = later if later.events is None else later.at_events(later.events.wanted)
        findable = seen == "allow" or ~past.has(later.users, later.items)
        wanted = later.take(later.liked() & findable)
        if len(past) and len(users := wanted.first_seen("user")):
            found.append(Rehearsal(past, wanted, users[:: -(-len(users) // MOST_LISTS)]))
        if sum(len(one.users) for one in found) >= _ENOUGH_LISTS:
            break
    return found


def _windows(ratings: Ratings) -> Iterator[tuple[Ratings, Ratings]]:
    for _ in range(_MOST_TURNS):
        if (times := ratings.log.times) is None:
            return
        later = times >= cut_for_share(times[ratings.log.weight > 0], _KEPT_BACK)
        past = ratings.at_events(~later)
        yield past, ratings.at_events(later)
        ratings = past


def _random_parts(ratings: Ratings) -> Iterator[tuple[Ratings, Ratings]]:
    parts = np.random.default_rng(0).random(len(ratings)) // _KEPT_BACK
    for turn in range(_MOST_TURNS):
        yield ratings.take(parts != turn), ratings.take(parts == turn)


def rehearsed(model: Model, ratings: Ratings, options: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """The values for the model's automatic settings that list the latest events best."""
    given = {name: one for name, one in vars(model.given_settings).items() if one is not None}
    tried = tuple(dict.fromkeys(model.settings_type(**option | given) for option in options))
    return vars(_best(type(model), ratings, model.seen, tried) if len(tried) > 1 else tried[0])


@cache.shared  # a blend asks what its parts have asked
def _best(model: type[Model], ratings: Ratings, seen: Seen, tried: tuple[Any, ...]) -> Any:
    def gain(settings: Any, turn: Rehearsal) -> float:
        checkpoint()
        fitted = model(settings, 0, seen).fit(turn.past)
        return turn.gains(turn.hits(fitted.top_n(turn.users, LENGTH).items)).sum()

    turns = rehearsals(ratings, seen, by_time=True)
    return max(tried, key=lambda settings: sum(gain(settings, turn) for turn in turns))
