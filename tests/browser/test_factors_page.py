from urllib.parse import urlencode

from playwright.sync_api import expect

from cfviz.teaching.lessons import load_lesson


def test_a_click_takes_that_cell_apart(visit):
    page = visit("factors")
    page.locator('[data-panel="R̂"] [data-action="7"]').click()
    page.wait_for_url("**user=Bob&item=Item3*")
    expect(page.get_by_test_id("stMain")).to_contain_text("for Bob and Item3")


def test_training_plays_in_the_browser_and_by_keyboard(visit):
    page = visit("factors?tab=learning")
    epoch, cells = page.locator(".player output"), page.locator('[data-panel="R̂"] text')
    expect(epoch).to_have_text("Epoch 200")
    trained = cells.all_text_contents()
    page.get_by_role("button", name="Play").click()
    expect(epoch).not_to_have_text("Epoch 200")
    for key in "Home", "ArrowRight":  # it may still be at the start, where Home does nothing
        page.get_by_role("slider", name="Epoch").press(key)
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert cells.all_text_contents() != trained
    page.get_by_role("slider", name="Epoch").press("End")
    assert cells.all_text_contents() == trained


def test_every_familys_update_is_typeset(visit):
    page = visit("factors?tab=update")
    words = {
        "SVD++": "gradient",
        "NMF": "ratio",
        "ALS": "Solve",
        "BPR": "sigmoid",
        "Bayesian": "bell",
    }
    for name, word in words.items():
        page.get_by_role("combobox", name="Model").click()
        page.get_by_role("option", name=name, exact=True).click()
        expect(page.get_by_test_id("stMain")).to_contain_text(word)
        expect(page.locator(".katex-display")).to_have_count(2)
        expect(page.locator(".katex-error")).to_have_count(0)


def test_a_film_stops_with_its_lesson_step(visit):
    page = visit(f"factors?{urlencode(load_lesson('factorization').link(4).parameters, True)}")
    page.get_by_role("button", name="Play").click()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_test_id("stMain")).to_contain_text("memorized noise")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    expect(page.locator(".player output")).to_have_text("Epoch 100")
    words, film = (page.locator(one).bounding_box() for one in (".st-key-lesson-words", ".player"))
    assert words["y"] + words["height"] <= film["y"]
