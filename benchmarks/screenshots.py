"""Take the pictures in docs/images/."""

from pathlib import Path

from benchmarks.browser import PROJECTOR, chromium, served, settle, upload
from mahaviz.resources import DATASETS

VIEWS = {
    "review": "review?dataset=topgear",
    "monitor": "monitor",
    "threshold": "threshold?dataset=stars",
    "breakdown": "breakdown",
    "learn": "learn/c-steps?stage=2",
    "explore": "",
}


def main() -> None:
    folder = Path(__file__).parents[1] / "docs/images"
    with served() as server, chromium() as browser:
        page = browser.new_page()
        for name, path in VIEWS.items():
            page.set_viewport_size(PROJECTOR if path else {"width": 1440, "height": 900})
            page.goto(server.url + path)
            settle(page)
            page.screenshot(path=folder / f"{name}.png")
        page.set_viewport_size(PROJECTOR)
        upload(page, DATASETS / "topgear.csv")
        page.screenshot(path=folder / "upload.png")


if __name__ == "__main__":
    main()
