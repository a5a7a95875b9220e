"""Bayesian factorization, which learns its own penalties and says how sure it is."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_matrix
from scipy.special import ndtr, ndtri

from cfviz.models.answers import COVERAGE, Intervals
from cfviz.models.base import OnEpoch
from cfviz.models.beliefs import Belief, Doubt, Prior, signs_of_taste
from cfviz.models.coordinates import Rows
from cfviz.models.factors import FactorModel, Units, UpdateRule, factors_setting, typical_count
from cfviz.models.gibbs import Draw, SampledSide
from cfviz.models.settings import Settings, setting
from cfviz.ratings import Axis, Ratings

_EVENNESS: dict[Axis, float] = {"user": 12, "item": 32}  # users differ more in how noisy they are
_SAMPLE = 30_000  # ratings that the intervals are calibrated on


@dataclass(frozen=True)
class BayesSettings(Settings):
    factors: int = factors_setting(None)
    epochs: int = setting(
        None, "How many draws are averaged. More do not overfit, and only take longer.", (1, 10_000)
    )
    genres: bool = setting(True, "Expect items of a genre to be alike, where genres are known.")


class Bayes(FactorModel[BayesSettings]):
    """r(u, i) ~ Normal(μ + b_u + b_i + p_u · q_i, noise × noisiness of u × noisiness of i)

    A user's prior mean follows from which items they rated, and an item's from its raters and its
    genres. All of it is drawn by Gibbs sampling, and the model is the mean of the draws.
    """

    name = "bayes"
    title = "Bayesian"
    about = "Factors averaged over many plausible fits. It needs no tuning and says how sure it is."
    settings_type = BayesSettings
    color = "magenta"
    folds_in = True
    trains_in_epochs = True
    random_start = True
    gives_intervals = True
    suits_implicit = False
    mean_label = "Mean of all cells"  # blank ones too, so it lies below the mean rating

    @property
    def update_rule(self) -> UpdateRule:
        return "draw"

    def automatic(self, ratings: Ratings) -> dict[str, Any]:
        epochs = min(max(5_000_000 // max(len(ratings), 1), 40), 120)
        return {"factors": 15 if typical_count(ratings) >= 12 else 7, "epochs": epochs}

    def _fit_cost(self, ratings: Ratings) -> float:
        settings = self.settings_for(ratings)
        work = len(ratings) + 12 * (ratings.n_users + ratings.n_items)
        return settings.epochs * (5e-4 + work * (15 + 2.2 * settings.factors) * 1e-9)

    def _fit(self, on_epoch: OnEpoch) -> None:
        train, random = self.train, np.random.default_rng(self.seed)
        self.units = Units(train.mean, float(train.signal.std()) or train.signal_scale.span / 8)
        seen_users, seen_items = train.first_seen("user"), train.first_seen("item")
        rated = train.select("user", seen_users).select("item", seen_items)
        genres = _genres(train, seen_items if self.settings.genres else seen_items[:0])
        users = self._side(rated, "user", [], random)
        items = self._side(rated, "item", [genres[seen_items]], random)

        precision, self._noise, means = 1.5, 1.0, [users.now(), items.now()]
        for epoch in range(1, self.settings.epochs + 1):
            precision = items.draw(users, users.draw(items, precision, epoch), epoch)
            share = 3 / (epoch + 2)  # a draw weighs as its epoch squared, so the start fades out
            means = [means[0].toward(users.now(), share), means[1].toward(items.now(), share)]
            self._noise += share * (1 / precision - self._noise)
            self._take_rows(means[0], means[1], seen_users, seen_items, genres)
            self._unsettled: tuple[Draw, Draw, Ratings] | None = means[0], means[1], rated
            on_epoch(epoch, self)
        self._settle()

    def _settle(self) -> None:
        """Work out how sure the model is. In the middle of a fit, that waits until it is asked."""
        if unsettled := self._unsettled:
            self._unsettled = None
            self._take_doubts(*unsettled)

    def _side(
        self, rated: Ratings, axis: Axis, more: list[csr_matrix], random: np.random.Generator
    ) -> SampledSide:
        groups, counts = rated.groups(axis), rated.counts(axis)
        ratings = Rows.of(groups, self.units.to_training(groups.values))
        signs = signs_of_taste(rated)[groups.rows] if axis == "user" else 1
        links = csr_matrix((signs * np.repeat(counts**-0.5, counts), groups.others, groups.starts))
        traits = [csr_matrix(np.ones((len(counts), 1))), links, *more]
        return SampledSide(ratings, traits, self.settings.factors, _EVENNESS[axis], random)

    def _take_rows(
        self, users: Draw, items: Draw, seen_users: np.ndarray, seen_items: np.ndarray, genres: Any
    ) -> None:
        """Put the rows at our indices. With no rating, a user is average and an item as its genres.

        The average user and item are taken out, so that a bias means what it says. No score
        changes, since the biases and the mean take up the difference.
        """
        p = np.tile(users.average, (self.train.n_users, 1))
        q = genres @ items.effects[1 + len(seen_users) :] + items.effects[0]
        p[seen_users], q[seen_items] = users.rows, items.rows
        user, item = users.average, items.average
        self.mean = float(user[0] + item[0] + user[1:] @ item[1:])
        self.user_factors, self.item_factors = p[:, 1:] - user[1:], q[:, 1:] - item[1:]
        self.user_bias = p[:, 0] - user[0] + self.user_factors @ item[1:]
        self.item_bias = q[:, 0] - item[0] + self.item_factors @ user[1:]

    def _take_doubts(self, users: Draw, items: Draw, rated: Ratings) -> None:
        move = np.eye(len(users.variances))  # what `_take_rows` does to a user's row
        move[1:, 0] = items.average[1:]
        effects = np.zeros((self.train.n_items, len(move)))
        effects[self.train.first_seen("item")] = users.effects[1:] @ move
        base = Belief((users.effects[0] - users.average) @ move, move.T * users.variances @ move)
        histories = Belief(-base.center, np.cov((users.centers @ move).T, ddof=0))
        self._prior = Prior(base, effects, histories, float(np.median(rated.counts("user"))))
        self._doubts = {
            "user": self._doubt("user", users, items.rows, rated.counts("item")),
            "item": self._doubt("item", items, users.rows, rated.counts("user")),
        }
        self._calibrate()

    def _doubt(self, axis: Axis, own: Draw, others: np.ndarray, counts: np.ndarray) -> Doubt:
        unseen = self.train.counts(axis) == 0
        noisiness = np.ones(len(unseen))
        noisiness[self.train.first_seen(axis)] = own.noisiness
        features, prior = _with_ones(others[:, 1:]), np.diag(own.variances)
        usual = features.T * (counts / counts.sum()) @ features
        narrow, wide = (
            np.sort(np.linalg.eigvals(covariance @ usual).real)
            for covariance in (prior, prior + np.cov(own.centers.T, ddof=0))
        )
        return Doubt(noisiness, unseen.astype(float), narrow, wide - narrow)

    def _variances(self, users: np.ndarray, items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of these ratings, broadcast: their noise, and the doubt about their scores."""
        noise, doubt = self._noise, 0
        sides: tuple[tuple[Axis, np.ndarray], ...] = ("user", users), ("item", items)
        for axis, ones in sides:
            side, counts = self._doubts[axis], self.train.counts(axis)[ones]
            noise = noise * side.noisiness[ones]
            doubt = doubt + side.left_after(ones, counts, self._noise)
        return np.asarray(noise), np.asarray(doubt)

    def _calibrate(self) -> None:
        """Make intervals and chances come true on the training ratings, each as if left out.

        Ratings come in steps, are skewed and have heavy tails, so a normal curve is only a guide.
        """
        train, random = self.train, np.random.default_rng(0)
        rows = np.arange(0, len(train), len(train) // _SAMPLE + 1)
        guesses, deviations = self._left_out(rows)
        misses = np.abs(train.signal[rows] - train.signal_scale.clip(guesses))
        share = min(COVERAGE + 0.4 / len(rows) ** 0.5, 1)  # few ratings flatter the priors they set
        reaches = np.quantile(misses / deviations, share), ndtri(0.5 + COVERAGE / 2)
        self._reach = float(np.average(reaches, weights=[len(rows), 20]))

        likes = (np.sum(train.signal[rows] >= train.signal_scale.liked_from) + 0.5) / (
            len(rows) + 1
        )
        simulated = random.normal(np.resize(guesses, _SAMPLE), np.resize(deviations, _SAMPLE))
        self._like_from = float(np.quantile(simulated, 1 - likes))

    def _left_out(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """About the score and the deviation that each training rating would have, if unknown."""
        train = self.train
        users, items, ratings = train.users[rows], train.items[rows], train.signal[rows]
        noise, doubt = self._variances(users, items)
        kept = np.maximum(1 - doubt / noise, 0.3)  # 1 − the rating's leverage on its own score
        errors = ratings - self.score_pairs(users, items).values
        surprise = ((errors / self.units.stretch) ** 2 + doubt) / noise - 1
        for axis, evenness in _EVENNESS.items():  # a rating has a say in its own noise, too
            say = 1 / (2 * evenness + train.counts(axis)[train.indices(axis)[rows]] - 2)
            noise = noise * np.maximum(1 - say * surprise, 0.3)
        return ratings - errors / kept, self.units.stretch * np.sqrt(noise / kept)

    def _deviations(self, users: np.ndarray, items: np.ndarray) -> np.ndarray:
        self._settle()
        return self.units.stretch * np.sqrt(np.add(*self._variances(users, items)))

    def intervals(self, users: np.ndarray, items: np.ndarray) -> Intervals:
        users, items, scale = np.asarray(users), np.asarray(items), self.train.signal_scale
        middle = scale.clip(self.score_pairs(users, items).values)
        reach = self._deviations(users, items) * self._reach
        return Intervals(scale.clip(middle - reach), scale.clip(middle + reach))

    def chance_of_like(self, users: np.ndarray) -> np.ndarray:
        users = np.asarray(users)
        deviations = self._deviations(users[:, None], np.arange(self.train.n_items))
        return ndtr((self.score_block(users) - self._like_from) / deviations)

    def _fold_in(self, fitted: Self) -> None:
        super()._fold_in(fitted)
        unknown = self._prior.unknown(self.train.counts("user")[-1])
        self._doubts = self._doubts | {"user": self._doubts["user"].with_newcomer(unknown)}

    def fit_user(self, rated: Ratings) -> tuple[float, np.ndarray]:
        row = self.beliefs(rated)[1].center
        return float(row[0]), row[1:]

    def precisions(self, items: np.ndarray) -> np.ndarray:
        """How much a usual user's rating of each item counts: 1 over its noise."""
        return 1 / (self._noise * self._doubts["item"].noisiness[items])

    def beliefs(self, rated: Ratings) -> tuple[Belief, Belief]:
        """About one user, before and after the values of their ratings, with the items fixed."""
        before, features = self._prior.given(rated), _with_ones(self.item_factors[rated.items])
        known = self.mean + self.item_bias[rated.items] + features @ before.center
        weighted = features.T * self.precisions(rated.items)
        covariance = np.linalg.inv(np.linalg.inv(before.covariance) + weighted @ features)
        left = self.units.to_training(rated.signal) - known
        return before, Belief(before.center + covariance @ weighted @ left, covariance)


def _with_ones(factors: np.ndarray) -> np.ndarray:
    """What a row of a bias and factors is multiplied by."""
    return np.column_stack([np.ones(len(factors)), factors])


def _genres(ratings: Ratings, among: np.ndarray) -> csr_matrix:
    """Items × the genres that occur among these items, with 1 where an item has one."""
    genres = ratings.genres or ((),) * ratings.n_items
    columns = {name: at for at, name in enumerate(sorted({g for i in among for g in genres[i]}))}
    held = [[columns[name] for name in dict.fromkeys(own) if name in columns] for own in genres]
    indices = np.array([column for own in held for column in own], int)
    starts = np.cumsum([0, *map(len, held)])
    return csr_matrix((np.ones(len(indices)), indices, starts), (len(held), len(columns)))
