import numpy as np
import pandas as pd
from hypothesis import strategies as st

from cfviz import Ratings, Scale


def sample(users=30, items=20, density=0.5, low=1, high=5, levels=5, seed=0):
    """Ratings with biases and two tastes in them, in shuffled row order."""
    random = np.random.default_rng(seed)
    taste = random.normal(size=(users, 2)) @ random.normal(size=(2, items))
    taste += random.normal(size=(users, 1)) + random.normal(size=items)
    positions = np.clip(0.55 + 0.15 * taste + random.normal(0, 0.1, taste.shape), 0, 1)
    values = low + (high - low) * np.rint(positions * (levels - 1)) / (levels - 1)
    cells = random.permutation(users * items)[: int(density * users * items)]
    rows, columns = np.divmod(cells, items)
    names = [f"u{row}" for row in rows], [f"i{column}" for column in columns]
    return Ratings.from_rows(*names, values[rows, columns], scale=Scale(low, high))


def every_pair(ratings):
    return np.divmod(np.arange(ratings.n_users * ratings.n_items), ratings.n_items)


@st.composite
def small_matrices(draw, most=5):
    """Often degenerate: one user, one item, constant ratings, blank rows or no overlap."""
    users, items = draw(st.integers(1, most)), draw(st.integers(1, most))
    levels = draw(
        st.sampled_from([[3], [0], [0, 1, 2], [1, 2, 3, 4, 5], [-10, 0, 10], [0, 55, 100]])
    )
    cell = st.sampled_from([np.nan, *levels])
    cells = np.array(draw(st.lists(cell, min_size=users * items, max_size=users * items)), float)
    cells[0] = levels[-1]
    return Ratings.from_matrix(pd.DataFrame(cells.reshape(users, items)))


def held_out(ratings):
    """Four fifths to train on, and the rest."""
    test = np.arange(len(ratings)) % 5 == 0
    return ratings.take(~test), ratings.take(test)


def rmse(model, test):
    guesses = test.scale.clip(model.score_pairs(test.users, test.items).values)
    return np.mean((guesses - test.values) ** 2) ** 0.5
