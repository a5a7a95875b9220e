"""The matrix with a prediction in every blank."""

import numpy as np
import pandas as pd
from markupsafe import Markup

from cfviz.models.conventions import ByHand
from cfviz.numbers import Figures
from cfviz.walkthrough import markup as m
from cfviz.walkthrough.matrix import Cell, Matrix, Window
from cfviz.walkthrough.wording import readable, spoken

MOST_CELLS = 2_000_000  # of a matrix whose every blank is predicted at once
MOST_RANKED = 1_000  # items, past which the highest predictions are flukes: see Recommend
_LISTED = 5


def _answers(model: ByHand, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    values, fallbacks = model.score_pairs(users, items)
    return model.to_scale(values), fallbacks


def predictions(model: ByHand) -> pd.DataFrame:
    """One row for each blank of the matrix, or for each cell if the spec hides no rating."""
    ratings, hide = model.train, model.settings.hide
    given = ratings.window(range(ratings.n_users), range(ratings.n_items))
    users, items = np.nonzero(np.isnan(given) | (not hide))
    answers, fallbacks = _answers(model, users, items)
    column = "score" if ratings.implicit else "prediction"
    labels = {"user": ratings.user_labels[users], "item": ratings.item_labels[items]}
    rated = {} if hide else {"rating": given[users, items]}
    return pd.DataFrame({**labels, column: answers, "fallback": fallbacks, **rated})


def filled(model: ByHand, window: Window) -> Markup:
    """Predictions are set apart from ratings, and fallbacks from both."""
    ratings, hide = model.train, model.settings.hide
    matrix, figures = Matrix.of(ratings, window), Figures.of(ratings)
    asked = {at: str(cell.text) for at, cell in matrix.cells.items() if not (hide and cell.rated)}
    answers, fallbacks = _answers(model, *np.array(list(asked), np.int32).reshape(-1, 2).T)
    if ratings.implicit:  # so that counts and scores are on one scale
        matrix.derive()
    for (place, rating), answer, alone in zip(asked.items(), answers, fallbacks, strict=True):
        kind = "fallback" if alone else "predicted"
        matrix.cells[place] = Cell(figures.answer(answer), kind, corner=rating)
    key = m.say(
        '<span class="term given">given{}</span> <span class="term predicted">predicted</span> '
        '<span class="term fallback">nothing to go on, so a mean</span> ',
        "" if hide else ", in the corner",
    )
    return m.join(m.note(key, matrix.caption()), matrix.html())


def best_for(model: ByHand, user: int) -> Markup:
    """The user's highest predictions, as a course's exercise asks for them."""
    ratings, figures = model.train, Figures.of(model.train)
    items = np.arange(ratings.n_items)
    scores, fallbacks = model.score_pairs(np.full(len(items), user), items)
    rated = ratings.has(user, items)
    listed = items[~fallbacks & ~(rated & model.settings.hide)]
    best = listed[np.argsort(-scores[listed].round(9), kind="stable")[:_LISTED]]
    said = [
        m.say("{}{} {}", name, " (rated)" * int(rated[item]), m.tag("b", figures(answer)))
        for item, name, answer in zip(
            best, readable(ratings, "item", best), model.to_scale(scores[best]), strict=True
        )
    ]
    who = m.term("one", spoken(ratings, "user", user))
    return m.tag(
        "p", "Highest for ", who, ": ", Markup(", ").join(said) or "nothing to predict", "."
    )
