"""Compile the kernels before anyone needs them. numba keeps the result on disk."""

import gc
import subprocess
import sys
import threading

# Before there are threads: if one imports a package while another imports a module of it, Python
# breaks their deadlock with an ImportError.
import cfviz.io.own_files  # noqa: F401

ready = threading.Event()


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
    # Compiling holds the GIL, so another process does it, and this one only loads the result.
    subprocess.run([sys.executable, "-P", "-m", __name__], check=False)
    run_every_kernel()
    gc.freeze()  # what is loaded by now stays, so the collector need not walk it again
    ready.set()


if __name__ == "__main__":
    run_every_kernel()
