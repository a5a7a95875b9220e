"""The phone's page and its two requests, beside Streamlit on the app's own server."""

import asyncio
import base64
import hashlib
import json
import re
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from cachetools import TTLCache
from markupsafe import Markup
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from cfviz.errors import CfvizError
from cfviz.numbers import fixed
from cfviz.room.address import JOIN
from cfviz.room.batches import Batches
from cfviz.storage.records import NotFound, NotSaved
from cfviz.storage.room import LONGEST_NICKNAME, MOST_ITEMS, Participant, Room, Tap, read_code
from cfviz.storage.rooms import Rooms, rooms_in
from cfviz.storage.store import store_settings

MOST_REQUESTS = 300  # of one phone in a minute. A whole class may share an IP address.
LONGEST_REQUEST = 8_000  # bytes

_PRIVATE = {"Cache-Control": "no-store", "Referrer-Policy": "no-referrer"}
_NOT_UNDERSTOOD = "The request was not understood. Reload the page."

_requests: TTLCache[str, list[int]] = TTLCache(100_000, ttl=60)
# A thread for each, so that no tap waits behind a hall's suggestions.
_syncing, _advising = Batches(lambda: _rooms().transaction()), ThreadPoolExecutor(1, "cfviz-advice")


class TooQuick(CfvizError):
    """A phone is past its rate."""


_STATUSES = {NotFound: 404, TooQuick: 429, NotSaved: 503}


class Message(NamedTuple):
    token: str  # made by the phone, so that joining again after a lost answer takes no second seat
    name: str | None
    taps: list[Tap]

    @classmethod
    def parse(cls, body: bytes) -> Message:
        try:
            sent = json.loads(body)
            message = cls(sent["token"], sent.get("name"), [Tap(*t) for t in sent.get("taps", [])])
            numbers = [n for item, value, stamp in message.taps for n in (item, value or 0, stamp)]
            if (
                re.fullmatch("[0-9a-f]{32}", message.token)
                and isinstance(message.name, str | None)
                and len(message.taps) <= MOST_ITEMS
                and all(type(number) is int and abs(number) < 2**53 for number in numbers)
                and all(tap.value is None or type(tap.value) is int for tap in message.taps)
            ):
                return message
        except ValueError, LookupError, TypeError, RecursionError:
            pass
        raise CfvizError(_NOT_UNDERSTOOD)


def routes(base: str = "") -> list[Route]:
    """`base` is the path that the app is served under, if it is not the root."""
    join = f"/{base.strip('/')}".rstrip("/") + JOIN
    return [
        Route(f"{join}/{{code}}/sync", _endpoint(_sync, _syncing), methods=["POST"]),
        Route(f"{join}/{{code}}/advice", _endpoint(_advice, _advising), methods=["POST"]),
        Route(f"{join}/{{code:path}}", partial(_page, join)),
        Route(join, partial(_page, join)),
    ]


def _rooms() -> Rooms:
    return rooms_in(store_settings()[0])


def _page(join: str, request: Request) -> Response:
    """The room's page, or else a form that asks for its code."""
    if typed := read_code(request.query_params.get("code", "")):
        return RedirectResponse(f"{join}/{quote(typed, safe='')}", 303)
    script, style, problem, status = Markup(), _asset("phone.css"), "", 200
    try:
        if code := read_code(request.path_params.get("code", "").rstrip("/")):
            _rooms().visit(code)
            script = _asset("phone.js")
    except CfvizError as refusal:
        problem, status = str(refusal), _STATUSES.get(type(refusal), 400)
    policy = (
        f"default-src 'none'; connect-src 'self'; img-src data:; script-src {_digest(script)}; "
        f"style-src {_digest(style)}; base-uri 'none'; frame-ancestors 'none'"
    )
    page = _asset("phone.html").format(
        script=script,
        style=style,
        problem=problem,
        join=f"{join}/",
        finding="hidden" if script else "",
        longest=LONGEST_NICKNAME,
    )
    return HTMLResponse(page, status, _PRIVATE | {"Content-Security-Policy": policy})


@cache
def _asset(name: str) -> Markup:
    return Markup(Path(__file__).with_name(name).read_text(encoding="utf-8"))


def _digest(inline: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(inline.encode()).digest()).decode()}'"


def _endpoint(
    answer: Callable[[str, Message], Any], thread: Batches | ThreadPoolExecutor
) -> Callable[[Request], Awaitable[Response]]:
    async def respond(request: Request) -> Response:
        try:
            message = Message.parse(await _body(request))
            _count(message.token)
            code = read_code(request.path_params["code"])
            answered = await asyncio.wrap_future(thread.submit(partial(answer, code, message)))
            return JSONResponse(answered, headers=_PRIVATE)
        except CfvizError as refusal:
            status = _STATUSES.get(type(refusal), 400)
            return JSONResponse({"problem": str(refusal)}, status, _PRIVATE)

    return respond


async def _body(request: Request) -> bytes:
    body = b""
    try:
        async for part in request.stream():
            body += part
            if len(body) > LONGEST_REQUEST:
                raise CfvizError(f"A request can have {LONGEST_REQUEST:,} bytes.")
    except ClientDisconnect as error:
        raise CfvizError(_NOT_UNDERSTOOD) from error
    return body


def _count(token: str) -> None:
    tally = _requests.setdefault(token, [0])  # changed in place, so that its minute runs out
    tally[0] += 1
    if tally[0] > MOST_REQUESTS:
        raise TooQuick(f"A phone can send {MOST_REQUESTS} times a minute. It will try again.")


def _sync(code: str, message: Message) -> dict[str, Any]:
    """Join or rate if asked to, and say what the phone should show."""
    if message.name is not None:
        room, person = _rooms().join(code, message.token, message.name)
    elif message.taps:
        room, person = _rooms().rate(code, message.token, message.taps)
    else:
        room, person = _rooms().visit(code, message.token)
    state = {"title": room.title, "closed": room.closed, "removed": bool(person and person.removed)}
    return state | _own_state(room, person) if person and not person.removed else state


def _own_state(room: Room, person: Participant) -> dict[str, Any]:
    revealed = person.guesses if room.stage == "revealed" else {}
    return {
        "name": person.name,
        "shownAs": room.shown_name(person),
        "low": room.low,
        "high": room.high,
        "items": [(item, room.items[item]) for item in room.asked_of(person)],
        "taps": person.taps,
        "held": room.held,
        "secret": room.secret is not None,
        "guesses": [(model, fixed(guess, 1)) for model, guess in revealed.items()],
    }


def _advice(code: str, message: Message) -> dict[str, Any]:
    from cfviz.room import personal  # it needs the models, which the app's first page does not

    room, person = _rooms().visit(code, message.token)
    if not person or person.removed:
        raise CfvizError("Join the room first.")
    return personal.advice(room, _rooms().people(code), person)._asdict()
