"""What surrounds every page: navigation, the link, the current data set and errors."""

import ctypes
import gc
import logging
import sys
import threading
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import cache, partial
from pathlib import Path
from string import Template
from typing import Any

import streamlit as st

from cfviz import warm_up
from cfviz.errors import CfvizError
from cfviz.ui import controls, data, descriptors, internals, layout, link, sharing, waiting
from cfviz.ui.room_page import news
from cfviz.ui.text import md
from cfviz.views.frame import Frame

PageEntry = tuple[str, str, str]  # a name, a title and an icon
_ICON = Path(__file__).with_name("icon.svg").read_text()  # a named icon is fetched from Google
_SCRIPTS = ("history.js", "keys.js", "runs.js", "save-chart.js", "tabs.js")


@cache
def _asset(name: str) -> str:
    file = Path(__file__).parent / name
    return file.read_text(encoding="utf-8") if file.exists() else ""


@cache
def _scripts(embedded: bool) -> str:
    """A frame on a slide shows one view, so it does not fetch the code for the others."""
    preload = Template(_asset("preload.js")).substitute(scripts=internals.widget_scripts())
    return "".join(map(_asset, _SCRIPTS)) + ("" if embedded else preload)


def _style() -> str:
    """Only the sheets in force, since the browser matches every rule again as a chart is drawn."""
    frame = link.frame()
    sheets = {
        "style.css": True,
        f"{link.page()}_page/style.css": True,
        "presenting.css": frame.present,
        "embedded.css": layout.embedded(),
        "lesson.css": frame.lesson,
        "without-controls.css": frame.lesson and not frame.controls,
    }
    return "".join(_asset(name) for name, wanted in sheets.items() if wanted)


def _navigate(groups: Mapping[str, Sequence[PageEntry]]) -> tuple[str, Any]:
    """The name and the script of the page that the address asks for."""
    scripts = {
        name: st.Page(link.script(name), title=title, icon=f":material/{icon}:")
        for pages in groups.values()
        for name, title, icon in pages
    }
    listed = {group: [scripts[name] for name, _, _ in pages] for group, pages in groups.items()}
    page = st.navigation(
        listed, position="hidden" if layout.embedded() else "sidebar", expanded=True
    )
    return next(name for name, script in scripts.items() if script is page), page


def run(groups: Mapping[str, Sequence[PageEntry]]) -> None:
    descriptors.release_on_disconnect()
    internals.stop_echoing_widgets()
    st.set_page_config(page_icon=_ICON, layout="wide", initial_sidebar_state=235)
    name, page = _navigate(groups)
    st.set_page_config(page_title=f"{page.title} · cfviz")
    link.begin(name)
    banner = _linked_lesson()
    st.html(f"<style>{_style()}</style>")
    notices = st.container()
    try:
        with notices:
            data.open_linked()
            news.catch_up()
        with st.sidebar:
            data.sidebar()
        with st.container(key="presentation-switch", gap=None):
            news.offer()
            # Presenting hides the navigation, and the start page is there to lead elsewhere.
            if name != "start" or layout.presenting() or link.frame().lesson:
                controls.toggle("Present", Frame.present)
            st.html(f"<script>{_scripts(layout.embedded())}</script>", unsafe_allow_javascript=True)
        if banner:
            banner()
        elif link.frame().solution:
            back = partial(link.return_to, "practice")
            st.button("Back to the question", icon=":material/arrow_back:", on_click=back)
        page.run()
        if len(data.current()) >= waiting.LARGE:
            _release_memory()
    except CfvizError as refusal:
        show_error(refusal)
    for problem in dict.fromkeys(link.problems()):
        notices.warning(md(problem), icon=":material/link_off:")
    link.publish()
    with st.sidebar:
        sharing.popover()
    warm_up.first_page_drawn.set()


def _release_memory() -> None:
    gc.collect()  # past runs' callbacks lie in cycles, and hold whole models and data sets
    # Each run has a new thread, and glibc keeps what a thread freed unless it is told not to.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(ctypes.c_size_t(0))


def _linked_lesson() -> Callable[[], None] | None:
    """What draws the banner of the lesson that the link names, if there is such a lesson."""
    if not link.frame().lesson:
        return None
    from cfviz.ui import lesson  # it needs the models, which the first page does not

    found = lesson.linked()
    return partial(lesson.banner, found) if found else None


def show_error(error: Exception) -> bool:
    if isinstance(error, CfvizError):
        st.warning(md(str(error)), icon=":material/info:")
    else:
        logging.getLogger("cfviz").error("A page failed.", exc_info=error)
        st.error("Something went wrong on this page. The details are in the server's log.")
    return True


@asynccontextmanager
async def lifespan(app: object) -> AsyncIterator[None]:
    descriptors.raise_limit()
    threading.Thread(target=warm_up.in_background, name="cfviz-warm-up", daemon=True).start()
    yield
