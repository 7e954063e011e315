"""Runs the engine in Spark's executors, over a log of queries. They need this package too."""

from __future__ import annotations

import pickle
import zlib
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from ._warehouse import Dialect, Warehouse

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

_BYPASS_KEYS = ("rule", "severity", "confidence", "object", "target", "uri", "mount")
_ANSWER = {
    "reads": "array<string>",
    "views": "array<string>",
    "paths": "array<struct<uri:string,location:string>>",
    "bypasses": "array<struct<" + ",".join(f"{key}:string" for key in _BYPASS_KEYS) + ">>",
    "complete": "boolean",
    "verdict": "string",
    "reasons": "array<string>",
}
_BYPASS_RULES = ("uri-bypasses-table-acl", "uri-bypasses-mount", "tables-share-files")
_NOT_ANALYZED = "not-analyzed"


@lru_cache(maxsize=1)
def _unpack(packed: bytes) -> Warehouse:
    """Spark reuses its Python workers, so each loads the snapshot once."""
    warehouse: Warehouse = pickle.loads(zlib.decompress(packed))
    return warehouse


def _answer(warehouse: Warehouse, sql: str | None, database: str | None, dialect: Dialect | None) -> tuple[Any, ...]:
    answer = warehouse.analyze(sql or "", database=database or None, expand=False, dialect=dialect)
    bypasses = [finding for finding in answer.findings if finding.rule in _BYPASS_RULES]
    return (
        answer.reads,
        answer.views,
        [(path.uri, path.location) for path in answer.paths],
        [tuple(getattr(finding, key) for key in _BYPASS_KEYS) for finding in bypasses],
        answer.complete,
        answer.verdict,
        answer.reasons,
    )


def analyze(
    log: DataFrame,
    warehouse: Warehouse,
    *,
    sql: str = "sql",
    database: str | None = None,
    dialect: Dialect | None = None,
) -> DataFrame:
    """Adds the columns `reads`, `views`, `paths`, `bypasses`, `complete`, `verdict` and `reasons` to each row of `log`.

    `sql` names the column of statements, and `database` that of the database which was current for each.
    """
    from pyspark.sql import functions

    if taken := sorted(_ANSWER.keys() & {name.lower() for name in log.columns}):
        raise ValueError(f"the log already has the columns {', '.join(taken)}; rename them")
    shipped: Any = zlib.compress(pickle.dumps(warehouse), 1)
    # Spark Connect and clusters with table ACLs allow no broadcast. The snapshot then goes along with the function.
    with suppress(Exception):
        shipped = log.sparkSession.sparkContext.broadcast(shipped)

    def answer(text: str | None, current: str | None) -> tuple[Any, ...]:
        return _answer(_unpack(getattr(shipped, "value", shipped)), text, current, dialect)

    # As deterministic, it would be run again for each filter on its fields.
    run = functions.udf(answer, ",".join(f"{name} {kind}" for name, kind in _ANSWER.items())).asNondeterministic()
    answers = run(log[sql].cast("string"), log[database].cast("string") if database else functions.lit(None))
    return log.withColumn("_viewshed", answers).select("*", "_viewshed.*").drop("_viewshed")


def routes(analyzed: DataFrame, *, user: str = "user") -> DataFrame:
    """Counts the `queries` of each user on each bypass, most used first, from the result of `analyze`.

    A query that may take a route which cannot be seen is also counted under the rule `not-analyzed`.
    """
    from pyspark.sql import functions

    blank = ", ".join(f"'{key}', CAST(NULL AS STRING)" for key in _BYPASS_KEYS[1:])
    doubt = f"array(named_struct('rule', '{_NOT_ANALYZED}', {blank}))"
    taken = functions.expr(
        f"inline(array_distinct(IF(complete AND verdict != 'unknown', bypasses, concat(bypasses, {doubt}))))"
    )
    keys = [*_BYPASS_KEYS, "user"]
    counts = analyzed.select(taken, analyzed[user].alias("user")).groupBy(*keys).count()
    return counts.withColumnRenamed("count", "queries").orderBy(functions.desc("queries"), *keys)
