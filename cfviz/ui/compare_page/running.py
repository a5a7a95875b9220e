"""Starting a comparison, following it, and deciding which finished one the page shows."""

from functools import partial
from typing import Literal, NamedTuple

import streamlit as st

from cfviz.evaluation.request import Request
from cfviz.execution.job_queue import Job, is_quick
from cfviz.execution.progress import Progress
from cfviz.ui import data, jobs, layout, link
from cfviz.ui.compare_page import saving, scores
from cfviz.ui.compare_page.saving import Finished
from cfviz.ui.text import md
from cfviz.views.base import Change
from cfviz.views.compare import START, STARTED, CompareView


class _Asked(NamedTuple):
    job: Job
    request: Request


def _asked() -> dict[str, _Asked]:
    """This tab's latest run on each data, by its digest. A lesson's are kept apart."""
    return st.session_state.setdefault(f"compare runs {link.frame().on_detour}", {})


def ask(*changes: Change) -> None:
    """A callback that runs the comparison, with any changes to the view."""
    st.session_state["compare replaced"] = link.value(CompareView.run)
    link.change(*changes, CompareView.run.to(START))


def attend(view: CompareView) -> Finished | None:
    """The comparison to show. Without one, this shows the progress or what to do next."""
    if view.run == START:
        _start(view)
    finished = _followed(view.request)
    if finished is False:
        return None
    shown = finished or _linked(view)
    if not (shown and view.request.is_met_by(shown.comparison)):
        shown = _answer(view.request, shown)
    if shown and shown.unsaved:
        why = f"**This comparison is not saved.** {md(shown.unsaved)} Download it to keep it."
        st.warning(why, icon=":material/cloud_off:")
    return shown


def _start(view: CompareView) -> None:
    request, cluster = view.request, jobs.scheduler()
    save, before = saving.saver(request), _asked().pop(request.ratings.digest, None)
    link.change(CompareView.run.to(None))
    if before and before.request.key != request.key:
        before.job.cancel()
    if (own := saving.own_answer(request)) and request.build_on(own.comparison):
        if not link.just_arrived():  # a press of Run that seems to do nothing needs a word
            st.toast("Nothing has changed, so these are the saved results.")
        return
    if replaced := saving.find(st.session_state.pop("compare replaced", "")):
        request.build_on(replaced.comparison)

    def work(progress: Progress) -> Finished:
        return save(request.answer(progress, cluster))

    job = jobs.start(("compare", request.key), work, bool(cluster) or not is_quick(request.seconds))
    _asked()[request.ratings.digest] = _Asked(job, request)


def _followed(wanted: Request) -> Finished | Literal[False] | None:
    """What a run on this data has just found, False while it has the page, and else None."""
    digest, started = wanted.ratings.digest, link.value(CompareView.run) == STARTED
    known = jobs.find(("compare", wanted.key))  # after a reload, or from another tab
    if known and digest not in _asked() and (known.active or started or _is_unsaved(known)):
        _asked()[digest] = _Asked(known, wanted)
    if digest in _asked():
        job, answered = _asked()[digest]
        outdated = answered.key != wanted.key
        if job.active:
            link.change(CompareView.run.to(STARTED))
            if outdated:
                st.caption("This run began before your latest change. **Run** replaces it.")
        if not (outdated and job.state in ("cancelled", "failed")):
            if not jobs.watch(job, is_quick(answered.seconds), partial(_show_so_far, answered)):
                return False
            del _asked()[digest]
            if job.result.record:
                jobs.forget(("compare", answered.key))
            if finished := saving.still_kept(job.result):
                return _adopt(finished)
        _asked().pop(digest, None)
    elif started and link.just_arrived() and not saving.own_answer(wanted):
        st.info("That run is gone: the server was restarted, or another browser began it.")
    if link.value(CompareView.run) == STARTED:
        link.change(CompareView.run.to(None))
    return None


def _is_unsaved(job: Job) -> bool:
    return job.state == "done" and job.result.record is None


def _linked(view: CompareView) -> Finished | None:
    """The saved comparison that the link names, if it is of the open data."""
    finished = saving.find(link.value(CompareView.run))
    if finished is None or finished.is_of(view.ratings):
        return finished
    if finished.is_of_another_version():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.markdown(":material/history: **Your last results are stale:** the data has changed.")
            st.button("See them with their data", on_click=saving.visit, args=[finished])
    else:
        link.change(CompareView.run.to(None))
    return None


def _answer(request: Request, earlier: Finished | None) -> Finished | None:
    """A saved answer, or a quick one, or else the earlier results with a call to run."""
    if not link.frame().on_detour and (own := saving.own_answer(request)):
        return _adopt(own)
    key, seconds = ("compare preview", request.key), request.seconds
    if is_quick(seconds):
        if earlier:
            link.change(CompareView.run.to(None))
        found = jobs.result(
            key, request.answer, seconds, "Run again", partial(_show_so_far, request)
        )
        return found and Finished(found, data.current_name())
    if earlier:
        st.info("The models or the protocol have changed since these results. Press **Run**.")
    else:
        unit = "interaction" if request.ratings.implicit else "rating"
        what = f"{len(request.specs)} models, with {request.protocol.describe_split(unit)}"
        st.info(f"Press **Run** to compare {md(what)}. You can use the other pages meanwhile.")
    if layout.presenting() or link.frame().on_detour:  # which hide the usual one
        st.button("Run", key="compare-run-presenting", type="primary", on_click=ask)
    return earlier


def _adopt(finished: Finished) -> Finished:
    record_id = finished.record.id if finished.record else None
    link.change(CompareView.run.to(record_id), CompareView.with_data.to(True))
    return finished


def _show_so_far(request: Request, job: Job) -> None:
    scores.provisional(request, job.progress)
