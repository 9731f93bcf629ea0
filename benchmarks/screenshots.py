"""Take the pictures in docs/images/."""

from pathlib import Path

from benchmarks.browser import PROJECTOR, chromium, served, settle

VIEWS = {
    "explore": "",
    "countries": "?dataset=countries",
    "review": "review?dataset=topgear",
    "monitor": "monitor",
    "threshold": "threshold?alpha=0.01&pin_rule=calibrated&pin=0.025",
    "breakdown": "breakdown",
    "learn": "learn/c-steps?stage=2",
}


def main() -> None:
    folder = Path(__file__).parents[1] / "docs/images"
    with served() as server, chromium() as browser:
        page = browser.new_page(viewport=PROJECTOR)
        for name, path in VIEWS.items():
            page.goto(server.url + path)
            settle(page)
            page.screenshot(path=folder / f"{name}.png")


if __name__ == "__main__":
    main()
