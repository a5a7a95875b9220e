import os

import pytest


@pytest.fixture(scope="session", autouse=True)
def data_folder(tmp_path_factory):
    """No test, and no example in the docs, touches the user's own saved data."""
    os.environ["CFVIZ_DATA_DIR"] = str(tmp_path_factory.mktemp("saved"))
