"""The choices that every model in a comparison shares."""

import math
from dataclasses import dataclass

from cfviz.errors import CfvizError

SPLITS = {
    "random": "Random folds",
    "blocks": "Blocks in file order",
    "holdout": "A single hold-out",
    "last": "Leave last out",
    "time": "A cut in time",
}
TASKS = {"ratings": "Predicting ratings", "ranking": "Ranking items"}
LIMITS: dict[str, tuple[float, float]] = {
    "folds": (2, 100),
    "test_share": (0.01, 0.9),
    "seed": (0, 2**32 - 1),
    "cutoff": (1, 100),
    "tune": (0, 500),
}


@dataclass(frozen=True)
class Protocol:
    """
    >>> Protocol(split="holdout").describe_split()
    'a random 20% of the ratings held out'
    """

    split: str = "random"
    folds: int = 5  # for random and blocks
    test_share: float = 0.2  # for holdout and time
    seed: int = 0
    cutoff: int = 10
    threshold: float | None = None  # None is the scale's top quarter, or any interaction
    tune: int = 0  # trials for each model in each training fold
    tune_for: str = "ratings"  # a model that predicts none is tuned for ranking

    def __post_init__(self) -> None:
        for name, known in (("split", SPLITS), ("tune_for", TASKS)):
            if (value := getattr(self, name)) not in known:
                raise CfvizError(f'{name} must be one of {", ".join(known)}, not "{value}".')
        for name, (low, high) in LIMITS.items():
            value, whole = getattr(self, name), isinstance(low, int)
            if not low <= value <= high or (whole and value != int(value)):
                kind = "a whole number" if whole else "a number"
                raise CfvizError(f"{name} must be {kind} from {low} to {high}, not {value}.")
            object.__setattr__(self, name, type(low)(value))
        if self.threshold is not None and not math.isfinite(self.threshold):
            raise CfvizError(f"threshold must be a number, not {self.threshold}.")

    @property
    def cross_validates(self) -> bool:
        return self.split in ("random", "blocks")

    @property
    def changes(self) -> dict[str, object]:
        """The choices that differ from the defaults."""
        defaults = vars(Protocol())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}

    def describe_split(self) -> str:
        share = f"{100 * self.test_share:.4g}%"
        return {
            "random": f"{self.folds} random folds",
            "blocks": f"{self.folds} consecutive blocks in file order",
            "holdout": f"a random {share} of the ratings held out",
            "last": "each user's latest rating held out",
            "time": f"the latest {share} of the ratings held out",
        }[self.split]
