"""Times the HTML report of a warehouse with 10,000 bypasses, in Chromium: the median of five loads."""

import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

FINDINGS = 10_000
LOADS = 5
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]

# Each step ends when its result has been laid out.
STEPS = {
    "search": "list.search.value = 'v9876'; list.search.dispatchEvent(new Event('input', {bubbles: true}))",
    "filter": "list.show([['database', 'd7']])",
    "open a finding": "location.hash = findingHref(findings.at(-1)); followAddress()",
}


def script() -> str:
    lines = ["GRANT USAGE ON CATALOG TO `users`;"]
    for i in range(FINDINGS):
        lines += [
            f"CREATE TABLE d{i % 100}.t{i} (id INT, secret STRING) USING parquet LOCATION 's3://lake/t{i}';",
            f"CREATE VIEW d{i % 100}.v{i} AS SELECT id, secret FROM parquet.`s3a://lake/t{i}`;",
            f"GRANT SELECT ON TABLE d{i % 100}.t{i} TO `owners`;",
            f"GRANT SELECT ON VIEW d{i % 100}.v{i} TO `team{i % 200}`;",
        ]
    return "\n".join(lines)


def time_page(report: Path) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {name: [] for name in ("load", *STEPS)}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for _ in range(LOADS):
            page = browser.new_page(offline=True)
            page.goto(report.as_uri())
            times["load"].append(page.evaluate("document.body.offsetHeight, performance.now()"))
            for name, step in STEPS.items():
                timed = f"const t = performance.now(); {step}; document.body.offsetHeight; return performance.now() - t"
                times[name].append(page.evaluate(f"() => {{ {timed} }}"))
            page.close()
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.html"
        command = [sys.argv[1], "audit", "-", "--dialect=spark", "--fail-on=never", "--format=html", "-o", str(report)]
        start = time.perf_counter()
        subprocess.run(command, input=script(), text=True, check=True)
        print(f"audit and write: {time.perf_counter() - start:.1f} s, {report.stat().st_size / 1e6:.1f} MB")
        for name, milliseconds in time_page(report).items():
            print(f"{name}: {statistics.median(milliseconds):.0f} ms")


if __name__ == "__main__":
    main()
