import zipfile
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

from cfviz import load_example
from cfviz.teaching.lessons import all_lessons
from cfviz.teaching.practice import make_question
from cfviz.views.base import view_of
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
    expect(page.locator(".stepper").get_by_text("2 Means")).to_be_hidden()
    page.get_by_text("Controls").click()
    page.locator(".stepper").get_by_text("2 Means").click()
    page.get_by_role("button", name="Restore the view").click()
    page.wait_for_url("**step=weights*")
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
    answer = page.get_by_role("textbox", name="Your answer")
    answer.fill("1,5")
    page.get_by_role("button", name="Check").click()
    page.get_by_role("link", name="Open the worked solution").click()
    result = f"{question.user} on {question.target} is {question.written_answer}"
    expect(page.get_by_text(result)).to_be_attached()
    page.get_by_role("button", name="Back to the question").click()
    expect(page.get_by_role("heading", name=question.text)).to_be_visible()
    expect(answer).to_have_value("1,5")
    expect(page.get_by_role("combobox", name="Data set")).to_have_value("Five friends")


def test_the_practice_link_does_not_carry_an_upload(visit):
    page = visit("data")
    page.locator("input[type=file]").first.set_input_files("tests/uploads/long.csv")
    page.wait_for_url("**data=*tab=source*")
    page.get_by_role("link", name="Practice").click()
    expect(page.get_by_role("button", name="I give up")).to_be_visible()
    settle(page)
    assert "data=" not in page.url


def test_homework_is_downloaded_as_one_file(visit):
    page = visit("practice?tab=homework&students=2&kinds=baseline")
    page.get_by_role("button", name="Make the homework").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download it").click()
    assert "moodle.xml" in zipfile.ZipFile(download.value.path()).namelist()


def test_all_the_lessons_play_in_order_and_leave_the_visitors_own_views(visit):
    page = visit("similarity?data=harsh-rater&axis=item&measure=cosine")
    own = page.url
    page.get_by_role("link", name="Lessons").click()
    for number, lesson in enumerate(all_lessons()[0], 1):
        page.get_by_role("link", name=f"{number}. {lesson.title}", exact=True).click()
        for at, step in enumerate(lesson.steps, 1):
            title = f"{lesson.title} · {at} of {len(lesson.steps)}"
            written = view_of(step.link, load_example(step.data)).link.parameters
            # Waiting comes first, as each miss of an expectation takes a snapshot of the page.
            page.wait_for_url(f"**at={at}*")
            settle(page)
            expect(page.get_by_role("heading", name=title)).to_be_visible()
            shown = parse_qs(urlsplit(page.url).query)
            assert shown.pop("data") == [step.data], title
            for name in ("lesson", "at", "controls", "run"):
                shown.pop(name, None), written.pop(name, None)
            assert {name: tuple(texts) for name, texts in shown.items()} == written, title
            page.locator(".st-key-lesson-next button").click()
    expect(page.get_by_role("heading", name="Lessons")).to_be_visible()
    page.get_by_role("link", name="Similarity", exact=True).click()
    page.wait_for_url(own)
