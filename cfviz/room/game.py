"""Guess, then reveal: the models predict a held-back item, and then the room rates it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from cfviz.errors import CfvizError
from cfviz.models import default_lineup
from cfviz.ratings import Ratings
from cfviz.room.matrix import cells
from cfviz.room.source import outsiders
from cfviz.storage.room import Participant, Room

Guesses = Mapping[int, dict[str, float]]  # by seat, and then by the model's label
State = tuple[Room, Sequence[Participant]]


def training(room: Room, people: Sequence[Participant], source: Ratings | None) -> Ratings:
    """All that the models may learn from. The room's people come first, in their order."""
    known = cells(room, people)
    known.iloc[[not room.is_scout(person) for person in people], room.held] = np.nan
    if not known.notna().to_numpy().any():
        raise CfvizError("The models have nothing to go by yet. Let the room rate the other items.")
    if source is not None and not room.scouted:
        known = pd.concat([known, outsiders(source, room)])
    return Ratings.from_matrix(known, scale=room.scale)


def guess(room: Room, people: Sequence[Participant], source: Ratings | None) -> Guesses:
    """Each model's prediction of the held item, for everybody but the scouts."""
    train = training(room, people, source)
    users = np.flatnonzero([not room.is_scout(person) for person in people]).astype(np.int32)
    if not len(users):
        raise CfvizError("There is nobody to guess for yet.")
    items, predicted = np.full_like(users, room.held), {}
    for spec in default_lineup(train):
        if spec.model.predicts_ratings:
            scores = spec.build().fit(train).score_pairs(users, items).values
            predicted[spec.label] = room.scale.clip(scores).tolist()
    return {
        people[user].seat: {model: values[place] for model, values in predicted.items()}
        for place, user in enumerate(users.tolist())
    }


def hold(room: Room, people: Sequence[Participant], item: int, scouted: bool) -> State:
    room, people = end(room, people)
    return replace(room, stage="held", held=item, scouted=scouted), people


def show(room: Room, people: Sequence[Participant], guesses: Guesses, of: int | None) -> State:
    if room.secret != of:
        raise CfvizError("Another tab has moved the game on.")
    guessed = [replace(person, guesses=guesses.get(person.seat, {})) for person in people]
    return replace(room, stage="guessed"), guessed


def reveal(room: Room, people: Sequence[Participant]) -> State:
    """Fix the answers, so that no later tap changes who came closest."""
    if room.stage != "guessed" or room.held is None:
        return room, []
    if not answered(room, people):
        raise CfvizError("Nobody has rated it yet, so there is nothing to reveal.")
    fixed = [replace(person, answer=person.ratings.get(room.held)) for person in people]
    return replace(room, stage="revealed"), fixed


def end(room: Room, people: Sequence[Participant]) -> State:
    cleared = [replace(person, guesses={}, answer=None) for person in people]
    return replace(room, stage="none", held=None, scouted=False), cleared


def answered(room: Room, people: Sequence[Participant]) -> int:
    """How many of those who were guessed for have rated the held item."""
    return sum(bool(person.guesses) and room.held in person.ratings for person in people)


def guessed(room: Room, people: Sequence[Participant]) -> pd.DataFrame:
    """Models × the people who were guessed for."""
    return pd.DataFrame({room.shown_name(one): one.guesses for one in people if one.guesses})


class Revealed(NamedTuple):
    answers: pd.Series  # by person
    misses: pd.Series  # by model, closest first: the mean distance from guess to answer

    @property
    def closest(self) -> list[str]:
        """The models that miss by least, to the two decimals that are shown."""
        shown = self.misses.round(2)
        return list(shown.index[shown == shown.min()])


def outcome(room: Room, people: Sequence[Participant]) -> Revealed:
    judged = [one for one in people if one.guesses and one.answer is not None]
    answers = pd.Series({room.shown_name(one): one.answer for one in judged}, dtype=float)
    misses = (guessed(room, judged) - answers).abs().mean(axis=1)
    return Revealed(answers, misses.sort_values(kind="stable"))
