from playwright.sync_api import expect

from cfviz.teaching.practice import make_question
from tests.support import settle


def test_a_worked_prediction_is_one_click_from_the_start(visit):
    page = visit()
    expect(page.get_by_role("heading", name="Eve would give Item5 about 4.4")).to_be_visible()
    page.get_by_role("button", name="See it worked out").click()
    expect(page.get_by_text("Eve on Item5 is 4.44")).to_be_attached()


def test_a_comparison_on_ones_own_file_is_three_clicks_from_the_start(visit):
    page = visit()
    page.get_by_role("link", name="Load my data").click()
    with page.expect_file_chooser() as chooser:
        page.get_by_test_id("stFileUploaderDropzone").first.locator("button").click()
    chooser.value.set_files("tests/uploads/long.csv")
    page.wait_for_url("**tab=source*")
    page.get_by_role("link", name="Compare models").click()
    expect(page.get_by_text("Predicting ratings:")).to_be_visible()
    expect(page.get_by_role("combobox", name="Data set")).to_have_value("long.csv")


def test_a_lesson_is_stepped_through_changed_restored_and_finished(visit):
    page = visit("?lesson=harsh-rater")
    words, next_step = (
        page.locator(".st-key-lesson-words"),
        page.locator(".st-key-lesson-next button"),
    )

    def arrive(at):
        expect(page.get_by_role("heading", name=f"The harsh rater · {at} of 5")).to_be_visible()
        settle(page)

    arrive(1)
    next_step.click()
    arrive(2)
    expect(words).to_contain_text("6.49")
    expect(page.get_by_text("2 Means")).to_be_hidden()
    page.get_by_text("Controls").click()
    page.get_by_text("2 Means").click()
    page.get_by_role("button", name="Restore the view").click()
    page.wait_for_url("**step=6*")
    for key, at in (
        ("PageUp", 1),
        ("PageDown", 2),
        ("PageDown", 3),
        ("PageDown", 4),
        ("PageDown", 5),
    ):
        settle(page)
        page.keyboard.press(key)
        arrive(at)
    expect(words).to_contain_text("0.86")
    next_step.click()
    expect(page.get_by_role("heading", name="Lessons")).to_be_visible()
    page.wait_for_url(lambda url: "lesson=" not in url)


def test_the_worked_solution_reaches_the_practice_answer(visit):
    question = make_question(2, "prediction")
    page = visit("practice?kind=prediction&seed=2")
    page.get_by_role("link", name="Open the worked solution").click()
    result = f"{question.user} on {question.target} is {question.written_answer}"
    expect(page.get_by_text(result)).to_be_attached()
