"""Gathers facts as the records of a snapshot (docs/snapshot.md), along with what could not be had."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

ORIGIN = "spark"
_REASON_LENGTH = 300

Json = dict[str, Any]


def reason(failure: Exception) -> str:
    """The first line of a failure: Py4J and Spark append a whole Java stack."""
    cause = getattr(failure, "java_exception", None)
    text = str(cause.toString() if cause else failure).strip()
    return text.splitlines()[0][:_REASON_LENGTH] if text else type(failure).__name__


def json_lines(rows: Iterable[Json]) -> str:
    return "".join(json.dumps(row, sort_keys=True) + "\n" for row in rows)


class Records:
    """Threads may add to it. A table must be added before its partitions."""

    def __init__(self) -> None:
        self._facts: list[Json] = []
        self._problems: list[tuple[str, str, str]] = []

    def add(self, record: str, **members: Any) -> None:
        self._facts.append({"record": record, **members})

    def locations(self) -> Iterator[str]:
        """Of the databases, tables and partitions so far."""
        for fact in self._facts:
            if location := fact.get("location"):
                yield (location["uri"] or "") if isinstance(location, dict) else location

    def warn(self, message: str) -> None:
        """Notes evidence that the system has no way to give."""
        self._problems.append(("warning", "incomplete-export", message))

    def lose(self, what: str, why: str) -> None:
        """Notes facts that exist and were not given, which makes every audit incomplete."""
        self._problems.append(("error", "lookup-failed", f"{what} could not be read: {why}"))

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """Turns a failure into a record. Spark, Py4J and Databricks share no base class of errors."""
        try:
            yield
        except Exception as failure:
            self.lose(what, reason(failure))

    def snapshot(self, *, databricks: bool) -> str:
        problems = [
            {"record": level, "code": code, "message": message} for level, code, message in sorted(self._problems)
        ]
        head: list[Json] = [
            {"record": "viewshed-snapshot", "version": 1},
            {"record": "estate", "databricks": databricks},
        ]
        body = [*head, *self._facts, *problems]
        return json_lines([*body, {"record": "end", "records": len(body)}])
