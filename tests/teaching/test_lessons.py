import re

import pytest

from cfviz import compare, load_example
from cfviz.errors import CfvizError
from cfviz.evaluation.stress.attacks import Attack
from cfviz.evaluation.stress.cold_start import ColdStart
from cfviz.evaluation.stress.experiment import stress
from cfviz.evaluation.stress.shilling import Shilling, natural_target
from cfviz.paths import APP_ROOT
from cfviz.teaching.lessons import FOLDER_VARIABLE, all_lessons, load_lesson
from cfviz.teaching.placeholders import fill
from cfviz.teaching.quantities import QUANTITIES
from cfviz.views.base import Link
from tests.support import html_on
from tests.teaching.waiting import finish

LESSONS, PROBLEMS = all_lessons()
STEPS = [(lesson, at) for lesson in LESSONS for at in range(1, len(lesson.steps) + 1)]
MINE = """
title = "Mine"

[[steps]]
page = "similarity"
data = "one-gap"
a = "User1"
b = "User2"
measure = "pearson-corated"
text = "They score {{similarity digits=4}}."

[[steps]]
b = "User3"
text = "And these {{similarity digits=4}}."

[[steps]]
page = "data"
text = "{{ratings}} ratings."
"""


def words(key, at, text=None):
    step = load_lesson(key).steps[at - 1]
    return fill(text or step.text, step.link, load_example(step.data))


def number(key, at, placeholder):
    return float(words(key, at, f"{{{{{placeholder} digits=6}}}}").replace("−", "-"))


def shown(app):
    return "\n".join(element.value for element in app.markdown).replace("\\", "")


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    return lambda text: (tmp_path / "1-mine.toml").write_text(text, encoding="utf-8")


def test_every_bundled_lesson_can_be_read():
    assert not PROBLEMS
    assert len(LESSONS) >= 11


@pytest.mark.parametrize(("lesson", "at"), STEPS, ids=[f"{one.key}-{at}" for one, at in STEPS])
def test_every_step_opens_on_its_view(open_page, lesson, at):
    step = lesson.steps[at - 1]
    app = finish(open_page(step.link.page, **lesson.link(at).parameters))
    assert not [alert.value for alert in (*app.warning, *app.error)]
    assert words(lesson.key, at) in shown(app)
    assert "undefined" not in words(lesson.key, at) or "flat rater" in step.text
    assert "Restore the view" not in [button.label for button in app.button]
    assert not re.search(r"\d\.\d|\d%", step.text), "a figure is typed, not computed"


@pytest.mark.parametrize(
    ("key", "at", "figures"),
    [
        ("rating-matrix", 1, ["Only 15 of the 25"]),
        ("harsh-rater", 2, ["6.49"]),
        ("harsh-rater", 4, ["3.35"]),
        ("harsh-rater", 5, ["0.86", "clipped to 1."]),
        ("item-based", 2, ["0.735", "0.912"]),
        ("item-based", 3, ["**3**"]),
        ("choosing-a-similarity", 2, ["picks Flo"]),
        ("choosing-a-similarity", 3, ["picks Otto"]),
        ("choosing-a-similarity", 5, ["picks Hal"]),
        ("choosing-a-similarity", 7, ["is undefined"]),
    ],
)
def test_the_words_reach_the_textbook_figures(key, at, figures):
    assert all(figure in words(key, at) for figure in figures)


def test_the_intervals_narrow_as_the_lesson_says():
    one, eight = (number("uncertainty", at, "interval_width") for at in (3, 4))
    assert 1 < eight < one - 0.1


def test_what_the_lessons_claim_of_trained_models_holds():
    one, few, many, penalized = (
        number("factorization", at, "held_out_error") for at in (3, 4, 5, 6)
    )
    assert few < one and few < many and penalized < many

    def score(key, at, model, metric):
        return number(key, at, f"score of={model} metric={metric}")

    weighted, plain = (
        score("one-shared-item", 5, m, "rmse") for m in ("user-knn", "user-knn:beta=0")
    )
    assert weighted < plain
    weighted, plain = (
        score("one-shared-item", 5, m, "ndcg") for m in ("user-knn", "user-knn:beta=0")
    )
    assert weighted < plain
    assert (
        0
        < score("svdpp-and-nmf", 2, "svd", "rmse") - score("svdpp-and-nmf", 2, "svdpp", "rmse")
        < 0.05
    )
    als, bpr, popular, svd = (
        score("clicks", 5, m, "ndcg") for m in ("als", "bpr", "popular", "svd")
    )
    assert min(als, bpr) > popular > svd
    popular, svd, knn = (
        score("judging-fairly", 3, m, "ndcg") for m in ("popular", "svd", "user-knn")
    )
    assert abs(svd - popular) < knn - svd
    leaders = {words("judging-fairly", 4, f"{{{{leader metric={m}}}}}") for m in ("rmse", "ndcg")}
    assert len(leaders) == 2


def test_what_the_lessons_claim_of_the_stress_lab_holds():
    club = load_example("film-club")
    attack = Attack(club.item_labels[natural_target(club, "push")])
    curves = stress(Shilling(attack), club).curves("rating")
    moved = {str(spec): curve[-1] - curve[0] for spec, curve in curves.items()}
    assert min(moved.values()) > 0.5
    assert moved["user-knn:beta=0"] - moved["user-knn"] > 0.2
    assert abs(moved["item-knn:beta=0"] - moved["item-knn"]) < 0.1
    for spec, lists in stress(ColdStart(), club, ["user-knn", "als"]).curves("ndcg").items():
        assert lists[3] - lists[0] > lists[-1] - lists[3] or not spec.model.personalized


def test_a_score_is_that_of_the_steps_protocol():
    club = load_example("film-club")
    view = Link.to("compare", model="svd", split="holdout", seed=3)
    expected = compare(club, ["svd"], split="holdout", seed=3)["svd"].mean("mae")
    assert fill("{{score of=svd metric=mae digits=5}}", view, club) == f"{expected:.5f}"


@pytest.mark.parametrize(
    "view",
    [
        {"data": "harsh-rater", "model": "item-knn:k=2", "user": "User3", "item": "Item1"},
        {"data": "harsh-rater", "model": "user-knn:k=2", "off": "User1"},
        {"data": "harsh-rater", "set": '["User1", "Item1", 2]'},
        {"data": "film-club"},
    ],
)
def test_a_prediction_is_the_pages_own(open_page, view):
    said = fill("{{prediction}}", Link.to("walkthrough", **view), load_example(view["data"]))
    page = open_page("walkthrough", **view, step="all")
    sheets = re.sub("<[^>]*>", "", "".join(html_on(page)))
    assert re.search(rf" on [^.]* is {said}\b", sheets)


def test_a_change_counts_on_a_tab_that_has_no_control_for_it():
    pair, ratings = Link.to("similarity", a="User3", b="User1"), load_example("harsh-rater")
    assert fill("{{similarity}}, {{similarity beta=8}}", pair, ratings) == "0.89, 0.45"


def test_a_teacher_adds_a_lesson_with_one_file(write, open_page):
    write(MINE)
    assert [words("mine", at) for at in (1, 2, 3)] == [
        "They score 0.8528.",
        "And these 0.7071.",
        "24 ratings.",
    ]
    assert load_lesson("mine").link(3) == Link.to("data", data="one-gap", lesson="mine", at=3)
    assert "Mine" in open_page("lessons").page_link[-1].value


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('title = "Mine"', "title = Mine", "line 2"),
        ('title = "Mine"', "", "title"),
        ('title = "Mine"', 'title = "Mine"\ndata = "x"', '"data" belongs in a'),
        ("[[steps]]", "[[step]]", "[[steps]]"),
        ('page = "data"', 'page = "../app"', "Step 3: Its page must be one of"),
        ('page = "similarity"', "", "Step 1: Its page"),
        ('text = "{{ratings}} ratings."', "", "Step 3: It needs text"),
        ("{{ratings}}", "{{ratings}", "not closed"),
        ("{{ratings}}", "{{__import__('os')}}", "There is no quantity"),
        ("{{ratings}}", "{{ratings 3}}", "name=value"),
        ("{{ratings}}", "{{ratings a='b}}", "quotation mark"),
        ("digits=4", "digits=many", "digits must be"),
        ('b = "User3"', "b = {c = 1}", "Step 2: b must be"),
        ('b = "User3"', "at = 1", "cannot set at"),
    ],
)
def test_a_broken_file_names_its_fault_and_spares_the_rest(write, old, new, cause):
    write(MINE.replace(old, new))
    lessons, (problem,) = all_lessons()
    assert lessons == LESSONS
    assert "1-mine.toml" in problem and cause in problem


@pytest.mark.parametrize("quantity", QUANTITIES)
def test_a_quantity_that_lacks_or_misreads_a_parameter_is_refused(quantity):
    nonsense = ("model", "user", "item", "a", "b", "axis", "beta", "name", "of", "metric")
    for view in (Link("data"), Link("data", tuple((name, ("?",)) for name in nonsense))):
        try:
            assert fill(f"{{{{{quantity}}}}}", view, load_example("five-friends"))[0].isalnum()
        except CfvizError as refusal:
            assert str(refusal).startswith(f"{{{{{quantity}}}}} cannot be worked out.")


def test_a_teachers_lesson_is_listed_under_its_topic(write, open_page):
    for topic, last in (("", "More lessons"), ('topic = "Neighbors"\n', "Going further")):
        write(topic + MINE)
        headings = [heading.value for heading in open_page("lessons").header]
        assert (headings[0], headings[-1], headings.count("Neighbors")) == ("Neighbors", last, 1)


def test_a_number_that_fails_leaves_the_page_and_the_buttons(write, open_page):
    write(MINE.replace("{{ratings}}", "{{user_mean user=Zed}}"))
    app = open_page("data", **load_lesson("mine").link(3).parameters)
    assert "There is no user" in shown(app) and "One gap" in shown(app)
    assert app.button(key="lesson-next").label == "Finish"


@pytest.mark.parametrize("link", [{"lesson": "../../app", "at": 1}, {"lesson": "clicks", "at": 99}])
def test_a_stale_lesson_link_opens_with_a_message(open_page, link):
    assert "was left out" in open_page("data", **link).warning[0].value


def test_the_manual_names_every_quantity_and_its_lesson_works(write):
    manual = (APP_ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    assert [name for name in QUANTITIES if f"`{name}`" not in manual] == []
    write(re.search(r"```toml(.*?)```", manual, re.DOTALL)[1])
    assert words("mine", 1) == "The neighbors are **User2 and User3**."
    assert words("mine", 2) == "They predict 3.45. The nearest alone would say 3."
