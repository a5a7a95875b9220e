"""Metrics of top-N lists: one row of items per user, best first, with -1 after the last."""

import numpy as np

from cfviz.compute import kernel
from cfviz.ratings import Ratings

MOST_SAMPLED = 1000
HEAD_SHARE = 0.2
_WORDS = 64  # raters are counted this many 64-bit words at a time, which bounds the memory


def accuracy(hits: np.ndarray, relevant: np.ndarray, cutoff: int) -> dict[str, np.ndarray]:
    """Each user's metrics, from which entries are relevant and how many items are."""
    ranks = np.arange(1, hits.shape[1] + 1)
    gains = 1 / np.log2(np.arange(2, cutoff + 2))
    ideal = np.cumsum(gains)[np.minimum(relevant, cutoff) - 1]
    so_far = hits.cumsum(axis=1)
    found = so_far[:, -1]
    return {
        "ndcg": (hits * gains[: len(ranks)]).sum(axis=1) / ideal,
        "precision": found / cutoff,
        "recall": found / relevant,
        "map": (hits * so_far / ranks).sum(axis=1) / relevant,
        "mrr": (found > 0) / (hits.argmax(axis=1) + 1),
        "hit_rate": found > 0,
    }


def reach(lists: np.ndarray, train: Ratings) -> dict[str, float]:
    """How the lists spread over the catalog."""
    catalog = train.popular_items
    shown = np.bincount(lists[lists >= 0], minlength=train.n_items)[catalog]
    if not shown.any():
        return {"coverage": 0.0}
    shares, size = shown / shown.sum(), len(catalog)
    bits = np.log2(np.count_nonzero(train.counts("user")) / train.counts("item")[catalog])
    return {
        "coverage": np.count_nonzero(shown) / size,
        "novelty": (shares * bits).sum(),
        "long_tail": shares[int(np.ceil(HEAD_SHARE * size)) :].sum(),
        "gini": (np.arange(1 - size, size, 2) * np.sort(shares)).sum() / size,
        "diversity": diversity(sample(lists), train),
    }


def sample(lists: np.ndarray) -> np.ndarray:
    """Every list, or MOST_SAMPLED of them at even steps."""
    size = min(len(lists), MOST_SAMPLED)
    return lists[np.arange(size) * len(lists) // max(size, 1)]


def shared(lists: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Which entries are also in the same user's other list."""
    found = np.zeros(lists.shape, bool)
    for column in others.T:
        found |= lists == column[:, None]
    return found & (lists >= 0)


def diversity(lists: np.ndarray, train: Ratings) -> float:
    # Lists from a file may have holes, and items that nobody had in training.
    lists = -np.sort(-np.where(train.counts("item")[lists] > 0, lists, -1))
    lengths = (lists >= 0).sum(axis=1)
    if not (long := lengths > 1).any():
        return np.nan
    items = np.flatnonzero(np.bincount(lists[lists >= 0]))
    slots = np.full(train.n_items + 1, -1, np.int32)  # the last one is for a list's -1
    slots[items] = np.arange(len(items))
    weights = train.counts("item")[items] ** -0.5
    sums = _cosine_sums(slots[lists], slots, weights, train.by_user.starts, train.by_user.others)
    return 1 - np.mean(sums[long] / (lengths * (lengths - 1) / 2)[long])


@kernel
def _cosine_sums(
    lists: np.ndarray, slots: np.ndarray, weights: np.ndarray, starts: np.ndarray, items: np.ndarray
) -> np.ndarray:
    """Each list's sum of cosines over its pairs, with an item's raters held as bits."""
    sums, users = np.zeros(len(lists)), len(starts) - 1
    for first in range(0, users, 64 * _WORDS):
        count = min(users - first, 64 * _WORDS)
        raters = np.zeros((len(weights), (count + 63) // 64), np.uint64)
        for user in range(count):
            for item in items[starts[first + user] : starts[first + user + 1]]:
                if slots[item] >= 0:
                    raters[slots[item], user // 64] |= np.uint64(1) << np.uint64(user % 64)
        for row in range(len(lists)):
            for rank in range(lists.shape[1]):
                one = lists[row, rank]
                for earlier in range(rank if one >= 0 else 0):
                    other, both = lists[row, earlier], np.uint64(0)
                    for word in range(raters.shape[1]):
                        both += _count_bits(raters[one, word] & raters[other, word])
                    sums[row] += both * weights[one] * weights[other]
    return sums


@kernel
def _count_bits(word: np.uint64) -> np.uint64:
    count = np.uint64(0)
    while word:  # the compiler knows this loop, and makes it one instruction
        word &= word - np.uint64(1)
        count += np.uint64(1)
    return count
