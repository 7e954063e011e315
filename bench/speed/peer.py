"""Times one peer on the views of a JSON file, inside the environment that holds that peer.

Prints the µs for each view, and for how many views the peer's answer names the expected tables.
"""

import json
import os
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Peer:
    work: Callable[[str], Any]
    # The bare names of the relations in an answer, which may include those of CTEs. Not timed.
    tables: Callable[[Any], set[str]]
    passes: int = 5


def sqlglot_tables(tree: Any) -> set[str]:
    from sqlglot import exp

    return {table.name for table in tree.find_all(exp.Table)}


def sqlglot_parse(_: list[str]) -> Peer:
    import sqlglot

    return Peer(lambda sql: sqlglot.parse_one(sql, dialect="spark"), sqlglot_tables)


def sqlglot_schema(ddl: list[str]) -> Any:
    import sqlglot

    definitions = [sqlglot.parse_one(sql, dialect="spark").this for sql in ddl if "CREATE TABLE" in sql]
    tables = {table.this.name: {c.name: c.kind for c in table.expressions} for table in definitions}
    return sqlglot.MappingSchema({"tpcds": tables}, dialect="spark")


def sqlglot_qualify(ddl: list[str]) -> Peer:
    import sqlglot
    from sqlglot.optimizer.qualify import qualify

    schema = sqlglot_schema(ddl)

    def work(sql: str) -> Any:
        return qualify(sqlglot.parse_one(sql, dialect="spark").expression, db="tpcds", schema=schema, dialect="spark")

    return Peer(work, sqlglot_tables, passes=3)


def words_of(sql: str) -> set[str]:
    return set(re.findall(r"\w+", sql))


def sqlglot_translate(ddl: list[str]) -> Peer:
    from sqlglot.optimizer.annotate_types import annotate_types

    schema, qualified = sqlglot_schema(ddl), sqlglot_qualify(ddl).work
    return Peer(lambda sql: annotate_types(qualified(sql), schema=schema, dialect="spark").sql("trino"), words_of, 3)


def polyglot_translate(_: list[str]) -> Peer:
    import polyglot_sql

    return Peer(lambda sql: polyglot_sql.transpile(sql, read="spark", write="trino")[0], words_of)


def polyglot_parse(_: list[str]) -> Peer:
    import polyglot_sql

    def tables(tree: Any) -> set[str]:
        return {
            table.name
            for table in polyglot_sql.parse_one(tree.sql("spark"), dialect="spark").find_all(polyglot_sql.Table)
        }

    return Peer(lambda sql: polyglot_sql.parse_one(sql, dialect="spark"), tables)


def openlineage_parse(_: list[str]) -> Peer:
    import openlineage_sql

    return Peer(lambda sql: openlineage_sql.parse([sql], dialect="hive"), lambda meta: {t.name for t in meta.in_tables})


def sqllineage_tables(_: list[str]) -> Peer:
    from sqllineage.runner import LineageRunner

    return Peer(
        lambda sql: LineageRunner(sql, dialect="sparksql").source_tables,
        lambda tables: {table.raw_name for table in tables},
        passes=1,
    )


def spark_analyze(ddl: list[str]) -> Peer:
    from pyspark.sql import SparkSession

    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {"spark.ui.enabled": "false", "spark.driver.host": "127.0.0.1", "spark.sql.warehouse.dir": "warehouse"}
    spark = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    for statement in [*ddl, "USE tpcds"]:
        spark.sql(statement)
    session = spark._jsparkSession

    def tables(frame: Any) -> set[str]:
        plan = frame.queryExecution().analyzed().toString()
        return {part.split("[")[0] for part in plan.split("Relation spark_catalog.tpcds.")[1:]}

    # `sql` parses and analyses a query, and runs nothing.
    return Peer(lambda sql: session.sql(sql.split(" AS\n", 1)[1]), tables, passes=8)


PEERS = (
    sqlglot_parse,
    sqlglot_qualify,
    polyglot_parse,
    openlineage_parse,
    sqllineage_tables,
    spark_analyze,
    sqlglot_translate,
    polyglot_translate,
)


def main() -> None:
    name, file = sys.argv[1:]
    given = json.loads(Path(file).read_text())
    peer = next(make for make in PEERS if make.__name__ == name)(given["ddl"])
    right, best = 0, float("inf")
    for number in range(peer.passes):
        seconds = 0.0
        for view in given["views"]:
            start = time.perf_counter()
            try:
                answer = peer.work(view["sql"])
            except Exception:
                answer = None
            seconds += time.perf_counter() - start
            if number == 0 and answer is not None:
                right += set(view["tables"]) <= {table.lower() for table in peer.tables(answer)}
        best = min(best, seconds)
    print(json.dumps({"microseconds": best * 1e6 / len(given["views"]), "right": right}))


if __name__ == "__main__":
    main()
