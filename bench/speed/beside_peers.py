"""Times viewshed and its peers on the TPC-DS views."""

import json
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import median_run, require, run
from warehouses import TPCDS_COPIES, tpcds_views

PARSE, RESOLVE, TRANSLATE = "Parse", "Parse and resolve", "Translate to Trino"
TURNS = 21

# The task, the name, the function in peer.py, its environment, and how its work differs from viewshed's.
PEERS = (
    (PARSE, "polyglot-sql", "polyglot_parse", "peers", "A tree, in Rust."),
    (PARSE, "openlineage-sql", "openlineage_parse", "peers", "More: a tree, then tables and columns with no schema."),
    (PARSE, "sqlglot, compiled", "sqlglot_parse", "compiled", "A tree."),
    (PARSE, "sqlglot", "sqlglot_parse", "peers", "A tree."),
    (RESOLVE, "sqlglot, compiled", "sqlglot_qualify", "compiled", "Less: `qualify`, with no types or lineage."),
    (RESOLVE, "sqlglot", "sqlglot_qualify", "peers", "Less: `qualify`, with no types or lineage."),
    (RESOLVE, "Spark's analyzer, warm", "spark_analyze", "peers", "Names, types and checks, with no lineage."),
    (RESOLVE, "sqllineage", "sqllineage_tables", "peers", "Less: lineage with no schema or types."),
    (TRANSLATE, "polyglot-sql", "polyglot_translate", "peers", "Less: it prints the tree, and resolves nothing."),
    (TRANSLATE, "sqlglot, compiled", "sqlglot_translate", "compiled", "`qualify`, `annotate_types` and printing."),
)


@dataclass(frozen=True)
class Timing:
    task: str
    tool: str
    microseconds: float
    right: int
    of: int
    work: str


def time_parser(build: Path, corpus: Path) -> Timing:
    printed = subprocess.check_output([build / "bench/parse_bench", corpus / "views.sql"], text=True)
    found = re.search(r"(\d+) views.*median pass +([\d.]+)", printed, re.DOTALL)
    assert found is not None
    return Timing(PARSE, "viewshed", float(found[2]), int(found[1]), int(found[1]), "A tree with spans.")


def is_right(answer: dict[str, object], expected: dict[str, object]) -> bool:
    columns = answer["columns"]
    assert isinstance(columns, list)
    return (
        answer["reads"] == expected["reads"]
        and [{"name": column["name"], "type": column["type"]} for column in columns] == expected["columns"]
        and {column["name"]: column["sources"] for column in columns} == expected["lineage"]
    )


def time_lineage(build: Path, corpus: Path, folder: Path) -> tuple[Timing, float]:
    """Also returns how many times faster two threads are than one."""
    views = tpcds_views(corpus, TPCDS_COPIES)
    script = folder / "tpcds.sql"
    script.write_text("USE tpcds;\n" + "".join(f"{sql};\n" for _, sql, _ in views))
    command = [build / "viewshed", "lineage", corpus / "schema.sql", script, "--dialect", "spark", "--all"]
    # They take turns, since the machine's own speed drifts.
    turns = [
        [run([*command, "--format", "jsonl", "--threads", n], folder / f"{n}.jsonl").seconds for n in (1, 2)]
        for _ in range(TURNS)
    ]
    one, two = map(median, zip(*turns, strict=True))
    output = (folder / "1.jsonl").read_text()
    require(output == (folder / "2.jsonl").read_text(), "two threads gave other bytes than one")
    answers = {answer["id"]: answer for answer in map(json.loads, output.splitlines())}
    expected = expected_answers(corpus)
    right = sum(is_right(answers[name], expected[original]) for name, _, original in views)
    require(right == len(views), f"only {right} TPC-DS views have the right lineage")
    work = "The whole process: load, parse, resolve, type, trace and print."
    return Timing(RESOLVE, "viewshed", one * 1e6 / len(views), right, len(views), work), one / two


def time_translation(build: Path, corpus: Path, folder: Path) -> Timing:
    """Of the views that `time_lineage` wrote."""
    command = [build / "viewshed", "expand", corpus / "schema.sql", folder / "tpcds.sql", "--dialect", "spark", "--all"]
    output = folder / "trino.jsonl"
    seconds = median_run([*command, "--to", "trino", "--format", "jsonl", "--threads", 1], output, 5).seconds
    answers = [json.loads(line) for line in output.read_text().splitlines()]
    right = sum("sql" in answer for answer in answers)
    work = "The whole process. It also parses and resolves each result, to check it."
    return Timing(TRANSLATE, "viewshed", seconds * 1e6 / len(answers), right, len(answers), work)


def expected_answers(corpus: Path) -> dict[str, dict[str, object]]:
    return {answer["id"]: answer for answer in map(json.loads, (corpus / "expected.jsonl").read_text().splitlines())}


def time_peers(corpus: Path, folder: Path, environments: Path) -> list[Timing]:
    expected = expected_answers(corpus)
    views = [
        {"sql": sql, "tables": re.findall(r"tpcds\.(\w+)", str(expected[original]["reads"]))}
        for _, sql, original in tpcds_views(corpus, 1)
    ]
    ddl = [statement for statement in (corpus / "schema.sql").read_text().split(";") if statement.strip()]
    given = folder / "peers.json"
    given.write_text(json.dumps({"ddl": ddl, "views": views}))
    timings = []
    for task, tool, function, environment, work in PEERS:
        command = [environments / environment / "bin/python", Path(__file__).resolve().with_name("peer.py")]
        done = subprocess.run([*map(str, command), function, given], cwd=folder, capture_output=True, text=True)
        require(done.returncode == 0, f"{tool} failed:\n{done.stderr}")
        result = json.loads(done.stdout.splitlines()[-1])
        timings.append(Timing(task, tool, result["microseconds"], result["right"], len(views), work))
    return timings
