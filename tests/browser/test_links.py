"""Every page's address, opened in a new browser on a new server, shows what was on screen."""

from contextlib import suppress

from playwright.sync_api import TimeoutError, expect

from tests.support import serving, settle

# The page's words, less the name of a file just sent, and the numbers in its charts.
VIEW = """() => {
  const main = document.querySelector('[data-testid=stMain]');
  const plots = [...main.querySelectorAll('.js-plotly-plot')];
  const numbers = (plot) => (plot.data || []).map((trace) => [trace.x, trace.y, trace.z]);
  const uploader = main.querySelector('[data-testid=stFileUploader]')?.innerText ?? '';
  return JSON.stringify([main.innerText.replace(uploader, ''), plots.map(numbers)]);
}"""


def wait(page):
    settle(page)
    expect(page.get_by_test_id("stProgress")).to_have_count(0)
    page.wait_for_function(
        "[...document.querySelectorAll('[data-testid=stPlotlyChart]')]"
        ".every((chart) => chart.querySelector('.js-plotly-plot')?.data)"
    )
    settle(page)


def press(page, *labels):
    for label in labels:
        page.get_by_test_id("stMain").get_by_text(label, exact=True).locator(
            "visible=true"
        ).first.click()
        wait(page)


def choose(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.get_by_role("option", name=option, exact=True).click()
    wait(page)


def upload(page):
    content = b"user,film,rating\nAna,Up,5\nAna,Heat,3\nBo,Up,4\n"
    file = {"name": "mine.csv", "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").first.set_input_files(file)
    page.wait_for_url("**tab=source*")
    press(page, "Overview")


CHANGES = {
    "": lambda page: page.get_by_role("button", name="Bob on Item2").click(),
    "data": upload,
    "similarity?data=harsh-rater": lambda page: (
        press(page, "Items"),
        choose(page, "Measure", "Cosine"),
    ),
    "walkthrough?data=harsh-rater": lambda page: (
        choose(page, "Item", "Item6"),
        press(page, "5 Weights"),
        page.wait_for_url("**step=weights*"),
    ),
    "factors": lambda page: (choose(page, "Model", "NMF"), press(page, "One update")),
    "recommend?data=clicks": lambda page: choose(page, "User", "Ben"),
    "compare?data=clicks&model=als": lambda page: press(page, "Window by window"),
    "stress?data=one-gap": lambda page: press(page, "Bury", "Fakes"),
    "lessons": lambda page: press(page, "4. The harsh rater", "Next", "Present"),
    "practice": lambda page: (
        choose(page, "Ask for", "The neighbors"),
        press(page, "I give up", "Next question"),
    ),
}


def test_every_pages_link_shows_the_same_view_on_a_new_server(visit, server):
    seen, page = {}, visit()
    expect(page.get_by_text("The models are starting")).to_have_count(0)
    for path, change in CHANGES.items():
        page.goto(f"{server.url}/{path}")
        wait(page)
        before = page.evaluate(VIEW)
        change(page)
        page.wait_for_function(f"before => ({VIEW})() !== before", arg=before)
        wait(page)
        seen[page.url.removeprefix(server.url)] = page.evaluate(VIEW)
    page.close()

    with serving(server.folder) as fresh:
        page = visit(f"{fresh.url}/practice")  # a new browser, and a new session with each address
        for address, view in reversed(seen.items()):
            page.goto(fresh.url + address)
            wait(page)
            with suppress(TimeoutError):  # the assertion then shows the difference
                page.wait_for_function(f"view => ({VIEW})() === view", arg=view, polling=100)
            assert page.evaluate(VIEW) == view, address
