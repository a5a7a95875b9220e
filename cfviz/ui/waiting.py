"""Spinners for steps that are instant on most data, and take seconds on millions of ratings."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import wraps
from typing import Any, cast

import streamlit as st

from cfviz.ratings import Ratings

LARGE = 300_000  # ratings; a spinner costs a thread and a message even if it never shows


def spinner(text: str, ratings: Ratings) -> AbstractContextManager[object]:
    return st.spinner(text) if len(ratings) >= LARGE else nullcontext()


def with_spinner[F: Callable[..., Any]](text: str) -> Callable[[F], F]:
    """Put `spinner` around a function whose first argument is the ratings.

    It goes outside any cache: a click stops the run where the spinner ends, and must not cost
    the result.
    """

    def decorate(function: F) -> F:
        @wraps(function)
        def wait(ratings: Ratings, *arguments: object) -> object:
            with spinner(text, ratings):
                return function(ratings, *arguments)

        return cast(F, wait)

    return decorate
