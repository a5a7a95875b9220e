"""The join link, on a real server: what it lets a person do, and what it does not."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event

import pytest
import uvicorn
from starlette.applications import Starlette

from cfviz.room import game, routes
from cfviz.room.address import join_link
from cfviz.room.batches import Batches
from cfviz.room.source import FILM_SOURCE, FILMS
from cfviz.scale import Scale
from cfviz.storage import rooms as stored
from cfviz.storage.records import NotSaved
from cfviz.storage.room import Room
from tests.room.phone import Phone


@pytest.fixture(scope="module")
def address():
    server = uvicorn.Server(uvicorn.Config(Starlette(routes=routes.routes("lab")), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/lab"
        server.should_exit = True
        thread.join()


@pytest.fixture
def phone(address, room):
    return partial(Phone, join_link(address, room))


def saved(rooms, room):
    return {person.name: person.ratings for person in rooms.people(room.code)}


def test_the_page_is_small_and_needs_nothing_else(phone):
    page = phone().send("GET", "")
    assert len(page.encode()) < 20_000
    assert "The presenter sees your nickname and ratings" in page
    assert " src=" not in page and "http" not in page


def test_a_tap_is_saved_and_can_be_changed_or_taken_back(phone, rooms, room, tmp_path):
    ana = phone()
    ana.join("Ana", [5, 4, 3])
    assert ana.rate({0: 1, 1: None})["taps"] == [[0, 1, 4], [1, None, 5], [2, 3, 3]]
    assert saved(stored.Rooms(tmp_path), room) == {"Ana": {0: 1, 2: 3}}


def test_a_request_that_comes_late_or_twice_changes_nothing(phone, rooms, room):
    ana = phone()
    for message in ({"name": "Ana"}, {"taps": [(0, 5, 9)]}, {"taps": [(0, 2, 8)]}, {"name": "Ana"}):
        ana.ask(**message)
    assert saved(rooms, room) == {"Ana": {0: 5}}


def test_a_crowd_at_one_address_with_one_nickname_gets_a_row_each(phone, rooms, room):
    def take_part(number):
        ratings = [1 + number % 5, 1 + number // 5 % 5, 1 + number // 25]
        return phone().join("Sam", ratings)["name"], dict(enumerate(ratings))

    with ThreadPoolExecutor(12) as crowd:
        expected = dict(crowd.map(take_part, range(40)))
    assert len(expected) == 40
    assert saved(rooms, room) == expected


def test_a_phone_hears_nothing_of_the_others_or_of_the_data_set(phone, rooms, room, owner):
    rooms.set(room.code, owner, data_set="d" * 32, source="s" * 32)
    ana, bo = phone(), phone()
    bo.join("Bo", [1])
    alone = bo.ask()
    ana.join("Ana", [5, 4])
    assert bo.ask() == alone
    assert not {"d" * 32, "s" * 32} & set(json.dumps(alone).split('"'))
    stranger = phone()
    assert stranger.rate({0: 3}) == {"title": "Monday", "closed": False, "removed": False}
    assert stranger.ask("advice") == {"problem": "Join the room first."}
    assert saved(rooms, room) == {"Bo": {0: 1}, "Ana": {0: 5, 1: 4}}


@pytest.mark.parametrize(
    ("message", "problem"),
    [
        ({"taps": [(1, 4, 7), (0, 6, 8)]}, "whole number from 1 to 5"),
        ({"taps": [(5, 3, 7)]}, "no such item"),
        ({"taps": [(-1, 3, 7)]}, "no such item"),
        ({"taps": [(0, 2.5, 7)]}, "not understood"),
        ({"taps": [(0, True, 7)]}, "not understood"),
        ({"taps": [(0, 3)]}, "not understood"),
        ({"taps": "0"}, "not understood"),
        ({"token": "Ana"}, "not understood"),
        ({"name": 7}, "not understood"),
        ({"name": "x" * 9000}, "8,000 bytes"),
    ],
)
def test_a_bad_request_is_refused_whole(phone, rooms, room, message, problem):
    ana = phone()
    ana.join("Ana", [5])
    assert problem in ana.ask(**message)["problem"]
    assert ana.status == 400
    assert saved(rooms, room) == {"Ana": {0: 5}}


def test_a_nickname_must_be_short_and_visible(phone):
    assert "24 characters" in phone().join("x" * 25)["problem"]
    assert "can be seen" in phone().join(" \u200b")["problem"]
    assert phone().join("<b>李雷</b>\u202e\n")["name"] == "<b>李雷</b>"


def test_a_full_room_and_a_quick_phone_are_told_so(phone, rooms, room, owner, monkeypatch):
    monkeypatch.setattr(stored, "MOST_PARTICIPANTS", 2)
    monkeypatch.setattr(routes, "MOST_REQUESTS", 3)
    ana, bo, cy = phone(), phone(), phone()
    ana.join("Ana"), bo.join("Bo")
    assert cy.join("Cy") == {"problem": "This room is full: it holds 2 people."}
    assert ["problem" in ana.ask() for _ in range(3)] == [False, False, True]
    assert ana.status == 429
    rooms.remove(room.code, owner, [2])
    assert bo.rate({0: 1})["removed"]
    assert cy.join("Cy")["name"] == "Cy"
    assert saved(rooms, room) == {"Ana": {}, "Cy": {}}


def test_a_closed_room_takes_nothing_until_it_is_reopened(phone, rooms, room, owner):
    ana = phone()
    ana.join("Ana", [5])
    rooms.set(room.code, owner, closed=True)
    assert ana.rate({0: 1})["closed"] and phone().join("Bo")["closed"]
    assert saved(rooms, room) == {"Ana": {0: 5}}
    rooms.set(room.code, owner, closed=False)
    ana.rate({0: 1})
    assert saved(rooms, room) == {"Ana": {0: 1}}


def test_a_code_is_read_as_typed_and_a_wrong_one_gets_a_plain_message(address, room):
    assert Phone(f"{address}/join/{room.code.upper()}").join("Ana")["name"] == "Ana"
    for wrong in (f"/{room.code[:-1]}", f"/{room.code}x/"):
        lost = Phone(f"{address}/join{wrong}")
        assert "There is no room at this address." in lost.send("GET", "")
        assert lost.status == 404


def test_advice_gives_a_reason_and_the_closest_match(phone, rooms, room, owner):
    ana = phone()
    ana.join("Ana", [5, 1, 4])
    assert ana.ask("advice") == {"suggestions": [], "match": None}
    phone().join("Bo", [5, 1, 4, 5, 1])
    assert ana.ask("advice") == {"suggestions": [], "match": "Bo"}  # it would be Bo's own rating
    phone().join("Cy", [2, 5, 3, 2, 2])
    phone().join("Di", [4, 3, 2, 4, 1])
    reason = "You liked Up, and people here tend to rate the two alike."
    assert ana.ask("advice") == {"suggestions": [["Alien", reason]], "match": "Bo"}
    rooms.set(room.code, owner, anonymous=True)
    rooms.change(room.code, owner, partial(game.hold, item=3, scouted=False))
    assert ana.ask("advice") == {"suggestions": [], "match": "Person 2"}


def test_whoever_has_seen_every_film_gets_others_from_the_example(address, rooms, owner):
    rooms.add(films := Room.new("Films", FILMS, Scale(1, 5), FILM_SOURCE), owner)
    buff = Phone(join_link(address, films))
    buff.join("Buff", [5, 2, 4, 3, 5, 1, 4, 3, 2, 5, 1, 4])
    suggestions = dict(buff.ask("advice")["suggestions"])
    assert len(suggestions) == 3 and not set(suggestions) & set(FILMS)
    assert all("(simulated)" in reason for reason in suggestions.values())


def test_a_phone_sees_its_guesses_only_after_the_reveal(phone, rooms, room, owner):
    ana, change = phone(), partial(rooms.change, room.code, owner)
    ana.join("Ana", [5, 4])
    change(partial(game.hold, item=4, scouted=False))
    assert [item for item, _ in ana.ask()["items"]] == [0, 1, 2, 3]
    change(partial(game.show, guesses={1: {"SVD": 3.25}}, of=4))
    asked = ana.rate({4: 2})
    assert (asked["items"][0], asked["guesses"]) == ([4, "Babe"], [])
    change(game.reveal)
    assert ana.ask()["guesses"] == [["SVD", "3.3"]]


@pytest.mark.parametrize("disk_fails", [False, True])
def test_a_batch_is_confirmed_only_if_it_was_saved(rooms, room, disk_fails):
    def last():
        if disk_fails:
            raise NotSaved("The disk is full.")

    batches, begun, arrived = Batches(rooms.transaction), Event(), Event()
    batches.submit(lambda: (begun.set(), arrived.wait()))
    begun.wait()
    ana, blank = (batches.submit(partial(rooms.join, room.code, n, n)) for n in ("Ana", " "))
    batches.submit(last)
    arrived.set()
    assert isinstance(ana.exception(), NotSaved) == disk_fails
    assert ("disk" if disk_fails else "nickname") in str(blank.exception())
    assert [person.name for person in rooms.people(room.code)] == ([] if disk_fails else ["Ana"])
