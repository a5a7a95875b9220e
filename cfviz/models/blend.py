"""EASE, the user's own items and the trend, mixed in the proportions that suit the data."""

from dataclasses import dataclass
from itertools import groupby, product
from typing import Any, NamedTuple, Self

import numpy as np

from cfviz import cache
from cfviz.compute import blocks
from cfviz.execution.progress import checkpoint
from cfviz.models.als import ALS
from cfviz.models.answers import Scores, Term
from cfviz.models.base import Model, OnEpoch
from cfviz.models.bayes import Bayes
from cfviz.models.ease import EASE, pairs_by_block
from cfviz.models.recency import faded, half_life_setting, half_lives, is_timed_log
from cfviz.models.rehearsal import LENGTH, MOST_LISTS, Rehearsal, rehearsals
from cfviz.models.seen import Seen
from cfviz.models.settings import Settings, setting
from cfviz.models.timely import TIE, Again, AgainSettings, quantity_setting
from cfviz.ratings import Ratings
from cfviz.similarity.kernels import best_per_row

_SURE = 2.5  # standard errors, since the best of many mixes is partly the luckiest
_POOL = 3 * LENGTH  # of each part's best items, among which mixes are tried


@dataclass(frozen=True)
class BlendSettings(Settings):
    ease: float = setting(None, "The weight of EASE.", (0.0, 100.0))
    als: float = setting(None, "The weight of ALS, a second opinion on ratings.", (0.0, 100.0))
    again: float = setting(None, "The weight of the user's own items.", (0.0, 100.0))
    trending: float = setting(None, "The weight of the trend.", (0.0, 100.0))
    momentum: float = setting(None, "How much EASE favors items that are rising.", (0.0, 4.0))
    liking: float = setting(None, "On ratings, how much it favors a likely like.", (0.0, 4.0))
    ease_half_life: float = half_life_setting("an event that EASE learns from")
    again_half_life: float = half_life_setting("one of the user's own events")
    trending_half_life: float = half_life_setting("an event in the trend")
    quantity: float = quantity_setting()
    by_time: bool = setting(
        None,
        "Choose the weights on the latest events, not on a random part. Auto does so on a log.",
        (False, True),
    )


class Parts(NamedTuple):
    """Users × items, or what broadcasts to that. The first four have a top of 1 for each user."""

    ease: np.ndarray
    als: Any
    again: np.ndarray
    trending: np.ndarray
    rise: np.ndarray  # an item's share of the trend, over its share of all time
    chance: Any  # of a like

    def related(self, mix: BlendSettings) -> np.ndarray:
        related = mix.ease * self.ease + mix.als * self.als
        return related * self.rise**mix.momentum * self.chance**mix.liking

    def added(self, mix: BlendSettings) -> np.ndarray:
        return mix.again * self.again + (mix.trending + TIE) * self.trending


class Blend(Model[BlendSettings]):
    """score = related × rise^momentum × chance^liking + again × own + trending × trend

    related = ease × EASE + als × ALS
    """

    name = "blend"
    title = "Blend"
    about = (
        "EASE, the user's own items and what is trending, with weights chosen inside the training "
        "data. On ratings, EASE and ALS times the chance of a like."
    )
    settings_type = BlendSettings
    color = "wine"
    predicts_ratings = False
    explains = True
    folds_in = True
    relates_items = True

    def check(self, ratings: Ratings) -> None:
        EASE().check(ratings)

    def _fit_cost(self, ratings: Ratings) -> float:
        liking = 0 if ratings.implicit else 2 * (Bayes().cost(ratings) + ALS().cost(ratings))
        mixing = 1e-3 * min(ratings.n_users, MOST_LISTS)
        return 3 * EASE().cost(ratings) + Again().cost(ratings) + liking + mixing

    def automatic(self, ratings: Ratings) -> dict[str, Any]:
        if None not in vars(self.given_settings).values():
            return {}
        return vars(_chosen(ratings, self.given_settings, self.seen))

    def _fit(self, on_epoch: OnEpoch) -> None:
        self.ease = EASE().fit(self._for_ease())
        checkpoint()
        self.als = ALS().fit(self.train, checkpoint) if self.settings.als else None
        likes = self.settings.liking and not self.train.implicit
        self.bayes = Bayes().fit(self.train, checkpoint) if likes else None
        self.again = Again(_again(self.settings)).fit(self.train)
        trend, users = self.again.trend, self.train.counts("item")
        usual = trend.sum() / users.sum()
        self.rise = (trend / usual + 1) / (users + 1)

    def _for_ease(self) -> Ratings:
        life, quantity = self.settings.ease_half_life, self.settings.quantity
        return faded(self.train, life, quantity) if life and self.train.implicit else self.train

    def _fold_in(self, fitted: Self) -> None:
        self.ease = fitted.ease.fold_in(self._for_ease())
        self.als = fitted.als and fitted.als.fold_in(self.train)
        self.bayes = fitted.bayes and fitted.bayes.fold_in(self.train)
        self.again = fitted.again.fold_in(self.train)

    def parts(self, users: np.ndarray) -> Parts:
        ease, als = _scaled(self.ease, users), _scaled(self.als, users) if self.als else 0.0
        trend, own = self.again.trend / self.again.trend.max(), self.again.own[users].toarray()
        chance = self.bayes.chance_of_like(users) if self.bayes else 1.0
        return Parts(ease, als, own, trend, self.rise, chance)

    def newcomer_scores(self) -> np.ndarray:
        return self.again.trend

    def score_block(self, users: np.ndarray) -> np.ndarray:
        parts = self.parts(users)
        return parts.related(self.settings) + parts.added(self.settings)

    def score_pairs(self, users: np.ndarray, items: np.ndarray) -> Scores:
        return Scores(pairs_by_block(self, users, items), self.unseen(users, items))

    def _terms(self, user: int, item: int) -> list[Term]:
        mix, parts = self.settings, self.parts(np.array([user]))
        at = Parts(*(part[0, item] for part in np.broadcast_arrays(*parts)))
        related = mix.ease * at.ease + mix.als * at.als
        risen = related * at.rise**mix.momentum
        terms = [
            (mix.ease, "Goes with the user's items (EASE)", mix.ease * at.ease),
            (mix.als, "Suits the user's taste (ALS)", mix.als * at.als),
            (mix.momentum, "Rising or falling lately", risen - related),
            (mix.liking, "Chance of a like", risen * (at.chance**mix.liking - 1)),
            (mix.again, "Had before", mix.again * at.again),
            (mix.trending, "Trending", (mix.trending + TIE) * at.trending),
        ]
        return [Term(label, float(value)) for used, label, value in terms if used]

    @property
    def likeness(self) -> str:
        return self.ease.likeness

    def item_similarities(self, item: int) -> np.ndarray:
        return self.ease.item_similarities(item)


def _scaled(model: Model, users: np.ndarray) -> np.ndarray:
    """Each user's scores over their highest."""
    scores = np.nan_to_num(model.score_block(users), copy=False)
    top = scores.max(axis=1, keepdims=True)
    return scores / np.where(top > 1e-12, top, np.inf)


@cache.shared
def _chosen(ratings: Ratings, given: BlendSettings, seen: Seen) -> BlendSettings:
    """The best single part, unless some mix beats it by more than noise. Then the best mix."""
    mixes = _mixes(ratings, given, seen)
    turns = rehearsals(ratings, seen, mixes[0].by_time) if len(mixes) > 1 else []
    if not turns:
        return mixes[0]
    sharing_a_fit = [list(some) for _, some in groupby(mixes, lambda mix: mix.ease_half_life)]
    gains = np.block([[_tried(some, turn, seen) for turn in turns] for some in sharing_a_fit])
    single = [place for place, mix in enumerate(mixes) if _is_one_part(mix)] or [0]
    best_part = max(single, key=lambda place: gains[place].sum())
    leads = gains - gains[best_part]
    mixing_helps = (leads.mean(axis=1) > _SURE * leads.std(axis=1) / leads.shape[1] ** 0.5).any()
    return mixes[gains.sum(axis=1).argmax() if mixing_helps else best_part]


def _tried(mixes: list[BlendSettings], turn: Rehearsal, seen: Seen) -> np.ndarray:
    """Mixes × users: the nDCG. The parts are fitted and scored once, on the likeliest items."""
    past, pools, pooled = turn.past, [], []
    model = Blend(max(mixes, key=lambda mix: (mix.als, mix.liking))).fit(past)
    for users in blocks(turn.users, past.n_items):
        checkpoint()
        parts = Parts(*np.broadcast_arrays(*model.parts(users)))
        barred = 0 if seen == "allow" else np.where(parts.again > 0, np.nan, 0)
        boosted = (parts.ease + parts.als) * parts.rise * parts.chance
        orders = parts.ease, boosted, parts.again, parts.trending, boosted + parts.trending
        best = [best_per_row(one + barred, past.popular_items, _POOL)[0] for one in orders]
        pool = np.sort(np.hstack(best))
        pool[:, 1:][np.diff(pool) == 0] = -1
        pools.append(pool)
        pooled.append([np.take_along_axis(part, pool, 1) for part in parts])
    pool, parts = np.vstack(pools), Parts(*map(np.vstack, zip(*pooled, strict=True)))
    # Those with no past get the trend under any mix, so they are left out of the choice.
    hits = turn.hits(pool) & (past.counts("user")[turn.users, None] > 0)
    parts.trending[pool < 0] = np.nan
    columns, gains = np.arange(pool.shape[1], dtype=np.int32), []
    for _, (*alike,) in groupby(mixes, lambda mix: (mix.ease, mix.als, mix.momentum, mix.liking)):
        related = parts.related(alike[0])
        for mix in alike:
            top = best_per_row(related + parts.added(mix), columns, LENGTH)[0]
            gains.append(turn.gains(np.take_along_axis(hits, top, 1) & (top >= 0)))
    return np.array(gains)


def _mixes(ratings: Ratings, given: BlendSettings, seen: Seen) -> list[BlendSettings]:
    """Those worth trying, the simplest first. The parts' own settings are the parts' choice."""
    timed = is_timed_log(ratings) if given.by_time is None else given.by_time
    own = Again(_again(given) if timed else AgainSettings(0, 1, 0), 0, seen).settings_for(ratings)
    options: dict[str, Any] = {
        "ease_half_life": half_lives(ratings, 1 / 2) if timed and ratings.implicit else [0],
        "ease": [1, 0],
        "als": [0] if ratings.implicit else [0, 0.5, 1],
        "momentum": [0, 0.25, 0.5, 0.75, 1] if own.trending_half_life else [0],
        "liking": [0] if ratings.implicit else [0, 0.25, 0.5, 0.75, 1],
        "again": [0, 0.1, 0.25, 0.5, 1, 2, 4, 10] if timed and seen == "allow" else [0],
        "trending": [0, 0.1, 0.3, 1, 3],
        "again_half_life": [own.half_life],
        "trending_half_life": [own.trending_half_life],
        "quantity": [own.quantity],
        "by_time": [timed],
    }
    options |= {name: [one] for name, one in vars(given).items() if one is not None}
    every = (dict(zip(options, values, strict=True)) for values in product(*options.values()))
    mixes = [BlendSettings(**one) for one in every]
    return [mix for mix in mixes if mix.ease or _is_worth_trying_without_ease(mix)] or mixes


def _is_worth_trying_without_ease(mix: BlendSettings) -> bool:
    """Its multipliers mean nothing then, and only the ratio of the other weights counts."""
    return mix.trending + mix.again >= 1 and not (mix.als or mix.momentum or mix.liking)


def _is_one_part(mix: BlendSettings) -> bool:
    changes = mix.als or mix.momentum or mix.liking or mix.ease_half_life
    return np.count_nonzero([mix.ease, mix.again, mix.trending]) == 1 and not changes


def _again(settings: BlendSettings) -> AgainSettings:
    return AgainSettings(settings.again_half_life, settings.quantity, settings.trending_half_life)
