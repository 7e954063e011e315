"""Translates Hive's queries with sqlglot, given the schema. Reads the request as JSON, and prints the answer."""

import json
import sys
import time
from typing import Any, Optional

import sqlglot
from sqlglot.optimizer.annotate_types import annotate_types
from sqlglot.optimizer.qualify import qualify

PASSES = 3


def translate(query: str, schema: Any, language: str) -> Optional[str]:
    """None for what sqlglot itself refuses, or says that it does not support."""
    try:
        tree = qualify(sqlglot.parse_one(query, dialect="hive"), schema=schema, dialect="hive")
        typed = annotate_types(tree, schema=schema, dialect="hive")
        return str(typed.sql(language, unsupported_level=sqlglot.ErrorLevel.RAISE))
    except Exception:
        return None


def main() -> None:
    request = json.load(sys.stdin)
    schema = sqlglot.MappingSchema(request["schema"], dialect="hive")
    best = float("inf")
    for _ in range(PASSES):
        began = time.perf_counter()
        texts = {name: translate(query, schema, request["language"]) for name, query in request["queries"].items()}
        best = min(best, time.perf_counter() - began)
    print(json.dumps({"sql": texts, "microseconds": best * 1e6 / len(texts)}))


if __name__ == "__main__":
    main()
