"""Using the Data page's grid. Row 0 and column 0 hold the names."""


def cell(page, row, column):
    return page.locator(f'.st-key-grid [aria-rowindex="{row + 1}"] > div').nth(column)


def middle(page, row, column):
    box = cell(page, row, column).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def type_at(page, row, column, keys):
    page.mouse.click(*middle(page, row, column))
    page.keyboard.type(keys)


def saved_rows(page):
    """The matrix as the server has it, by way of a download."""
    page.get_by_role("tab", name="Download").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Wide CSV").click()
    lines = download.value.path().read_text().replace('"', "").splitlines()
    return [line.split(",") for line in lines[1:]]
