"""Wording that messages and pages share."""


def counted(count: int, noun: str) -> str:
    """
    >>> counted(1, "user"), counted(1200, "user")
    ('1 user', '1,200 users')
    """
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
