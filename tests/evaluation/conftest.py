import pytest

import cfviz
from cfviz.io.simulate import film_club
from cfviz.models import MODELS
from tests.evaluation import contestants


@pytest.fixture(scope="session")
def club():
    return cfviz.load_example("film-club")


@pytest.fixture(scope="session")
def compared(club):
    return cfviz.compare(club)


@pytest.fixture(scope="session")
def small_club():
    return film_club(60, 30).ratings


@pytest.fixture(scope="session")
def small_compared(small_club):
    return cfviz.compare(small_club, folds=2)


@pytest.fixture
def odd_models(monkeypatch):
    """Models that fail, crash, hang or record what they are shown."""
    contestants.Spy.fits.clear()
    contestants.Stuck.entered.clear()
    contestants.Stuck.freed.clear()
    for model in contestants.ALL:
        monkeypatch.setitem(MODELS, model.name, model)
