"""Components whose input waits in the browser until the server confirms it.

A click can stop the run that an earlier one began, and take its callback along. So a component's
script numbers each entry, and keeps it until a receipt comes back:

    export default function (component) {
      const { data, waiting, send } = outbox(component)
    }
"""

import secrets
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import streamlit as st

from cfviz.errors import CfvizError
from cfviz.ui.text import md

CARRIER = "listener-outbox"
_SCRIPT = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")

Apply = Callable[[list[Any]], None]


@dataclass
class _Office:
    # The browser repeats its last mail after a restart, when that may have been undone since.
    session: str = field(default_factory=lambda: secrets.token_hex(8))
    handlers: dict[str, Apply] = field(default_factory=dict)
    receipts: dict[str, int] = field(default_factory=dict)  # the last number applied in each box
    lock: threading.RLock = field(default_factory=threading.RLock)
    delivering: bool = False


def _office() -> _Office:
    return st.session_state.setdefault("outbox", _Office())


def mount(
    key: str, apply: Apply, data: object, js: str, css: str | None = None, **style: Any
) -> None:
    """Show a component, or with a key that starts with "listener-", only run its script.

    `apply` gets the entries that it sends, in order, before any page is drawn. The visitor may
    have moved on by then, so an entry names what it is about. If a run is cut short it can come
    twice, so it says "set this to 4" and not "add 1". A CfvizError is shown, and counts as done.
    """
    office = _office()
    is_new = key not in office.handlers
    office.handlers[key] = apply
    if is_new and deliver():  # typed before a restart
        st.rerun()
    parcel = {"box": key, "receipt": office.receipts.get(key, 0), "data": data}
    isolated = style.pop("isolate_styles", True)
    component = st.components.v2.component(key, js=_SCRIPT + js, css=css, isolate_styles=isolated)
    component(key=key, data=parcel, **style)


def carry() -> None:
    """Apply what has come, and confirm it. Every run does this before it reads the data."""
    deliver()
    office = _office()
    carrier = st.components.v2.component("outbox", js=f"{_SCRIPT}\nexport default carrier")
    receipts = {"session": office.session, "receipts": office.receipts}
    carrier(key=CARRIER, data=receipts, on_mail_change=_receive)


def _receive() -> None:
    deliver()


def deliver() -> bool:
    """Apply the entries that are still to do, and say whether there were any."""
    office = _office()
    mail = (st.session_state.get(CARRIER) or {}).get("mail")
    if not mail or mail["session"] != office.session:
        return False
    with office.lock:  # a run that this one has overtaken may still be saving
        if office.delivering:  # a handler asks that typing comes first, and it does
            return False
        office.delivering = True
        try:
            boxes = [_deliver_to(office, box, mail["letters"]) for box in list(office.handlers)]
        finally:
            office.delivering = False
    return any(boxes)


def _deliver_to(office: _Office, box: str, letters: list[dict[str, Any]]) -> bool:
    done = office.receipts.get(box, 0)
    if not (letters := [one for one in letters if one["box"] == box and one["number"] > done]):
        return False
    try:
        office.handlers[box]([letter["entry"] for letter in letters])
    except CfvizError as refusal:
        st.toast(md(refusal), icon=":material/info:", duration="long")
    except Exception:  # trying again would fail every page from now on
        office.receipts[box] = letters[-1]["number"]
        raise
    office.receipts[box] = letters[-1]["number"]
    return True
