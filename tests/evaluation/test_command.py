import json

import pandas as pd
import pytest

import cfviz
from cfviz.cli import main
from cfviz.io.export import csv_bytes, long_csv, titles_frame
from cfviz.models import default_lineup
from cfviz.paths import BUNDLED_DATA

TINY = str(BUNDLED_DATA / "five-friends.csv")


@pytest.fixture(scope="module")
def file(club, tmp_path_factory):
    path = tmp_path_factory.mktemp("command") / "club.csv"
    path.write_bytes(long_csv(club))
    return str(path)


def answer(capsys, *arguments):
    assert main(["compare", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)


def test_by_default_it_runs_the_usual_lineup(file, club, compared, capsys, tmp_path):
    (titles := tmp_path / "titles.csv").write_bytes(csv_bytes(titles_frame(club)))
    report = answer(capsys, file, f"--titles={titles}")
    assert [one["model"] for one in report["models"]] == list(map(str, default_lineup(club)))
    for one in report["models"]:
        result = compared[one["model"]]
        assert one["error"] is None and one["seconds"] > 0 and len(one["folds"]) == 5
        for metric in ("rmse", "mae", "ndcg", "precision", "recall"):
            assert one[metric] == (result.mean(metric) if metric in result.folds else None)
    assert report["verdict"]["ranking"]["leader"] == compared.ranked("ndcg")[0].spec


def test_models_are_as_given_and_options_take_effect(file, club, capsys):
    given = ["NMF: factors=auto", "nmf", "svd:learning_rate=50"]
    options = ["--split=time", "--test-share=0.3", "--seed=4", "--cutoff=5", "--threshold=3"]
    report = answer(capsys, file, *options, *(f"--model={spec}" for spec in given))
    first, second, failed = report["models"]
    assert [one["model"] for one in report["models"]] == given
    assert [one["model"] for one in report["baselines"]] == ["popular", "bias", "mean"]
    assert "solver=coordinate" in first["resolved"] and "auto" not in first["resolved"]
    protocol = {"split": "time", "test_share": 0.3, "seed": 4, "cutoff": 5, "threshold": 3}
    expected = cfviz.compare(club, ["nmf"], **protocol)["nmf"].mean("ndcg")
    assert first["ndcg"] == second["ndcg"] == expected
    assert "diverged" in failed["error"] and failed["rmse"] is failed["seconds"] is None


def test_the_table_goes_to_standard_output_and_progress_to_standard_error(capsys, tmp_path):
    files = [f"--csv={tmp_path / 'a.csv'}", f"--report={tmp_path / 'a.html'}"]
    assert main(["compare", TINY, "--model=user-knn", "--sweep=k=1,2", "--tune=2", *files]) == 0
    printed = capsys.readouterr()
    assert all(text in printed.out for text in ("nDCG@10", "Tuning chose", "cannot tell"))
    assert "100%" in printed.err and "100%" not in printed.out
    assert pd.read_csv(tmp_path / "a.csv")["model"].tolist()[:2] == ["user-knn:k=1", "user-knn:k=2"]
    assert "five-friends.csv" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("option", "why"),
    [
        ("--model=nope", "no model"),
        ("--model=svd:learning_rate=99", "diverged"),
        ("--folds=1", "folds must be"),
        ("--folds=50", "only 15 ratings"),
        ("--split=last", "no times"),
        ("--threshold=9", "off the scale"),
        ("--workers=0", "at least one worker"),
        ("--sweep=nope=1", "--sweep takes"),
        ("--csv=no/such/folder.csv", "cannot be written"),
    ],
)
def test_a_refusal_is_a_message_and_a_status(option, why, capsys):
    assert main(["compare", TINY, option]) == 1
    printed = capsys.readouterr()
    assert why in printed.err and not printed.out


def test_results_are_never_written_over_the_data(file, club, capsys):
    assert main(["compare", file, "--csv", file]) == 1
    assert "holds the data" in capsys.readouterr().err and len(cfviz.read_ratings(file)) == len(
        club
    )
