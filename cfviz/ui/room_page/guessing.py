"""Guess, then reveal, one button at a time."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import pandas as pd
import streamlit as st

from cfviz.charts.room import by_person
from cfviz.numbers import fixed
from cfviz.room import game, matrix, source
from cfviz.storage.records import NotFound
from cfviz.storage.room import Participant, Room
from cfviz.storage.store import Version
from cfviz.ui import data, layout
from cfviz.ui.room_page import entering
from cfviz.ui.text import bold, md
from cfviz.words import counted, listed

_FEW = 20  # answers, below which the winner is mostly luck


def controls(room: Room) -> None:
    if room.held is None:
        _choose(room)
        return
    row = st.container(horizontal=True, gap="xsmall")
    item = room.items[room.held]
    end = partial(entering.change, room, game.end, f"Put back {item}")
    if room.stage == "held":
        row.button("Show the guesses", type="primary", on_click=_guess, args=[room])
    elif room.stage == "guessed":
        reveal = partial(entering.change, room, game.reveal, f"Reveal {item}")
        row.button("Reveal", type="primary", on_click=reveal)
        row.button("Guess again", on_click=_guess, args=[room], help="To take in latecomers")
    row.button("Play again" if room.stage == "revealed" else "Stop and put it back", on_click=end)


def _choose(room: Room) -> None:
    st.markdown(
        "Hold one item back. The models guess how each person will rate it, then the room rates "
        "it in secret, and you reveal which model came closest."
    )
    # The proposal is made once, so that it does not move as people rate.
    if (key := f"held-{room.code}") not in st.session_state:
        rated = matrix.cells(room, entering.rooms().people(room.code)).count()
        st.session_state[key] = rated[::-1].idxmin()
    item = st.selectbox("The item to hold back", room.items, key=key, width=420)
    scouted = st.toggle("Let every third person rate it first, for the models to learn from")
    st.markdown(_grounds(room, item, scouted))
    hold = partial(game.hold, item=room.items.index(item), scouted=scouted)
    step = f"Hold back {item}"
    st.button("Hold it back", type="primary", on_click=entering.change, args=[room, hold, step])


def _source(room: Room) -> Version | None:
    with suppress(NotFound):
        if room.source and not (found := data.store().open(room.source)).ratings.implicit:
            return found
    return None


def _grounds(room: Room, item: str, scouted: bool) -> str:
    if scouted:
        return "The models learn about it from that third, and guess for the rest."
    if (outside := _source(room)) and (raters := source.raters(outside.ratings, item)):
        return f"The models learn about it from {counted(raters, 'rating')} in {md(outside.name)}."
    return "Nobody outside has rated it, so the models can only go by how generous each person is."


def _guess(room: Room) -> None:
    def shown(space: object) -> Room:
        outside, people = _source(room), entering.rooms().people(room.code)
        guesses = game.guess(room, people, outside.ratings if outside else None)
        show = partial(game.show, guesses=guesses, of=room.held)
        return entering.rooms().change(room.code, data.owner(), show)

    entering.act(shown)


def show(room: Room, people: Sequence[Participant]) -> None:
    if room.held is None:
        return
    item = room.items[room.held]
    if room.stage == "held":
        _waiting(room, people, item)
    elif room.stage == "guessed":
        guesses = game.guessed(room, people)
        st.markdown(
            f"The guesses for {bold(item)}. Now rate it: "
            f"**{game.answered(room, people):,} of {guesses.shape[1]:,}** have, in secret."
        )
        _chart(guesses, room)
    else:
        _revealed(room, people, item)


def _waiting(room: Room, people: Sequence[Participant], item: str) -> None:
    st.markdown(
        f"{bold(item)} is held back. Let the room rate the other items, and then show "
        f"the guesses. {_grounds(room, item, room.scouted)}"
    )
    if scouts := [person for person in people if room.is_scout(person)]:
        done = sum(room.held in person.ratings for person in scouts)
        st.markdown(f"Of that third, **{done:,} of {len(scouts):,}** have rated it.")


def _revealed(room: Room, people: Sequence[Participant], item: str) -> None:
    outcome = game.outcome(room, people)
    if not (count := len(outcome.answers)):
        st.markdown("Everyone who rated it has been removed.")
        return
    everyone = len(outcome.closest) == len(outcome.misses)
    winners = "Every model" if everyone else listed(f"**{md(one)}**" for one in outcome.closest)
    st.markdown(
        f"{winners} came {'as close' if everyone else 'closest'} on {bold(item)}: "
        f"{fixed(outcome.misses.iloc[0], 2)} off on average, over {counted(count, 'rating')}."
        + (" With so few, luck decides much of it." if count < _FEW else "")
    )
    guesses = game.guessed(room, people).loc[outcome.misses.index, outcome.answers.index]
    guesses.index = [f"{model}: {fixed(miss, 2)} off" for model, miss in outcome.misses.items()]
    _chart(pd.concat([outcome.answers.to_frame("Their rating").T, guesses]), room)


def _chart(table: pd.DataFrame, room: Room) -> None:
    if not table.empty:
        figure = by_person(table, room.scale, 1, height=350)
        layout.chart(figure, "room-guesses", "The guesses: a row a model, a column a person")
