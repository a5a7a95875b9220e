"""Spinners for steps that are instant on most data, and take seconds on millions of ratings."""

from contextlib import AbstractContextManager, nullcontext

import streamlit as st

from cfviz.ratings import Ratings

LARGE = 300_000  # ratings; a spinner costs a thread and a message even if it never shows


def spinner(text: str, ratings: Ratings) -> AbstractContextManager[object]:
    return st.spinner(text) if len(ratings) >= LARGE else nullcontext()
