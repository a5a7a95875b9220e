"""Work that a page waits for, behind a progress bar that shows only if the work is slow."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from cfviz import cache
from cfviz.models import Spec
from cfviz.models.base import OnEpoch
from cfviz.ratings import Ratings
from cfviz.ui.text import md

_PATIENCE, _REDRAW = 0.5, 0.2  # seconds


@contextmanager
def bar(text: str) -> Iterator[Callable[[float], None]]:
    """Yields a function to call with the share done. A click elsewhere stops the work there."""
    slot, due = st.empty(), time.monotonic() + _PATIENCE

    def report(share: float) -> None:
        nonlocal due
        if time.monotonic() > due:
            slot.progress(min(float(share), 1.0))
            due = time.monotonic() + _REDRAW

    try:
        with st.spinner(md(text)):
            yield report
    finally:
        slot.empty()


def by_epoch(report: Callable[[float], None]) -> OnEpoch:
    """A fit's callback that reports its share done."""
    return lambda epoch, model: report(epoch / getattr(model.settings, "epochs", epoch + 1))


@contextmanager
def training(spec: Spec) -> Iterator[OnEpoch]:
    """Yields the callback for a fit of this spec."""
    with bar(f"Training {spec.model.title}") as report:
        yield by_epoch(report)


def fitted(spec: Spec, ratings: Ratings) -> Any:
    with training(spec) as report:
        return cache.fitted(spec, ratings, report=report)
