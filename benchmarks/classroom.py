"""Thirty visitors step through lessons on one server while two others run comparisons.

python -m benchmarks.classroom u.data

Each visitor speaks Streamlit's own protocol, as a browser does, so the times are the server's.
"""

import argparse
import asyncio
import random
import secrets
import tempfile
import time
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

import cfviz
from benchmarks.report import hardware, memory_of, table
from cfviz import warm_up
from cfviz.storage.store import Store
from cfviz.teaching.lessons import all_lessons
from tests.support import serving

RERUNNING = ForwardMsg.FINISHED_EARLY_FOR_RERUN
READING_SECONDS = (3, 9)  # between one click and the next
PARTS = 6  # of the run, which show whether it settles down


class Visitor:
    def __init__(self, url: str) -> None:
        self.url, self.owner = url.replace("http", "ws") + "/_stcore/stream", secrets.token_hex(32)
        self.query, self.page_hash, self.text = "", "", ""
        self.buttons: dict[str, str] = {}
        self.polled: list[str] = []

    async def __aenter__(self) -> Visitor:
        cookie = {"Cookie": f"cfviz_owner={self.owner}"}
        self.socket = await connect(self.url, additional_headers=cookie, max_size=None, proxy=None)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.socket.close()

    async def open(self, page: str, query: str) -> None:
        await self._run(page_name=page, query_string=query)

    async def click(self, label: str) -> None:
        pressed = {"widgets": [{"id": self.buttons[label], "trigger_value": True}]}
        await self._rerun(widget_states=pressed)

    async def wait_out_progress(self) -> None:
        while self.polled:
            await asyncio.sleep(0.3)
            await self._rerun(fragment_id=self.polled[0], is_auto_rerun=True)

    async def _rerun(self, **state: Any) -> None:
        await self._run(page_script_hash=self.page_hash, query_string=self.query, **state)

    async def _run(self, **state: Any) -> None:
        await self.socket.send(BackMsg(rerun_script=state).SerializeToString())
        while True:
            message = ForwardMsg.FromString(await self.socket.recv())
            kind = message.WhichOneof("type")
            if kind == "new_session" and not message.metadata.run.fragment_ids:
                self.buttons, self.polled, self.text = {}, [], ""
            elif kind == "navigation":
                self.page_hash = message.navigation.page_script_hash
            elif kind == "page_info_changed":
                self.query = message.page_info_changed.query_string
            elif kind == "auto_rerun" and message.auto_rerun.interval < 5:
                self.polled.append(message.auto_rerun.fragment_id)
            elif kind == "delta":
                element = message.delta.new_element
                self.buttons.setdefault(element.button.label, element.button.id)
                self.text += element.alert.body + element.markdown.body
                self.text += "".join(element.selectbox.options)
            elif kind == "script_finished" and message.script_finished != RERUNNING:
                break
        assert "Something went wrong" not in self.text, self.query


async def student(url: str, number: int, until: float, clicks: list[float]) -> None:
    lessons, chance = all_lessons()[0], random.Random(number)
    await asyncio.sleep(chance.uniform(0, READING_SECONDS[1]))
    async with Visitor(url) as visitor:
        for turn in count(number):
            lesson = lessons[turn % len(lessons)]
            for step in range(len(lesson.steps)):
                start = time.perf_counter()
                await (visitor.click("Next") if step else visitor.open("", f"lesson={lesson.key}"))
                clicks.append(time.perf_counter() - start)
                await visitor.wait_out_progress()
                assert f"at={step + 1}" in visitor.query, (lesson.key, step, visitor.query)
                assert "private" not in visitor.text, "A student saw an analyst's data."
                await asyncio.sleep(chance.uniform(*READING_SECONDS))
                if time.perf_counter() > until:
                    return
            await visitor.click("Finish")


async def analyst(url: str, folder: Path, file: str, number: int, until: float) -> int:
    """Compare again and again, with a new seed each time, and return how often."""
    async with Visitor(url) as visitor:
        data = Store(folder).create(cfviz.read_ratings(file), f"private{number}", visitor.owner).id
        for done in count(1):
            await visitor.open("start", "")
            await visitor.open("compare", f"data={data}&run=1&seed={2 * done + number}")
            await visitor.wait_out_progress()
            assert "Predicting ratings" in visitor.text, visitor.text
            assert f"private{number}" in visitor.text
            assert f"private{1 - number}" not in visitor.text
            if time.perf_counter() > until:
                break
    return done


async def main(file: str, students: int, seconds: int) -> None:
    with tempfile.TemporaryDirectory() as folder, serving(folder) as server:
        await asyncio.sleep(8)  # a class does not arrive in the second that the server starts
        until, clicks = time.perf_counter() + seconds, list[float]()
        with memory_of(server.pid) as memory:
            results = await asyncio.gather(
                *(analyst(server.url, Path(folder), file, number, until) for number in range(2)),
                *(student(server.url, number, until, clicks) for number in range(students)),
            )
    times = [f"{seconds:.2f} s" for seconds in np.percentile(clicks, [50, 95, 100])]
    table(
        ["Clicks", "Median", "95%", "Slowest", "Comparisons"],
        [[len(clicks), *times, sum(results[:2])]],
    )
    slow = (f"{np.percentile(part, 95):.2f} s" for part in np.array_split(clicks, PARTS))
    peaks = (f"{part.max():.2f} GB" for part in np.array_split(memory, PARTS))
    print()
    table(["Part", *map(str, range(1, PARTS + 1))], [["95%", *slow], ["Peak memory", *peaks]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", help="the ratings that the two compare on")
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--seconds", type=int, default=360)
    print(hardware())
    warm_up.run_every_kernel()
    asyncio.run(main(**vars(parser.parse_args())))
