"""Questions that need no similarity: the baseline estimate, and Slope One."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from cfviz.models import Spec
from cfviz.models.slope_one import SlopeOne
from cfviz.teaching.practice.exercise import ZEROS, Exercise, Slip


class BaselineExercise(Exercise):
    title = "A baseline estimate"

    @staticmethod
    def spec_in(source: str) -> Spec:
        return Spec.parse("bias:method=means")

    @property
    def text(self) -> str:
        return "What is the baseline estimate of {}'s rating of {}?".format(*self.names)

    @property
    def rules(self) -> str:
        return (
            "Start from the mean of all the ratings. Add how far {}'s mean lies above it, and "
            "how far the mean of {} does.".format(*self.names)
        )

    def slips(self) -> Iterator[Slip]:
        (user, item), overall = self.indices, self.ratings.mean
        own, items = self.ratings.means("user")[user], self.ratings.means("item")[item]
        both = "Add both the user's offset and the item's, each in full."
        yield Slip(own, "The item's offset left out", both)
        yield Slip(items, "The user's offset left out", both)
        yield Slip((own + items) / 2, "The two means averaged", both)
        offset = "An offset is a mean minus the mean of all the ratings."
        yield Slip(2 * overall - self.answer, "The offsets turned around", offset)
        yield Slip(overall + own + items, "Means in place of offsets", offset)
        add = "That is the sum of the offsets. Add the mean of all the ratings to it."
        yield Slip(self.answer - overall, "The overall mean left out", add)
        yield Slip(self._with_zeros().answer, *ZEROS)


class SlopeOneExercise(Exercise):
    title = "Slope One"

    @staticmethod
    def spec_in(source: str) -> Spec:
        return Spec.parse("slope-one")

    @property
    def text(self) -> str:
        return "Predict {}'s rating of {} by weighted Slope One.".format(*self.names)

    @property
    def rules(self) -> str:
        user, item = self.names
        return (
            f"To each of {user}'s ratings, add how much higher {item} is rated than that item, on "
            "average, by those who rated both. Average these, with the numbers of such raters as "
            "weights."
        )

    def slips(self) -> Iterator[Slip]:
        used = cast(SlopeOne, self.model).estimates(*self.indices).dropna()
        own, gaps, counts = (used[name].to_numpy() for name in ("rating", "difference", "count"))
        weigh = "Weigh each estimate by the number who rated both, and divide by their sum."
        yield Slip(np.mean(own + gaps), "An unweighted average", weigh)
        yield Slip(np.mean(counts * (own + gaps)), "Divided by the number of items", weigh)
        order = f"Subtract the other item's rating from that of {self.names[1]}."
        yield Slip(np.average(own - gaps, weights=counts), "The differences turned around", order)
        add = f"That is the mean difference. Add each one to {self.names[0]}'s own rating first."
        yield Slip(np.average(gaps, weights=counts), "The user's ratings left out", add)
        in_row = (np.arange(self.ratings.n_users) == self.indices[0])[:, None]
        yield Slip(self._with_zeros(in_row).answer, *ZEROS)
