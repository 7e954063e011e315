"""Loading, and the commands as methods."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, Union, overload

from . import _native
from ._native import Handle, ViewshedError, call
from ._record import R, Rows, from_json, from_lines
from .results import (
    Analysis,
    Decision,
    Diff,
    Error,
    Expansion,
    Level,
    Lineage,
    Parse,
    Plan,
    Readers,
    Remedy,
    Report,
    Rule,
)

Dialect = Literal["hive", "spark", "trino", "drill"]
Model = Literal["databricks", "sql-standard", "storage", "ranger", "lake-formation"]
Language = Literal["spark", "trino", "ansi", "substrait"]
Target = Literal["unity-catalog", "trino", "lake-formation", "direct-read", "drill"]
Style = Literal["subquery", "cte"]
FilePath = Union[str, "os.PathLike[str]"]
# SQL, or a mapping with "sql" and an optional "id".
Queries = Iterable[Union[str, Mapping[str, Any]]]


_QUERY_KEYS = ("id",)
_QUESTION_KEYS = ("id", "user", "role", "database")


class IncompleteWarning(UserWarning):
    """Part of the sources could not be read, so any answer may be short."""


@dataclass(frozen=True)
class Source:
    """A source with its own options. With `text`, `path` is only a name, whose extension shows the kind."""

    path: FilePath
    text: str | None = None
    dialect: Dialect | None = None
    estate: str | None = None
    settings: Mapping[str, str] | None = None


def _source_json(source: FilePath | Source | Warehouse) -> dict[str, object]:
    if isinstance(source, Warehouse):
        source = Source("snapshot.jsonl", text=source.snapshot())
    elif not isinstance(source, Source):
        source = Source(source)
    options = {"dialect": source.dialect, "estate": source.estate, "settings": dict(source.settings or {})}
    return {"path": os.fspath(source.path), "text": source.text, **options}


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _rows(rows: Queries, keys: Iterable[str] = _QUERY_KEYS) -> list[dict[str, object]]:
    """Keeps the keys that the engine knows, since a log has many others."""
    if isinstance(rows, (str, Mapping)):
        raise TypeError("queries must be a list; give one statement as query")
    kept: list[dict[str, object]] = []
    for row in rows:
        fields = row if isinstance(row, Mapping) else {"sql": row}
        # A row with no text gets an answer that says so, as a line of --queries does.
        text = fields.get("sql") or fields.get("query") or ""
        kept.append({"sql": text, **{key: fields[key] for key in keys if key in fields}})
    return kept


def _write_whole(path: FilePath, text: str) -> None:
    target = Path(path)
    with TemporaryDirectory(prefix=".", dir=target.parent) as folder:
        draft = Path(folder, target.name)
        draft.write_bytes(text.encode())
        draft.replace(target)


def load(
    *sources: FilePath | Source | Warehouse,
    dialect: Dialect | None = None,
    database: str = "default",
    settings: Mapping[str, str] | None = None,
    models: Model | Iterable[Model] = (),
    include: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    threads: int = 0,
    encoding: str | None = None,
    skip: Iterable[Mapping[str, str]] = (),
    accept: Iterable[Mapping[str, str]] = (),
    as_of: str | None = None,
    labels: Mapping[str, str | Iterable[str]] | None = None,
    assertions: Iterable[Mapping[str, Any]] = (),
    query_log: Iterable[Mapping[str, Any]] | None = None,
) -> Warehouse:
    """Merges files, folders, `thrift://` addresses and other warehouses.

    The options are the command's flags. `skip`, `accept`, `labels` and `assertions` are as in viewshed.toml.
    Each row of `query_log` has "sql" and "user".
    """
    defaults: dict[str, object] = {
        "dialect": dialect,
        "database": database,
        "models": _listed(models) or None,
        "threads": threads,
        "as_of": as_of,
    }
    defaults["accept"] = [dict(entry) for entry in accept]
    defaults["labels"] = [{"name": name, "patterns": _listed(patterns)} for name, patterns in (labels or {}).items()]
    defaults["assertions"] = [
        {key: value if key == "name" else _listed(value) for key, value in entry.items()} for entry in assertions
    ]
    defaults["query_log"] = None if query_log is None else _rows(query_log, ("user", "database", "estate"))
    selection = {"include": _listed(include), "exclude": _listed(exclude), "skip": [dict(entry) for entry in skip]}
    request = {"sources": list(map(_source_json, sources)), "settings": dict(settings or {}), **selection}
    warehouse = Warehouse({**request, "encoding": encoding}, defaults)
    if errors := warehouse.errors:
        more = f", and {len(errors) - 1} more in Warehouse.errors" * (len(errors) > 1)
        warnings.warn(f"answers may be incomplete: {errors[0]}{more}", IncompleteWarning, stacklevel=2)
    return warehouse


def parse(
    *scripts: FilePath | Source,
    queries: Queries = (),
    dialect: Dialect | None = None,
    settings: Mapping[str, str] | None = None,
) -> Rows[Parse]:
    """Checks syntax alone: one answer for each query, then for each statement of the scripts."""
    request = {"sources": list(map(_source_json, scripts)), "queries": _rows(queries), "settings": dict(settings or {})}
    return from_lines(Parse, call(None, "parse", dialect=dialect, **request))


@overload
def rules() -> Rows[Rule]: ...
@overload
def rules(id: str) -> Rule: ...
def rules(id: str | None = None) -> Rule | Rows[Rule]:
    """Every rule, or the one of that id."""
    known = from_lines(Rule, call(None, "rules"))
    if id is None:
        return known
    for rule in known:
        if rule.id == id:
            return rule
    raise ViewshedError(f"there is no rule {id}; there are: {', '.join(rule.id for rule in known)}")


class Warehouse:
    """The merged metadata of some sources, as `load` and `collect` make it. Threads may share it, and it pickles."""

    errors: Rows[Error]
    """What could have changed the warehouse and was not understood, or was refused."""
    warnings: Rows[Error]

    def __init__(self, request: Mapping[str, object], defaults: Mapping[str, Any]) -> None:
        self._handle = Handle({**request, **defaults})
        self._defaults = defaults
        self._by_model: dict[Model, Warehouse] = {}
        self.errors = Rows(from_json(Error, error) for error in self._handle.problems["errors"])
        self.warnings = Rows(from_json(Error, warning) for warning in self._handle.problems["warnings"])

    def __reduce__(self) -> tuple[Any, ...]:
        return Warehouse, ({"sources": [_source_json(self)]}, self._defaults)

    def audit(
        self,
        *,
        model: Model | None = None,
        baseline: Report | FilePath | None = None,
        min_severity: Level = "low",
        min_confidence: Level = "low",
    ) -> Report:
        """Finds the views, tables and mounts that get around an access control."""
        filters = {"baseline": baseline, "min_severity": min_severity, "min_confidence": min_confidence}
        return from_json(Report, json.loads(self.render("audit", "json", model=model, **filters)))

    def fix(
        self,
        *,
        model: Model | None = None,
        baseline: Report | FilePath | None = None,
        min_severity: Level = "medium",
        min_confidence: Level = "low",
    ) -> Remedy:
        """The statements that close the findings and the broken assertions. `render("fix", "sql")` is their script."""
        filters = {"baseline": baseline, "min_severity": min_severity, "min_confidence": min_confidence}
        return from_json(Remedy, json.loads(self.render("fix", "json", model=model, **filters)))

    def lint(
        self,
        target: Target,
        *,
        include: str | Iterable[str] = (),
        exclude: str | Iterable[str] = (),
        baseline: Report | FilePath | None = None,
        min_severity: Level = "low",
        min_confidence: Level = "low",
    ) -> Report:
        """Finds what blocks a migration of the objects that `include` and `exclude` choose."""
        scope = {"target": target, "include": include, "exclude": exclude}
        filters = {"baseline": baseline, "min_severity": min_severity, "min_confidence": min_confidence}
        return from_json(Report, json.loads(self.render("lint", "json", **scope, **filters)))

    def plan(
        self,
        target: Target,
        output: FilePath | None = None,
        *,
        include: str | Iterable[str] = (),
        exclude: str | Iterable[str] = (),
        catalog: str | None = None,
        connection: str | None = None,
    ) -> Plan:
        """The order of work for a migration. With `output`, also writes its files to that folder."""
        scope = {"target": target, "include": _listed(include), "exclude": _listed(exclude)}
        folder = None if output is None else os.fspath(output)
        reply = call(self._handle, "plan", **scope, catalog=catalog, connection=connection, output=folder)
        return from_json(Plan, json.loads(reply))

    def diff(self, new: Warehouse, *, min_severity: Level = "low", min_confidence: Level = "low") -> Diff:
        """What changes from this warehouse to `new`."""
        text = self.render("diff", "json", new=new, min_severity=min_severity, min_confidence=min_confidence)
        return from_json(Diff, json.loads(text))

    def render(
        self, command: Literal["audit", "fix", "lint", "lineage", "who", "diff"], format: str, **options: Any
    ) -> str:
        """The answer as the command writes it in that format. `options` are those of the method of the same name."""
        baseline = options.get("baseline")
        if isinstance(baseline, Report):
            options["baseline"] = json.dumps(baseline.to_dict())
        elif baseline is not None:
            options["baseline"] = Path(baseline).read_text(encoding="utf-8-sig")
        options.update({key: _listed(options[key]) for key in ("include", "exclude") if options.get(key) is not None})
        if options.get("queries") is not None:
            options["queries"] = _rows(options["queries"])
        model = options.pop("model", None)
        if model is not None and [model] != self._defaults["models"]:
            return self._under(model).render(command, format, **options)
        if command == "diff":
            return _native.diff(self._handle, options.pop("new")._handle, format=format, **options)
        return call(self._handle, command, format=format, **options)

    @overload
    def lineage(self, view: str, *, estate: str | None = None) -> Lineage: ...
    @overload
    def lineage(self, *, query: str, dialect: Dialect | None = None, estate: str | None = None) -> Lineage: ...
    @overload
    def lineage(self, *, all: Literal[True]) -> Rows[Lineage]: ...
    @overload
    def lineage(
        self, *, queries: Queries, dialect: Dialect | None = None, estate: str | None = None
    ) -> Rows[Lineage]: ...
    def lineage(self, view: str | None = None, **what: Any) -> Lineage | Rows[Lineage]:
        """The tables, paths and columns that a view, a query, all views or many queries read."""
        return self._about(Lineage, "lineage", view=view, **what)

    @overload
    def expand(
        self, view: str, *, style: Style = ..., to: Language | None = None, estate: str | None = None
    ) -> Expansion: ...
    @overload
    def expand(
        self,
        *,
        query: str,
        style: Style = ...,
        to: Language | None = None,
        dialect: Dialect | None = None,
        estate: str | None = None,
    ) -> Expansion: ...
    @overload
    def expand(self, *, all: Literal[True], style: Style = ..., to: Language | None = None) -> Rows[Expansion]: ...
    @overload
    def expand(
        self,
        *,
        queries: Queries,
        style: Style = ...,
        to: Language | None = None,
        dialect: Dialect | None = None,
        estate: str | None = None,
    ) -> Rows[Expansion]: ...
    def expand(self, view: str | None = None, **what: Any) -> Expansion | Rows[Expansion]:
        """The same, as SQL or a plan of Substrait that names no view."""
        return self._about(Expansion, "expand", view=view, **what)

    @overload
    def check(
        self,
        query: str,
        *,
        model: Model,
        user: str,
        role: str | None = None,
        database: str | None = None,
        compute: str | None = None,
        filter_listings: bool = False,
        dialect: Dialect | None = None,
        estate: str | None = None,
    ) -> Decision: ...
    @overload
    def check(
        self,
        *,
        queries: Queries,
        model: Model,
        user: str | None = None,
        compute: str | None = None,
        filter_listings: bool = False,
        dialect: Dialect | None = None,
        estate: str | None = None,
    ) -> Rows[Decision]: ...
    def check(self, query: str | None = None, **question: Any) -> Decision | Rows[Decision]:
        """Whether a user may run a statement. Each of `queries` has "user" and "query", and may have "role"."""
        return self._about(Decision, "check", query=query, **question)

    def who(
        self,
        table: str | None = None,
        *,
        column: str | None = None,
        label: str | None = None,
        user: str | None = None,
        model: Model | None = None,
        estate: str | None = None,
    ) -> Readers:
        """Who reads a table, a column or a label, by any route; or what a user reads, of those or of all tables."""
        asked = {"table": table, "column": column, "label": label, "user": user}
        return from_json(Readers, json.loads(self.render("who", "json", **asked, model=model, estate=estate)))

    def analyze(
        self,
        query: str,
        *,
        database: str | None = None,
        user: str | None = None,
        role: str | None = None,
        model: Model | None = None,
        compute: str | None = None,
        expand: bool = True,
        style: Style = "subquery",
        to: Language | None = None,
        dialect: Dialect | None = None,
        estate: str | None = None,
    ) -> Analysis:
        """A statement's expansion, columns, reads, findings and verdict. With no user, that is about bypasses alone."""
        question = {"query": query, "database": database, "user": user, "role": role, "model": model}
        options = {"compute": compute, "expand": expand, "style": style, "dialect": dialect, "estate": estate}
        reply = call(self._handle, "analyze", **question, **options, to=to)
        return from_json(Analysis, json.loads(reply))

    def parse(
        self,
        *scripts: FilePath | Source,
        queries: Queries = (),
        dialect: Dialect | None = None,
        settings: Mapping[str, str] | None = None,
    ) -> Rows[Parse]:
        """As `viewshed.parse`, in this warehouse's dialect."""
        return parse(*scripts, queries=queries, dialect=dialect or self._defaults["dialect"], settings=settings)

    rules = staticmethod(rules)

    def snapshot(self, path: FilePath | None = None) -> str:
        """All that was loaded, as text with secrets masked. With `path`, also writes it, whole or not at all."""
        text = call(self._handle, "snapshot")
        if path is not None:
            _write_whole(path, text)
        return text

    def _under(self, model: Model) -> Warehouse:
        """The engine takes its models when it loads."""
        if model not in self._by_model:
            request = {"sources": [_source_json(self)]}
            self._by_model[model] = Warehouse(request, {**self._defaults, "models": [model]})
        return self._by_model[model]

    def _about(self, kind: type[R], command: str, queries: Queries | None = None, **what: Any) -> R | Rows[R]:
        rows = None if queries is None else _rows(queries, _QUESTION_KEYS if command == "check" else _QUERY_KEYS)
        answers = from_lines(kind, call(self._handle, command, queries=rows, **what))
        return answers if rows is not None or what.get("all") else answers[0]
