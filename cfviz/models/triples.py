"""BPR's training: the triples that the implicit library would draw, and a step for each."""

from collections.abc import Iterator
from typing import Any, NamedTuple, cast

import numpy as np

from cfviz.compute import kernel
from cfviz.execution.progress import checkpoint
from cfviz.ratings import Ratings

_AT_ONCE = 100_000  # triples
_BITS_PER_LIKE = 128


class _Likes(NamedTuple):
    pairs: np.ndarray  # user and item, sorted by both
    starts: np.ndarray  # of each user's pairs
    marks: np.ndarray  # a bit for each cell, set where it is liked; on sparse data cells share bits
    width: int
    exact: bool  # no cells share a bit


def epochs(
    likes: Ratings, p: np.ndarray, q: np.ndarray, rate: float, penalty: float, seed: int
) -> Iterator[None]:
    """Train in place, an epoch for each `next`. The last column is 1 in p, and the bias in q."""
    table, random = _table(likes), np.random.Generator(_twister(seed))
    while True:
        for done in range(0, len(likes), _AT_ONCE):
            checkpoint()
            drawn = random.integers(
                len(likes), size=(min(len(likes) - done, _AT_ONCE), 2), dtype=np.uint32
            )
            _descend(_triples(table, drawn), p, q, np.float32(rate), np.float32(penalty))
        yield


def _twister(seed: int) -> np.random.MT19937:
    """Seeded as C++ seeds it."""
    twister = np.random.MT19937()
    twister.state = cast(Any, np.random.RandomState(seed).get_state(legacy=False))
    return twister


def _table(likes: Ratings) -> _Likes:
    cells = np.sort(likes.users.astype(np.int64) * likes.n_items + likes.items)
    pairs = np.empty((len(cells), 2), np.uint32)
    pairs[:, 0], pairs[:, 1] = np.divmod(cells, likes.n_items)
    every = likes.n_users * likes.n_items
    bits = max(1 << min(every, _BITS_PER_LIKE * len(cells)).bit_length(), 8)
    marks = np.zeros(bits // 8, np.uint8)
    np.bitwise_or.at(marks, (cells & (bits - 1)) >> 3, np.uint8(1) << (cells & 7).astype(np.uint8))
    starts = np.concatenate([[0], np.cumsum(likes.counts("user"))])
    return _Likes(pairs, starts, marks, likes.n_items, bits >= every)


@kernel
def _triples(likes: _Likes, drawn: np.ndarray) -> np.ndarray:
    """The user and item of one like with the item of another, unless the user likes both."""
    triples, count, last = np.empty((len(drawn), 3), np.uint32), 0, 8 * len(likes.marks) - 1
    for n in range(len(drawn)):  # a loop of its own, so that its cache misses overlap
        first, second = drawn[n, 0], drawn[n, 1]
        triples[n, 0], triples[n, 1] = likes.pairs[first, 0], likes.pairs[first, 1]
        triples[n, 2] = likes.pairs[second, 1]
    for n in range(len(drawn)):
        user, item, other = triples[n, 0], triples[n, 1], triples[n, 2]
        bit = (np.int64(user) * likes.width + other) & last
        liked = likes.marks[bit >> 3] >> (bit & 7) & 1
        if not likes.exact and liked:
            low, high = likes.starts[user], likes.starts[user + 1]
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if likes.pairs[middle, 1] <= other else (low, middle)
            liked = likes.pairs[low, 1] == other
        triples[count, 0], triples[count, 1], triples[count, 2] = user, item, other
        count += 1 - liked
    return triples[:count]


@kernel
def _descend(
    triples: np.ndarray, p: np.ndarray, q: np.ndarray, rate: float, penalty: float
) -> None:
    width, one = p.shape[1], np.float32(1)
    decay, change = one - rate * penalty, np.empty(width, np.float32)
    for n in range(len(triples)):
        user, liked, other, gap = triples[n, 0], triples[n, 1], triples[n, 2], np.float32(0)
        for f in range(width):
            gap += p[user, f] * (q[liked, f] - q[other, f])
        step = rate / (one + np.exp(gap))
        for f in range(width):
            change[f] = step * p[user, f]
            p[user, f] = decay * p[user, f] + step * (q[liked, f] - q[other, f])
        for f in range(width):
            q[liked, f] = decay * q[liked, f] + change[f]
        for f in range(width):
            q[other, f] = decay * q[other, f] - change[f]
        p[user, width - 1] = one
