"""The specs that the Factors page opens on. They are ordinary specs, and stand in its link."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, cast

from cfviz.errors import CfvizError
from cfviz.models import FactorModel, Spec
from cfviz.ratings import Ratings

TEXTBOOK = 300  # ratings; about what anyone would type in

# So few ratings give a careful model nothing to learn, but a class wants to see them rebuilt.
_REBUILDING: dict[str | None, dict[str, object]] = {
    "descent": {"epochs": 200, "learning_rate": 0.02, "regularization": 0.05, "init_sd": 0.1},
    "coordinate": {"epochs": 200, "regularization": 0.06, "solver": "multiplicative"},
}


def opening(name: str, ratings: Ratings) -> Spec:
    """The model's bare name, but on a textbook's matrix two factors, which can be drawn.

    >>> from cfviz import load_example
    >>> print(opening("als", load_example("five-friends")), opening("als", load_example("clicks")))
    als:factors=2 als
    """
    spec = Spec.parse(name)
    if len(ratings) >= TEXTBOOK:
        return spec
    rule = cast(FactorModel, spec.build()).update_rule
    return with_those_it_has(spec, {"factors": 2, **_REBUILDING.get(rule, {})})


def overfitting(name: str, ratings: Ratings) -> Spec | None:
    """The spec under which the model learns this data by heart, if it has one."""
    spec = Spec.parse(name)
    settings = cast(FactorModel, spec.build()).overfitting(ratings)
    return spec.replace(**settings) if settings else None


def with_those_it_has(spec: Spec, settings: Mapping[str, Any]) -> Spec:
    """The spec with each of these settings that its model has and allows."""
    for name, value in settings.items():
        with suppress(CfvizError):
            spec = spec.replace(**{name: value})
    return spec
