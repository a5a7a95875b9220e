"""Work that a page waits for, behind a progress bar that shows only if the work is slow."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from cfviz import cache
from cfviz.models import Model, Spec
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


def training(fit: Callable[..., Any], spec: Spec, *arguments: object) -> Any:
    """Call a function that fits the spec, and takes a callback for each epoch as `report`."""
    with bar(f"Training {spec.model.title}") as report:

        def on_epoch(epoch: int, model: Model) -> None:
            report(epoch / getattr(model.settings, "epochs", epoch + 1))

        return fit(spec, *arguments, report=on_epoch)


def fitted(spec: Spec, ratings: Ratings) -> Any:
    return training(cache.fitted, spec, ratings)
