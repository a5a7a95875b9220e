"""A log's events last through edits, saves and downloads."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from cfviz.errors import CfvizError
from cfviz.events import Events
from cfviz.io import edits
from cfviz.io.export import FORMS, long_frame
from cfviz.io.reading import read
from cfviz.ratings import Attribute, Ratings
from cfviz.scale import Scale
from cfviz.storage.store import Store
from tests.data.stores import commit


def log(size, kind="implicit", **rules):
    rng = np.random.default_rng(0)
    users, items = (pd.factorize(rng.integers(n, size=size))[0] for n in (size // 20, 9))
    times = 1.7e9 + 3600 * rng.permutation(size)
    events = Events(users, items, rng.integers(1, 6, size), times, **rules)
    labels = (
        pd.Index([f"{x}{n}" for n in range(c.max() + 1)]) for x, c in (("u", users), ("i", items))
    )
    ratings = Ratings.from_events(*labels, events, kind=kind)
    countries = tuple("=Peru" if n % 2 else "" for n in range(ratings.n_users))
    return replace(ratings, attributes=(Attribute("user", "Country", countries),))


def shop(size):
    types = {"type_names": ("view", "buy", "drop"), "weights": (1, 5, 0), "target": "buy"}
    return log(size, types=np.arange(size) % 3, **types)


RERATED = log(60, "explicit", repeats="latest")
LOGS = {
    "counts": log(60),
    "types": shop(60),
    "no target": shop(60).with_events(shop(60).log.weighted({"view": 0.5}, None)),
    "latest": RERATED,
    "first": log(60, "explicit", repeats="first"),
    "mean": log(60, "explicit", repeats="mean"),
    "rated or not": edits.as_implicit(RERATED),
}


@pytest.mark.parametrize("extension", ["CSV", "xlsx"])
@pytest.mark.parametrize("ratings", LOGS.values(), ids=LOGS)
def test_a_long_download_reads_back_with_every_event(ratings, extension):
    assert len(ratings) < len(ratings.log) == 60
    again = read(FORMS[f"Long {extension}"].write(ratings)).ratings
    pd.testing.assert_frame_equal(long_frame(again), long_frame(ratings))
    pd.testing.assert_frame_equal(again.to_frame(), ratings.to_frame())


@pytest.mark.parametrize("ratings", LOGS.values(), ids=LOGS)
def test_typing_over_a_cell_keeps_its_events_and_their_times(ratings):
    cells = dict.fromkeys(ratings.to_frame()[["user", "item"]].itertuples(index=False), 2.0)
    edited = edits.set_ratings(ratings, cells)
    np.testing.assert_allclose(edited.values, 2, rtol=1e-12)
    np.testing.assert_array_equal(edited.log.times, ratings.log.times)
    assert not len(edits.set_ratings(ratings, dict.fromkeys(cells)))


def test_a_scale_must_hold_ratings_that_were_replaced_too():
    rerated = read(b"user,item,rating,time\na,x,1,2024-01-01\na,x,4,2024-02-01\nb,x,3,2024-01-05")
    with pytest.raises(CfvizError, match="earlier rating of 1"):
        edits.with_scale(rerated.ratings, Scale(2, 5))


def test_edits_to_a_large_log_are_stored_as_changes_and_open_with_every_event(tmp_path):
    store = Store(tmp_path)
    versions = [store.create(shop(6_000), "Shop", "ana")]
    for change in (
        lambda r: edits.set_ratings(r, {("u1", "i1"): 7, ("u2", "i2"): None}),
        lambda r: edits.add_user(r, "Zoe", {"i3": 5}),
        lambda r: edits.remove(r, "user", ["u4"]),
        lambda r: edits.rename(r, "user", "u5", "Eve"),
    ):
        versions.append(commit(store, versions[-1], change(versions[-1].ratings), "ana"))
        assert "event-added.parquet" in versions[-1].record.files
    for version in versions:
        opened = Store(tmp_path).open(version.id).ratings
        assert opened == version.ratings and len(opened.log) > 5_900
