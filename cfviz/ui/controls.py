"""Widgets that are views of one link parameter. Each returns its value."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from cfviz.ui import link
from cfviz.views.base import Parameter
from cfviz.views.parameters import Choice, Flag, Many, Number, Text


def binding[T](parameter: Parameter[T], shown: T | None = None) -> dict[str, Any]:
    """Arguments that tie any widget to a parameter."""
    shown = link.value(parameter) if shown is None else shown
    return link.bound(parameter.name, shown, lambda new: link.change(parameter.to(new)))


def _offered[T](parameter: Parameter[T], titles: Mapping[T, str] | None) -> Mapping[T, str]:
    if titles is None and isinstance(parameter, Choice):
        return {one: str(one) for one in parameter.options(link.view_with(parameter))}
    return titles or {}


def _among[T](parameter: Parameter[T], titles: Mapping[T, str]) -> T:
    """A result may offer fewer choices than the view allows."""
    value = link.value(parameter)
    if value not in titles and link.view_with(parameter).has(parameter):
        link.change(parameter.to(None))
        value = link.value(parameter)
    return value if value in titles else next(iter(titles))


def tabs(parameter: Parameter[str], titles: Mapping[str, str]) -> str:
    """The one way to switch between a page's views. Draw the open one after it."""
    chosen, by_title = _among(parameter, titles), {title: key for key, title in titles.items()}
    arguments = link.bound(
        parameter.name, titles[chosen], lambda new: link.change(parameter.to(by_title.get(new)))
    )
    st.container(key=f"tabs-{parameter.name}").tabs(list(by_title), **arguments)
    return chosen


def choice[T](
    label: str,
    parameter: Parameter[T],
    titles: Mapping[T, str] | None = None,
    widget: Callable[..., Any] | None = None,
    **style: Any,
) -> T:
    """A select box, or another single-choice widget, of the titled values or else of all."""
    titles = _offered(parameter, titles)
    chosen = _among(parameter, titles)
    show: Any = widget or st.selectbox
    show(label, list(titles), format_func=titles.__getitem__, **binding(parameter, chosen), **style)
    return chosen


def buttons[T](
    label: str, parameter: Parameter[T], titles: Mapping[T, str] | None = None, **style: Any
) -> T:
    """A choice between a few options, all in view."""
    return choice(label, parameter, titles, st.segmented_control, required=True, **style)


def choices[T](
    label: str,
    parameter: Many[T],
    titles: Mapping[T, str],
    widget: Callable[..., Any] | None = None,
    **style: Any,
) -> Sequence[T]:
    """A multiselect, or another widget for several choices."""
    chosen = [one for one in link.value(parameter) if one in titles]
    show: Any = widget or st.multiselect
    show(label, list(titles), format_func=titles.__getitem__, **binding(parameter, chosen), **style)
    return chosen


def number[N: float](
    label: str, parameter: Number[N], widget: Callable[..., Any] | None = None, **style: Any
) -> N:
    """A slider, or a number input."""
    low, high = parameter.limits(link.view_with(parameter))
    (widget or st.slider)(label, low, high, **binding(parameter), **style)
    return link.value(parameter)


def toggle(label: str, parameter: Flag, **style: Any) -> bool:
    usual, now = parameter.default(link.view_with(parameter)), link.value(parameter)

    def save(new: bool) -> None:
        link.change(parameter.to(None if new == usual else new))

    st.toggle(label, **link.bound(parameter.name, now, save), **style)
    return now


def text(label: str, parameter: Text, **style: Any) -> str:
    now = link.value(parameter)
    arguments = link.bound(parameter.name, now, lambda new: link.change(parameter.to(new or None)))
    st.text_input(label, **arguments, **style)
    return now
