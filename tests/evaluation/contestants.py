"""Models that misbehave, in a module that other processes can import."""

import os
import threading
import time
from pathlib import Path
from typing import ClassVar

import numpy as np

from cfviz.models import Model, Scores
from cfviz.models.baselines import Bias


class Broken(Bias):
    name, title = "broken", "Broken <b>*model*</b>"

    def _fit(self, on_epoch):
        raise KeyError("oops")


class NotANumber(Bias):
    name = title = "not-a-number"

    def score_pairs(self, users, items):
        return super().score_pairs(users, items)._replace(values=np.full(len(users), np.nan))


class Crashes(Bias):
    name = title = "crashes"
    holds_gil = True

    def _fit(self, on_epoch):
        os._exit(1)


class Endless(Bias):
    name = title = "endless"

    def cost(self, ratings):
        return 200

    def _fit(self, on_epoch):
        for epoch in range(20_000):
            time.sleep(0.01)
            on_epoch(epoch, self)


class Deaf(Bias):
    """Reports no epoch, as Surprise's models do not, and leaves its process id in a folder."""

    name = title = "deaf"
    holds_gil = True

    def _fit(self, on_epoch):
        Path(os.environ["PID_FOLDER"], str(os.getpid())).touch()
        time.sleep(120)


class Spy(Bias):
    name = title = "spy"
    fits: ClassVar[list] = []

    def _fit(self, on_epoch):
        self.fits.append(self.train)
        super()._fit(on_epoch)


class Stuck(Bias):
    """Has one long step, which nothing can cut short."""

    name = title = "stuck"
    entered, freed = threading.Event(), threading.Event()

    def _fit(self, on_epoch):
        self.entered.set()
        self.freed.wait(120)
        super()._fit(on_epoch)


class Minimal(Model):
    """The least that someone's own model can be."""

    name = title = "minimal"

    def _fit(self, on_epoch):
        self.means = np.nan_to_num(self.train.means("item"), nan=self.train.mean)

    def score_pairs(self, users, items):
        return Scores(self.means[items], np.zeros(len(items), bool))

    def score_block(self, users):
        return np.tile(self.means, (len(users), 1))


ALL = (Minimal, Stuck, Broken, NotANumber, Crashes, Endless, Deaf, Spy)
