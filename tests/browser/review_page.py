"""What someone does on the Review page."""

from benchmarks.browser import settle


def wait_decided(page, count):
    page.locator("#review-progress", has_text=f"{count} of").wait_for()
    settle(page)


def queued(page, *words):
    items = page.locator("#queue li")
    for text in words:
        items = items.filter(has_text=text)
    return items


def choose(page, *words):
    item = queued(page, *words).first
    item.locator("button").click()
    item.and_(page.locator("[aria-current]")).wait_for()


def download(page, words, folder):
    with page.expect_download() as started:
        page.get_by_role("link", name=words).click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def upload(page, path):
    """By the button, which then has the keyboard's focus."""
    before = page.url
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a table").click()
    chooser.value.set_files(path)
    page.wait_for_url(lambda url: url != before)
    settle(page)
