"""Which conventions give the answer that a book prints."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from cfviz.errors import CfvizError
from cfviz.io.reading.cells import read_cell
from cfviz.models import Spec
from cfviz.models.books import BOOKS, WITHOUT_NEIGHBORS
from cfviz.models.candidates import screened
from cfviz.models.knn import MOST_K, KNNSettings
from cfviz.models.predictors import PREDICTORS, Predictor
from cfviz.numbers import fixed
from cfviz.ratings import Axis, Ratings, other_axis
from cfviz.similarity import MEASURES, Similarity
from cfviz.similarity.parts import textbook_measure
from cfviz.walkthrough.case import Case, NeighborCase

MOST_RATINGS = 1_200_000
_KS = (1, 2, 3, 4, 5, 10, 20, MOST_K)
_MEANINGLESS = 0.1  # the share of all conventions from which a match is no evidence
_AXES: tuple[Axis, Axis] = ("user", "item")

Convention = dict[str, Any]  # a model's name under "model", and those of its settings that matter


@dataclass(frozen=True)
class Printed:
    """A number as a book prints it, and so known only to its last decimal."""

    value: float
    places: int

    @classmethod
    def read(cls, text: str, least_places: int = 1) -> Printed:
        """
        >>> Printed.read("−0,250"), str(Printed.read("3")), str(Printed.read("4/5"))
        (Printed(value=-0.25, places=3), '3.0', '0.8000')
        """
        above, slash, below = text.partition("/")
        value, divisor = read_cell(above), read_cell(below) if slash else 1
        if value is None or not divisor:
            raise CfvizError("Type a number such as 2.6, or a fraction such as 13/5.")
        decimals = re.search(r"[.,](\d+)", text)
        places = 4 if slash else len(decimals[1]) if decimals else 0
        return cls(value / divisor, min(max(places, least_places), 9))

    def __str__(self) -> str:
        return fixed(self.value, self.places)

    def fits(self, value: float, nearly: bool = False) -> bool:
        """`nearly` allows one more in the last place, for a book that rounds as it goes."""
        return abs(value - self.value) <= (1.5 if nearly else 0.5) * 10**-self.places + 1e-11


@dataclass(frozen=True)
class Match:
    spec: Spec
    book: str | None  # a key of CONVENTIONS


@dataclass(frozen=True)
class Matches:
    matches: list[Match]  # books first, and then by the fewest changes; none with a needless one
    fitting: int
    tried: int
    nearly: bool  # whether none fits, so that these are one off in the last place
    already: bool  # whether the present convention fits

    @property
    def meaningless(self) -> bool:
        return self.fitting >= _MEANINGLESS * self.tried


def search(ratings: Ratings, case: Case, printed: Printed) -> Matches:
    """Try every convention on the cell of a case, in the ratings that it was made from.

    >>> from cfviz import load_example
    >>> ratings = load_example("twelve-users")
    >>> case = Case.of(ratings, "user-knn:k=2", "5", "m1")
    >>> search(ratings, case, Printed.read("2.59")).matches[0].book
    'stanford-items'
    """
    if len(ratings) > MOST_RATINGS:
        raise CfvizError(f"The search takes up to {MOST_RATINGS:,} ratings. Type in the book’s.")
    tried = list(_answers(ratings, case))
    by_book = [
        (Match(spec, key), Case.of(ratings, spec, *case.labels).answer)
        for key, spec in _books(ratings, case)
    ]
    nearly = not any(printed.fits(answer) for _, answer in (*tried, *by_book, (None, case.answer)))
    fitting = [one for one, answer in tried if printed.fits(answer, nearly)]
    books = [match for match, answer in by_book if printed.fits(answer, nearly)]
    already = printed.fits(case.answer, nearly)
    others = [] if already else _fewest_changes(case, fitting)
    named = [convention(match.spec, case) for match in books]
    unnamed = (Match(spec, None) for spec in others if convention(spec, case) not in named)
    return Matches([*books, *unnamed], len(fitting), len(tried), nearly, already)


def _books(ratings: Ratings, case: Case) -> Iterator[tuple[str, Spec]]:
    """Each book with its own k, and with the present one."""
    k = vars(case.model.settings).get("k")
    for key, book in BOOKS.items():
        yield key, book.spec
        if k and book.with_k(k) != book.spec:
            yield key, book.with_k(k)
    for key, method in WITHOUT_NEIGHBORS.items():
        if method.spec.model.suits_implicit or not ratings.implicit:
            yield key, method.spec


def convention(spec: Spec, case: Case) -> Convention:
    """What tells one way to answer the case's question from another."""
    model = spec.build()
    settings = {"model": spec.model.name, **vars(model.settings_for(case.train))}
    if "similarity" in settings and settings["similarity"] not in MEASURES:
        settings["similarity"] = textbook_measure(case.train)
    idle = ("rank_by", "count_dislikes", *(("hide", "own_neighbor") * (case.actual is None)))
    return {name: value for name, value in settings.items() if name not in idle}


def _fewest_changes(case: Case, fitting: list[Convention]) -> list[Spec]:
    """The conventions whose changes from the present one are all needed."""
    usual = convention(Spec.parse("user-knn:k=2,beta=0"), case)
    present = usual | convention(case.spec, case)
    changes = [{n: v for n, v in one.items() if v != present[n]} for one in fitting]
    kept: list[dict[str, Any]] = []
    for some in sorted(changes, key=len):
        # Of several values of k that fit, the least stands for all.
        alike = ({**one, "k": some["k"]} if "k" in one and "k" in some else one for one in kept)
        if not any(one.items() <= some.items() for one in alike):
            kept.append(some)
    start = case.spec if isinstance(case, NeighborCase) else Spec.parse("user-knn:k=2,beta=0")
    models = (Spec.parse(some.pop("model", present["model"])).model for some in kept)
    return [
        Spec(model, start.settings).replace(**some)
        for model, some in zip(models, kept, strict=True)
    ]


def _answers(ratings: Ratings, case: Case) -> Iterator[tuple[Convention, float]]:
    """Every neighborhood convention, with its answer."""
    row = ratings.row_of(*case.labels)
    ways: list[tuple[Ratings, Convention]] = [(ratings, {})]
    if row is not None:
        ways = [(ratings, {"hide": False, "own_neighbor": own}) for own in (False, True)]
        if len(ratings) > 1:
            hidden = ratings.take(np.arange(len(ratings)) != row)
            ways.append((hidden, {"hide": True, "own_neighbor": False}))
    low, high = (
        (-math.inf, math.inf) if ratings.implicit else (ratings.scale.low, ratings.scale.high)
    )
    for (train, way), axis in product(ways, _AXES):
        for one, score in _scores(train, case, axis, way.get("own_neighbor", False)):
            yield {**way, **one, "clip": False}, score
            yield {**way, **one, "clip": True}, min(max(score, low), high)


def _scores(
    train: Ratings, case: Case, axis: Axis, own: bool
) -> Iterator[tuple[Convention, float]]:
    """By the engine's own parts, each of which is prepared once."""
    now = case.model.settings if isinstance(case, NeighborCase) else KNNSettings(k=2, beta=0)
    one, target = case.cell[axis], case.cell[other_axis(axis)]
    user, item = (np.array([case.cell[name]]) for name in _AXES)
    everyone = len(train.labels(axis))
    ks = sorted({now.k, *(k for k in _KS if k < everyone - 1 + own or k == MOST_K)})
    choices = list(product(("raters", "overall"), (False, True), ks))
    rules = [
        KNNSettings(k=k, neighborhood=n, negatives=negatives, own_neighbor=own).rule
        for n, negatives, k in choices
    ]
    predictors = [Predictor(train, axis, name) for name in PREDICTORS]
    for measure in MEASURES:
        similarity = Similarity(train, axis, measure, 0, now.min_overlap)
        for beta in sorted({0.0, now.beta}):
            row = similarity.discounted(beta).row(one)
            usable = [screened(row, one, rule, ()) for rule in rules]
            fixed_part = {"model": f"{axis}-knn", "similarity": measure, "beta": beta}
            for predictor in predictors:
                averages = [
                    predictor.average(u, target, r) for u, r in zip(usable, rules, strict=True)
                ]
                scores = predictor.scores(user, item, np.array(averages)).values.tolist()
                for (n, negatives, k), score in zip(choices, scores, strict=True):
                    rule = {"neighborhood": n, "negatives": negatives, "k": k}
                    yield {**fixed_part, "predictor": predictor.name, **rule}, score
