"""A lecture hall rates on its phones while the presenter steps through a Walkthrough.

python -m benchmarks.room

Midway the server is killed and started again. Each phone behaves as the real page does: it asks for
news every four seconds, and sends a tap again until it is confirmed. The presenter speaks
Streamlit's own protocol, so the times are the server's. A lost or misplaced rating exits with 1.
"""

import argparse
import asyncio
import random
import secrets
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np
from websockets.exceptions import WebSocketException

from benchmarks.classroom import Visitor
from benchmarks.report import hardware, table
from cfviz import warm_up
from cfviz.room import data_set
from cfviz.room.address import join_link
from cfviz.room.source import FILM_SOURCE, FILMS
from cfviz.scale import Scale
from cfviz.storage.room import Room
from cfviz.storage.rooms import Rooms
from cfviz.storage.store import Store
from cfviz.storage.workspace import Workspace
from tests.room.phone import Phone
from tests.support import free_port, serving

POLL, RETRY = 4, 1.5  # seconds, as in phone.js
now = time.perf_counter


class Wait(NamedTuple):
    began: float
    ended: float


def participant(link: str, number: int, start: float, seconds: int, waits: list[Wait]) -> list[int]:
    """Join, rate every item and change one rating. Return the ratings that were meant."""
    chance, phone = random.Random(number), Phone(link)
    meant = [chance.randint(1, 5) for _ in FILMS]
    plan = [(0, 1 + meant[0] % 5), *list(enumerate(meant))[::-1]]
    moments = sorted(start + chance.uniform(0, seconds) for _ in range(len(plan) + 1))

    def insist(**message: object) -> dict:
        while now() < start + seconds + 120:
            with suppress(OSError, HTTPException):
                if "problem" not in (answer := phone.ask(**message)):
                    return answer
            time.sleep(RETRY)
        raise TimeoutError(f"Phone {number} got no answer.")

    time.sleep(max(moments[0] - now(), 0))
    with suppress(OSError, HTTPException):
        phone.send("GET", "")
    insist(name=f"Phone {number}")
    for stamp, (moment, (item, value)) in enumerate(zip(moments[1:], plan, strict=True)):
        while moment - now() > POLL:
            time.sleep(POLL)
            insist()
        time.sleep(max(moment - now(), 0))
        began = now()
        assert [item, value, stamp] in insist(taps=[(item, value, stamp)])["taps"]
        waits.append(Wait(began, now()))
    with suppress(OSError, HTTPException):
        phone.ask("advice")
    return meant


async def presenter(url: str, owner: str, data: str, until: float, waits: list[Wait]) -> None:
    """Take the new ratings, open a prediction and step through it, again and again."""
    while now() < until:
        visitor = Visitor(url)
        visitor.owner = owner
        with suppress(OSError, WebSocketException):
            async with visitor:
                await visitor.open("walkthrough", f"data={data}")
                for step in cycle(("1", "2", "3", "4", "5", "all", None)):
                    await asyncio.sleep(1)
                    began = now()
                    offers = [label for label in visitor.buttons if label.startswith("Take ")]
                    if step is None and offers:
                        await visitor.click(offers[0])
                    else:
                        await visitor.open("", "")
                        began = now()
                        await visitor.open("walkthrough", f"data={data}&step={step or 1}")
                    waits.append(Wait(began, now()))
                    if now() > until:
                        return
        await asyncio.sleep(0.5)


def figures(what: str, waits: list[Wait], outage: Wait) -> list[object]:
    times = [w.ended - w.began for w in waits if w.ended < outage.began or w.began > outage.ended]
    percentiles = (f"{seconds:.3f} s" for seconds in np.percentile(times, [50, 95, 100]))
    return [what, len(times), *percentiles, len(waits) - len(times)]


def main(people: int, seconds: int, folder: Path) -> bool:
    owner, port = secrets.token_hex(32), free_port()
    space, room = Workspace(Store(folder), owner), Room.new("Hall", FILMS, Scale(1, 5), FILM_SOURCE)
    data_set.rooms_of(space).add(room, owner)
    data_set.enter(space, room)
    taps, clicks = list[Wait](), list[Wait]()
    with ThreadPoolExecutor(people + 1) as hall:
        with serving(folder, port) as server:
            time.sleep(8)  # a class does not arrive in the second that the server starts
            start, link = now(), join_link(server.url, room)
            talk = presenter(server.url, owner, space.link, start + seconds, clicks)
            talking = hall.submit(asyncio.run, talk)
            rows = [hall.submit(participant, link, n, start, seconds, taps) for n in range(people)]
            time.sleep(seconds / 2)
            killed = now()
        with serving(folder, port):
            outage = Wait(killed, now())
            meant = {f"Phone {n}": dict(enumerate(row.result())) for n, row in enumerate(rows)}
            talking.result()
    found = {person.name: person.ratings for person in Rooms(folder).people(room.code)}
    table(
        ["", "Count", "Median", "95%", "Slowest", "Begun with no server"],
        [figures("Taps", taps, outage), figures("Presenter's clicks", clicks, outage)],
    )
    wrong = [name for name in meant.keys() | found.keys() if meant.get(name) != found.get(name)]
    print(
        f"\nThe server was down for {outage.ended - outage.began:.1f} s. It holds "
        f"{sum(map(len, found.values())):,} ratings of {len(found)} people. "
        f"Rows with a lost or misplaced rating: {len(wrong)}."
    )
    return not wrong


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=300)
    parser.add_argument("--seconds", type=int, default=60)
    chosen = parser.parse_args()
    print(hardware())
    warm_up.run_every_kernel()
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if main(chosen.people, chosen.seconds, Path(folder)) else 1)
