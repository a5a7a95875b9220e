"""Compiled loops that measure similarity and choose the best of many.

They work one row of the similarity matrix at a time, so the matrix is never held. They share a
file because numba's cache does not notice a change to a function in another one.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint32, uint64  # an unsigned index skips the check for a negative one

from cfviz.compute import kernel

# The formulas that the measures are made of.
COSINE, SHRUNK_COSINE, WHOLE_COSINE, CORRELATION, MSD, EUCLIDEAN, MANHATTAN, JACCARD = range(8)

# The sums kept for each pair, over co-rated entries x and y. Distances keep theirs in XY.
N, XY, XX, YY, X, Y = range(6)

SHRINKAGE = 100  # Surprise's, for pearson-baseline


class Lists(NamedTuple):
    """Entries grouped by one axis: group g is [starts[g]:starts[g + 1]]."""

    starts: np.ndarray
    others: np.ndarray
    values: np.ndarray

    def sizes(self, groups: np.ndarray) -> np.ndarray:
        return self.starts[groups + 1] - self.starts[groups]


class Space(NamedTuple):
    """All that a similarity is computed from."""

    own: Lists  # by the axis being compared, centered as the measure asks
    across: Lists  # the same entries by the other axis
    sizes: np.ndarray  # each one's squared length, or count for Jaccard
    formula: int
    beta: float
    min_overlap: int


class Row(NamedTuple):
    """One row of similarities, reused from one call to the next."""

    sums: np.ndarray
    similarity: np.ndarray  # NaN where undefined
    met: np.ndarray  # those with any overlap, in the first `count` places


class Rule(NamedTuple):
    """Who can be a neighbor."""

    k: int
    floor: float  # which a similarity must be above
    overall: bool = False  # only the k nearest of all, and not the k nearest who have a rating
    own: bool = False  # whether one can be one's own


@kernel
def new_row(space: Space) -> Row:
    size = len(space.sizes)
    cosines = space.formula in (COSINE, SHRUNK_COSINE)
    width = 6 if space.formula == CORRELATION else 4 if cosines else 2
    return Row(np.zeros((size, width)), np.full(size, np.nan), np.empty(size + 1, np.int32))


@kernel
def fill_row(space: Space, one: int, row: Row, count: int) -> int:
    """Replace the row, which has `count` entries, with this one's. Return the new count."""
    own, across, formula = space.own, space.across, space.formula
    sums, similarity, met = row
    if _is_crowded(row, count):
        similarity.fill(np.nan)
        sums.reshape(-1).fill(0.0)
    else:
        for other in met[:count]:
            similarity[uint32(other)] = np.nan
            for column in range(sums.shape[1]):
                sums[uint32(other), column] = 0.0

    count = 0
    for entry in range(own.starts[one], own.starts[one + 1]):
        shared, x = own.others[entry], own.values[entry]
        for place in range(uint64(across.starts[shared]), uint64(across.starts[shared + 1])):
            other, y = uint32(across.others[place]), across.values[place]
            met[uint64(count)] = other  # kept only at a first meeting, without a branch
            count += sums[other, N] == 0
            sums[other, N] += 1
            if formula in (MSD, EUCLIDEAN):
                sums[other, XY] += (x - y) * (x - y)
            elif formula == MANHATTAN:
                sums[other, XY] += abs(x - y)
            else:
                sums[other, XY] += x * y
                if sums.shape[1] > XX:
                    sums[other, XX] += x * x
                    sums[other, YY] += y * y
                if sums.shape[1] > X:
                    sums[other, X] += x
                    sums[other, Y] += y
    finish_row(space, one, row, count, space.beta)
    return count


@kernel
def finish_row(space: Space, one: int, row: Row, count: int, beta: float) -> None:
    """Turn the row's sums, which do not depend on β, into its similarities."""
    sizes, formula, least = space.sizes, space.formula, max(space.min_overlap, 1)
    sums, similarity, met = row
    # The two usual formulas have loops of their own, which the processor takes several at a time.
    flat, size = sums.reshape(-1), sizes[one]
    if formula == COSINE and _is_crowded(row, count):
        for at in range(len(similarity)):
            value = flat[4 * at + XY] / np.sqrt(flat[4 * at + XX] * flat[4 * at + YY])
            similarity[at] = _discounted(value, flat[4 * at + N], beta, least)
        return
    if formula == WHOLE_COSINE and _is_crowded(row, count):
        for at in range(len(similarity)):
            value = flat[2 * at + XY] / np.sqrt(size * sizes[at])
            similarity[at] = _discounted(value, flat[2 * at + N], beta, least)
        return
    for place in range(count):
        other = uint32(met[place])
        n, xy = sums[other, N], sums[other, XY]
        if formula in (COSINE, SHRUNK_COSINE):
            value = xy / np.sqrt(sums[other, XX] * sums[other, YY])
            if formula == SHRUNK_COSINE:
                value *= (n - 1) / (n - 1 + SHRINKAGE)
        elif formula == WHOLE_COSINE:
            value = xy / np.sqrt(size * sizes[other])
        elif formula == CORRELATION:
            xx, yy, x, y = sums[other, XX], sums[other, YY], sums[other, X], sums[other, Y]
            x_spread, y_spread = n * xx - x * x, n * yy - y * y
            flat = x_spread <= 1e-12 * n * xx or y_spread <= 1e-12 * n * yy
            value = np.nan if flat else (n * xy - x * y) / np.sqrt(x_spread * y_spread)
        elif formula == JACCARD:
            value = n / (size + sizes[other] - n)
        else:
            distance = xy / n if formula == MSD else xy if formula == MANHATTAN else np.sqrt(xy)
            value = 1 / (1 + distance)
        similarity[other] = _discounted(value, n, beta, least)


@kernel
def _is_crowded(row: Row, count: int) -> bool:
    """Whether going through everyone in order is quicker than visiting those who were met."""
    return 4 * count > len(row.similarity)


@kernel
def _discounted(value: float, overlap: float, beta: float, least: int) -> float:
    if beta > 0:
        value *= min(overlap, beta) / beta
    # Rounded, so that float noise neither breaks a tie nor turns 0 into a neighbor.
    return np.rint(value * 1e12) / 1e12 if overlap >= least else np.nan


@kernel
def choose_best(
    scores: np.ndarray, among: np.ndarray, floor: float, places: np.ndarray, best: np.ndarray
) -> int:
    """Fill `places` with where in `among` the highest scores above `floor` are, best first.

    Ties go to the earlier place. `best` gets the scores. Returns how many were found.
    """
    found, room = 0, len(places)
    for place in range(len(among)):
        score = scores[uint32(among[place])]
        if score > floor:
            slot = min(found, room - 1)
            while slot > 0 and best[uint32(slot - 1)] < score:
                best[uint32(slot)] = best[uint32(slot - 1)]
                places[uint32(slot)] = places[uint32(slot - 1)]
                slot -= 1
            best[uint32(slot)], places[uint32(slot)] = score, place
            found = min(found + 1, room)
            if found == room:
                floor = best[room - 1]
    return found


@kernel
def best_per_row(scores: np.ndarray, among: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's n best columns and their scores, with -1 and NaN after the last finite one."""
    columns = np.full((len(scores), n), -1, np.int32)
    best, places = np.full((len(scores), n), np.nan), np.empty(n, np.int32)
    for row in range(len(scores)):
        for rank in range(choose_best(scores[row], among, -np.inf, places, best[row])):
            columns[row, rank] = among[places[rank]]
    return columns, best


@kernel
def nearest(space: Space, ones: np.ndarray, k: int, floor: float) -> tuple[np.ndarray, np.ndarray]:
    """Each one's k most similar others above `floor`, with -1 and 0 after the last."""
    neighbors, best = np.full((len(ones), k), -1, np.int32), np.zeros((len(ones), k))
    row, count, places = new_row(space), 0, np.empty(k, np.int32)
    for at in range(len(ones)):
        count = fill_row(space, ones[at], row, count)
        row.similarity[ones[at]] = np.nan
        for rank in range(choose_best(row.similarity, row.met[:count], floor, places, best[at])):
            neighbors[at, rank] = row.met[places[rank]]
    return neighbors, best


@kernel
def screen(similarity: np.ndarray, one: int, rule: Rule) -> None:
    """Put NaN in one's row for those who cannot be its neighbors, whatever the target."""
    if not rule.own:
        similarity[one] = np.nan
    if rule.overall:
        places, best = np.empty(rule.k, np.int32), np.empty(rule.k)
        everyone = np.arange(len(similarity)).astype(np.int32)
        found = choose_best(similarity, everyone, rule.floor, places, best)
        similarity[:] = np.nan
        for rank in range(found):
            similarity[places[rank]] = best[rank]


@kernel
def average_neighbors(
    similarity: np.ndarray,
    candidates: Lists,
    targets: np.ndarray,
    k: int,
    floor: float,
    weighted: bool,
    averages: np.ndarray,
) -> None:
    """For each target, average the values of its k most similar candidates; NaN with none."""
    starts, others, values = candidates
    scores = np.empty(len(similarity))
    for at in range(len(targets)):
        start, size = starts[targets[at]], starts[targets[at] + 1] - starts[targets[at]]
        for place in range(uint64(size)):
            scores[place] = similarity[uint32(others[uint64(start) + place])]
        tied_above, sure_above, room = _cut(scores[:size], k, floor)
        total, weights = 0.0, 0.0
        for place in range(uint64(size)):
            weight = (scores[place] if weighted else 1.0) if scores[place] > sure_above else 0.0
            total += weight * values[uint64(start) + place]
            weights += abs(weight)
        for place in range(size if room else 0):
            if room and tied_above < scores[place] <= sure_above:
                weight, room = scores[place] if weighted else 1.0, room - 1
                total += weight * values[start + place]
                weights += abs(weight)
        averages[at] = total / weights


@kernel
def _cut(scores: np.ndarray, k: int, floor: float) -> tuple[float, float, int]:
    """Where the k best of these similarities end, by bisection: counting is quicker than sorting.

    All above `high` are in. So are the first `room` of those tied between `low` and `high`.
    """
    low, high, room = max(floor, -2.0), 2.0, k
    if _count_above(scores, low) <= k:
        return low, low, 0
    while room and high - low > 1e-13:
        middle = (low + high) / 2
        above = _count_above(scores, middle)
        if above > k:
            low = middle
        else:
            high, room = middle, k - above
    return low, high, room


@kernel
def _count_above(scores: np.ndarray, level: float) -> int:
    above = 0
    for place in range(len(scores)):
        above += scores[place] > level
    return above


@kernel
def average_for_pairs(
    space: Space,
    ones: np.ndarray,
    candidates: Lists,
    targets: np.ndarray,
    rule: Rule,
    weighted: bool,
) -> np.ndarray:
    """`average_neighbors` for pairs sorted by `ones`, computing each one's row once."""
    averages, row, count, start = np.empty(len(ones)), new_row(space), 0, 0
    for stop in range(1, len(ones) + 1):
        if stop == len(ones) or ones[stop] != ones[start]:
            count = fill_row(space, ones[start], row, count)
            screen(row.similarity, ones[start], rule)
            these, out = targets[start:stop], averages[start:stop]
            average_neighbors(row.similarity, candidates, these, rule.k, rule.floor, weighted, out)
            start = stop
    return averages


@kernel
def averages_for_settings(
    space: Space,
    ones: np.ndarray,
    candidates: Lists,
    targets: np.ndarray,
    ks: np.ndarray,
    betas: np.ndarray,
    floor: float,
    weighted: bool,
) -> np.ndarray:
    """`average_for_pairs`, for each k and β. The space has the first β."""
    averages, row, count, start = np.empty((len(ks), len(ones))), new_row(space), 0, 0
    for stop in range(1, len(ones) + 1):
        if stop == len(ones) or ones[stop] != ones[start]:
            one, these = ones[start], targets[start:stop]
            count = fill_row(space, one, row, count)
            for at, k in enumerate(ks):
                if at and betas[at] != betas[at - 1]:
                    finish_row(space, one, row, count, betas[at])
                row.similarity[one], out = np.nan, averages[at, start:stop]
                average_neighbors(row.similarity, candidates, these, k, floor, weighted, out)
            start = stop
    return averages


@kernel
def nearest_for_settings(
    space: Space, ones: np.ndarray, ks: np.ndarray, betas: np.ndarray, floor: float
) -> tuple[np.ndarray, np.ndarray]:
    """`nearest` at the largest k, for each β."""
    shape = len(ks), len(ones), ks.max()
    neighbors, best = np.full(shape, -1, np.int32), np.zeros(shape)
    row, count, places, found = new_row(space), 0, np.empty(shape[2], np.int32), 0
    for line, one in enumerate(ones):
        count = fill_row(space, one, row, count)
        for at in range(len(ks)):
            if at and betas[at] != betas[at - 1]:
                finish_row(space, one, row, count, betas[at])
            if at == 0 or betas[at] != betas[at - 1]:
                row.similarity[one], met = np.nan, row.met[:count]
                found = choose_best(row.similarity, met, floor, places, best[at, line])
            for rank in range(found):
                neighbors[at, line, rank] = other = row.met[places[rank]]
                best[at, line, rank] = row.similarity[other]
    return neighbors, best
