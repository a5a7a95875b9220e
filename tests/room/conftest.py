import secrets

import pytest

from cfviz.scale import Scale
from cfviz.storage.room import Room
from cfviz.storage.rooms import rooms_in


@pytest.fixture
def rooms(tmp_path, monkeypatch):
    monkeypatch.setenv("CFVIZ_DATA_DIR", str(tmp_path))
    return rooms_in(tmp_path)


@pytest.fixture
def owner():
    return secrets.token_hex(32)


@pytest.fixture
def room(rooms, owner):
    opened = Room.new("Monday", ["Up", "Heat", "Jaws", "Alien", "Babe"], Scale(1, 5))
    rooms.add(opened, owner)
    return opened
