"""What viewshed answers. Fields have the names of the JSON keys, which docs/commands.md explains."""

from dataclasses import dataclass
from typing import Any, Literal, Optional

from ._record import Record, Rows, paragraphs

Level = Literal["low", "medium", "high"]
Verdict = Literal["allow", "deny", "unknown"]
Route = Literal["grant", "view", "uri", "shared-files", "mount", "storage", "copy"]


def _place(file: Optional[str], line: Optional[int], column: Optional[int]) -> str:
    return ":".join(str(part) for part in (file, line, column) if part)


@dataclass(frozen=True)
class Position(Record):
    file: Optional[str]
    line: Optional[int]
    column: Optional[int]

    def __str__(self) -> str:
        return _place(self.file, self.line, self.column)


@dataclass(frozen=True)
class Error(Record):
    """Something wrong with the input."""

    code: str
    message: str
    file: Optional[str]
    line: Optional[int]
    column: Optional[int]

    def __str__(self) -> str:
        return ": ".join(filter(None, (_place(self.file, self.line, self.column), self.message)))


@dataclass(frozen=True)
class Admission(Record):
    """A group or user among those who gain, how many of its members do, and the grant that lets them in."""

    principal: str
    count: Optional[int]
    by: Optional[str]


@dataclass(frozen=True)
class Finding(Record):
    """One exposure, or one doubt. Those that one change closes have the same `cause`."""

    rule: str
    severity: Level
    confidence: Level
    object: Optional[str]
    estate: Optional[str]
    target: Optional[str]
    target_estate: Optional[str]
    uri: Optional[str]
    relation: Optional[Literal["same", "inside", "contains", "possible"]]
    mount: Optional[str]
    tables: list[str]
    tables_count: Optional[int]
    columns: list[str]
    reached_by: list[str]
    reached_by_count: Optional[int]
    exposed_to: list[str]
    exposed_to_count: Optional[int]
    chain: list[str]
    would_lose: list[str]
    would_lose_count: Optional[int]
    message: str
    position: Optional[Position]
    notes: list[str]
    help: Optional[str]
    fix: Optional[str]
    fingerprint: str
    cause: Optional[str]
    labels: list[str]
    everyone: bool
    admitted: Rows[Admission]
    exposed_to_digest: Optional[str]
    kept_by: list[str]
    used_by: list[str]
    uses: Optional[int]
    because: list[str]

    _shown = (
        "severity",
        "rule",
        "estate",
        "object",
        "target",
        "uri",
        "message",
        "exposed_to",
        "confidence",
        "position",
    )


@dataclass(frozen=True)
class Declined(Record):
    """A view, statement or record of which not every read is known."""

    object: str
    estate: Optional[str]
    reason: str
    position: Optional[Position]


@dataclass(frozen=True)
class Unread(Record):
    """A file that seems to define or grant something, and was not read, or not whole."""

    file: str
    reason: str


@dataclass(frozen=True)
class Missing(Record):
    """What views read from a database that no source gives."""

    database: str
    estate: Optional[str]
    tables: list[str]
    views_count: int


@dataclass(frozen=True)
class Accepted(Record):
    """A gap that was accepted, with the reason that was given."""

    object: str
    estate: Optional[str]
    reason: str


@dataclass(frozen=True)
class Coverage(Record):
    """What an audit saw, and what it did not."""

    tables: int
    views: int
    analyzed: int
    declined: Rows[Declined]
    broken: list[str]
    skipped_files: list[str]
    skipped_statements: int
    notes: list[str]
    warnings: Rows[Error]
    unread: Rows[Unread]
    missing: Rows[Missing]
    unknown_paths: Rows[Declined]
    accepted: Rows[Accepted]
    assumptions: list[str]
    complete: bool
    undecided: Rows[Declined]


@dataclass(frozen=True)
class Hidden(Record):
    """How many findings the baseline, and the least severity and confidence, took out."""

    baseline: int
    filtered: int


@dataclass(frozen=True)
class AssertionResult(Record):
    name: str
    status: Literal["proved", "broken", "undecided"]


@dataclass(frozen=True)
class Report(Record):
    """The answer of `audit` and `lint`."""

    version: int
    findings: Rows[Finding]
    fixed: Rows[Finding]
    hidden: Hidden
    coverage: Coverage
    assertions: Rows[AssertionResult]

    @property
    def complete(self) -> bool:
        """False if there is a gap that was not accepted: what the command exits with 3 for."""
        return self.coverage.complete

    def to_rows(self) -> list[dict[str, Any]]:
        """A row for each finding."""
        return self.findings.to_rows()

    def _repr_html_(self) -> str:
        coverage, hidden = self.coverage, self.hidden.baseline + self.hidden.filtered
        summary = [
            f"Findings: {len(self.findings)}. Views checked: {coverage.analyzed} of {coverage.views}. "
            f"Tables: {coverage.tables}.",
            *[f"Hidden: {hidden}."] * (hidden > 0),
            *coverage.assumptions,
            *coverage.notes,
        ]
        parts = [paragraphs(summary), self.findings._repr_html_() if self.findings else ""]
        lists: dict[str, Rows[Any]] = {
            "The audit is incomplete:": coverage.declined,
            "Files that were not read:": coverage.unread,
            "Databases that no source gives:": coverage.missing,
            "Paths that could be any table's:": coverage.unknown_paths,
            "Assertions that are undecided:": coverage.undecided,
            "Accepted as not checked:": coverage.accepted,
            "Warnings:": coverage.warnings,
        }
        for title, rows in lists.items():
            parts += [paragraphs([title]), rows._repr_html_()] if rows else []
        return "".join(parts)


@dataclass(frozen=True)
class Break(Record):
    """A view or function that its engine would refuse after a change, and not before."""

    object: str
    estate: Optional[str]
    reason: str
    position: Optional[Position]


@dataclass(frozen=True)
class Access(Record):
    """The columns of a table that some principals gain or lose, by their most direct route."""

    table: str
    principals: list[str]
    columns: list[str]
    route: Route
    via: list[str]
    verdict: Verdict
    masked: list[str]
    filtered: bool
    conditions: list[str]
    model: str
    estate: Optional[str]
    target_estate: Optional[str]
    partition: Optional[str]
    labels: list[str]
    because: list[str]


@dataclass(frozen=True)
class Closed(Record):
    """A finding that a statement closes; or, `in_part`, takes from some of those who gain."""

    rule: str
    object: str
    message: str
    fingerprint: str
    in_part: bool


@dataclass(frozen=True)
class Loss(Record):
    """Access that a statement takes away. It is `rightful` if no finding is about it."""

    rightful: bool
    principals: list[str]
    principals_count: int
    objects: list[str]
    objects_count: int
    used_by: list[str]
    uses: Optional[int]


@dataclass(frozen=True)
class Statement(Record):
    sql: str
    estate: Optional[str]
    closes: Rows[Closed]
    losses: Rows[Loss]
    notes: list[str]


@dataclass(frozen=True)
class Remedy(Record):
    """The answer of `fix`. Nothing in it has been run."""

    version: int
    minimal: bool
    statements: Rows[Statement]
    remaining: Rows[Finding]
    coverage: Coverage


@dataclass(frozen=True)
class Diff(Record):
    version: int
    new: Rows[Finding]
    widened: Rows[Finding]
    fixed: Rows[Finding]
    breaks: Rows[Break]
    gains: Rows[Access]
    losses: Rows[Access]
    hidden: Hidden
    coverage: Coverage


@dataclass(frozen=True)
class PathRead(Record):
    uri: str
    location: Optional[str]

    def __str__(self) -> str:
        return self.uri


@dataclass(frozen=True)
class Column(Record):
    name: str
    type: str
    sources: list[str]
    influences: list[str]

    def __str__(self) -> str:
        return f"{self.name} {self.type}"


@dataclass(frozen=True)
class Lineage(Record):
    """What a view or query reaches. Unless it is `complete`, there may be more."""

    id: Any
    estate: Optional[str]
    reads: list[str]
    views: list[str]
    paths: Rows[PathRead]
    unresolved: list[str]
    writes: list[str]
    columns: Rows[Column]
    complete: bool
    errors: Rows[Error]


@dataclass(frozen=True)
class Expansion(Record):
    """`sql` is None if there is no expansion, and `errors` says why. With `to="substrait"`, `plan` takes its place."""

    id: Any
    estate: Optional[str]
    sql: Optional[str]
    errors: Rows[Error]
    notes: list[str]
    plan: Optional[dict[str, Any]] = None


@dataclass(frozen=True)
class Obligation(Record):
    """A mask or a row filter that binds the user. It has no `expression` if it cannot be applied."""

    kind: Literal["mask", "row-filter"]
    table: str
    column: Optional[str]
    expression: Optional[str]
    policy: Optional[str]


@dataclass(frozen=True)
class Analysis(Record):
    """All that a planner needs to know of one statement. Its columns have no `sources` or `influences`."""

    id: Any
    verdict: Verdict
    reasons: list[str]
    sql: Optional[str]
    columns: Rows[Column]
    reads: list[str]
    views: list[str]
    paths: Rows[PathRead]
    writes: list[str]
    obligations: Rows[Obligation]
    findings: Rows[Finding]
    complete: bool
    errors: Rows[Error]
    plan: Optional[dict[str, Any]] = None


@dataclass(frozen=True)
class Decision(Record):
    id: Any
    verdict: Verdict
    reasons: list[str]
    visible: Optional[list[str]]
    warnings: list[str]


@dataclass(frozen=True)
class Reader(Record):
    """One principal's way to one table."""

    principal: str
    route: Route
    via: list[str]
    columns: list[str]
    table: str
    verdict: Verdict
    masked: list[str]
    filtered: bool
    conditions: list[str]
    model: str
    estate: Optional[str]
    target_estate: Optional[str]
    partition: Optional[str]
    labels: list[str]


@dataclass(frozen=True)
class Readers(Record):
    """The readers of `table`, or all that `user` reads. Unless it is `complete`, there may be more."""

    table: Optional[str]
    user: Optional[str]
    readers: Rows[Reader]
    latent: Rows[Reader]
    notes: list[str]
    complete: bool
    warnings: list[str]
    column: Optional[str]
    label: Optional[str]


@dataclass(frozen=True)
class PlannedObject(Record):
    object: str
    kind: Literal["database", "table", "view", "function"]
    class_: Optional[str]
    status: Literal["ready", "mended", "blocked"]
    blocker: Optional[str]
    root_cause: Optional[str]
    wave: Optional[int]
    owner: Optional[str]
    reason: Optional[str]
    notes: list[str]
    estate: Optional[str]


@dataclass(frozen=True)
class Fix(Record):
    root_cause: str
    rule: str
    unblocks: int
    in_plan: bool
    message: str
    help: Optional[str]
    estate: Optional[str]


@dataclass(frozen=True)
class Crossing(Record):
    """A view and something that it names, of which only one is in the plan."""

    view: str
    reads: str
    view_is_planned: bool
    estate: Optional[str]


@dataclass(frozen=True)
class AccessChange(Record):
    principal: str
    change: Literal["gains", "loses"]
    table: str
    via: Optional[str]
    reason: Optional[str]
    estate: Optional[str]


@dataclass(frozen=True)
class Plan(Record):
    """The order of work for a migration. Nothing in it has been run."""

    version: int
    target: str
    prerequisites: list[str]
    objects: Rows[PlannedObject]
    fixes: Rows[Fix]
    crossings: Rows[Crossing]
    access_changes: Rows[AccessChange]
    coverage: Coverage


@dataclass(frozen=True)
class Parse(Record):
    id: Any
    ok: bool
    errors: Rows[Error]


@dataclass(frozen=True)
class Rule(Record):
    id: str
    severity: Level
    summary: str
    why: str
    remedy: str
