import io
import runpy
import shlex
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import cfviz
from cfviz import CfvizError, Scale
from cfviz.cli import main
from cfviz.evaluation import saved
from cfviz.evaluation.verdict import verdicts
from cfviz.io import edits
from cfviz.report import reproduce, tables, twins
from cfviz.report.page import html_report
from tests.evaluation.helpers import numbers

NO_TWIN = {"random", "popular", "trending", "mean", "bayes"}


def edited_club():
    ratings = edits.sample_users(cfviz.load_example("film-club"), 80, 0)
    ratings = edits.add(
        edits.add_user(ratings, "=Zoë, 007", {ratings.item_labels[3]: 2}), "item", "x"
    )
    return replace(ratings, values=ratings.values * 4 - 12, scale=Scale(-10, 10))


@pytest.mark.parametrize(
    ("make", "models", "protocol"),
    [
        (
            edited_club,
            ["svd:factors=5", "svdpp:epochs=2", "nmf", "als", "bpr", "bayes", "random"],
            {"folds": 2, "seed": 3, "cutoff": 5, "threshold": -1},
        ),
        (lambda: cfviz.load_example("clicks"), ["als", "bpr:epochs=5"], {"folds": 2, "tune": 3}),
        (lambda: cfviz.load_example("harsh-rater"), ["als"], {"split": "holdout"}),
    ],
)
def test_the_downloaded_code_gives_the_same_numbers(
    make, models, protocol, tmp_path, monkeypatch, capsys
):
    ratings = make()
    comparison = cfviz.compare(ratings, models, **protocol)
    zipfile.ZipFile(io.BytesIO(reproduce.bundle(comparison, ratings))).extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    expected = numbers(comparison)
    assert_frame_equal(numbers(runpy.run_path("reproduce.py")["comparison"]), expected)

    program, *arguments = shlex.split((tmp_path / "command.txt").read_text())
    assert program == "cfviz" and main([*arguments, "--csv=again.csv"]) == 0
    for file in ("again.csv", "results.csv"):
        table = pd.read_csv(file, index_col="model")[expected.columns]
        assert_frame_equal(table, expected, check_dtype=False)

    capsys.readouterr()
    runpy.run_path("without_cfviz.py")
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert {spec for spec, _, _ in lines} == set(expected.index) - NO_TWIN
    for spec, metric, value in lines:
        assert float(value) == pytest.approx(expected.loc[spec, metric], abs=1e-6)


def test_a_knn_twin_says_what_surprise_lacks(compared):
    assert "Surprise lacks similarity=auto, beta=50" in twins.twin_script(compared)


def test_the_report_holds_what_defends_the_verdict(compared, club):
    report = html_report(compared, "Club").partition("</head>")[2]
    wanted = [club.digest, "5 random folds", "learning_rate=0.0", f"numpy {np.__version__}", "Seed"]
    wanted += [
        f"{compared['svd'].mean('rmse'):.4f}",
        *(said.headline for said in verdicts(compared)),
    ]
    assert [text for text in wanted if text not in report] == []
    assert report.count("Plotly.newPlot") >= 10 and "src=" not in report


def test_names_stay_text_in_the_report(club, odd_models):
    comparison = cfviz.compare(club, ["broken", "als"], split="holdout")
    renamed = replace(comparison["als"], label="</script><img src=x>")
    report = html_report(replace(comparison, results=[*comparison.results, renamed]), "<img src=y>")
    assert "<img" not in report.split("</script>", 1)[1] and "<img src=y>" not in report
    assert "<b>*model*" not in report


def test_csv_has_every_fold_and_the_spread(compared):
    folds = pd.read_csv(io.BytesIO(tables.folds_csv(compared))).groupby("model")["ndcg"]
    summary = pd.read_csv(io.BytesIO(tables.summary_csv(compared)), index_col="model").sort_index()
    np.testing.assert_allclose([folds.mean(), folds.std()], summary[["ndcg", "ndcg_sd"]].T)


def test_a_saved_comparison_reads_back_whole(club, odd_models):
    comparison = cfviz.compare(club, ["als", "broken"], folds=2, tune=2)
    content = saved.to_bytes(comparison)
    back = saved.from_bytes(content)
    assert tables.summary_csv(back) == tables.summary_csv(comparison)
    assert list(map(str, verdicts(back))) == list(map(str, verdicts(comparison)))
    assert back["als"].trials == comparison["als"].trials and back.protocol == comparison.protocol
    np.testing.assert_array_equal(back["als"].lists, comparison["als"].lists)
    for damaged in (b"", b"text", content[:-200]):
        with pytest.raises(CfvizError, match="damaged"):
            saved.from_bytes(damaged)
