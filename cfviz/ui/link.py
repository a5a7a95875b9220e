"""The address and the session: which view each page shows, and the way to another.

The session remembers each page's view, so the navigation returns to it. An address with parameters
is a whole view. It is read on arrival, and written once at the end of a run.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

import streamlit as st

from cfviz.paths import APP_ROOT
from cfviz.ratings import Ratings
from cfviz.ui import internals
from cfviz.views.base import Change, Link, Parameter, Parameters, View, view_of
from cfviz.views.frame import Frame
from cfviz.views.parameters import Label


@dataclass
class _Place:
    data: str = ""
    views: dict[str, Parameters] = field(default_factory=dict)


@dataclass
class _State:
    page: str = ""
    frame: Frame = field(default_factory=Frame)
    view: View | None = None  # as the page last read it, with the changes since
    own: _Place = field(default_factory=_Place)
    detour: _Place = field(default_factory=_Place)  # a lesson's, or a worked solution's
    arrived_with: Parameters = field(default_factory=dict)  # what this run took from the address
    problems: list[str] = field(default_factory=list)
    widgets: dict[str, tuple[int, object]] = field(default_factory=dict)  # edition and value

    @property
    def place(self) -> _Place:
        return self.detour if self.frame.on_detour else self.own

    def reframe(self, frame: Frame, names_data: bool) -> None:
        """Each place keeps its own data set, so that it is there again after a detour."""
        self.frame = frame
        if names_data:
            self.place.data = frame.data
        if not frame.on_detour:
            self.detour = _Place()
        self.frame = frame.changed(Frame.data.to(self.place.data or None))

    def leave_page(self) -> None:
        if self.view is not None:
            fleeting = (one for one in self.view.parameters().values() if one.fleeting)
            self.place.views[self.page] = self.view.changed(*(f.to(None) for f in fleeting)).given
        self.view = None

    def arrive(self, page: str, address: Parameters) -> None:
        shared = Frame.parameters()
        self.leave_page()
        self.page = page
        frame = Frame(given={name: address[name] for name in shared if name in address})
        self.reframe(frame, names_data=frame.has(Frame.data))
        self.place.views[page] = {n: texts for n, texts in address.items() if n not in shared}

    def address(self, link: Link, names_data: bool) -> dict[str, list[str]]:
        frame = self.frame if names_data else self.frame.changed(Frame.data.to(None))
        return {n: list(texts) for n, texts in (frame.link.parameters | link.parameters).items()}


def _state() -> _State:
    return st.session_state.setdefault("link", _State())


def _in_address() -> dict[str, list[str]]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def begin(page: str) -> None:
    state, address = _state(), {name: tuple(texts) for name, texts in _in_address().items()}
    if moved := page != state.page:
        state.leave_page()
        state.problems = []
    state.page = page  # its view stays, for a click that comes before the page has read it again
    state.arrived_with = {}
    # On any other run the address may lag behind quick clicks, so it is not trusted.
    if internals.went_back() or (moved and address):
        state.arrive(page, address)
        state.arrived_with, state.problems = address, []
        _report(state.frame)
    elif moved:
        end_detour()


def read[V: View](blank: V) -> V:
    """The view that the link asks this page to show. A page calls it once, first."""
    state = _state()
    view = blank.reading(state.place.views.get(state.page, {}))
    if state.arrived_with:
        _report(view)
    state.view = view.reading(view.chosen)
    return state.view


def _report(view: View) -> None:
    problems().extend(f"The link's {refusal}" for refusal in view.refusals)


def publish() -> None:
    state = _state()
    if state.view is not None:
        state.place.views[state.page] = state.view.chosen
    if (now := address()) != _in_address():
        st.query_params.from_dict(now)


def here() -> Link:
    """This page's view, also before the page has read it."""
    state = _state()
    unread = Link(state.page, tuple(state.place.views.get(state.page, {}).items()))
    return state.view.link if state.view else unread


def address() -> dict[str, list[str]]:
    """The parameters that open what is on screen."""
    return _state().address(here(), shows_data())


def page() -> str:
    return _state().page


def frame() -> Frame:
    return _state().frame


def view_with(parameter: Parameter[Any]) -> View:
    """The frame or this page's view, whichever has the parameter, with the latest changes."""
    state = _state()
    return state.frame if parameter.owner is Frame else cast(View, state.view)


def value[T](parameter: Parameter[T]) -> T:
    """Its latest value. In a callback, that is newer than the view that the page was drawn from."""
    return getattr(view_with(parameter), parameter.attribute)


def shows_data() -> bool:
    return (view := _state().view) is None or view.shows_data


def just_arrived() -> bool:
    """Whether this run took its view from the address: by a link, a reload, Back or Forward."""
    return bool(_state().arrived_with)


def problems() -> list[str]:
    """The parts of the link that were left out. They are said until the visitor moves on."""
    return _state().problems


def change(*changes: Change) -> None:
    """Change the view or the frame, from a callback or before the widgets that show it."""
    state = _state()
    for one in changes:
        parameter, _ = one
        if parameter.owner is Frame:
            state.reframe(state.frame.changed(one), parameter is Frame.data)
        elif isinstance(state.view, parameter.owner):  # else a late click from another page
            state.view = state.view.changed(one)
            state.place.views[state.page] = state.view.given
    if internals.in_fragment():
        publish()  # the shell does not run


def hold_still() -> None:
    """Spell out the users and items that the data chose, so that new data cannot change them."""
    state = _state()
    if view := state.view:
        labels = (one for one in view.parameters().values() if isinstance(one, Label))
        chosen = (one for one in labels if one.follows_data and one.when(view))
        texts = {one.name: one.texts(view, getattr(view, one.attribute)) for one in chosen}
        state.view = view.reading({**view.given, **texts})
        state.place.views[state.page] = state.view.given


def rename_users(ratings: Ratings, names: Mapping[str, str]) -> None:
    """Call it as these ratings' users get new labels, so that each page keeps its people."""
    views = _state().place.views
    for name, given in views.items():
        views[name] = view_of(Link(name, tuple(given.items())), ratings).with_users_renamed(names)


def end_detour() -> None:
    _state().leave_page()
    change(Frame.lesson.to(None), Frame.solution.to(None))


# Other pages


def script(page: str) -> Path:
    return APP_ROOT / "pages" / f"{page}.py"


def _address_of(target: View | Link) -> dict[str, list[str]]:
    if isinstance(target, Link):
        return _state().address(target, names_data=True)
    return _state().address(target.link, target.shows_data)


def anchor(target: View | Link, label: str, icon: str | None = None) -> None:
    """A link to a view of another page, on the current data by default. For this page, `visit`."""
    st.page_link(script(target.page), label=label, icon=icon, query_params=_address_of(target))


def visit(target: View | Link) -> None:
    """Open a view of any page, this one included. It can be a button's callback."""
    address = _address_of(target)
    problems().clear()
    _state().arrive(target.page, {name: tuple(texts) for name, texts in address.items()})
    st.switch_page(script(target.page), query_params=address)


def return_to(page: str) -> None:
    """End any detour, and open a page as the visitor left it."""
    end_detour()
    _state().page = page
    st.switch_page(script(page))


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
        problems().clear()
        save(new)

    return {"key": key, "on_change": changed}
