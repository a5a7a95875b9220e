"""The Stress lab: one experiment on some models."""

from cfviz import cache
from cfviz.errors import CfvizError
from cfviz.evaluation.stress.attacks import GOALS, PROFILES, Attack
from cfviz.evaluation.stress.cold_start import ColdStart
from cfviz.evaluation.stress.experiment import Experiment, Outcome, default_models, stress
from cfviz.evaluation.stress.long_tail import LongTail
from cfviz.evaluation.stress.shilling import Shilling, natural_target
from cfviz.execution.progress import Progress
from cfviz.models import Spec
from cfviz.views.base import DataView
from cfviz.views.parameters import Choice, Label, Many, Number
from cfviz.views.specs import SpecOf

MOST_MODELS = 12


def _attacking(view: StressView) -> bool:
    return view.tab == "shilling"


class StressView(DataView):
    """
    >>> from cfviz import load_example
    >>> view = StressView(load_example("film-club"), given={"model": ("bias",)})
    >>> view.attack.goal, view.outcome().levels
    ('push', [0, 3, 6, 15, 30, 60])
    """

    page = "stress"

    tab = Choice(("shilling", "cold-start", "long-tail"))
    models = Many(SpecOf(), lambda view: default_models(view.ratings), name="model")
    seed = Number(0, 0, 2**32 - 1)
    goal = Choice[str](lambda view: GOALS[: 1 if view.ratings.implicit else None], when=_attacking)
    item = Label("item", lambda view: natural_target(view.ratings, view.goal), when=_attacking)
    profile = Choice(PROFILES, "average", when=_attacking)
    show = Choice(("effect", "weighting", "fakes"), when=_attacking)

    @property
    def attack(self) -> Attack:
        return Attack(self.ratings.item_labels[self.item], self.goal, self.profile)

    @property
    def experiment(self) -> Experiment:
        if self.tab == "shilling":
            return Shilling(self.attack)
        return ColdStart() if self.tab == "cold-start" else LongTail()

    @property
    def specs(self) -> tuple[Spec, ...]:
        if not 1 <= len(specs := tuple(dict.fromkeys(self.models))) <= MOST_MODELS:
            raise CfvizError(f"Choose from 1 to {MOST_MODELS} models, under Models.")
        return specs

    def outcome(self, progress: Progress | None = None) -> Outcome:
        """What the page shows once its run has ended. This waits for it."""
        return cache.shared(stress)(
            self.experiment, self.ratings, self.specs, report=progress, seed=self.seed
        )
