import asyncio
from concurrent.futures import ThreadPoolExecutor

from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from cfviz.ui import batching


def message(**content):
    return {"type": "websocket.send", "bytes": ForwardMsg(**content).SerializeToString()}


START = message(new_session={})
RUNNING = message(session_status_changed={"script_is_running": True})
ELEMENT = message(delta={"new_element": {"markdown": {"body": "Hello"}}})
CACHED = message(ref_hash="abc")
IDLE = message(session_status_changed={})
CLOSE = {"type": "websocket.close"}


def delivered_after_each(*messages):
    """How many have reached the browser after each one. A None waits for the next delivery."""

    async def play():
        sent, counts, arrived = [], [], asyncio.Event()

        async def browser(one):
            sent.append(one)
            arrived.set()

        batch = batching.Batch(browser)
        for one in messages:
            arrived.clear()
            await (batch.send(one) if one else arrived.wait())
            counts.append(len(sent))
        assert sent == [one for one in messages if one]
        return counts

    with ThreadPoolExecutor() as thread:  # Playwright may have a loop running in this one
        return thread.submit(asyncio.run, play()).result()


def test_a_quick_run_arrives_whole():
    run = START, RUNNING, ELEMENT, CACHED, IDLE
    assert delivered_after_each(*run, *run) == [0, 0, 0, 0, 5, 5, 5, 5, 5, 10]


def test_a_slow_run_shows_its_progress(monkeypatch):
    monkeypatch.setattr(batching, "PATIENCE", 0)
    assert delivered_after_each(START, RUNNING, None, ELEMENT, IDLE) == [0, 0, 2, 3, 4]


def test_nothing_waits_outside_a_run_or_behind_a_close():
    assert delivered_after_each(ELEMENT, START, CLOSE) == [1, 1, 3]
