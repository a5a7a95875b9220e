from playwright.sync_api import expect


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
    page.get_by_role("slider", name="Epoch").press("Home")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert cells.all_text_contents() != trained
    page.get_by_role("slider", name="Epoch").press("End")
    assert cells.all_text_contents() == trained


def test_every_familys_update_is_typeset(visit):
    page = visit("factors?tab=update")
    for name, word in ("SVD++", "gradient"), ("NMF", "ratio"), ("ALS", "Solve"), ("BPR", "sigmoid"):
        page.get_by_role("radio", name=name, exact=True).click()
        expect(page.get_by_test_id("stMain")).to_contain_text(word)
        expect(page.locator(".katex-display")).to_have_count(2)
        expect(page.locator(".katex-error")).to_have_count(0)
