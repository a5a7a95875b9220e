import gc
import weakref

import numpy as np

from cfviz.bounded import Bounded
from cfviz.io.simulate import long_tailed
from cfviz.ui import waiting


def test_the_least_recently_used_go_first():
    cache = Bounded(30_000)
    for key in "abc":
        cache[key] = np.zeros(1200)
    assert len(cache["a"]) == 1200
    cache["d"] = np.zeros(1200)
    assert set(cache) == set("acd")


def test_results_that_share_a_data_set_count_it_once():
    cache, ratings = Bounded(30_000), long_tailed(100, 100, 5000)
    for key in range(20):
        cache[key] = (ratings, key)
    assert len(cache) == 20


def test_versions_of_large_data_do_not_pile_up():
    cache = Bounded(30_000)
    for key in range(20):
        cache[key] = long_tailed(100, 100, 5000, seed=key)
    assert set(cache) == {17, 18, 19}


def test_a_page_on_large_data_lets_go_of_what_lies_in_cycles(open_page, monkeypatch):
    monkeypatch.setattr(waiting, "LARGE", 1)
    app = open_page("walkthrough", step="all")

    def callback():
        pass

    left_behind = weakref.ref(callback)
    callback.itself = callback
    gc.disable()
    try:
        callback = None
        assert left_behind()
        assert not app.run().exception
        assert left_behind() is None
    finally:
        gc.enable()
