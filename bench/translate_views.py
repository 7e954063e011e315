"""Translates Hive's views with viewshed and with sqlglot, runs both in the real engines, and rewrites the table of
docs/performance.md."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any, Optional

from conftest import running_spark
from translation.samples import as_views, corpus_views
from translation.trial import Outcome, Trial
from translation.warehouse import corpus_tables, running_engines

HERE = Path(__file__).resolve().parent
PAGE = HERE.parent / "docs/performance.md"
COPIES = 30
TURNS = 9
HEADING = (
    "| To | Tool | Hive's rows | Declined | Fails to run | Other rows | µs a view |\n|---|---|--:|--:|--:|--:|--:|"
)

# Each view's SQL, or None if it was declined, and the µs for a view.
Translations = tuple[dict[str, Optional[str]], float]


def by_viewshed(trial: Any, queries: dict[str, str], language: str, folder: Path) -> Translations:
    script = folder / "views.hql"
    script.write_text(";\n".join(view for copy in range(COPIES) for view in as_views(queries, f"copy{copy}")))
    command = trial.binary, "expand", "--dialect", "hive", trial.script, script, "--all", "--to", language
    seconds = []
    for _ in range(TURNS):
        began = time.perf_counter()
        subprocess.run([*command, "--threads", "1"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        seconds.append(time.perf_counter() - began)
    answers = trial.expand(language, script, "--all")
    first = {name: answers[f"copy0.{name}"] for name in queries}
    return {name: None if isinstance(sql, Outcome) else sql for name, sql in first.items()}, median(
        seconds
    ) * 1e6 / len(answers)


def by_sqlglot(python: Path, schema: dict[str, Any], queries: dict[str, str], language: str) -> Translations:
    request = json.dumps({"schema": schema, "queries": queries, "language": language})
    answer = json.loads(subprocess.check_output([python, HERE / "sqlglot_translate.py"], input=request, text=True))
    return answer["sql"], answer["microseconds"]


def rows(binary: Path, shared: Path, python: Path, folder: Path) -> Iterator[str]:
    views = corpus_views(shared)
    queries = {name: view[0] for name, view in views.items()}
    tables = list(corpus_tables(shared / "corpus/translate"))
    schema = {table.name: table.columns for table in tables}
    with (
        running_spark(folder, {"spark.sql.session.timeZone": "UTC"}) as session,
        running_engines(folder, session) as engines,
    ):
        trial = Trial(engines, binary, engines.add(*tables))
        # Both are timed before the engines have work to do.
        translations = {}
        for language in ("trino", "spark"):
            translations[language, "viewshed"] = by_viewshed(trial, queries, language, folder)
            translations[language, "sqlglot, compiled"] = by_sqlglot(python, schema, queries, language)
        for (language, tool), (texts, microseconds) in translations.items():
            kinds = Counter(
                trial.compare(sql, language, views[name][1:])[0].kind if sql else "declined"
                for name, sql in texts.items()
            )
            share = f"{kinds['same']} ({kinds['same'] / len(views):.0%})"
            others = " | ".join(str(kinds[kind]) for kind in ("declined", "failed", "wrong"))
            yield f"| {language.title()} | {tool} | {share} | {others} | {microseconds:,.0f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("shared", type=Path, help="the public test data")
    parser.add_argument("python", type=Path, help="one that has sqlglot")
    arguments = parser.parse_args()
    os.environ["TZ"] = "UTC"
    time.tzset()
    with tempfile.TemporaryDirectory() as folder:
        table = "\n".join(
            [HEADING, *rows(arguments.binary.resolve(), arguments.shared.resolve(), arguments.python, Path(folder))]
        )
    print(table)
    mark = "<!-- translation -->\n"
    PAGE.write_text(
        re.sub(f"{mark}.*?(?=<!-- end -->)", lambda _: f"{mark}{table}\n", PAGE.read_text(), flags=re.DOTALL)
    )


if __name__ == "__main__":
    main()
