"""Release 0.1 wrote the folder and its links. Never write them again."""

import json
import shutil
from pathlib import Path

import pytest

import cfviz
from cfviz.evaluation import saved
from cfviz.report.page import html_report
from cfviz.storage.store import Store
from tests.evaluation.helpers import same_scores
from tests.evaluation.pages import board, finish, words

SAMPLE = Path(__file__).with_name("format-1")
LINKS = json.loads((SAMPLE / "links.json").read_text())


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(SAMPLE, tmp_path / "store")


def opened(store, name):
    record = store.records.open("comparison", LINKS[name]["run"])
    return saved.from_bytes(store.records.read(record.files["result.npz"]))


@pytest.mark.parametrize("name", ["usual", "tuned"])
def test_its_specs_give_its_numbers_today(folder, name):
    store = Store(folder)
    then, ratings = opened(store, name), store.open(LINKS[name]["data"]).ratings
    specs = [one.evaluated for one in then.results]
    now = cfviz.compare(ratings, specs, **then.protocol.changes | {"tune": 0})
    for old, spec in zip(then.results, specs, strict=True):
        same_scores(old, now[spec])
    assert "--model svd:factors=100," in html_report(then, "Club")


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("usual", "SVD++ (0.1 defaults)"),
        ("tuned", "SVD (0.1 defaults, epochs=30)"),
        ("log", "ALS (0.1 defaults)"),
    ],
)
def test_its_link_opens_its_results_and_not_todays(open_page, folder, monkeypatch, name, shown):
    monkeypatch.setenv("CFVIZ_DATA_DIR", str(folder))
    app = finish(open_page("compare", **LINKS[name]))
    assert shown in board(app) and "from cfviz 0.1.0" in words(app)
    assert not app.warning and not app.info
    assert ("merged any repeats" in words(app)) == (name == "log")
    for one in opened(Store(folder), name).results:
        assert f"{one.mean('ndcg'):.4f}" in board(app)
