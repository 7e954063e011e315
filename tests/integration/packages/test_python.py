"""The Python package answers as the command does."""

import dataclasses
import json
import os
import pickle
import re
import subprocess
import xml.etree.ElementTree as xml
from concurrent.futures import ThreadPoolExecutor

import pytest
from metastore.warehouse import json_lines

from .elsewhere import ROOT

EXAMPLE = ROOT / "examples/warehouse"
QUERY = "SELECT * FROM mart.headcount"
# A method with its arguments, and the command's words for the same.
CALLS = [
    ("audit", {}, "--format json"),
    ("audit", {"min_severity": "high", "model": "databricks"}, "--format json --min-severity high --model databricks"),
    ("lineage", {"view": "MART.headcount"}, "--view MART.headcount --format jsonl"),
    ("lineage", {"all": True}, "--all --format jsonl"),
    ("expand", {"all": True, "style": "cte"}, "--all --style cte --format jsonl"),
    ("expand", {"all": True, "to": "ansi"}, "--all --to ansi --format jsonl"),
    ("expand", {"all": True, "to": "substrait"}, "--all --to substrait --format jsonl"),
    (
        "check",
        {"query": "TABLE\tmy_view", "user": "hr", "model": "databricks"},
        "--query TABLE\tmy_view --user hr --model databricks --format jsonl",
    ),
    ("who", {"table": "hr.pay", "model": "databricks"}, "--table hr.pay --model databricks --format json"),
    ("who", {"user": "analysts", "model": "databricks"}, "--user analysts --model databricks --format json"),
    ("lint", {"target": "unity-catalog", "include": "mart"}, "--target unity-catalog --include mart --format json"),
]


@pytest.fixture(scope="module")
def warehouse(package):
    return package.load(EXAMPLE, dialect="spark")


@pytest.fixture(scope="module")
def command(viewshed):
    return lambda name, *words: viewshed(name, EXAMPLE, "--dialect", "spark", *words).stdout


def assert_typed(result):
    """Every key of the JSON is a field, with the same value."""
    for key, value in result.to_dict().items():
        field = getattr(result, "class_" if key == "class" else key)
        for item, stated in zip(field, value, strict=True) if isinstance(value, list) else [(field, value)]:
            if dataclasses.is_dataclass(item):
                assert_typed(item)
            else:
                assert item == stated


@pytest.mark.parametrize(("name", "arguments", "words"), CALLS)
def test_methods_answer_as_commands(warehouse, command, name, arguments, words):
    answer = getattr(warehouse, name)(**arguments)
    answers = answer if isinstance(answer, list) else [answer]
    printed = command(name, *words.split(" "))
    assert [each.to_dict() for each in answers] == (json_lines(printed) if "jsonl" in words else [json.loads(printed)])
    for each in answers:
        assert_typed(each)


def test_analyze_gives_a_plan_of_substrait_when_asked(warehouse):
    query = "SELECT count(*) FROM hr.pay"
    assert warehouse.analyze(query).plan is None
    analysis = warehouse.analyze(query, to="substrait")
    assert analysis.sql is None
    assert analysis.plan["relations"]
    assert analysis.plan == warehouse.expand(query=query, to="substrait").plan


def test_a_plan_writes_the_files_of_the_command(package, warehouse, command, tmp_path):
    plan = warehouse.plan("unity-catalog", tmp_path / "python", catalog="prod")
    command("plan", "--target", "unity-catalog", "--catalog", "prod", "-o", tmp_path / "command")
    assert subprocess.run(["diff", "-r", "-x", ".*", tmp_path / "python", tmp_path / "command"]).returncode == 0
    assert plan.objects.to_rows()[0]["class"] == plan.objects[0].class_
    assert_typed(plan)
    warehouse.plan("drill", tmp_path / "python")
    assert list((tmp_path / "python").glob("wave-*")) == []


def test_diff_baseline_and_analysis(package, warehouse):
    change = package.Source(
        "change.sql", text="DROP VIEW my_view; CREATE VIEW v AS FROM json.`s3://example-lake/hr/pay` SELECT *"
    )
    changed = package.load(warehouse, change, dialect="spark")
    diff = warehouse.diff(changed)
    assert "default.v" in {finding.object for finding in diff.new}
    assert "default.my_view" in {finding.object for finding in diff.fixed}
    assert "mart.staff_directory" in {view.object for view in diff.breaks}
    report = changed.audit(baseline=warehouse.audit())
    assert report.hidden.baseline > 0 and not report.complete
    assert warehouse.analyze("SELECT * FROM mart.order_facts", style="cte").sql.startswith("WITH mart__order_facts")
    assert warehouse.parse(queries=["SELECT ${n}"], settings={"n": "1"})[0].ok
    assert warehouse.render("lint", "csv", target="drill", include="mart.*")
    analysis = warehouse.analyze("SELECT * FROM headcount", database="mart")
    assert (analysis.verdict, analysis.findings[0].object) == ("deny", "default.my_view")
    for result in (diff, report, analysis):
        assert_typed(result)


def test_other_formats_snapshots_and_pickles(warehouse, command, tmp_path):
    assert warehouse.render("audit", "csv").replace("\r", "") == command("audit", "--format", "csv")
    assert warehouse.render("lineage", "dot", all=True) == command("lineage", "--all", "--format", "dot")
    assert warehouse.snapshot(tmp_path / "a.jsonl") == (tmp_path / "a.jsonl").read_text() == command("snapshot")
    assert os.listdir(tmp_path) == ["a.jsonl"]
    copy = pickle.loads(pickle.dumps(warehouse))
    assert copy.audit() == warehouse.audit() == pickle.loads(pickle.dumps(warehouse.audit()))


def test_threads_share_a_warehouse(warehouse):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(warehouse.analyze, [QUERY] * 200)) == [warehouse.analyze(QUERY)] * 200


def test_bad_input_is_named_and_costs_nothing_else(package, warehouse):
    for attempt, message in (
        (lambda: package.load("missing.sql"), "missing.sql"),
        (lambda: package.load(dialect="sparq"), "hive, spark"),
        (lambda: warehouse.lineage("mart.headcont"), "mart.headcount"),
        (lambda: warehouse.lineage(), "exactly one"),
        (lambda: warehouse.lineage("my_view", dialekt="hive"), "dialekt"),
        (lambda: package.rules("uri"), "uri-bypasses-table-acl"),
    ):
        with pytest.raises(package.ViewshedError, match=message):
            attempt()
    with pytest.raises(TypeError, match="must be a list"):
        warehouse.lineage(queries=QUERY)
    with pytest.warns(package.IncompleteWarning, match=r"bad\.sql:2:"):
        assert not package.load(package.Source("bad.sql", text="\nCREATE TABLE t (")).audit().complete

    queries = ["SELECT '\0\ud800\u2028' FROM hr.pay", {"id": 7, "sql": "SELEC", "user": "x"}, {"id": 8, "sql": None}]
    answers = [(answer.id, answer.reads, answer.complete) for answer in warehouse.lineage(queries=queries)]
    assert answers == [(None, ["hr.pay"], True), (7, [], False), (8, [], False)]
    assert warehouse.lineage(queries=[]) == []
    assert [answer.ok for answer in package.parse(queries=queries)] == [True, False, False]


def test_a_notebook_shows_users_text_as_text_and_what_was_not_checked(package):
    views = "".join(f"CREATE VIEW v{i} AS SELECT * FROM csv.`s3://b/<script>\u202e{i}`;" for i in range(250))
    with pytest.warns(package.IncompleteWarning):
        report = package.load(package.Source("v.sql", text=views + "CREATE TABLE t (")).audit()
    page = xml.fromstring(f"<div>{report._repr_html_()}</div>")
    text = "".join(page.itertext())
    assert page.find(".//script") is None and "<script>" in text and "\u202e" not in text
    assert len(page.find("table/tbody")) == 200 and "The first 200 of 250" in text and "incomplete" in text
    assert len(report.to_rows()) == 250


def test_the_examples_of_the_manual_run_and_type_check(site, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    script = tmp_path / "manual.py"
    script.write_text("\n".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)))
    options = {"cwd": tmp_path, "env": {**os.environ, "PYTHONPATH": str(site)}, "capture_output": True, "text": True}
    done = subprocess.run(["python", script], **options)
    assert done.returncode == 0 and "uri-bypasses-table-acl default.my_view default.my_table" in done.stdout, (
        done.stderr
    )
    script.write_text(script.read_text() + "report.findings[0].rul\n")
    complaints = subprocess.run(["mypy", "--strict", "--no-error-summary", script], **options).stdout.splitlines()
    assert len(complaints) == 1 and '"Finding" has no attribute "rul"' in complaints[0], complaints
