"""The steps from a question to its answer, for each kind of model that is worked by hand."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from cfviz.models import Model
from cfviz.walkthrough import bias_steps, neighbor_steps, slope_steps
from cfviz.walkthrough.case import Case
from cfviz.walkthrough.worked import Display, WorkedStep

_KINDS: dict[str | None, Any] = {
    "neighbors": neighbor_steps,
    "biases": bias_steps,
    "slopes": slope_steps,
}


def every_step(model: type[Model]) -> list[str]:
    return list(_KINDS[model.walkthrough].STEPS)


def steps_of(case: Case) -> list[str]:
    """The names of the steps that do something."""
    idle = "" if vars(case.model.settings).get("beta") else "discount"
    return [name for name in every_step(type(case.model)) if name != idle]


def step(case: Case, name: str, display: Display | None = None) -> WorkedStep:
    work: Callable[[Case, Display], WorkedStep] = _KINDS[case.model.walkthrough].STEPS[name]
    return work(case, display or Display())


def breakdown(case: Case, lines: int) -> Markup:
    """The one picture of how the answer adds up."""
    return _KINDS[case.model.walkthrough].breakdown(case, lines)
