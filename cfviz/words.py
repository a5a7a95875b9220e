"""Wording that messages and pages share."""

from collections.abc import Iterable


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "user"), counted(1200, "user")
    ('1 user', '1,200 users')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str]) -> str:
    """
    >>> listed(["SVD"]), listed(["SVD", "ALS", "BPR"])
    ('SVD', 'SVD, ALS and BPR')
    """
    *first, last = list(names) or ["none"]
    return f"{', '.join(first)} and {last}" if first else last
