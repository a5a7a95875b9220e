"""Long runs in the background, which outlast a click, a visit to another page and a reload."""

from collections.abc import Callable, Hashable
from typing import Any

import streamlit as st

from cfviz.bounded import Bounded
from cfviz.execution.job_queue import Job, JobQueue
from cfviz.execution.progress import Progress
from cfviz.ui import data
from cfviz.ui.text import md
from cfviz.words import counted

_POLL_SECONDS = 0.6  # each redraw takes processor time from the run, on a visitor's own machine
_queue = JobQueue(Bounded(200_000_000))


def start(key: Hashable, work: Callable[[Progress], Any], heavy: bool = True) -> Job:
    """Queue `work`, which must not call Streamlit. `key` names everything that it depends on.

    Name data by its digest, since a key outlives its job. A job that takes about a second is light.
    """
    return _queue.start(data.owner(), key, work, heavy)


def find(key: Hashable) -> Job | None:
    """This visitor's latest job with this key, under way or recently ended."""
    return _queue.find(data.owner(), key)


def result(key: Hashable, work: Callable[[Progress], Any], heavy: bool = True) -> Any:
    """What `work` returns, or None with its progress in view. It starts without a click."""
    job = find(key) or start(key, work, heavy)
    if job.state in ("cancelled", "failed") and st.button("Run again", key=f"again-{hash(key)}"):
        job = start(key, work, heavy)
    return job.result if watch(job, patience=0 if heavy else 1) else None


def watch(job: Job, patience: float = 0, beneath: Callable[[], None] | None = None) -> bool:
    """Whether the job is done. If it is not, show its progress, or why it stopped.

    A short job is waited for, up to `patience` seconds. `beneath` draws what is known so far.
    """
    if job.active:
        job.wait(patience)
    if (state := job.state) == "failed":
        st.warning(md(job.error), icon=":material/info:")
    elif state == "cancelled":
        st.info("The run was cancelled.", icon=":material/cancel:")
    elif state != "done":
        _follow(job, beneath)
    return state == "done"


@st.fragment(run_every=_POLL_SECONDS)
def _follow(job: Job, beneath: Callable[[], None] | None) -> None:
    if job.progress.seconds_left < 2 * _POLL_SECONDS:
        job.wait(0.9 * _POLL_SECONDS)  # so that its end shows at once, and not at the next poll
    if not job.active:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom", key=f"job-{id(job)}"):
        st.progress(job.progress.fraction, _status(job))
        st.button("Cancel", key=f"cancel-{id(job)}", on_click=job.cancel)
    if beneath:
        beneath()


def _status(job: Job) -> str:
    if ahead := job.ahead:
        return f"Waiting in the queue, behind {counted(ahead, 'other run')}"
    return md(job.progress.text or "Starting")
