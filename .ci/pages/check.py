"""Opens every kind of HTML report on a phone's and a laptop's screen, and works its controls.

Usage: check.py DPBATCH [FOLDER]. With a FOLDER, a screenshot of each page is saved there.
"""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from browser import Browser
from samples import ANSWERS, Samples

WIDTHS = [390, 1280]
SCREENSHOT_HEIGHT = 12000
PROBES = Path(__file__).with_name("probes.js").read_text(encoding="utf-8")


def open_page(browser: Browser, page: Path) -> None:
    browser.open(page)
    browser.evaluate(PROBES)


def differs(what: str, found: object, expected: object) -> Iterator[str]:
    if found != expected:
        yield f"{what}: found {found}, expected {expected}"


def control_faults(browser: Browser, folder: Path) -> Iterator[str]:
    run = browser.evaluate
    open_page(browser, folder / "check.html")
    run("document.getElementById('more').click()")
    yield from differs("rows after Show more", len(run("column('case')")), 30)
    for is_descending in (True, False):
        answers = list(dict.fromkeys(run("clickHeading('answer'); column('answer')")))
        yield from differs("sorted answers", answers, sorted(ANSWERS, key=float, reverse=is_descending))
    yield from differs("filtered rows", len(run("typeFilter('/17.in'); column('case')")), 1)

    failures = ["wrong-answer"] * 12
    run("document.getElementById('more-failures').click()")
    yield from differs("rows after And more", run("column('verdict')"), failures)
    open_page(browser, folder / "sample.html")
    count = run("typeFilter('no such row'); document.getElementById('count').textContent")
    yield from differs(f"'{count}' tells of the sample", "not on this page" in count, True)

    browser.back()
    run(PROBES)
    run("new Promise((done) => setTimeout(done, 50))")
    yield from differs("Failures only after Back", run("document.getElementById('failed-only').checked"), True)
    yield from differs("rows after Back", run("column('verdict')"), failures)

    open_page(browser, folder / "compare.html")
    yield from differs("the longest old time", run("clickHeading('old'); column('case')")[0][-5:], "39.in")

    open_page(browser, folder / "grade.html")
    run("document.querySelector('#ranking tbody tr:last-child a').click()")
    top = run("document.querySelector('section:target').getBoundingClientRect().top / innerHeight")
    yield from differs("a score scrolls to its tests", 0 <= top < 0.9, True)


def faults(browser: Browser, pages: list[Path], screenshots: Path | None) -> Iterator[str]:
    for width in WIDTHS:
        browser.resize(width)
        for page in pages:
            open_page(browser, page)
            yield from (f"{page.name} at {width} px: {own}" for own in browser.evaluate("layoutFaults()"))
            if screenshots:
                screenshots.mkdir(parents=True, exist_ok=True)
                browser.screenshot(screenshots / f"{page.stem}-{width}.png", SCREENSHOT_HEIGHT)
        yield from (f"at {width} px: {own}" for own in control_faults(browser, pages[0].parent))
    yield from browser.exceptions


def main() -> int:
    screenshots = Path(sys.argv[2]) if len(sys.argv) > 2 else None
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        pages = Samples(Path(sys.argv[1]).resolve(), Path(folder)).make()
        browser = Browser(Path(folder) / "profile")
        try:
            found = list(faults(browser, pages, screenshots))
        finally:
            browser.close()
    print(*found, f"{len(pages)} pages at {len(WIDTHS)} widths: {len(found)} faults", sep="\n")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
