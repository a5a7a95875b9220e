import re
import sys
from html import unescape
from types import SimpleNamespace

import pytest

import cfviz
from cfviz.io import edits

RATER = cfviz.load_example("harsh-rater")
MARKUP = "<img src=x>"


def words(value):
    markup = re.sub(r"<(style|title)>.*?</\1>", "", value._repr_html_(), flags=re.DOTALL)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def test_dir_shows_the_public_names():
    assert {"compare", "fit", "load", "read_ratings", "Ratings"} <= set(dir(cfviz))
    assert all(getattr(cfviz, name) for name in dir(cfviz))


def test_ratings_show_as_their_matrix():
    assert "5 users × 6 items" in words(RATER)
    assert "7 6 7 4 5 4 6 7 4 3 4" in words(RATER)
    assert "a corner" in words(cfviz.load_example("film-club"))
    assert "0 ratings" in words(edits.blank(2, 2, cfviz.Scale(1, 5)))


def test_an_explanation_shows_the_textbooks_terms():
    model = cfviz.fit("user-knn:k=2,similarity=pearson,beta=0", RATER)
    assert "k=2" in words(model)
    said = "Prediction for User3 and Item1: 3.35. User mean +2.00 User2 +0.61 User1 +0.73"
    assert words(model.explain("User3", "Item1")) == said
    assert "1.00 (clipped from 0.86)" in words(model.explain("User3", "Item6"))


def test_many_terms_are_summed_up():
    answer = cfviz.fit("svd:factors=30", RATER).explain("User3", "Item1")
    shown = [float(one.replace("−", "-")) for one in re.findall(r" ([+−][\d.]+)", words(answer))]
    assert (len(shown), sum(shown)) == (13, pytest.approx(answer.score, abs=0.05))


def test_names_stay_text():
    ratings = edits.rename(RATER, "user", "User1", MARKUP)
    for value in ratings, cfviz.fit("user-knn", ratings).explain(MARKUP, "Item1"):
        assert MARKUP in words(value)
        assert MARKUP not in value._repr_html_()


def test_a_comparison_shows_its_figures_and_its_leaderboard(monkeypatch):
    comparison = cfviz.compare(cfviz.load_example("film-club"), ["svd"], split="holdout")
    assert f"SVD {comparison['svd'].mean('rmse'):.4f}" in words(comparison)
    bundles = []
    ipython = SimpleNamespace(display=lambda bundle, raw: bundles.append(bundle))
    monkeypatch.setitem(sys.modules, "IPython.display", ipython)
    comparison._ipython_display_()
    figures = [one[kind] for one in bundles for kind in one if "plotly" in kind]
    assert comparison["svd"].mean("rmse") in figures[0]["data"][0]["x"]
