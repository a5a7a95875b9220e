from playwright.sync_api import expect

from tests.support import click_cell

CELLS_IN_EACH_PAINT = """async () => {
  const counts = [];
  while (counts.length < 20) {
    await new Promise(requestAnimationFrame);
    counts.push(document.querySelectorAll(".heatmap-label text").length);
  }
  return counts;
}"""


def test_a_click_takes_that_cell_apart(visit):
    page = visit("factors")
    click_cell(page, "product", 25 + 7)  # in the second matrix, Bob and Item3
    page.wait_for_url("**user=Bob&item=Item3*")
    expect(page.get_by_test_id("stMain")).to_contain_text("for Bob and Item3")


def test_training_plays_and_pauses_in_the_browser(visit):
    page = visit("factors?tab=learning")
    epoch, cells = page.locator(".slider-label").first, page.locator(".heatmap-label text")
    expect(epoch).to_have_text("Epoch 200")
    trained = cells.all_text_contents()
    page.get_by_text("▶ Play").click(force=True)
    expect(epoch).not_to_have_text("Epoch 200")
    seen = page.evaluate(CELLS_IN_EACH_PAINT)
    assert min(seen) == len(trained)  # the matrices never blink
    page.get_by_text("Pause", exact=True).click(force=True)
    page.wait_for_timeout(400)
    paused_at = epoch.text_content()
    page.wait_for_timeout(600)
    assert epoch.text_content() == paused_at
    assert cells.all_text_contents() != trained


def test_every_familys_update_is_typeset(visit):
    page = visit("factors?tab=update")
    for name, word in ("SVD++", "gradient"), ("NMF", "ratio"), ("ALS", "Solve"), ("BPR", "sigmoid"):
        page.get_by_role("radio", name=name, exact=True).click()
        expect(page.get_by_test_id("stMain")).to_contain_text(word)
        expect(page.locator(".katex-display")).to_have_count(2)
        expect(page.locator(".katex-error")).to_have_count(0)
