"""The planner's engine over a live catalog."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ._native import FAILED, FOUND, NOT_FOUND, UNKNOWN, Handle, call
from ._record import from_json
from ._warehouse import Dialect, Language, Style
from .catalog import Catalog, Columns, Function, Table, View
from .results import Analysis

# A status, and what was found.
_Answer = tuple[int, object]


class _Interruption(threading.local):
    """Such as KeyboardInterrupt, which cannot pass through the native library and so waits for it to return."""

    pending: BaseException | None = None


_interruption = _Interruption()


def _wrong(expected: str, given: object) -> TypeError:
    return TypeError(f"expected {expected}, not {type(given).__name__}")


def _pair(item: object, expected: str) -> tuple[object, object]:
    """A text of two letters would unpack as well."""
    if not isinstance(item, (tuple, list)) or len(item) != 2:
        raise _wrong(expected, item)
    return item[0], item[1]


def _columns(columns: Columns) -> list[dict[str, object]]:
    items = columns.items() if isinstance(columns, Mapping) else columns
    return [dict(zip(("name", "type"), _pair(item, "a column as (name, type)"))) for item in items]


def _find(catalog: Catalog, database: str, name: str) -> _Answer:
    found = catalog.find(database, name)
    if found is None:
        return NOT_FOUND, None
    if not isinstance(found, (Table, View)):
        raise _wrong("a Table, a View or None", found)
    common = {"columns": _columns(found.columns), "parameters": dict(found.parameters)}
    if isinstance(found, View):
        if not isinstance(found.text, str):
            raise _wrong("the view's text", found.text)
        return FOUND, {
            **common,
            "view_text": found.text,
            "view_dialect": found.dialect,
            "view_database": found.database,
        }
    return FOUND, {
        **common,
        "location": found.location,
        "partition_columns": _columns(found.partition_columns),
        "partitions": [{"values": each.values, "location": each.location} for each in found.partitions],
        "serde": found.serde,
        "serde_parameters": dict(found.serde_parameters),
        "input_format": found.input_format,
    }


def _find_function(catalog: Catalog, database: str, name: str) -> _Answer:
    found = catalog.find_function(database, name)
    if found is None:
        return NOT_FOUND, None
    if not isinstance(found, Function):
        raise _wrong("a Function or None", found)
    return FOUND, {"implementation": found.implementation, "resources": found.resources, "trusted": found.trusted}


def _tables_near(catalog: Catalog, location: str) -> _Answer:
    names = catalog.tables_near(location)
    if names is None:
        return UNKNOWN, None
    if isinstance(names, (str, bytes)):
        raise _wrong("a list of (database, name)", names)
    pairs = (_pair(name, "a table as (database, name)") for name in names)
    return FOUND, {"tables": [{"database": database, "name": name} for database, name in pairs]}


def _may_read(catalog: Catalog, user: str, database: str, name: str, directly: bool) -> _Answer:
    allowed = catalog.may_read(user, database, name, directly)
    if allowed is None:
        return UNKNOWN, None
    # The text "deny" is true as well.
    if not isinstance(allowed, bool):
        raise _wrong("True, False or None", allowed)
    return FOUND, {"verdict": "allow" if allowed else "deny"}


_QUESTIONS: dict[str, Callable[..., _Answer]] = {
    "find": _find,
    "find_function": _find_function,
    "tables_near": _tables_near,
    "may_read": _may_read,
}


def _describe(failure: BaseException) -> str:
    try:
        return f"{type(failure).__name__}: {failure}".removesuffix(": ")
    except Exception:
        return type(failure).__name__


def _ask(catalog: Catalog, question: str, request: str) -> tuple[int, str]:
    if _interruption.pending is not None:
        return FAILED, "interrupted"
    try:
        status, found = _QUESTIONS[question](catalog, **json.loads(request))
        return status, json.dumps(found)
    except BaseException as failure:
        if not isinstance(failure, Exception):
            _interruption.pending = failure
        return FAILED, f"{question} raised {_describe(failure)}"


class Engine:
    """Analyzes statements over your own `Catalog`, or a live metastore's `thrift://` address. Threads may share it.

    `database` and `dialect` are those of a query that names none. `settings` are as from a site file, such as
    `fs.defaultFS`. `mounts` is the whole Databricks mount table, if there is one: each mount point with its source.
    """

    def __init__(
        self,
        catalog: Catalog | str,
        *,
        database: str = "default",
        dialect: Dialect | None = None,
        settings: Mapping[str, str] | None = None,
        mounts: Mapping[str, str] | None = None,
    ) -> None:
        request: dict[str, Any] = {"database": database, "dialect": dialect, "settings": dict(settings or {})}
        request["mounts"] = None if mounts is None else dict(mounts)
        if isinstance(catalog, str):
            self._handle = Handle.open({**request, "metastore": catalog}, None)
        elif isinstance(catalog, Catalog):
            self._handle = Handle.open({**request, "answers": list(_QUESTIONS)}, partial(_ask, catalog))
        else:
            raise _wrong("a Catalog or a thrift:// address", catalog)

    def analyze(
        self,
        query: str,
        *,
        database: str | None = None,
        user: str | None = None,
        expand: bool = True,
        style: Style = "subquery",
        to: Language | None = None,
        dialect: Dialect | None = None,
    ) -> Analysis:
        """As `Warehouse.analyze`. A user is checked by `Catalog.may_read`."""
        question = {"query": query, "database": database, "user": user}
        options = {"expand": expand, "style": style, "to": to, "dialect": dialect}
        try:
            reply = call(self._handle, "analyze", **question, **options)
        finally:
            pending, _interruption.pending = _interruption.pending, None
        if pending is not None:
            raise pending
        return from_json(Analysis, json.loads(reply))

    def invalidate(self, name: str) -> int:
        """Call it once `db.name` has been created, changed or dropped; a bare name is a whole database.

        No call that starts later sees the old object. Returns how many resolved views were forgotten.
        """
        return int(json.loads(call(self._handle, "invalidate", name=name))["views"])

    def invalidate_all(self) -> int:
        return int(json.loads(call(self._handle, "invalidate", all=True))["views"])
