"""The log job, in real executors, answers as the command does."""

import json

import pytest
from metastore.warehouse import json_lines

from .elsewhere import ROOT
from .test_collect import OnlySql

EXAMPLE = ROOT / "examples/warehouse"
DIRECT = "SELECT * FROM parquet.`s3://example-lake/sales/payments`"
OTHERS = [DIRECT, "SELECT * FROM hr.pay", "INSERT INTO hr.departments SELECT 1, name FROM mart.top_earners"]
UNREADABLE = ["SELEC 1", "SELECT * FROM nowhere", ""]


@pytest.fixture
def spark_settings(site):
    return {"spark.executorEnv.PYTHONPATH": str(site)}


def test_the_log_job_answers_as_the_command_does(package, spark, viewshed, tmp_path):
    def command(*arguments, **options):
        return viewshed(*arguments, EXAMPLE, "--dialect", "spark", **options).stdout

    views = [view["id"] for view in json_lines(command("lineage", "--all", "--format", "jsonl"))]
    texts = [*(f"SELECT * FROM {view}" for view in views), *OTHERS, *UNREADABLE]
    rows = [
        {"id": index, "user": f"u{index % 7}", "sql": texts[index % len(texts)]} for index in range(20 * len(texts))
    ]
    log = tmp_path / "log.jsonl"
    log.write_text("\n".join(map(json.dumps, rows)))
    expected = json_lines(command("lineage", "--queries", log))

    # The command finds a query's own bypass once the query is a view.
    report = json.loads(command("audit", "--format", "json", "-", input=f"CREATE VIEW direct AS {DIRECT}"))
    findings = [finding for finding in report["findings"] if finding["rule"].startswith("uri-bypasses")]

    analyzed = package.spark.analyze(spark.read.json(str(log)).repartition(4), package.load(EXAMPLE, dialect="spark"))
    answers = [row.asDict(recursive=True) for row in analyzed.orderBy("id").collect()]
    for answer, lineage in zip(answers, expected, strict=True):
        for key in ("id", "reads", "views", "paths", "complete"):
            assert answer[key] == lineage[key], answer
        reached = ["default.direct"] if answer["sql"] == DIRECT else lineage["views"]
        causes = {(f["rule"], f.get("target"), f["uri"]) for f in findings if f["object"] in reached}
        assert {(f["rule"], f["target"], f["uri"]) for f in answer["bypasses"]} == causes, answer
        assert answer["verdict"] == ("deny" if causes else "allow" if lineage["complete"] else "unknown"), answer
    print(f"{len(answers)} logged queries are answered as by the command")

    used = {(row.rule, row.target, row.user): row.queries for row in package.spark.routes(analyzed).collect()}
    for user in ("u0", "u1"):
        own = [answer for answer in answers if answer["user"] == user]
        assert used.get(("not-analyzed", None, user), 0) == sum(answer["sql"] in UNREADABLE for answer in own)
        assert used["uri-bypasses-table-acl", "default.my_table", user] == sum(
            "default.my_view" in a["views"] for a in own
        )


def test_an_in_memory_catalog_and_a_log_with_databases_and_nulls(package, spark, tmp_path):
    location = f"file:{tmp_path}/pay"
    spark.range(1).write.parquet(location)
    for statement in (
        "CREATE DATABASE hr",
        f"CREATE TABLE hr.pay (id BIGINT) USING parquet LOCATION '{location}'",
        "USE hr",
        f"CREATE VIEW default.raw AS SELECT id AS `a, b` FROM parquet.`{location}` UNION SELECT id FROM pay",
        "CREATE TEMPORARY VIEW scratch AS SELECT 1",
    ):
        spark.sql(statement)
    warehouse = package.collect(spark)
    assert [(view.id, view.reads, view.complete) for view in warehouse.lineage(all=True)] == [
        ("default.raw", ["hr.pay"], True)
    ]
    findings = spark.createDataFrame(warehouse.audit().to_rows())
    assert [row.target for row in findings.collect()] == ["hr.pay"]

    log = spark.sql("VALUES ('FROM pay SELECT id', 'hr'), ('SELECT * FROM raw', NULL), (NULL, 'hr') AS t(text, db)")
    analyzed = package.spark.analyze(log, warehouse, sql="text", database="db")
    answers = [(row.reads, row.verdict) for row in analyzed.collect()]
    assert answers == [(["hr.pay"], "allow"), (["hr.pay"], "deny"), ([], "unknown")]
    with pytest.raises(ValueError, match="already has the columns"):
        package.spark.analyze(analyzed, warehouse, sql="text")


@pytest.mark.parametrize("spark", ["hive"], indirect=True)
def test_a_path_with_no_scheme_is_on_the_sessions_file_system_and_commands_are_judged(package, spark, tmp_path):
    pay = tmp_path / "pay"
    spark.sql(f"CREATE TABLE pay (id INT) USING parquet LOCATION '{pay}'")
    try:
        spark.sql("INSERT INTO pay VALUES (1)")
        spark.sql(f"CREATE VIEW leak AS SELECT * FROM parquet.`{pay}`")
        warehouse, by_statements = package.collect(spark), package.collect(OnlySql(spark))
    finally:
        # The metastore lasts as long as the JVM.
        spark.sql("DROP VIEW IF EXISTS leak")
        spark.sql("DROP TABLE pay")
    assert [each.analyze("SELECT * FROM leak").verdict for each in (warehouse, by_statements)] == ["deny", "deny"]

    create = "CREATE TABLE mine USING parquet LOCATION"
    harmless = ["SHOW TABLES", "USE default", "SET a=b", "DESCRIBE pay", f"{create} 'file:{pay}2'"]
    log = spark.createDataFrame(
        [(text, "eve") for text in (*harmless, f"{create} 'file:{pay}'")], "sql string, user string"
    )
    analyzed = package.spark.analyze(log, warehouse)
    assert [row.verdict for row in analyzed.collect()] == [*(["allow"] * len(harmless)), "deny"]
    routes = [(row.rule, row.object, row.target, row.queries) for row in package.spark.routes(analyzed).collect()]
    assert routes == [("tables-share-files", "default.mine", "default.pay", 1)]
