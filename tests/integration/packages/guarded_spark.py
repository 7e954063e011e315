"""Runs guarded_cases.py in a JVM of its own, in the current folder, and writes what came of each step to answers.json.

usage: guarded_spark.py JAR...
"""

import contextlib
import json
import sys
import uuid
from pathlib import Path

import guarded_cases as cases
import viewshed
from pyspark.sql import DataFrame, SparkSession

ROOT = Path.cwd()
DELTA = "io.delta.sql.DeltaSparkSessionExtension"
SETTINGS = {
    "spark.jars": ",".join(sys.argv[1:]),
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.catalogImplementation": "hive",
    "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": "1",
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
}


@contextlib.contextmanager
def session(**own):
    """Guarded if it is given settings."""
    settings = {**SETTINGS, "spark.sql.extensions": f"{DELTA},viewshed.spark.Extension" if own else DELTA}
    if own:
        settings |= {f"spark.viewshed.{key}": value for key, value in {"sources": "known.jsonl", **own}.items()}
    # The builder keeps the settings of earlier sessions.
    spark = SparkSession.Builder().master("local[1]").config(map=settings).getOrCreate()
    try:
        yield spark
    finally:
        spark.stop()


def run(spark, step):
    """Gives the first column of the step's rows."""

    def with_setting(key, value):
        other = spark.newSession()
        other.conf.set(key, value)
        return other

    def stream(rows, kind):
        checkpoint = ROOT / uuid.uuid4().hex
        return rows.writeStream.format(kind).trigger(availableNow=True).option("checkpointLocation", str(checkpoint))

    text = step.format(root=ROOT)
    if text.startswith(">"):
        result = eval(
            text[1:],
            {"spark": spark, "one": spark.sql("SELECT 7 AS id"), "with_setting": with_setting, "stream": stream},
        )
    else:
        result = spark.sql(text)
    return [row[0] for row in result.collect()] if isinstance(result, DataFrame) else None


def attempt(spark, step):
    try:
        return {"rows": run(spark, step)}
    except Exception as failure:
        return {"error": f"{type(failure).__name__}: {failure}"}


def main():
    with session() as spark:
        for step in cases.KNOWN:
            run(spark, step)
        # Only Hive's own client gives grants.
        assert '"record":"grant"' in viewshed.collect(spark).snapshot("known.jsonl")
        for step in cases.LATER:
            run(spark, step)
    with session(mode="deny") as spark:
        answers = {step: attempt(spark, step) for step in (*cases.REFUSED, *cases.PASSED)}
    with session(sources="known.jsonl") as spark:
        answers |= {step: attempt(spark, step) for step in cases.WARNED}
    for settings, error in cases.WRONG:
        with session(**settings) as spark:
            answers[error] = attempt(spark, "SELECT 1")
    Path("answers.json").write_text(json.dumps(answers, default=str))


if __name__ == "__main__":
    main()
