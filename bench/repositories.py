"""Counts the views in checkouts of other people's repositories, and says how many of them viewshed lists.

The count shares nothing with viewshed: see `view_count.py`. A view is a name in a file, so two files that define one
name count twice. viewshed lists a view if its snapshot has that name at that file. Where another file's definition of
the name is the one that stands, the view is counted apart.
"""

import argparse
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple, Optional

from view_count import WILDCARD, Counted, count_views, plain_name

COLUMNS = (
    "Repository",
    "Views",
    "Listed, no flags",
    "With those listed from another file",
    "Outside dbt macros",
    "Analysed, variables set",
    "Of these, broken",
    "Exit code",
    "Report lines",
)


class Listed(NamedTuple):
    file: Path
    name: str
    status: str


class Row(NamedTuple):
    views: int
    listed: int
    listed_elsewhere: int
    outside_macros: int
    analysed: int
    broken: int


class Viewshed(NamedTuple):
    program: Path
    checkout: Path
    config: Optional[Path] = None

    def run(self, command: str, *options: str) -> "subprocess.CompletedProcess[str]":
        sources = ["--config", str(self.config)] if self.config else [".", "--no-config"]
        words = [str(self.program), command, *sources, *options]
        return subprocess.run(words, cwd=self.checkout, capture_output=True, text=True, errors="replace", check=False)

    def views(self) -> list[Listed]:
        audit = self.run("audit", "--format", "json")
        if not audit.stdout:
            print(f"{self.checkout.name}: {audit.stderr.strip()}", file=sys.stderr)
            return []
        coverage = json.loads(audit.stdout)["coverage"]
        statuses = dict.fromkeys(map(unquoted, coverage.get("broken", [])), "broken")
        statuses.update((unquoted(entry["object"]), "declined") for entry in coverage["declined"])
        views = []
        for line in self.run("snapshot", "-o", "-").stdout.split("\n"):
            record: dict[str, Any] = json.loads(line or "{}")
            if record.get("record") != "view":
                continue
            place = next((record[key] for key in ("at", "query") if "file" in record.get(key, {})), {"file": ""})
            status = statuses.get(unquoted(f"{record['database']}.{record['name']}"), "analysed")
            file = (self.checkout / place["file"]).resolve()
            # A temporary view that was replaced is kept with a number.
            name = plain_name(re.sub(r"#\d+$", "", record["name"]))
            views.append(Listed(file, name, "declined" if "declined" in record else status))
        return views


def unquoted(name: str) -> str:
    return name.replace("`", "").lower()


def may_be_same(one: str, other: str) -> bool:
    """Whether one name becomes the other if its placeholders are filled in."""
    return any(
        re.fullmatch(".*".join(map(re.escape, pattern.split(WILDCARD))), name)
        for pattern, name in ((one, other), (other, one))
    )


def match(counted: list[Counted], listed: list[Listed]) -> dict[Counted, Listed]:
    """Pairs views of one file: those with equal names first, and each listed view at most once."""
    by_file = defaultdict(list)
    for each in sorted(listed, key=lambda view: view.status != "declined"):
        by_file[each.file].append(each)
    pairs = {}
    for fits in (str.__eq__, may_be_same):
        for view in counted:
            found = next((each for each in by_file[view.file] if fits(view.name, each.name)), None)
            if found and view not in pairs:
                by_file[view.file].remove(found)
                pairs[view] = found
    return pairs


def measure(plain: Viewshed, configured: Viewshed, show_misses: bool) -> Row:
    counted = count_views(plain.checkout)
    listed = plain.views()
    named = match(counted, listed)
    names = {view.name for view in listed}
    with_values = match(counted, configured.views()) if configured.config else named
    statuses = {view: with_values[view].status if view in with_values else "not listed" for view in counted}
    outside_macros = [status for view, status in statuses.items() if not view.needs_macros]
    for view in counted if show_misses else []:
        place = f"{view.file.relative_to(plain.checkout.parent)}:{view.line}: {view.name}"
        if view not in named:
            print(f"no flags: {'elsewhere' if view.name in names else 'not listed'}: {place}", file=sys.stderr)
        if statuses[view] != "analysed" and not view.needs_macros:
            print(f"variables set: {statuses[view]}: {place}", file=sys.stderr)
    return Row(
        views=len(counted),
        listed=len(named),
        listed_elsewhere=sum(view not in named and view.name in names for view in counted),
        outside_macros=len(outside_macros),
        analysed=outside_macros.count("analysed") + outside_macros.count("broken"),
        broken=outside_macros.count("broken"),
    )


def share(part: int, whole: int) -> str:
    return f"{part} ({100 * part // whole}%)" if whole else "0"


def print_row(name: str, row: Row, *rest: object) -> None:
    listed, analysed = share(row.listed, row.views), share(row.analysed, row.outside_macros)
    by_name = share(row.listed + row.listed_elsewhere, row.views)
    cells = (name, row.views, listed, by_name, row.outside_macros, analysed, row.broken, *rest)
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the viewshed executable")
    parser.add_argument("folder", type=Path, help="holds a checkout in each subfolder, and config/CHECKOUT.toml")
    parser.add_argument("--only", default="", help="only the checkouts with this in their name")
    parser.add_argument("--misses", action="store_true", help="name each view that falls short, on standard error")
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    print("|", " | ".join(COLUMNS), "|\n|---" + "|--:" * (len(COLUMNS) - 1) + "|")
    rows = []
    for checkout in sorted(folder.iterdir()):
        if not checkout.is_dir() or checkout.name == "config" or arguments.only not in checkout.name:
            continue
        config = folder / "config" / f"{checkout.name}.toml"
        plain = Viewshed(arguments.program.resolve(), checkout)
        rows.append(measure(plain, plain._replace(config=config if config.exists() else None), arguments.misses))
        report = plain.run("audit")
        print_row(checkout.name, rows[-1], report.returncode, (report.stdout + report.stderr).count("\n"))
    if not rows:
        parser.error(f"{folder} holds no such checkout")
    print_row("All", Row(*map(sum, zip(*rows))), "", "")


if __name__ == "__main__":
    main()
