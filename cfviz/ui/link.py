"""What a page shows, kept in its address so that a link opens the same view.

The session holds each page's parameters, and they survive a visit to another page. The address is
read on arrival, and written once at the end of a run. The widgets here are views of a parameter.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from cfviz.errors import CfvizError
from cfviz.paths import APP_ROOT

T = TypeVar("T")
Parameters = dict[str, list[str]]

SHARED = ("data", "present", "lesson", "at")  # these follow the visitor from page to page


@dataclass
class _State:
    page: str = ""
    shared: Parameters = field(default_factory=dict)
    views: dict[str, Parameters] = field(default_factory=dict)
    just_read: Parameters = field(default_factory=dict)  # what this run took from the address
    problems: list[str] = field(default_factory=list)
    widgets: dict[str, tuple[int, object]] = field(default_factory=dict)  # edition and value

    def holder(self, name: str) -> Parameters:
        return self.shared if name in SHARED else self.views.setdefault(self.page, {})


def _state() -> _State:
    return st.session_state.setdefault("link", _State())


def begin(page: str) -> None:
    state, context = _state(), get_script_run_ctx()
    address = {name: st.query_params.get_all(name) for name in st.query_params}
    went_back = context is not None and context.is_history_navigation
    # On any other run the address may lag behind quick clicks, so it is not trusted.
    arrived = went_back or (page != state.page and bool(address))
    state.page, state.problems, state.just_read = page, [], address if arrived else {}
    if went_back:
        state.shared = {name: values for name, values in state.shared.items() if name == "data"}
    if went_back or (arrived and not address.keys() <= set(SHARED)):
        state.views[page] = {}
    for name, values in state.just_read.items():
        state.holder(name)[name] = values


def publish() -> None:
    state = _state()
    address = state.shared | state.views.get(state.page, {})
    if address != {name: st.query_params.get_all(name) for name in st.query_params}:
        st.query_params.from_dict(address)


def problems() -> list[str]:
    return _state().problems


def page() -> str:
    return _state().page


# Parameters


def get(name: str, default: str = "") -> str:
    return (get_all(name) or [default])[-1]


def get_all(name: str) -> list[str]:
    return _state().holder(name).get(name, [])


def put(**parameters: object) -> None:
    """Set parameters of this page, from a callback or before their widgets. None removes one."""
    for name in parameters:
        _state().holder(name).pop(name, None)
    for name, values in _written(parameters).items():
        _state().holder(name)[name] = values
    context = get_script_run_ctx()
    if context is not None and context.fragment_ids_this_run:
        publish()  # the shell does not run


def parsed(name: str, parse: Callable[[str], T], default: T) -> T:
    """The parameter's meaning, or the default if it is absent or `parse` raises ValueError."""
    return (parsed_all(name, parse) or [default])[-1]


def parsed_all(name: str, parse: Callable[[str], T]) -> list[T]:
    """The values that parse. The rest are dropped, with a message if a link brought them."""
    state, kept = _state(), {}
    for text in get_all(name):
        try:
            kept[text] = parse(text)
        except ValueError as error:
            if text in state.just_read.get(name, ()):
                why = f" {error}" if isinstance(error, CfvizError) else ""
                state.problems.append(f'The link\'s {name} "{text[:80]}" was left out.{why}')
    if len(kept) < len(get_all(name)):
        put(**{name: list(kept)})
    return list(kept.values())


def _written(parameters: Mapping[str, object]) -> Parameters:
    written = {}
    for name, value in parameters.items():
        values = value if isinstance(value, list | tuple) else [] if value is None else [value]
        if values:
            written[name] = [str(int(one) if isinstance(one, bool) else one) for one in values]
    return written


# Other pages


def script(page: str) -> Path:
    return APP_ROOT / "pages" / f"{page}.py"


def page_link(page: str, label: str, icon: str | None = None, **parameters: object) -> None:
    """A link to a view of another page, on the current data unless `data` is given."""
    address = _state().shared | _written(parameters)
    st.page_link(script(page), label=label, icon=icon, query_params=address)


def go(page: str, **parameters: object) -> None:
    """Open a view of any page, this one included. It can be a button's callback."""
    state = _state()
    state.page, state.views[page] = page, {}
    put(**parameters)
    st.switch_page(script(page), query_params=state.shared | state.views[page])


# Widgets


def bound(key: str, value: object, save: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments that make a widget show `value`, and call `save` with a new one.

    When the app changes a value, a browser that has not heard of it yet sends the old one along
    with its next click. So the changed widget is a new edition, and the old one's echo is ignored.
    """
    name, widgets = f"{page()}-{key}", _state().widgets
    edition, shown = widgets.get(name, (0, value))
    edition += bool(shown != value)
    widgets[name] = edition, value
    key = f"{edition}-{name}".removeprefix("0-")
    st.session_state[key] = value  # on every run, or a widget in a closed popover would miss it

    def changed() -> None:
        new = st.session_state[key]
        if widgets[name][0] == edition:
            widgets[name] = edition, new
        elif new == value:
            return
        save(new)

    return {"key": key, "on_change": changed}


def _linked(name: str, value: object) -> dict[str, Any]:
    return bound(name, value, lambda new: put(**{name: new}))


def _titled(options: Mapping[T, str] | Iterable[T]) -> dict[T, str]:
    return dict(options) if isinstance(options, Mapping) else {one: str(one) for one in options}


def one_of(options: Iterable[T]) -> Callable[[str], T]:
    """A parser for `parsed`."""
    known = list(options)
    return lambda text: known[[str(one) for one in known].index(text)]


def choice(
    label: str,
    name: str,
    options: Mapping[T, str] | Iterable[T],
    default: T | None = None,
    widget: Callable[..., Any] | None = None,
    **style: Any,
) -> T:
    """A select box, or another single-choice widget. `options` may map values to titles."""
    titles = _titled(options)
    value = parsed(name, one_of(titles), next(iter(titles)) if default is None else default)
    show: Any = widget or st.selectbox
    show(label, list(titles), format_func=titles.get, **_linked(name, value), **style)
    return value


def buttons(
    label: str,
    name: str,
    options: Mapping[T, str] | Iterable[T],
    default: T | None = None,
    **style: Any,
) -> T:
    """A choice between a few options, all in view."""
    return choice(label, name, options, default, st.segmented_control, required=True, **style)


def choices(
    label: str,
    name: str,
    options: Mapping[T, str] | Iterable[T],
    default: Sequence[T] = (),
    widget: Callable[..., Any] | None = None,
    **style: Any,
) -> list[T]:
    """A multiselect, or another widget for several choices."""
    titles = _titled(options)
    emptied = get_all(name) == [""]
    values = [] if emptied else parsed_all(name, one_of(titles)) or list(default)
    arguments = bound(name, values, lambda new: put(**{name: new or ""}))
    show: Any = widget or st.multiselect
    show(label, list(titles), format_func=titles.get, **arguments, **style)
    return values


def number(
    label: str,
    name: str,
    default: Any,
    low: Any,
    high: Any,
    widget: Callable[..., Any] | None = None,
    **style: Any,
) -> Any:
    """A slider, or a number input, of the default's type."""

    def parse(text: str) -> Any:
        if not low <= (given := type(default)(text)) <= high:
            raise CfvizError(f"It must be from {low} to {high}.")
        return given

    value = parsed(name, parse, default)
    (widget or st.slider)(label, low, high, **_linked(name, value), **style)
    return value


def flag(name: str, default: bool = False) -> bool:
    return bool(parsed(name, one_of((0, 1)), int(default)))


def toggle(label: str, name: str, default: bool = False, **style: Any) -> bool:
    value = flag(name, default)
    arguments = bound(name, value, lambda new: put(**{name: None if new == default else new}))
    st.toggle(label, **arguments, **style)
    return value


def tabs(name: str, titles: Mapping[str, str]) -> tuple[str, DeltaGenerator]:
    """The open tab and its container. Only that one needs to be filled."""
    keys, labels = list(titles), list(titles.values())
    chosen = parsed(name, one_of(keys), keys[0])
    arguments = bound(name, titles[chosen], lambda new: put(**{name: keys[labels.index(new)]}))
    return chosen, st.tabs(labels, **arguments)[keys.index(chosen)]
