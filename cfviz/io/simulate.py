"""Simulated ratings and clicks with a planted structure, so that the right answer is known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.paths import BUNDLED_DATA
from cfviz.ratings import Kind, Ratings, default_scale
from cfviz.scale import Scale

FILMS = 120  # the rows of data/films.csv

_FIRST_NAMES = (
    "Ana Ben Chloe Dev Elif Femi Greta Hugo Ines Jun Kofi Lena Mateo Nia Omar Priya Quinn Rosa "
    "Sam Tariq Uma Victor Wen Ximena Yusuf Zoe Amir Bella Carlos Dana Emil Fatima Gus Hana Ivan "
    "Jade Kenji Lucia Malik Nora Oscar Paula Ravi Sofia Theo Vera Will Yara Zane Aiko Boris Cora "
    "Diego Esme Finn Gita Henry Ida Jonas Kira"
)
_SURNAMES = (
    "Abe Alvarez Berg Brandt Castro Chen Cohen Costa Diallo Dubois Farah Fischer Garcia Gupta "
    "Haddad Hansen Ito Jensen Kaya Khan Kim Kowalski Larsen Lopez Mensah Moreau Murphy Nguyen "
    "Novak Okafor Park Patel Petrov Reyes Rossi Sato Silva Singh Tanaka Walsh Weber"
)
START = pd.Timestamp("2024-01-01").timestamp()
_YEAR = 365 * 24 * 3600


@dataclass(frozen=True)
class Simulation:
    """Simulated data and what was planted in it, in the order of the data's labels."""

    ratings: Ratings
    tastes: tuple[str, ...]  # the name of each taste group
    user_groups: np.ndarray  # an index into `tastes`
    item_groups: np.ndarray
    generosity: np.ndarray  # the stars that each user adds to every rating; negative if harsh


def film_club(
    viewers: int = 300,
    films: int = FILMS,
    density: float = 0.2,
    noise: float = 0.5,
    seed: int = 0,
) -> Simulation:
    """Five-star ratings of real films by invented viewers, who mostly watch what they will like.

    `density` is the share of the matrix that is rated, and `noise` the standard deviation, in
    stars, of what no taste explains.

    >>> film_club(viewers=50, films=20).ratings
    <Ratings: 50 users × 20 items, 200 ratings from 1 to 5>
    """
    if not (viewers >= 1 and 1 <= films <= FILMS and 0 < density <= 1 and noise >= 0):
        raise CfvizError(
            f"A film club needs a viewer or more, 1 to {FILMS} films, a density above 0 and at "
            "most 1, and noise of 0 or more."
        )
    catalog = pd.read_csv(BUNDLED_DATA / "films.csv", dtype=str).head(films)
    club = _simulate(catalog, viewers, density, noise, "explicit", seed)
    titles = tuple(catalog["name"] + " (" + catalog["year"] + ")")
    return replace(club, ratings=replace(club.ratings, titles=titles))


def click_log(seed: int = 0) -> Simulation:
    """How often 400 invented shoppers clicked each of 80 products, and when they last did."""
    catalog = pd.read_csv(BUNDLED_DATA / "products.csv", dtype=str)
    return _simulate(catalog, 400, density=0.12, noise=0.5, kind="implicit", seed=seed)


def _simulate(
    catalog: pd.DataFrame, people: int, density: float, noise: float, kind: Kind, seed: int
) -> Simulation:
    """People meet a catalog, which lists its best-known items first."""
    rng = np.random.default_rng(seed)
    item_groups, tastes = pd.factorize(catalog["taste"])
    user_groups = rng.permutation(people) % len(tastes)
    genres = catalog["genres"].str.get_dummies("|").to_numpy()

    # Each group loves its own shelf and dislikes the next; each person has pet genres too.
    own = np.eye(len(tastes))
    leanings = 1.5 * own - 0.7 * np.roll(own, 1, axis=1)
    liking = leanings[user_groups][:, item_groups]
    liking += rng.normal(0, 0.3, (people, genres.shape[1])) @ genres.T

    # The Gumbel trick: the cells with the highest noisy log-weights are a weighted sample.
    fame = -1.1 * np.log(np.arange(len(catalog)) + 4)
    appetite = rng.normal(0, 0.6, (people, 1))
    pull = fame + appetite + 1.2 * liking + rng.gumbel(size=liking.shape)
    pull[np.arange(people), pull.argmax(axis=1)] = np.inf  # everybody has tried something
    chosen = np.argsort(-pull, axis=None, kind="stable")[: max(round(density * pull.size), people)]
    users, items = np.unravel_index(rng.permutation(chosen), pull.shape)

    generosity = rng.choice([-0.9, 0, 0.7], people, p=[0.2, 0.6, 0.2]) + rng.normal(0, 0.15, people)
    quality = rng.normal(0, 0.3, len(catalog))
    feeling = liking[users, items] + generosity[users] + quality[items]
    feeling += rng.normal(0, noise, len(users))
    if kind == "implicit":
        values = 1.0 + rng.poisson(np.exp(feeling - 0.5))
    else:
        values = Scale(1, 5).clip(np.round(2.8 + feeling))

    ratings = Ratings(
        invented_names(people),
        pd.Index(catalog["name"]).rename(None),
        users,
        items,
        values,
        default_scale(values, kind),
        kind,
        _times(rng, len(users)),
        genres=tuple(tuple(listed.split("|")) for listed in catalog["genres"]),
    )
    return Simulation(ratings, tuple(tastes), user_groups, item_groups, generosity)


def long_tailed(n_users: int, n_items: int, n_ratings: int, seed: int = 0) -> Ratings:
    """Five-star ratings of any shape, with tastes and skewed activity, for benchmarks.

    >>> long_tailed(600, 370, 10_000)
    <Ratings: 600 users × 370 items, 10,000 ratings from 1 to 5>
    """
    if not 0 < n_ratings <= n_users * n_items:
        raise CfvizError(f"A {n_users:,} × {n_items:,} matrix cannot hold {n_ratings:,} ratings.")
    rng = np.random.default_rng(seed)
    groups = 8
    activity = rng.lognormal(0, 1, n_users)
    fame = 1 / (np.arange(n_items) + n_items / 100)

    def draw(weights: np.ndarray) -> np.ndarray:
        counts = rng.multinomial(n_ratings + n_ratings // 4, weights / weights.sum())
        return rng.permutation(np.repeat(np.arange(len(weights)), counts))

    cells = np.empty(0, dtype=np.int64)
    while len(cells) < n_ratings:
        users, items = draw(activity), draw(fame)
        users[:n_users] = np.arange(min(n_users, len(users)))  # everybody rates something
        own_shelf = np.minimum(items - items % groups + users % groups, n_items - 1)
        items = np.where(rng.random(len(items)) < 0.4, own_shelf, items)
        cells = pd.unique(np.concatenate([cells, users * n_items + items]))
        # Flatter weights each round reach the cells that a dense matrix still lacks.
        activity, fame = activity**0.7, fame**0.7
    users, items = np.divmod(rng.permutation(cells[:n_ratings]), n_items)

    stars = 3.3 + 0.7 * (users % groups == items % groups) + rng.normal(0, 0.6, n_ratings)
    stars += rng.normal(0, 0.4, n_users)[users] + rng.normal(0, 0.4, n_items)[items]
    for _ in range(4):
        stars += rng.normal(0, 0.5, n_users)[users] * rng.normal(0, 0.5, n_items)[items]
    scale = Scale(1, 5)
    return Ratings(
        "u" + pd.RangeIndex(1, n_users + 1).astype(str),
        "i" + pd.RangeIndex(1, n_items + 1).astype(str),
        users,
        items,
        scale.clip(stars.round()),
        scale,
        times=_times(rng, n_ratings),
    )


def invented_names(count: int) -> pd.Index:
    """Ana, Ben and so on. Once those run out they get a surname, and then a double one."""
    first, last = _FIRST_NAMES.split(), _SURNAMES.split()

    def name(person: int) -> str:
        lap, at = divmod(person, len(first))
        surnames: list[str] = []
        while lap:
            lap, which = divmod(lap - 1, len(last))
            surnames.append(last[(9 * which + 7 * at + len(surnames)) % len(last)])
        return f"{first[at]} {'-'.join(surnames)}".strip()

    return pd.Index([name(person) for person in range(count)])


def _times(rng: np.random.Generator, count: int) -> np.ndarray:
    """Whole seconds, in order, over about a year."""
    return np.floor(START + np.cumsum(rng.exponential(_YEAR / count, count)))
