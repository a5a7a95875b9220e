"""A room's limits, its matrix, its game, its data set and its address."""

from dataclasses import replace
from functools import partial
from itertools import combinations
from socket import AF_INET, AF_INET6
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from scipy.spatial.distance import cosine

from cfviz import load_example
from cfviz.errors import CfvizError
from cfviz.models import fit
from cfviz.ratings import Ratings
from cfviz.room import data_set, game, matrix, source
from cfviz.room.address import Server
from cfviz.scale import Scale
from cfviz.storage.records import NotFound
from cfviz.storage.room import Participant, Room, Tap
from cfviz.storage.store import Store
from cfviz.storage.workspace import Workspace
from cfviz.views.base import Link, view_of

ROWS = {"Ana": [5, 4, 1, 2, 5], "Bo": [4, 5, 2, 1, 4], "Cy": [1, 2, 5, 4, 1], "Di": [2, 1, 4, 4, 3]}


def seated(rows):
    return [
        Participant(seat, name, [Tap(item, value, 1) for item, value in enumerate(row)])
        for seat, (name, row) in enumerate(rows.items(), 1)
    ]


def rate(rooms, room, name, row, stamp=1):
    rooms.join(room.code, name, name)
    rooms.rate(room.code, name, [Tap(item, value, stamp) for item, value in enumerate(row)])


@pytest.mark.parametrize(
    ("items", "scale", "problem"),
    [
        (["Up"], Scale(1, 5), "2 to 40 items, not 1"),
        (map(str, range(41)), Scale(1, 5), "2 to 40 items, not 41"),
        (["Up", " Up"], Scale(1, 5), '"Up" is in the list more than once'),
        (["Up", "x" * 201], Scale(1, 5), "200 characters"),
        (["Up", "Heat"], Scale(0, 100), "up to 11 whole numbers"),
    ],
)
def test_a_room_past_a_limit_is_refused(items, scale, problem):
    with pytest.raises(CfvizError, match=problem):
        Room.new("Monday", items, scale)


def test_only_its_owner_runs_a_room(rooms, room):
    assert rooms.owned("another") == []
    with pytest.raises(NotFound):
        rooms.set(room.code, "another", closed=True)
    rooms.delete(room.data_set, "another")
    assert rooms.visit(room.code)[0] == room


def test_the_remarks_agree_with_scipy_and_pandas():
    chance = np.random.default_rng(3)
    cells = pd.DataFrame(chance.integers(1, 6, (14, 9))).mask(chance.random((14, 9)) < 0.25)
    ratings, pairs = Ratings.from_matrix(cells), {}
    for one, other in combinations(cells.index, 2):
        both = cells.sub(cells.mean(axis=1), axis=0).loc[[one, other]].dropna(axis=1)
        if both.shape[1] >= 3:
            pairs[str(one), str(other)] = 1 - cosine(*both.to_numpy()), both.shape[1]
    best = max(pairs, key=lambda pair: np.prod(pairs[pair]))
    found = matrix.most_alike(ratings)
    assert found[:2] == best and found[2:] == pytest.approx(pairs[best])
    assert matrix.most_divisive(ratings).item == str(cells.var(ddof=0).idxmax())


def test_nothing_stands_out_in_a_room_that_agrees_on_too_little(room):
    ratings = matrix.ratings_of(room, seated({"Ana": [5, 1], "Bo": [5, 1]}))
    assert matrix.most_alike(ratings) is None and matrix.most_divisive(ratings) is None


@pytest.mark.parametrize("scouted", [False, True])
def test_held_back_ratings_reach_no_fit(room, scouted):
    held, _ = game.hold(room, [], 4, scouted)
    turned = {name: [*row[:4], 6 - row[4]] for name, row in ROWS.items()}
    scouts = {name: ROWS[name] for name in ("Ana", "Di") if scouted}
    assert game.training(held, seated(ROWS), None) == game.training(
        held, seated(turned | scouts), None
    )
    assert game.training(held, seated(ROWS), None).counts("item")[4] == len(scouts)
    assert list(game.guess(held, seated(ROWS), None)) == ([2, 3] if scouted else [1, 2, 3, 4])
    assert "Babe" not in matrix.ratings_of(held, seated(ROWS)).item_labels


def test_the_guesses_are_the_models_own_on_the_room_and_its_source(room):
    rows = {"p": [10, 10, 0, 0, 10, 5], "q": [0, 0, 10, 10, 0, 5], "r": [10, 5, 0, 5, 10, 0]}
    frame = pd.DataFrame(rows, [*room.items, "Other"]).T
    held, _ = game.hold(room, [], 4, False)
    guesses = game.guess(held, seated(ROWS), Ratings.from_matrix(frame, scale=Scale(0, 10)))

    known = pd.DataFrame(ROWS, room.items).T.assign(Babe=np.nan)
    both = Ratings.from_matrix(pd.concat([known, 1 + 0.4 * frame[list(room.items)]]))
    for spec, label in (("user-knn", "User KNN"), ("svd", "SVD")):
        expected = [fit(spec, both).predict(name, "Babe").prediction for name in ROWS]
        assert [guesses[seat][label] for seat in (1, 2, 3, 4)] == pytest.approx(expected)
    assert guesses[1]["User KNN"] > 4 > 2 > guesses[3]["User KNN"]


def test_the_example_knows_every_film():
    assert all(source.raters(load_example(source.FILM_SOURCE), film) > 30 for film in source.FILMS)


def test_the_reveal_fixes_who_came_closest(rooms, room, owner):
    change = partial(rooms.change, room.code, owner)
    for name in ("Ana", "Bo", "Cy"):
        rate(rooms, room, name, [3])
    change(partial(game.hold, item=1, scouted=False))
    guesses = {1: {"A": 3, "B": 4.5}, 2: {"A": 3, "B": 2}, 3: {"A": 1, "B": 5}}
    change(partial(game.show, guesses=guesses, of=1))
    with pytest.raises(CfvizError, match="nothing to reveal"):
        change(game.reveal)
    for name, answer in (("Ana", 5), ("Bo", 1), ("Late", 3)):
        rate(rooms, room, name, [3, answer])
    revealed = change(game.reveal)
    rate(rooms, room, "Ana", [3, 3], stamp=2)
    outcome = game.outcome(revealed, rooms.people(room.code))
    assert outcome.answers.to_dict() == {"Ana": 5, "Bo": 1}
    assert (outcome.misses.to_dict(), outcome.closest) == ({"B": 0.75, "A": 2}, ["B"])


def test_the_data_set_holds_still_and_goes_with_its_room(rooms, room, owner, tmp_path):
    space = Workspace(Store(tmp_path), owner)
    data_set.enter(space, room)
    room, files = data_set.current_room(space), set(tmp_path.rglob("*"))
    rate(rooms, room, "Zebulon", [5, 4])
    rate(rooms, room, "Bo", [1])
    space.refresh()
    assert (len(space.version.ratings), data_set.news(space, room)) == (0, 3)
    assert set(tmp_path.rglob("*")) == files

    data_set.take(space, room), data_set.take(space, room)
    assert (len(space.own.versions), data_set.news(space, room)) == (2, 0)
    assert space.version.ratings.rating("Zebulon", "Heat") == 4
    rate(rooms, room, "Zebulon", [None, 2], stamp=2)
    assert data_set.news(space, room) == 2
    data_set.take(space, replace(room, anonymous=True))
    assert list(space.version.ratings.user_labels) == ["Person 1", "Person 2"]
    assert data_set.current_room(Workspace(space.store, "another", space.link)) is None

    space.delete(space.own)
    with pytest.raises(NotFound):
        rooms.visit(room.code)
    assert not any(b"Zebulon" in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def test_a_name_is_no_new_rating_and_each_step_says_what_it_did(rooms, room, owner, tmp_path):
    space = Workspace(Store(tmp_path), owner)
    data_set.enter(space, room)
    rate(rooms, room, "Ana", [5, 4])
    data_set.take(space, room)
    hidden = rooms.set(room.code, owner, anonymous=True)
    data_set.take(space, hidden, "Hide names")
    space.undo()
    assert data_set.news(space, hidden) == 0
    rate(rooms, room, "Bo", [1])
    assert data_set.news(space, hidden) == 1
    data_set.take(space, hidden)
    steps = [one.details["step"] for one in space.own.versions.values()]
    assert steps == ["Load", "Take 2 new ratings", "Hide names", "Take 1 new rating"]


def test_a_view_keeps_its_people_when_names_are_hidden(rooms, room, owner, tmp_path):
    for name, row in ROWS.items():
        rate(rooms, room, name, row)
    people, hidden = rooms.people(room.code), replace(room, anonymous=True)
    chosen = Link.to("walkthrough", user="Cy", item="Up", off="Bo", set='["Di", "Heat", 5]')
    named = view_of(chosen, matrix.ratings_of(room, people))
    given = named.with_users_renamed(data_set.renaming(Workspace(Store(tmp_path), owner), hidden))
    view = replace(named, ratings=matrix.ratings_of(hidden, people), given=given)
    assert (view.cell, view.off) == (("Person 3", "Up"), named.off)
    assert view.what_ifs == ((("Person 4", "Heat"), 5),)


@pytest.mark.parametrize(
    ("seen_at", "listens_on", "names", "expected"),
    [
        ("http://localhost:8501", "127.0.0.1", ["localhost", "::1"], []),
        ("http://[::1]:8501", "::1", [], []),
        ("http://app.localhost:8080", "localhost", [], []),
        (
            "http://0.0.0.0:8501",
            "0.0.0.0",
            ["*"],
            ["http://10.1.1.7:8501", "http://172.17.0.1:8501"],
        ),
        ("http://localhost:8501/lab", "fd00::7", [], ["http://[fd00::7]:8501/lab"]),
        ("https://me:pw@a.example/lab", "127.0.0.1", ["b.example"], ["https://a.example/lab"]),
        ("http://127.0.0.1:8501", "127.0.0.1", ["a.example"], ["https://a.example"]),
    ],
)
def test_the_address_is_one_that_phones_can_use(monkeypatch, seen_at, listens_on, names, expected):
    known = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth0": "10.9.9.9", "wlan0": "10.1.1.7"}
    states = {name: SimpleNamespace(isup=name != "eth0") for name in known}
    addresses = {
        name: [SimpleNamespace(family=AF_INET, address=one), SimpleNamespace(family=AF_INET6)]
        for name, one in known.items()
    }
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: addresses)
    assert Server(seen_at, listens_on, 8501, names).addresses() == expected
