"""The size of a 500-game report, and the time until it can be used, beside bare pytest-html.

The study is that of replay_speed.py: five models, whose every move has a prompt and a reply.
"""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright
from replay_speed import pytest, write_study

TARGET_MEGABYTES, TARGET_SECONDS = 5, 2
ROUNDS = 5
EMPTY_CASES = """
import pytest

@pytest.mark.parametrize("case", range(250))
def test_nothing(case):
    pass
"""


def write_report(root):
    folder = write_study(root)
    pytest(folder, "-nauto", "--gin-offline")
    return folder / "reports"


def write_baseline(root):
    (root / "test_nothing.py").write_text(EMPTY_CASES)
    options = ["test_nothing.py", "--html=bare.html", "--self-contained-html"]
    command = [sys.executable, "-m", "pytest", *options]
    subprocess.run(command, cwd=root, check=True, capture_output=True)
    return root / "bare.html"


def seconds_to_use(browser, url, click, result):
    """From asking for the page, in a new tab, until a click on it has had its effect."""
    page = browser.new_page()
    began = time.monotonic()
    page.goto(url)
    page.locator(click).first.click()
    page.wait_for_selector(result)
    seconds = time.monotonic() - began
    page.close()
    return seconds


def misses_a_target(reports, bare):
    report, viewer = reports / "report.html", reports / "viewer.html"
    games = [json.loads(line) for line in (reports / "games.jsonl").read_text().splitlines()]
    longest = max(games, key=lambda game: (reports / game["moves_file"]).stat().st_size)
    pages = [
        (report, "", ".gin-standings th button", ".gin-standings [aria-sort=ascending]"),
        (bare, "", "[data-column-type=duration]", "[data-column-type=duration]:is(.asc, .desc)"),
        (viewer, f"#game={longest['id']}", "[aria-label='End of the game']", ".result"),
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rounds = [
            [seconds_to_use(browser, path.as_uri() + place, *rest) for path, place, *rest in pages]
            for _ in range(ROUNDS)
        ]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    for (path, *_), seconds in zip(pages, medians, strict=True):
        print(f"{path.name:12} {path.stat().st_size / 1e6:5.2f} MB  usable in {seconds:.2f} s")
    logs = sum(path.stat().st_size for path in (reports / "viewer").iterdir())
    print(f"The {len(games)} games, each loaded when opened: {logs / 1e6:.1f} MB")
    return report.stat().st_size > TARGET_MEGABYTES * 1e6 or medians[0] > TARGET_SECONDS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        sys.exit(misses_a_target(write_report(root), write_baseline(root)))
