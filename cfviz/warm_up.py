"""Compile the kernels before anyone needs them. numba keeps the result on disk."""

import gc
import subprocess
import sys
import threading
from collections.abc import Callable

# Before there are threads: if one imports a package while another imports a module of it, Python
# breaks their deadlock with an ImportError.
import cfviz.io.own_files  # noqa: F401

first_page_drawn = threading.Event()
neighbors_ready = threading.Event()


class _NotCompiled(BaseException):
    """Not an Exception, which a comparison would report as one model's failure."""


def run_neighbor_kernels() -> None:
    """Those that the start page waits for."""
    from cfviz.io.examples import load_example
    from cfviz.models import fit

    fit("user-knn", load_example("five-friends")).explain("Eve", "Item5")


def run_every_kernel() -> None:
    from cfviz.evaluation.comparison import compare
    from cfviz.evaluation.curves import sweep
    from cfviz.evaluation.verdict import verdicts
    from cfviz.io.examples import load_example
    from cfviz.io.simulate import long_tailed
    from cfviz.models import SEVEN, fit

    ratings = load_example("five-friends")
    for name in (*SEVEN, "nmf:solver=multiplicative", "ease", "bayes"):
        model = fit(name, ratings)
        model.explain(ratings.user_labels[0], ratings.item_labels[0])
        model.predict(ratings.user_labels[0], ratings.item_labels[0])
        model.top_n([0])
    dense = long_tailed(64, 10, 500)
    model = fit("user-knn:k=1", dense)
    model.score_pairs(dense.users, dense.items)
    model.top_n(dense.users)
    sweep(ratings, "user-knn", "k", [1])
    verdicts(compare(load_example("film-club"), ["svd"], folds=2, workers=1))


def in_background() -> None:
    first_page_drawn.wait(60)  # importing beside it would hold it up
    _load(run_neighbor_kernels)
    neighbors_ready.set()
    _load(run_every_kernel)
    gc.freeze()  # what is loaded by now stays, so the collector need not walk it again


def _load(run: Callable[[], None]) -> None:
    """Compiling holds the GIL, so another process does it, and this one only loads the result."""
    import numba  # whole: a part of it, imported beside a page's import, is found half made

    event = numba.core.event

    class Refusing(event.Listener):
        def on_start(self, compiling: object) -> None:
            if threading.current_thread() is mine:
                raise _NotCompiled

        def on_end(self, compiling: object) -> None: ...

    mine = threading.current_thread()
    try:
        with event.install_listener("numba:compile", Refusing()):
            run()
    except _NotCompiled:
        code = f"from {__name__} import {run.__name__} as run; run()"
        subprocess.run([sys.executable, "-P", "-c", code], check=False)
        run()


if __name__ == "__main__":
    run_every_kernel()
