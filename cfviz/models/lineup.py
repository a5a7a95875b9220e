"""Which models are tried on a data set when none is named."""

from collections.abc import Iterable

from cfviz.models.recency import is_timed_log
from cfviz.models.registry import SEVEN
from cfviz.models.spec import Spec
from cfviz.ratings import Ratings


def default_lineup(ratings: Ratings) -> list[Spec]:
    """The models that suit this data, and then the baselines."""
    timely = ["blend"] * is_timed_log(ratings)
    return [*_suited([*SEVEN, "ease", "bayes", *timely], ratings), *default_baselines(ratings)]


def default_baselines(ratings: Ratings) -> list[Spec]:
    """What any model has to beat on this data."""
    timely = ["trending", "again"] * is_timed_log(ratings)
    return _suited(["popular", *timely, "bias", "mean"], ratings)


def _suited(names: Iterable[str], ratings: Ratings) -> list[Spec]:
    return [spec for spec in map(Spec.parse, names) if spec.model.suits(ratings)]
