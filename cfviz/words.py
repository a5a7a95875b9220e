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


def byte_size(count: int) -> str:
    """
    >>> byte_size(300), byte_size(41_500), byte_size(2_460_000), byte_size(2_000_000_000)
    ('1 kB', '42 kB', '2.5 MB', '2,000 MB')
    """
    if count < 1e6:
        return f"{-(-count // 1000):,} kB"
    return f"{count / 1e6:,.1f}".removesuffix(".0") + " MB"
