"""The compiled loops of the dense search."""

from typing import NamedTuple

import numpy as np

from cfviz.compute import kernel
from cfviz.similarity.kernels import SHRINKAGE, SHRUNK_COSINE, WHOLE_COSINE, Lists, Space


class Leaders(NamedTuple):
    """A row for each one, the most similar first."""

    others: np.ndarray
    similarity: np.ndarray  # exact, and NaN after the last
    bound: np.ndarray  # nobody else is more similar than this


@kernel
def estimate(
    space: Space,
    ones: np.ndarray,
    first: int,
    bits: np.ndarray,
    xy: np.ndarray,
    xx: np.ndarray,
    yy: np.ndarray,
    estimates: np.ndarray,
) -> None:
    """`kernels.finish_row` in single precision, for one tile, with -inf where it is undefined."""
    width, single = xy.shape[1], np.float32
    whole, shrunk = space.formula == WHOLE_COSINE, space.formula == SHRUNK_COSINE
    least, per_beta = single(max(space.min_overlap, 1)), single(1 / space.beta)
    overlaps = np.empty(width, np.int32)
    for at in range(len(ones)):
        overlaps[:] = 0
        for word in range(len(bits)):
            own, theirs = bits[word, ones[at]], bits[word, first : first + width]
            for other in range(width):
                overlaps[other] += _count_bits(own & theirs[other])
        out = estimates[at, first : first + width]
        for other in range(width):
            n, value = single(overlaps[other]), xy[at, other]
            if not whole:
                value /= np.sqrt(xx[at, other]) * np.sqrt(yy[at, other])
            if shrunk:
                value *= (n - single(1)) / (n + single(SHRINKAGE - 1))
            value *= min(n * per_beta, single(1))
            out[other] = value if (n >= least) & (value == value) else single(-np.inf)


@kernel
def _count_bits(word: np.uint64) -> np.int32:
    """The compiler knows this for the processor's own instruction."""
    u = np.uint64
    word -= (word >> u(1)) & u(0x5555555555555555)
    word = (word & u(0x3333333333333333)) + ((word >> u(2)) & u(0x3333333333333333))
    word = (word + (word >> u(4))) & u(0x0F0F0F0F0F0F0F0F)
    return np.int32((word * u(0x0101010101010101)) >> u(56))


@kernel
def above(
    estimates: np.ndarray, levels: np.ndarray, ones: np.ndarray, room: int
) -> tuple[np.ndarray, np.ndarray]:
    """Who is above each row's level, padded with the one itself, and the most that is left out."""
    others, rest = np.empty((len(ones), room), np.int32), np.empty(len(ones))
    for at in range(len(ones)):
        row, level, found = estimates[at], levels[at], 0
        others[at], rest[at] = ones[at], level
        for other in range(len(row)):
            if row[other] > level:
                if found < room:
                    others[at, found] = other
                    found += 1
                else:
                    rest[at] = max(rest[at], row[other])
    return others, rest


@kernel
def measure(values: np.ndarray, ones: np.ndarray, others: np.ndarray) -> np.ndarray:
    """The sums N, XY, XX and YY of each one with its others."""
    sums = np.empty((len(ones), others.shape[1], 4))
    for at in range(len(ones)):
        for rank in range(others.shape[1]):
            xs, ys, n, xy, xx, yy = values[ones[at]], values[others[at, rank]], 0.0, 0.0, 0.0, 0.0
            for column in range(len(xs)):
                x, y = xs[column], ys[column]
                both = (x == x) & (y == y)
                x, y = x if both else 0.0, y if both else 0.0
                n, xy, xx, yy = n + (1.0 if both else 0.0), xy + x * y, xx + x * x, yy + y * y
            for column, total in enumerate((n, xy, xx, yy)):
                sums[at, rank, column] = total
    return sums


@kernel
def first_meetings(
    own: Lists, places: np.ndarray, ones: np.ndarray, others: np.ndarray
) -> np.ndarray:
    """Numbers in the order in which the sparse search meets the others, which breaks its ties."""
    meetings = np.zeros(others.shape, np.int64)
    for at in range(len(ones)):
        for rank in range(others.shape[1]):
            for entry in range(own.starts[ones[at]], own.starts[ones[at] + 1]):
                place = places[others[at, rank], own.others[entry]]
                if place >= 0:
                    meetings[at, rank] = entry * len(own.others) + place
                    break
    return meetings


@kernel
def best_raters(
    leaders: Leaders, rows: np.ndarray, places: np.ndarray, targets: np.ndarray, k: int
) -> tuple[np.ndarray, np.ndarray]:
    """For each pair, the places and similarities of the first k leaders who have its target.

    Ties go to the earlier place.
    """
    chosen, best = np.zeros((len(rows), k + 1), np.int32), np.full((len(rows), k + 1), -np.inf)
    for at in range(len(rows)):
        others, similarity, found = leaders.others[rows[at]], leaders.similarity[rows[at]], 0
        for rank in range(len(others)):
            if not similarity[rank] >= best[at, k - 1]:
                break
            place, slot = places[others[rank], targets[at]], found
            if place >= 0:
                best[at, slot] = similarity[rank]
                while (
                    slot and best[at, slot - 1] == best[at, slot] and chosen[at, slot - 1] > place
                ):
                    chosen[at, slot] = chosen[at, slot - 1]
                    slot -= 1
                chosen[at, slot], found = place, min(found + 1, k)
    return chosen[:, :k], best[:, :k]
