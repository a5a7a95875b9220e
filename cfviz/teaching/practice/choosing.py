"""The question that a number stands for."""

from itertools import cycle, islice

import numpy as np

from cfviz.errors import CfvizError
from cfviz.io.practice_matrix import MATRICES, practice_key, practice_matrix
from cfviz.models import Spec
from cfviz.models.books import BOOKS
from cfviz.ratings import Ratings
from cfviz.teaching.practice.exercise import Exercise
from cfviz.teaching.practice.neighbors import (
    ItemBasedExercise,
    NeighborsExercise,
    UserBasedExercise,
)
from cfviz.teaching.practice.offsets import BaselineExercise, SlopeOneExercise
from cfviz.teaching.practice.similarities import SimilarityExercise

LAST_SEED = 999_999
MOST_BY_HAND = 12  # users, and items
SOURCES = {key: book.source for key, book in BOOKS.items() if book.axis == "user"}
# A kind's place seeds its questions, so a new one goes last.
KINDS: dict[str, type[Exercise]] = {
    "similarity": SimilarityExercise,
    "neighbors": NeighborsExercise,
    "prediction": UserBasedExercise,
    "item-based": ItemBasedExercise,
    "baseline": BaselineExercise,
    "slope-one": SlopeOneExercise,
}


def is_small(ratings: Ratings) -> bool:
    """Whether questions can be set on it."""
    sizes = ratings.n_users, ratings.n_items
    return len(ratings) > 0 and not ratings.implicit and max(sizes) <= MOST_BY_HAND


def make_question(
    seed: int, kind: str = "similarity", book: str = "aggarwal", ratings: Ratings | None = None
) -> Exercise:
    """A fair question on a matrix that the seed makes up, or the seed's turn on one's own."""
    if kind not in KINDS or book not in SOURCES or not 0 <= seed <= LAST_SEED:
        raise CfvizError(
            f"A question needs a seed from 0 to {LAST_SEED}, a kind ({', '.join(KINDS)}) and a "
            f"book ({', '.join(SOURCES)})."
        )
    spec = KINDS[kind].spec_in(book)
    return _made_up(seed, kind, spec) if ratings is None else _on(ratings, seed, kind, spec)


def _made_up(seed: int, kind: str, spec: Spec) -> Exercise:
    random = np.random.RandomState([seed, list(KINDS).index(kind)])
    while True:
        number = random.randint(MATRICES)
        for question in KINDS[kind].all_on(practice_matrix(number), spec, practice_key(number)):
            if question.is_tidy() and question.is_fair():
                return question


def _on(ratings: Ratings, seed: int, kind: str, spec: Spec) -> Exercise:
    if not is_small(ratings):
        raise CfvizError(f"Questions need ratings of at most {MOST_BY_HAND} users and items.")
    fair = (question for question in KINDS[kind].all_on(ratings, spec) if question.is_fair())
    for question in islice(cycle(fair), max(seed - 1, 0), None):
        return question
    raise CfvizError(
        "This matrix has no fair question of that kind: each has a tie or too few ratings, or a "
        "slip would pass for its answer. Try another kind, or a made-up matrix."
    )
