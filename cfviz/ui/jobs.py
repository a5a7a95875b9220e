"""The one way that a page runs long work: in the background, with progress and Cancel.

Quick work starts by itself, and stops when its tab goes or shows something else. Other work waits
for a click, and then outlasts a visit to another page, a reload and its tab.
"""

import os
from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from cfviz.bounded import Bounded
from cfviz.execution.job_queue import Job, JobQueue, is_quick
from cfviz.execution.progress import Progress
from cfviz.ui import data
from cfviz.ui.text import md
from cfviz.words import counted, listed

Work = Callable[[Progress], Any]  # it must not call Streamlit
Beneath = Callable[[Job], None]  # draws what is known so far

_POLL_SECONDS = 0.6  # each redraw takes processor time from the run, on a visitor's own machine
_PATIENCE = 0.5  # seconds that quick work is waited for, before a progress bar is shown
_queue = JobQueue(Bounded(200_000_000))


class _Tab:
    """The watcher of the one job that a tab runs unasked."""

    job: Job | None = None

    def turn_to(self, job: Job | None = None) -> None:
        if self.job and self.job is not job:
            self.job.release(self)
        self.job = job


@st.cache_resource(scope="session", on_release=_Tab.turn_to, show_spinner=False)
def _tab() -> _Tab:
    return _Tab()


def scheduler() -> str | None:
    """The Dask cluster that this server sends its long runs to."""
    return os.environ.get("CFVIZ_SCHEDULER") or None


def start(key: Hashable, work: Work, heavy: bool) -> Job:
    """Queue work that was asked for. `key` names all that it depends on, and data by its digest."""
    _tab().turn_to(None)
    return _queue.start(data.owner(), key, work, heavy)


def find(key: Hashable) -> Job | None:
    """This visitor's latest job with this key, under way or recently ended."""
    return _queue.find(data.owner(), key)


def forget(key: Hashable) -> None:
    _queue.forget(data.owner(), key)


def result(
    key: Hashable, work: Work, seconds: float, button: str, beneath: Beneath | None = None
) -> Any:
    """What `work` returns, or None with its progress or its button in view.

    `seconds` is an estimate of what it takes one core.
    """
    job, quick, slot = find(key), is_quick(seconds), st.empty()
    stopped = job is not None and job.state in ("cancelled", "failed")
    if stopped or (job is None and not quick):
        if slot.button(button, type="primary", icon=":material/play_arrow:", key="job-start"):
            slot.empty()
            job = start(key, work, heavy=not quick)
    elif quick and (job is None or job.active):
        if job is None:
            _tab().turn_to(None)
        job = _queue.start(data.owner(), key, work, heavy=False, watcher=_tab())
        _tab().turn_to(job)
    return job.result if job and watch(job, quick, beneath) else None


def watch(job: Job, quick: bool, beneath: Beneath | None = None) -> bool:
    """Whether the job is done. If it is not, show its progress, or why it stopped."""
    if job.active and quick:
        job.wait(_PATIENCE)
    if job.state == "done":
        return True
    if job.active or job.stopping:
        _follow(job, beneath)
        return False
    if job.state == "failed":
        st.warning(md(job.error), icon=":material/info:")
    else:
        st.info("The run was cancelled.", icon=":material/cancel:")
    if beneath:
        beneath(job)
    return False


@st.fragment(run_every=_POLL_SECONDS)
def _follow(job: Job, beneath: Beneath | None) -> None:
    if job.progress.seconds_left < 2 * _POLL_SECONDS:
        job.wait(0.9 * _POLL_SECONDS)  # so that its end shows at once, and not at the next poll
    if not (job.active or job.stopping):
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom", key=f"job-{id(job)}"):
        st.progress(job.progress.fraction, md(_status(job)))
        st.button("Cancel", key=f"cancel-{id(job)}", on_click=job.cancel, disabled=not job.active)
    if beneath:
        beneath(job)


def _status(job: Job) -> str:
    if waiting_for := job.stopping:
        return f"Cancelled. Waiting for a step that cannot be cut short: {listed(waiting_for)}"
    if ahead := job.ahead:
        return f"Waiting in the queue, behind {counted(ahead, 'other run')}"
    return job.progress.text or "Starting"
