"""The matrix with a prediction in every blank."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from cfviz.models import Model
from cfviz.numbers import Figures
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.matrix import Cell, Matrix, Window

MOST_CELLS = 2_000_000  # of a matrix whose every blank is predicted at once


def _answers(model: Model, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, fallbacks = model.score_pairs(users, items)
    return values if model.train.implicit else model.train.scale.clip(values), fallbacks


def predictions(model: Model) -> pd.DataFrame:
    """One row for each blank of the matrix."""
    ratings = model.train
    blank = np.ones((ratings.n_users, ratings.n_items), bool)
    blank[ratings.users, ratings.items] = False
    users, items = np.nonzero(blank)
    answers, fallbacks = _answers(model, users, items)
    column = "score" if ratings.implicit else "prediction"
    labels = {"user": ratings.user_labels[users], "item": ratings.item_labels[items]}
    return pd.DataFrame({**labels, column: answers, "fallback": fallbacks})


def filled(model: Model, window: Window) -> Markup:
    """Predictions are set apart from ratings, and fallbacks from both."""
    ratings = model.train
    matrix, figures = Matrix.of(ratings, window), Figures.of(ratings)
    blanks = [place for place, cell in matrix.cells.items() if cell.kind == "blank"]
    answers, fallbacks = _answers(model, *np.array(blanks, np.int32).reshape(-1, 2).T)
    if ratings.implicit:  # so that counts and scores are on one scale
        matrix.derive()
    for place, answer, alone in zip(blanks, answers, fallbacks, strict=True):
        matrix.cells[place] = Cell(figures.answer(answer), "fallback" if alone else "predicted")
    key = m.say(
        '<span class="term given">given</span> <span class="term predicted">predicted</span> '
        '<span class="term fallback">no neighbor, so a mean</span> '
    )
    return m.join(m.note(key, matrix.caption()), matrix.html())
