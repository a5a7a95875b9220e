"""The QR code and the address, or why phones could not use them."""

from functools import lru_cache
from urllib.parse import urlsplit

import segno
import streamlit as st
from markupsafe import Markup

from cfviz.room.address import Server, join_link
from cfviz.storage.room import Room
from cfviz.ui import link
from cfviz.views.room import RoomView


def server() -> Server:
    return Server(
        (st.context.url or "").removesuffix(f"/{RoomView.page}").rstrip("/"),
        st.get_option("server.address") or "",
        st.get_option("server.port"),
        st.get_option("server.allowedHosts"),
    )


def show(room: Room) -> None:
    if room.closed:
        st.info("**The room is closed.** Nobody can join or rate.", icon=":material/lock:")
    elif addresses := server().addresses():
        chosen = link.value(RoomView.address)
        st.html(_code(join_link(chosen if chosen in addresses else addresses[0], room)))
    else:
        _unreachable(room, server())


@lru_cache(64)
def _code(address: str) -> Markup:
    # Black on white in the dark theme too: not every camera reads an inverted code.
    picture = segno.make_qr(address, error="m").svg_data_uri(light="white", border=3, omitsize=True)
    place, _, code = address.removeprefix("http://").rpartition("/")
    return Markup(
        '<div class="invitation"><img src="{}" alt="QR code of the address below">'
        '<a href="{}" target="_blank">{}/<b>{}</b></a></div>'
    ).format(picture, address, place, code)


def _unreachable(room: Room, server: Server) -> None:
    with st.container(key="unreachable", border=True, gap="xsmall"):
        if server.listens_everywhere:
            st.markdown("**Phones can't reach this computer,** since it is on no network.")
        else:
            st.markdown("**Phones can't reach this computer yet.** Stop cfviz, and start it with:")
            st.code(server.opening_command, None, wrap_lines=True)
            st.markdown(
                "The room stays as it is. Anyone on your network can then open cfviz, unencrypted, "
                "and upload and compare on this computer. They can't list your data."
            )
        here = join_link(urlsplit(server.seen_at).path, room)
        st.html(Markup('<a href="{}" target="_blank">Try it in a new tab</a>').format(here))
