"""Runs every command on each estate at two sizes, and tells how its cost grows."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from estates import ESTATES, Estate, Writer
from measure import Run, require, run

SMALL, LARGE, FOR_DIFF = 1_000, 10_000, 40_000
RUNS = 3
# Findings give 1, and a gap in an estate's sources gives 3.
ANSWERED = (0, 1, 3)


def commands(estate: Estate, folder: Path, tables: int) -> dict[str, list[object]]:
    """Writes the estate, and returns the arguments of each command."""
    sources, log, change = (folder / f"{estate.name}{tables}{end}" for end in ("", ".jsonl", ".sql"))
    out = Writer(sources, tables)
    estate.write(out)
    queries = (
        {"user": f"u{n % out.groups}{estate.domain}", "sql": f"SELECT c0, c1 FROM {estate.catalog}{out.table(n)}"}
        for n in range(tables)
    )
    log.write_text("".join(f"{json.dumps(query)}\n" for query in queries))
    first = f"{estate.catalog}d0.t0"
    change.write_text(f"CREATE VIEW {estate.catalog}d0.added AS SELECT * FROM {first};\n")
    given: list[object] = [sources, "--dialect", estate.dialect]
    return {
        "audit": ["audit", *given],
        "audit --format html": ["audit", *given, "--format", "html"],
        "diff": ["diff", "--dialect", estate.dialect, "--old", sources, "--new", sources, change],
        "fix": ["fix", *given, "-o", folder / "fix.sql"],
        "who --table": ["who", *given, "--table", first],
        "who --user": ["who", *given, "--user", f"u1{estate.domain}"],
        "check": ["check", *given, "--model", estate.model, "--queries", log],
        "analyze": ["analyze", *given, "--model", estate.model, "--queries", log],
        "lineage --all": ["lineage", *given, "--all", "--format", "jsonl"],
        "expand --view": ["expand", *given, "--view", f"{estate.catalog}{estate.top_view}", "--style", "cte"],
        "lint": ["lint", *given, "--target", estate.target],
        "plan": ["plan", *given, "--target", estate.target, "-o", folder / "plan"],
        "snapshot": ["snapshot", *given, "-o", folder / "snapshot.jsonl"],
    }


def cheapest(build: Path, arguments: list[object], folder: Path) -> Run:
    runs = []
    for _ in range(RUNS):
        shutil.rmtree(folder / "plan", ignore_errors=True)
        runs.append(run([build / "viewshed", *arguments], folder / "output"))
        require(runs[-1].code in ANSWERED, f"{arguments}: exit code {runs[-1].code}\n{runs[-1].errors[:500]}")
    return min(runs, key=lambda each: each.cpu_seconds)


def growth(build: Path, folder: Path, _: Path) -> Iterator[str]:
    small, large = ([commands(estate, folder, tables) for estate in ESTATES] for tables in (SMALL, LARGE))
    yield f"| Command | {' | '.join(estate.name for estate in ESTATES)} |\n|---|{'--:|' * len(ESTATES)}"
    most_memory = 0.0
    for name in small[0]:
        cells = []
        for few, many in zip(small, large, strict=True):
            before, after = cheapest(build, few[name], folder), cheapest(build, many[name], folder)
            cells.append(f"{after.cpu_seconds:.1f} s, {after.cpu_seconds / before.cpu_seconds:.0f}x")
            most_memory = max(most_memory, after.megabytes / before.megabytes)
        yield f"| `{name}` | {' | '.join(cells)} |"
    yield f"\nMemory grows at most {most_memory:.1f} times."
    largest = commands(ESTATES[0], folder, FOR_DIFF)
    audit, diff = (cheapest(build, largest[name], folder).cpu_seconds for name in ("audit", "diff"))
    yield f"With {FOR_DIFF:,} tables in layers, `diff` takes {diff:.0f} s, which is {diff / audit:.1f} audits."
