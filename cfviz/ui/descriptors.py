"""Enough file descriptors for a class, where a process starts with 256, as on macOS."""

import asyncio
import logging
import sys

import streamlit as st

_WANTED = 10_240  # the most that macOS grants


def raise_limit() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _WANTED:
            resource.setrlimit(
                resource.RLIMIT_NOFILE, (min(hard, _WANTED) if hard >= 0 else _WANTED, hard)
            )


def _close(loop: asyncio.AbstractEventLoop) -> None:
    loop.close()


@st.cache_resource(scope="session", on_release=_close, show_spinner=False)
def release_on_disconnect() -> asyncio.AbstractEventLoop:
    """Streamlit keeps a closed tab's event loop, and its three descriptors, for two minutes.

    No page uses that loop, and a tab that reconnects is given a new one.
    """
    return asyncio.get_event_loop()


logging.getLogger("streamlit.runtime.app_session").addFilter(
    lambda record: "script event loop is closed" not in record.getMessage()
)
