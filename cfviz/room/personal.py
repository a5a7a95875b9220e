"""What one participant is told about themselves. It quotes nobody else's rating."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from cfviz.io.examples import EXAMPLES, load_example
from cfviz.models import Model, fit
from cfviz.ratings import Ratings
from cfviz.room.matrix import LEAST_OVERLAP, most_alike, open_cells
from cfviz.room.source import outsiders
from cfviz.storage.room import Participant, Room

MOST_SUGGESTIONS = 3
LEAST_RATERS = 2  # a suggestion that rests on one rater would give their rating away
# It reasons from the participant's own ratings, so its reasons are theirs to read.
_SPEC = f"item-knn:similarity=pearson,predictor=mean-centered,min_overlap={LEAST_OVERLAP},beta=25"


class Suggestion(NamedTuple):
    item: str
    reason: str


class Advice(NamedTuple):
    suggestions: Sequence[Suggestion] = ()
    match: str | None = None


def advice(room: Room, people: Sequence[Participant], person: Participant) -> Advice:
    known, user = open_cells(room, people), room.shown_name(person)
    if user not in known.index or known.loc[user].isna().all():
        return Advice()
    ratings = Ratings.from_matrix(known, scale=room.scale)
    found = _suggestions(ratings, user, "people here")
    # Someone who has seen everything gets items from an example, but never from private data.
    if not found and room.source in EXAMPLES and not (source := load_example(room.source)).implicit:
        both = pd.concat([known.loc[[user]], outsiders(source, room, more_items=True)])
        crowd = f"people in {EXAMPLES[room.source].name}"
        found = _suggestions(Ratings.from_matrix(both, scale=room.scale), user, crowd, room.items)
    pair = most_alike(ratings, [ratings.index("user", user)])
    return Advice(found, pair.other if pair else None)


def _suggestions(
    ratings: Ratings, user: str, crowd: str, without: Collection[str] = ()
) -> list[Suggestion]:
    """The unrated items that they should like best, of those predicted above the middle."""
    one = ratings.index("user", user)
    own = ratings.window([one], range(ratings.n_items))[0]
    offered = (ratings.counts("item") >= LEAST_RATERS) & ~ratings.item_labels.isin(without)
    items = np.flatnonzero(np.isnan(own) & offered).astype(np.int32)
    if not len(items):
        return []
    model = fit(_SPEC, ratings)
    scores = model.score_pairs(np.full_like(items, one), items).values
    best = [items[place] for place in np.argsort(-scores) if scores[place] > _middle(ratings)]
    return [
        Suggestion(ratings.item_labels[item], _reason(model, user, item, own, crowd))
        for item in best[:MOST_SUGGESTIONS]
    ]


def _reason(model: Model, user: str, item: int, own: np.ndarray, crowd: str) -> str:
    ratings = model.train
    terms = model.explain(user, ratings.item_labels[item]).terms
    lifts = [(term.value, term.source[1]) for term in terms if term.source and term.value > 0]
    if not lifts:
        return f"It is well rated by {crowd}."
    liked = [(lift, other) for lift, other in lifts if own[other] > _middle(ratings)]
    name = ratings.item_labels[max(liked or lifts)[1]]
    verdict = f"You liked {name}" if liked else f"You rated {name} above its average"
    return f"{verdict}, and {crowd} tend to rate the two alike."


def _middle(ratings: Ratings) -> float:
    return ratings.scale.low + ratings.scale.span / 2
