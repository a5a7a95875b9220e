"""Every tab of every page works with someone else's model that does no more than it must."""

import time
from pathlib import Path

import numpy as np
import pytest

import cfviz
from cfviz.io.simulate import long_tailed
from cfviz.models import MODELS, FactorModel, Model, Scores
from cfviz.paths import APP_ROOT
from cfviz.storage import model_file
from cfviz.storage.store import Store
from cfviz.views.base import Link, view_of

RATINGS = long_tailed(40, 25, 450)


class ItemMean(Model):
    name, title = "their-mean", "Their mean"

    def _fit(self, on_epoch):
        self.means = np.nan_to_num(self.train.means("item"), nan=self.train.mean)

    def score_pairs(self, users, items):
        return Scores(self.means[items], self.unseen(users, items))

    def score_block(self, users):
        return np.tile(self.means, (len(users), 1))


class PureSVD(FactorModel):
    name, title = "their-factors", "Their factors"

    def _fit(self, on_epoch):
        u, sigma, vt = np.linalg.svd(self.train.sparse(self.train.signal).toarray())
        self.user_factors, self.item_factors = u[:, :3] * sigma[:3], vt[:3].T


THEIRS = ItemMean, PureSVD
each = pytest.mark.parametrize("theirs", THEIRS)


@pytest.fixture(autouse=True)
def registered():
    yield [cfviz.register(model) for model in THEIRS]
    for model in THEIRS:
        del MODELS[model.name]


def views_of_them():
    """Each tab of each page that takes either model, with those that it takes."""
    folders = APP_ROOT / "pages", Path(cfviz.__file__).with_name("views")
    for page in set.intersection(*({file.stem for file in one.glob("*.py")} for one in folders)):
        view = view_of(Link.to(page, model=[model.name for model in THEIRS]), RATINGS)
        if names := view.chosen.get("model"):
            yield from ((page, tab, list(names)) for tab in type(view).tab.options(view))


def shown(app):
    """After pressing Run, where there is one, and waiting for it."""
    for button in [one for one in app.button if one.label == "Run"][:1]:
        button.click().run()
    while app.get("progress"):
        time.sleep(0.05)
        app.run()
    assert not app.exception and not app.error
    kinds = "markdown", "caption", "warning", "code", "html", "bidi_component", "plotly_chart"
    return "".join(str(one.proto) for kind in kinds for one in app.get(kind))


def test_every_tab_shows_them(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("CFVIZ_DATA_DIR", str(tmp_path))
    data = Store(tmp_path).create(RATINGS, "Test", "someone").id
    more = {"compare": {"folds": "2"}, "recommend": {"rate": f"{RATINGS.item_labels[0]}:5"}}
    views = list(views_of_them())
    assert {page for page, *_ in views} == {"compare", "factors", "recommend", "stress"}
    for page, tab, names in views:
        everything = shown(open_page(page, data=data, model=names, tab=tab, **more.get(page, {})))
        assert "was left out" not in everything
        if tab not in ("classical", "ends", "tuning"):  # these name no model
            assert PureSVD.title in everything or PureSVD.name in everything, (page, tab)


@each
def test_its_lists_have_a_reason_or_say_that_it_gives_none(theirs, open_page):
    why = f"{theirs.name}:Item5"
    everything = shown(open_page("recommend", model=theirs.name, why=why))
    assert ("Factor 1" if theirs.explains else "gives no reasons") in everything


@each
def test_it_is_handed_over_like_any_other(theirs):
    model = cfviz.fit(theirs.name, RATINGS)
    loaded = cfviz.load(model_file.to_bytes(model))
    assert loaded.recommend_all().equals(model.recommend_all())
    assert len(loaded.recommend_new(RATINGS.item_labels[:2], 3)) == 3
