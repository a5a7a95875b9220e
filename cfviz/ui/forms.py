"""Widgets for a model's settings, derived from their declarations."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import streamlit as st

from cfviz.models import Settings, Spec
from cfviz.models.settings import AUTO, Setting, write
from cfviz.ui import link
from cfviz.ui.text import md
from cfviz.views.specs import SpecOf
from cfviz.words import counted

_SYMBOLS = {"beta": "β", "regularization": "λ", "learning_rate": "γ", "init_sd": "σ₀"}


def summary(settings: Mapping[str, Any]) -> str:
    """
    >>> summary({"factors": 1, "regularization": 0.05, "liked_only": False})
    '1 factor, λ = 0.05, liked only = false'
    """

    def said(name: str, value: Any) -> str:
        if name in ("factors", "epochs") and value is not None:
            return counted(value, name.removesuffix("s"))
        return f"{_SYMBOLS.get(name, name.replace('_', ' '))} = {write(value)}"

    return ", ".join(said(name, value) for name, value in settings.items())


def worked_out(spec: Spec, settings: Settings, title: str = "") -> str:
    """A sentence on what the spec's automatic numbers came to in a fit, if it has any."""
    values = {n: v for n, v in vars(settings).items() if type(v) in (int, float)}
    said = summary({n: v for n, v in values.items() if vars(spec.settings)[n] is None})
    return said and f"{title or spec.model.title} chose {said}."


def settings(parameter: SpecOf, names: Iterable[str] | None = None) -> Spec:
    """A widget for each setting of the link's spec, or for those named."""
    spec = link.value(parameter)
    settings_form(spec, parameter.name, lambda new: link.change(parameter.to(new)), names)
    return spec


def settings_form(
    spec: Spec, key: str, save: Callable[[Spec], None], names: Iterable[str] | None = None
) -> None:
    """A widget for each setting, or for those named. A change calls `save` with the new spec."""
    described, keys = spec.settings.describe(), dict[str, str]()

    def changed(_: object) -> None:
        # All are read, because several may change before one run.
        shown = {n: st.session_state[key] for n, key in keys.items() if key in st.session_state}
        save(
            spec.replace(**{n: described[n].default if v is None else v for n, v in shown.items()})
        )

    for name in described if names is None else names:
        binding = link.bound(f"{key}-{spec.model.name}-{name}", vars(spec.settings)[name], changed)
        keys[name] = binding["key"]
        _setting_widget(name, described[name], binding | {"help": md(described[name].help)})


def _setting_widget(name: str, described: Setting, arguments: dict[str, Any]) -> None:
    label = {"k": "k", "beta": "β"}.get(name, name.replace("_", " ").capitalize())
    automatic: dict[str, Any] = (
        {"value": None, "placeholder": AUTO} if described.default is None else {}
    )
    if described.default is None and (described.type is bool or described.choices):
        options = [None, *(described.choices or (True, False))]
        st.selectbox(label, options, format_func=write, placeholder=AUTO, **arguments)
    elif described.type is bool:
        st.toggle(label, **arguments)
    elif described.choices:
        st.selectbox(label, described.choices, **arguments)
    elif described.type is int:
        low, high = described.limits
        st.number_input(label, int(low), int(min(high, 2**53 - 1)), **automatic, **arguments)
    else:
        low, high = float(described.limits[0]), float(min(described.limits[1], 1e300))
        # A step that suits the default's size: 0.001 for 0.005, and 10 for 50.
        usual = described.default or (described.tune or (1,))[0]
        step = 10.0 ** int(f"{usual or 1:e}".partition("e")[2])
        st.number_input(label, low, high, step=step, format="%g", **automatic, **arguments)
