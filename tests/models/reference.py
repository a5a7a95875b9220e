"""Neighborhood filtering the slow, obvious way, on dictionaries. It shares no code with cfviz."""

import math
from statistics import fmean, pstdev


def rows_of(ratings, axis):
    frame = ratings.to_frame()
    columns = ["user", "item"] if axis == "user" else ["item", "user"]
    return list(frame[[*columns, "rating"]].itertuples(index=False, name=None))


class Reference:
    def __init__(self, ratings, axis):
        self.own, self.across = {}, {}
        for one, target, rating in rows_of(ratings, axis):
            self.own.setdefault(one, {})[target] = rating
            self.across.setdefault(target, {})[one] = rating
        self.all = list(ratings.values)
        self.overall = fmean(self.all)
        users, items = (self.own, self.across) if axis == "user" else (self.across, self.own)
        user_bias = dict.fromkeys(users, 0.0)
        for _ in range(10):
            item_bias = {i: self._bias(row, user_bias, 10) for i, row in items.items()}
            user_bias = {u: self._bias(row, item_bias, 15) for u, row in users.items()}
        self.biases = (user_bias, item_bias) if axis == "user" else (item_bias, user_bias)

    def _bias(self, row, others, penalty):
        return sum(r - self.overall - others[o] for o, r in row.items()) / (penalty + len(row))

    def mean(self, one):
        return fmean(self.own[one].values()) if one in self.own else self.overall

    def baseline(self, one, target):
        return self.overall + self.biases[0].get(one, 0) + self.biases[1].get(target, 0)

    def spread(self, one):
        return pstdev(self.own[one].values()) or pstdev(self.all) or 1

    def similarity(self, a, b, measure, beta=0, min_overlap=1):
        shared = [t for t in self.own.get(a, {}) if t in self.own.get(b, {})]
        n = len(shared)
        if n < min_overlap:
            return math.nan
        center = {
            "pearson": lambda one, t: self.mean(one),
            "pearson-corated": lambda one, t: fmean(self.own[one][s] for s in shared),
            "pearson-baseline": self.baseline,
            "centered-cosine": lambda one, t: self.mean(one),
            "adjusted-cosine-full": lambda one, t: fmean(self.across[t].values()),
            "adjusted-cosine": lambda one, t: fmean(self.across[t].values()),
        }.get(measure, lambda one, t: 0)
        x, y = ([self.own[one][t] - center(one, t) for t in shared] for one in (a, b))
        if measure == "jaccard":
            value = n / len(self.own[a].keys() | self.own[b].keys())
        elif measure == "msd":
            value = 1 / (1 + math.dist(x, y) ** 2 / n)
        elif measure == "euclidean":
            value = 1 / (1 + math.dist(x, y))
        elif measure == "manhattan":
            value = 1 / (1 + sum(abs(p - q) for p, q in zip(x, y, strict=True)))
        else:
            whole = measure in ("cosine-full", "centered-cosine", "adjusted-cosine-full")
            vectors = ([r - center(one, t) for t, r in self.own[one].items()] for one in (a, b))
            sides = vectors if whole else (x, y)
            lengths = [math.hypot(*side) for side in sides]
            if min(lengths) < 1e-9:
                return math.nan
            value = sum(p * q for p, q in zip(x, y, strict=True)) / math.prod(lengths)
        if measure == "pearson-baseline":
            value *= (n - 1) / (n + 99)
        return round(value * (min(n, beta) / beta if beta else 1), 11)

    def nearest(self, one, among, k, negatives=False, own=False, **measure):
        scored = [
            (other, self.similarity(one, other, **measure))
            for other in among
            if own or other != one
        ]
        usable = [(o, s) for o, s in scored if s > 0 or (negatives and not math.isnan(s))]
        return sorted(usable, key=lambda pair: -pair[1])[:k]

    def predict(self, one, target, predictor, everyone=None, **choice):
        raters = self.across.get(target, {})
        neighbors = [n for n in self.nearest(one, everyone or raters, **choice) if n[0] in raters]
        if predictor == "average":
            neighbors = [(other, 1) for other, _ in neighbors]
        total = sum(abs(weight) for _, weight in neighbors)
        if total == 0:
            return self.mean(one)
        center = {
            "mean-centered": self.mean,
            "z-score": self.mean,
            "baseline": lambda who: self.baseline(who, target),
        }.get(predictor, lambda who: 0)
        spread = self.spread if predictor == "z-score" else lambda who: 1
        pull = sum(w * (self.own[o][target] - center(o)) / spread(o) for o, w in neighbors)
        return center(one) + spread(one) * pull / total
