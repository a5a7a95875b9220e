"""Starting a comparison, following it, and deciding which finished one the page shows.

The link's `run` is START to begin on arrival, STARTED while it goes on, and then the saved id.
"""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from cfviz.evaluation.comparison import assemble
from cfviz.execution.job_queue import Job
from cfviz.execution.progress import Progress
from cfviz.ui import data, jobs, layout, link
from cfviz.ui.compare_page import saving, scores
from cfviz.ui.compare_page.request import Request, scheduler
from cfviz.ui.compare_page.saving import Finished
from cfviz.ui.text import md

START, STARTED = "1", "started"
_PATIENCE = 0.8  # seconds that a quick run is waited for, before a progress bar is shown


@dataclass
class _Visit:
    run: Job | None = None  # the one that was asked for, until its end has been seen
    request: Request | None = None  # what `run` answers
    preview: Job | None = None
    unsaved: Finished | None = None
    shown: Finished | None = None
    lineage: tuple[str, ...] = ()  # the version that was last shown, and its origin
    linked: str = ""


def _visit() -> _Visit:
    return st.session_state.setdefault("compare", _Visit())


def arrive() -> None:
    """Before the controls: follow a bare link to a saved comparison, or a change of data set."""
    visit, version = _visit(), data.workspace().version
    lineage, linked = (version.id, data.workspace().lineage), link.get("run")
    if visit.lineage and not {*lineage} & {*visit.lineage}:
        visit.unsaved = None
        if linked == visit.linked:
            link.put(run=None)
    visit.lineage, visit.linked = lineage, linked
    if not link.get_all("model") and (finished := _linked()):
        saving.show_its_choices(finished)
        visit.lineage = ()
        st.rerun()


def _linked() -> Finished | None:
    under_way = link.get("run") in (START, STARTED)
    return None if under_way else link.parsed("run", saving.open_saved, None)


def ask(**parameters: object) -> None:
    """A callback that runs the comparison, with any changes to the link."""
    _visit().linked = ""
    link.put(run=START, **parameters)


def attend(request: Request) -> Finished | None:
    """The comparison to show. Without one, this shows the progress or what to do next."""
    visit, finished = _visit(), _attend(request)
    visit.linked, visit.shown = link.get("run"), finished or visit.shown
    if finished and finished.unsaved:
        why = f"**This comparison is not saved.** {md(finished.unsaved)} Download it to keep it."
        st.warning(why, icon=":material/cloud_off:")
    return finished


def _attend(request: Request) -> Finished | None:
    visit = _visit()
    if link.get("run") == START:
        _start(request)
    elif visit.run is None and link.get("run") in ("", STARTED):
        known = jobs.find(("compare", request.key))  # after a reload, or from another tab
        if known and (known.active or (link.get("run") and not _was_saved(known))):
            visit.run, visit.request = known, request
    if visit.run and visit.request and not _follow(visit.run, visit.request, request):
        return None

    earlier = _linked() or visit.unsaved
    if earlier and earlier.key == request.key:
        return earlier
    if own := saving.own_answer(request):
        _adopt(own, request)
        return own
    if link.get("run") == STARTED:
        link.put(run=None)
        st.info("That run is gone: the server was restarted, or another browser began it.")
    if earlier and earlier.comparison.data["digest"] != request.ratings.digest:
        st.warning(
            f"**These results are stale.** They are from {md(earlier.name)} as it was, and the "
            "data has changed since. Press **Run** to compare on the current data.",
            icon=":material/history:",
        )
        return earlier
    if request.quick:
        link.put(run=None)
        return _preview(request)
    if earlier:
        st.info("The models or the protocol have changed since these results. Press **Run**.")
    else:
        what = f"{len(request.specs)} models, with {request.protocol.describe_split()}"
        st.info(f"Press **Run** to compare {what}. You can use the other pages meanwhile.")
    if layout.presenting():  # which hides the usual one
        st.button("Run", key="compare-run-presenting", type="primary", on_click=ask)
    return earlier


def _was_saved(job: Job) -> bool:
    return job.state == "done" and job.result.record is not None


def _start(request: Request) -> None:
    visit, save, cluster = _visit(), saving.saver(request), scheduler()
    link.put(run=None)
    if visit.run and visit.request and visit.request.key != request.key:
        visit.run.cancel()
    own = saving.own_answer(request)
    if own and request.build_on(own.comparison):
        visit.run = visit.request = None
        st.toast("Nothing has changed, so these are the saved results.")
        return
    if visit.shown:
        request.build_on(visit.shown.comparison)

    def work(progress: Progress) -> Finished:
        return save(request.answer(progress, cluster))

    heavy = bool(cluster) or not request.quick
    visit.run, visit.request = jobs.start(("compare", request.key), work, heavy), request
    link.put(run=STARTED, model=[str(spec) for spec in request.chosen] or "")


def _follow(job: Job, answered: Request, wanted: Request) -> bool:
    """Whether the page can go on to a result."""
    visit, so_far = _visit(), partial(_show_so_far, job, answered)
    if job.active and answered.key != wanted.key:
        st.caption("This run began before your latest change. Press **Run** to replace it.")
    if job.state in ("cancelled", "failed") and answered.key != wanted.key:
        link.put(run=None)
    elif not jobs.watch(job, _PATIENCE if answered.quick else 0, so_far):
        if not job.active:
            so_far()
        return False
    elif answered.ratings == wanted.ratings or link.get("run") == STARTED:
        _adopt(job.result, wanted)
    visit.run = visit.request = None
    return True


def _adopt(finished: Finished, request: Request) -> None:
    _visit().unsaved = None if finished.record else finished
    models = [str(spec) for spec in request.chosen] or ""
    link.put(run=finished.record and finished.record.id, model=models)


def _show_so_far(job: Job, request: Request) -> None:
    if results := job.progress.so_far():
        scores.table(assemble(request.ratings, request.protocol, results), "main")


def _preview(request: Request) -> Finished | None:
    """On small data the page opens on a result, which is not saved until Run is pressed."""
    visit, key = _visit(), ("compare preview", request.key)
    if visit.preview and visit.preview is not jobs.find(key):
        visit.preview.cancel()
    job = jobs.find(key)
    if job is None or (job.state == "cancelled" and job is not visit.preview):
        job = jobs.start(key, request.answer, heavy=False)
    visit.preview = job
    if jobs.watch(job, _PATIENCE, partial(_show_so_far, job, request)):
        return Finished(job.result, request.key, data.current_name())
    return None
