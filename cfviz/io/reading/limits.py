"""How much the reader takes. Each limit is checked before the memory for it is spent."""

from cfviz.errors import CfvizError

LIMITS = {
    "bytes": 500_000_000,  # after unpacking
    "ratings": 20_000_000,
    "rows": 21_000_000,  # room for a header and empty rows
    "columns": 500_000,
    "cells": 200_000_000,  # empty ones too
    "filled cells in a matrix": 50_000_000,  # zeros too
    "cells in a sheet": 50_000_000,
}


class TooLarge(CfvizError):
    """A file past one of the limits."""


def check_spread(cells: int, room: int) -> None:
    """Refuse a table that is nearly all blanks, and would take far more memory than its file."""
    if cells > room:
        raise TooLarge(
            f"The table is too large for what it holds: it spans {cells:,} cells, nearly all "
            "empty. Delete any stray cell or overlong row, or use one row per rating."
        )


def check(count: int, what: str) -> None:
    limit = LIMITS[what]
    if count > limit:
        amount = f"{limit / 1e6:g} MB unpacked" if what == "bytes" else f"{limit:,} {what}"
        use = "Delete any stray cell far from the table, or use" if "sheet" in what else "Use"
        raise TooLarge(
            f"The file is too large: the limit is {amount}. {use} a sample of the users, "
            "with one row per rating and no other columns."
        )
