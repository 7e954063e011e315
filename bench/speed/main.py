"""Measures viewshed's speed and memory, checks its answers, and rewrites the tables of docs/performance.md."""

import argparse
import json
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

from beside_peers import time_lineage, time_parser, time_peers, time_translation
from growth import growth
from measure import Run, median_run, require
from plot import plot
from shapes import shapes
from warehouses import write_partitions, write_views

ROOT = Path(__file__).resolve().parents[2]
PAGE = ROOT / "docs/performance.md"


def peers(build: Path, folder: Path, shared: Path) -> Iterator[str]:
    corpus = shared / "corpus/tpcds"
    require(corpus.is_dir(), f"there is no {corpus}; VIEWSHED_SHARED names the public test data")
    lineage, speed_up = time_lineage(build, corpus, folder)
    ours = {
        timing.task: timing for timing in (time_parser(build, corpus), lineage, time_translation(build, corpus, folder))
    }
    timings = [*ours.values(), *time_peers(corpus, folder, ROOT / "build/environments")]
    plot(timings, PAGE.with_suffix(".svg"))
    yield "| Task | Tool | µs a view | Times viewshed's | Right | Its work |\n|---|---|--:|--:|--:|---|"
    for each in sorted(timings, key=lambda timing: (timing.task, timing.microseconds)):
        ratio = each.microseconds / ours[each.task].microseconds
        cells = f"{each.microseconds:,.0f} | {ratio:,.1f} | {each.right:,} of {each.of:,}"
        yield f"| {each.task} | {each.tool} | {cells} | {each.work} |"
    yield f"\nTwo threads resolve {speed_up:.2f} times as fast as one, and print the same bytes."


def cost(work: str, run: Run) -> str:
    return f"| {work} | {run.seconds:.3f} | {run.megabytes:,.0f} |"


def scale(build: Path, folder: Path, _: Path) -> Iterator[str]:
    script, output = folder / "warehouse.sql", folder / "audit.json"

    def audit(source: Path, rule: str, count: int, times: int) -> Run:
        done = median_run(
            [build / "viewshed", "audit", source, "--dialect", "spark", "--format", "json"], output, times
        )
        report = json.loads(output.read_text())
        found = sum(finding["rule"] == rule for finding in report["findings"])
        require(found == count, f"{found} findings of {rule}, not {count}")
        require(report["coverage"]["analyzed"] == report["coverage"]["views"], "some views were not analysed")
        return done

    yield "| Audit | Seconds | Peak MB |\n|---|--:|--:|"
    bypass = "uri-bypasses-table-acl"
    in_example = (ROOT / "examples/report.txt").read_text().count(f"[{bypass}]")
    yield cost("The example, from process start", audit(ROOT / "examples/warehouse", bypass, in_example, 51))
    for views, times in ((10_000, 9), (100_000, 5), (1_000_000, 1)):
        planted = write_views(script, views)
        yield cost(f"{views:,} views and {views // 2:,} tables", audit(script, bypass, planted, times))
    for tables, times in ((10_000, 3), (100_000, 1)):
        planted = write_partitions(script, tables)
        done = audit(script, "partition-outside-table", planted, times)
        yield cost(f"{tables:,} tables with {tables * 50:,} partitions", done)


def hard_shapes(build: Path, folder: Path, _: Path) -> Iterator[str]:
    yield "| Shape | Seconds | Peak MB | Outcome |\n|---|--:|--:|---|"
    for shape in shapes():
        done, as_expected = shape.run(build / "viewshed", folder)
        require(as_expected, f"{shape.name}: exit code {done.code}, and no {shape.expected}\n{done.errors[:500]}")
        yield cost(shape.name, done) + (" refused |" if shape.is_refused else " answered |")


PARTS = {"peers": peers, "scale": scale, "growth": growth, "shapes": hard_shapes}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("shared", type=Path, help="the public test data")
    parser.add_argument("part", choices=PARTS)
    arguments = parser.parse_args()
    table = ""
    with tempfile.TemporaryDirectory() as folder:
        for line in PARTS[arguments.part](arguments.build.resolve(), Path(folder), arguments.shared.resolve()):
            print(line, flush=True)
            table += f"{line}\n"
    mark = f"<!-- {arguments.part} -->\n"
    page, places = re.subn(f"{mark}.*?(?=<!-- end -->)", lambda _: mark + table, PAGE.read_text(), flags=re.DOTALL)
    require(places == 1, f"{PAGE} has no place for this table")
    PAGE.write_text(page)


if __name__ == "__main__":
    main()
