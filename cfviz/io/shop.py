"""A simulated shop's events, with planted tastes, seasons and habits."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cfviz.events import Events
from cfviz.io.simulate import START, invented_names
from cfviz.moments import DAY
from cfviz.paths import BUNDLED_DATA
from cfviz.ratings import Attribute, Ratings

_WEIGHTS = {"view": 1, "cart": 3, "remove": 0, "purchase": 5}
_COUNTRIES = {"Ireland": 0.45, "France": 0.25, "Spain": 0.2, "Denmark": 0.1}
_WEEKS = 40
_LOOKS = 3  # at products, in one visit


def shop(
    shoppers: int = 500, taste: float = 1, fashion: float = 1, habit: float = 1, seed: int = 0
) -> Ratings:
    """Invented shoppers view 80 products, put some in the cart, and buy or remove those.

    What they look at goes by their `taste` for one department, by `fashion`, which gives each
    product a season, and by their `habit` of coming back for what they bought. 0 turns one off.

    >>> list(shop(shoppers=50).events.type_counts)
    ['view', 'cart', 'remove', 'purchase']
    """
    rng, catalog = np.random.default_rng(seed), pd.read_csv(BUNDLED_DATA / "products.csv")
    size, (shelf, departments) = len(catalog), pd.factorize(catalog["taste"])
    liking = 2.0 * taste * (rng.integers(len(departments), size=(shoppers, 1)) == shelf)
    fame, peak = -0.6 * np.log(np.arange(size) + 4), rng.uniform(-4, _WEEKS + 8, size)
    joins, zeal = rng.uniform(-_WEEKS, _WEEKS, shoppers), rng.beta(2, 9, shoppers)
    bought, weeks = np.zeros((shoppers, size), bool), []
    for week in range(_WEEKS):
        visitors = np.flatnonzero((joins <= week) & (rng.random(shoppers) < zeal))
        season = 2.5 * fashion * np.exp(-(((week - peak) / 7) ** 2))
        pull = fame + season + liking[visitors] + 1.5 * habit * bought[visitors]
        items = np.argsort(-pull - rng.gumbel(size=pull.shape))[:, :_LOOKS].ravel()
        users = np.repeat(visitors, _LOOKS)
        arrivals = START + (week + rng.random(len(visitors))) * 7 * DAY
        times = (arrivals[:, None] + 300 * np.arange(_LOOKS)).ravel().round()
        carted = rng.random(len(users)) < np.where(liking[users, items] > 0, 0.55, 0.3)
        kept = rng.random(len(users)) < 0.75
        steps = np.ones(len(users), bool), carted, carted & ~kept, carted & kept
        bought[users[steps[-1]], items[steps[-1]]] = True
        for kind, happens in enumerate(steps):
            weeks.append(
                np.column_stack([users, items, times + 60 * kind, 0 * users + kind])[happens]
            )

    log = np.vstack(weeks)
    users, items, times, types = log[np.argsort(log[:, 2], kind="stable")].T
    users = pd.factorize(users)[0]
    rules = tuple(_WEIGHTS), tuple(_WEIGHTS.values()), "purchase"
    events = Events(users, items, np.ones(len(log)), times, "sum", types, *rules)
    names = invented_names(users.max() + 1)
    countries = rng.choice(list(_COUNTRIES), len(names), p=list(_COUNTRIES.values()))
    return replace(
        Ratings.from_events(names, pd.Index(catalog["name"]).rename(None), events),
        attributes=(
            Attribute("user", "Country", tuple(countries.tolist())),
            Attribute("item", "Department", tuple(catalog["taste"])),
        ),
    )
