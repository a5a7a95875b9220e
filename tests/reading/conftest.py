import pytest


@pytest.fixture(scope="session")
def triples():
    """Ratings as a set of (user, item, value), which is easy to compare."""

    def of(ratings):
        frame = ratings.to_frame()
        return set(zip(frame["user"], frame["item"], frame["rating"], strict=True))

    return of
