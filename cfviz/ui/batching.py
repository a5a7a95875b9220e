"""Send a quick run's messages together, since the browser renders the page anew for each burst."""

import asyncio
from collections import deque
from contextlib import closing, suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cfviz.ui import internals

PATIENCE = 0.3  # seconds; a longer run shows what it has so far, and the rest as it comes


class WholeRuns:
    """Middleware that gives each tab's socket a batch."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with closing(Batch(send)) as batch:
            await self.app(scope, receive, batch.send if scope["type"] == "websocket" else send)


class Batch:
    """Holds messages from the start of a run to its end. Their order never changes."""

    def __init__(self, send: Send) -> None:
        self._send = send
        self._held: deque[Message] = deque()
        self._sending = asyncio.Lock()
        self._deadline: asyncio.Task[None] | None = None

    async def send(self, message: Message) -> None:
        self._held.append(message)
        edge = internals.edge_of_run(message["bytes"]) if message.get("bytes") else "end"
        if edge == "start":
            self._deadline = self._deadline or asyncio.create_task(self._release_later())
        if not self._deadline or edge == "end":
            self.close()
            await self._release()

    def close(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = None

    async def _release(self) -> None:
        async with self._sending:
            while self._held:
                await self._send(self._held.popleft())

    async def _release_later(self) -> None:
        await asyncio.sleep(PATIENCE)
        self._deadline = None
        with suppress(OSError, RuntimeError):  # the tab has gone, as Streamlit's next send finds
            await self._release()
