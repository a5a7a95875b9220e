import pytest
from hypothesis import settings

from tests.support import open_page as _open_page

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture
def open_page():
    return _open_page
