"""Two points on which books differ, for every model that is worked by hand."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cfviz.models.answers import Prediction
from cfviz.models.base import Model
from cfviz.models.settings import Settings, setting


def clip_setting() -> Any:
    return setting(True, "Bring a prediction that falls off the scale back to its nearer end.")


def hide_setting() -> Any:
    return setting(
        True,
        "In the Walkthrough, take a rated cell out of the data before predicting it, and leave "
        "rated items out of the user's list.",
    )


class ByHand[SettingsT: Settings](Model[SettingsT]):
    """A model whose settings have `clip` and `hide`."""

    def to_scale(self, scores: ArrayLike) -> np.ndarray:
        """Scores as predictions."""
        clips = vars(self.settings)["clip"] and not self.train.implicit
        return self.train.scale.clip(scores) if clips else np.asarray(scores)

    def _prediction(self, user: int, item: int, score: float, fell_back: bool) -> Prediction:
        found = super()._prediction(user, item, score, fell_back)
        return replace(found, prediction=float(self.to_scale(score))) if self._rates else found
