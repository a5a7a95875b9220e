import pytest

from cfviz.io.simulate import film_club


@pytest.fixture(scope="session")
def club():
    return film_club()
