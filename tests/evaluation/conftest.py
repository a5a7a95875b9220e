import pytest

import cfviz
from cfviz.models import MODELS
from tests.evaluation import contestants


@pytest.fixture(scope="session")
def club():
    return cfviz.load_example("film-club")


@pytest.fixture(scope="session")
def compared(club):
    return cfviz.compare(club)


@pytest.fixture
def odd_models(monkeypatch):
    """Models that fail, crash, hang or record what they are shown."""
    contestants.Spy.fits.clear()
    contestants.Stuck.entered.clear()
    contestants.Stuck.freed.clear()
    for model in contestants.ALL:
        monkeypatch.setitem(MODELS, model.name, model)
