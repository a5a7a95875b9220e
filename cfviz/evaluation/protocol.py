"""The choices that every model in a comparison shares."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from cfviz.errors import CfvizError
from cfviz.moments import read_moment

if TYPE_CHECKING:
    from cfviz.models.seen import Seen
    from cfviz.ratings import Ratings

SPLITS = {
    "random": "Random folds",
    "blocks": "Blocks in file order",
    "holdout": "A single hold-out",
    "last": "Leave last out",
    "time": "A cut in time",
    "rolling": "Rolling windows",
}
ONE_TEST = ("fixed", "time", "last")  # which another system can have been kept from seeing
ROLLING: dict[str, Any] = {"folds": 3, "test_share": 0.3}  # unless others are given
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
    """`splits.protocol_for` makes one with the defaults that suit a data set.

    >>> Protocol(split="holdout").describe_split()
    'a random 20% of the ratings held out'
    """

    split: str = "random"  # one of SPLITS, or "fixed" with `test`
    folds: int = 5  # for random and blocks, and the windows of rolling
    test_share: float = 0.2  # for holdout, time, and the windows of rolling together
    seed: int = 0
    cutoff: int = 10
    threshold: float | None = None  # None is the scale's top quarter, or any interaction
    tune: int = 0  # trials for each model in each training fold
    tune_for: str = "ratings"  # a model that predicts none is tuned for ranking
    test_from: str | None = None  # for time and rolling: the moment, in place of the share
    seen: Seen = "exclude"  # whether what a user already had can be listed, and count as a hit
    test: Ratings | None = None  # for fixed

    def __post_init__(self) -> None:
        known_values = {
            "split": (*SPLITS, "fixed"),
            "tune_for": TASKS,
            "seen": ("exclude", "allow"),
        }
        for name, known in known_values.items():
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
        if self.test_from is not None:
            object.__setattr__(self, "test_from", str(self.test_from))
            read_moment(str(self.test_from))
            if self.split not in ("time", "rolling"):
                raise CfvizError(f"test_from goes with a split by time, not with {self.split}.")
        if self.test is not None and self.split != "fixed":
            raise CfvizError(f"A test file takes the place of a split, so leave out {self.split}.")

    @property
    def cross_validates(self) -> bool:
        return self.split in ("random", "blocks")

    @property
    def by_time(self) -> bool:
        return self.split in ("last", "time", "rolling")

    @property
    def meets_repeats(self) -> bool:
        """Whether a held-out pair can also be in the training data, so that `seen` matters."""
        return self.by_time or self.split == "fixed"

    @property
    def changes(self) -> dict[str, object]:
        """The choices that give this protocol again, on any data."""
        usual = vars(Protocol()) | (ROLLING if self.split == "rolling" else {})
        spelled_out = {"split", "seen"} if self.meets_repeats else {"split"}
        return {n: v for n, v in vars(self).items() if n in spelled_out or v != usual[n]}

    def describe_split(self, what: str = "rating") -> str:
        """`what` is the word for one row of the data, such as "event"."""
        share = f"{100 * self.test_share:.4g}% of the {what}s"
        future = f"everything from {self.test_from} on" if self.test_from else f"the latest {share}"
        return {
            "random": f"{self.folds} random folds",
            "blocks": f"{self.folds} consecutive blocks in file order",
            "holdout": f"a random {share} held out",
            "last": f"each user's latest {what} held out",
            "time": f"{future} held out",
            "rolling": f"{future} held out in {self.folds} rolling windows",
            "fixed": "tested on a separate file",
        }[self.split]
