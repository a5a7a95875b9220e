import json
import subprocess
import sys

import pytest

from cfviz.cli import main
from cfviz.paths import APP_ROOT, BUNDLED_DATA

HARSH = str(BUNDLED_DATA / "harsh-rater.csv")


def json_of(capsys, *arguments):
    assert main([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_predict_gives_the_textbook_answer(capsys):
    answer = json_of(capsys, "predict", HARSH, "User3", "Item6", "--model", "user-knn:k=2,beta=0")
    assert (answer["prediction"], answer["fallback"]) == (1, None)
    assert answer["unclipped"] == pytest.approx(0.8584, abs=1e-3)
    assert [neighbor["id"] for neighbor in answer["neighbors"]] == ["User2", "User1"]


def test_predict_prints_the_terms(capsys):
    main(["predict", HARSH, "User3", "Item6", "--model", "user-knn:k=2,beta=0"])
    printed = capsys.readouterr().out
    assert "1.0000 (clipped from 0.8584)" in printed
    assert "User2 (similarity 0.9385)" in printed


def test_a_ranking_model_gives_a_score_that_its_resolved_spec_repeats(capsys):
    first = json_of(capsys, "predict", HARSH, "User3", "Item1", "--model", "als")
    again = json_of(capsys, "predict", HARSH, "User3", "Item1", "--model", first["resolved"])
    assert first["prediction"] is None
    assert "auto" not in first["resolved"]
    assert first["score"] == again["score"]


def test_recommend_lists_only_unrated_items(capsys):
    answer = json_of(capsys, "recommend", HARSH, "User3", "--model", "svd", "-n", "10")
    assert {item["id"] for item in answer["items"]} == {"Item1", "Item6"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["predict", HARSH, "user3", "Item1"], 'nearest are "User3"'),
        (["predict", HARSH, "User3", "Item1", "--model", "svd:k=1"], 'no setting "k"'),
        (["predict", HARSH, "User3", "Item1", "--seed", "-1"], "seed"),
        (["recommend", HARSH, "User3", "-n", "0"], "length"),
        (["--port", "99999"], "0 to 65535"),
        (["recommend", "absent.csv", "User3"], "absent.csv"),
    ],
)
def test_a_refusal_is_one_message_and_a_failing_status(capsys, arguments, message):
    assert main(arguments) == 1
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err


def test_inspect_loads_no_heavy_library():
    script = (
        f"import sys, cfviz.cli; cfviz.cli.main(['inspect', {HARSH!r}]);"
        "assert not {'numba', 'scipy', 'streamlit'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_the_manuals_examples_print_what_it_shows(capsys, monkeypatch):
    monkeypatch.chdir(APP_ROOT)
    manual = (APP_ROOT / "docs" / "command.md").read_text(encoding="utf-8")
    examples = manual.split("```console\n")[1].split("```")[0].split("$ cfviz ")[1:]
    assert len(examples) == 2
    for example in examples:
        command, _, shown = example.partition("\n")
        assert main(command.split()) == 0
        assert capsys.readouterr().out == shown
