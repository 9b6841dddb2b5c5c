"""The size of report.html, and how long it takes to write and to become usable in Chromium.

    python benchmarks/speed/report.py [FIRMS]

Of 7,000 simulated firms, about 5,000 have a forecast. It needs psutil, Playwright, and chromium on
PATH.
"""

import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from measuring import print_header, print_row
from playwright.sync_api import sync_playwright

import forewarn as fw

QUIET = "--disable-background-networking --disable-component-update --disable-sync --disable-quic"


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def in_browser(path, firm):
    with sync_playwright() as driver:
        chromium = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=QUIET.split()
        )
        page = chromium.new_page()
        return (
            seconds(
                lambda: (
                    page.goto(f"{path.as_uri()}#watchlist"),
                    page.wait_for_selector("#listed a"),
                )
            ),
            seconds(
                lambda: (
                    page.fill("#search", firm),
                    page.wait_for_selector(f"#listed :text('{firm}')"),
                )
            ),
        )


def main(firms="7000"):
    market = fw.simulate_market(firms=int(firms))
    panel = fw.read(market.statements, market.firms, events=market.events)
    result = fw.run(panel, "logit:inputs=levels", origins=[2018])
    with TemporaryDirectory() as folder:
        written, path = seconds(lambda: result.save(folder)), Path(folder, "report.html")
        opened, searched = in_browser(path, result.ranked["firm"][-1])
        size = path.stat().st_size / 1e6
    print_header(
        "Firms", "With a forecast", "MB", "All files written, s", "Usable, s", "A search, s"
    )
    print_row(
        f"{len(result.watchlist):,}", f"{len(result.ranked):,}", size, written, opened, searched
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
