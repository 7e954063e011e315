"""Inputs of extreme shape, and what viewshed must make of each: an answer, or a refusal that names its limit."""

import json
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from measure import Run, run
from scripted_metastore import ONE_TABLE, STRING, STRUCT, list_start, scripted_metastore, string_start

CAP_MEGABYTES = 2048
TABLE = "CREATE TABLE t (a INT) USING parquet LOCATION 's3://lake/t';\n"
FILES = "parquet.`s3://lake/t`"


@dataclass(frozen=True)
class Shape:
    name: str
    file: str
    # That of the file, or else a metastore's results by method.
    text: str | dict[str, bytes]
    # After the command's name and the file.
    command: tuple[str, ...]
    # Stands in the output or among the diagnostics.
    expected: str
    is_refused: bool = False

    def run(self, viewshed: object, folder: Path, cap_megabytes: int = CAP_MEGABYTES) -> tuple[Run, bool]:
        """The cost, and whether the outcome is the expected one."""
        output = folder / "output"
        if isinstance(self.text, str):
            (folder / self.file).write_text(self.text)
        with nullcontext(folder / self.file) if isinstance(self.text, str) else scripted_metastore(self.text) as source:
            command = [viewshed, self.command[0], source, "--dialect", "spark", *self.command[1:]]
            done = run(command, output, cap_megabytes)
        codes = (1, 2, 3) if self.is_refused else (0, 1)
        return done, done.code in codes and self.expected in output.read_text() + done.errors


def answered(name: str, script: str, top: str, last_column: str = "a") -> Iterator[Shape]:
    """`top` reads the table's files by path, somewhere beneath."""
    bypass = '"uri-bypasses-table-acl"'
    yield Shape(f"{name}: audit", "views.sql", script, ("audit", "--format", "json"), bypass)
    yield Shape(f"{name}: lineage", "views.sql", script, ("lineage", "--view", top), f"default.t.{last_column}")
    yield Shape(f"{name}: expand", "views.sql", script, ("expand", "--view", top, "--style", "cte"), FILES)


def stack(count: int, body: str) -> str:
    views = (f"CREATE VIEW v{i} AS {body.format(last=f'v{i - 1}')};\n" for i in range(1, count))
    return f"{TABLE}CREATE VIEW v0 AS SELECT a FROM {FILES};\n" + "".join(views)


def one_view(query: str, table: str = TABLE) -> str:
    return f"{table}CREATE VIEW v AS {query};\n"


def shapes() -> Iterator[Shape]:
    doubling = stack(60, "SELECT x.a FROM {last} x JOIN {last} y ON x.a = y.a")
    ors = " OR ".join(f"a = {i}" for i in range(20_000))
    items = ", ".join(map(str, range(100_000)))
    unions = " UNION ALL ".join(f"SELECT a FROM {FILES} WHERE a = {i}" for i in range(3_000))
    wide = TABLE.replace("a INT", ", ".join(f"c{i} INT" for i in range(10_000)))
    sums = ", ".join(f"c{i} + 1 AS d{i}" for i in range(10_000))
    yield from answered("a chain of 10,000 views", stack(10_000, "SELECT a FROM {last}"), "v9999")
    yield from answered("60 views that each read the last twice", doubling, "v59")
    yield from answered("20,000 ORs", one_view(f"SELECT a FROM {FILES} WHERE {ors}"), "v")
    yield from answered("100,000 items in an IN list", one_view(f"SELECT a FROM {FILES} WHERE a IN ({items})"), "v")
    yield from answered("3,000 UNION branches", one_view(unions), "v")
    yield from answered("10,000 columns", one_view(f"SELECT {sums} FROM {FILES}", wide), "v", "c9999")
    events = ("lineage", "--view", "v", "--format", "openlineage")
    yield Shape("10,000 columns: OpenLineage", "views.sql", one_view(f"SELECT * FROM {FILES}", wide), events, "c9999")
    crowd = "".join(TABLE.replace("TABLE t", f"TABLE t{i}") for i in range(9_999)) + TABLE
    yield from answered("10,000 tables on one location", one_view(f"SELECT * FROM {FILES}", crowd), "v")
    granted = f"{crowd}GRANT USAGE ON DATABASE default TO ann; GRANT SELECT ON TABLE t TO ann;"
    yield Shape("10,000 tables on one location: who", "views.sql", granted, ("who", "--user", "ann"), "default.t9998")
    by_day = TABLE.replace("(a INT) USING parquet", "(a INT, day INT) USING parquet PARTITIONED BY (day)")
    days = one_view(" UNION ALL ".join(f"SELECT a FROM parquet.`s3://lake/t/day={i}`" for i in range(3_000)), by_day)
    lint = ("lint", "--target", "unity-catalog", "--format", "json")
    yield Shape("3,000 UNION branches, each on a path: lint", "views.sql", days, lint, "read FROM default.t instead")

    def refused(name: str, file: str, text: str, limit: str, command: tuple[str, ...] = ("audit",)) -> Shape:
        return Shape(name, file, text, command, limit, is_refused=True)

    deep = 100_000
    yield refused("the 60 views as subqueries", "views.sql", doubling, "64 MiB", ("expand", "--view", "v59"))
    yield refused("100,000 nested parentheses", "views.sql", one_view(f"SELECT {'(' * deep}1{')' * deep}"), "1000")
    nested_type = f"CREATE TABLE deep (a {'array<' * 50_000}int{'>' * 50_000});"
    yield refused("a type nested 50,000 deep", "table.sql", nested_type, "1000")
    glob = one_view(f"SELECT * FROM parquet.`s3://lake/{'{0,1,2,3,4,5,6,7,8,9}' * 6}`")
    yield refused("a brace glob with a million forms", "views.sql", glob, "10000")
    mount = json.dumps({"mountPoint": "/mnt/a", "source": "s3://a", "more": None})
    yield refused(
        "JSON nested 100,000 deep", "mounts.json", f"[{mount.replace('null', '[' * deep + ']' * deep)}]", "1000"
    )
    site = f"<configuration>{'<configuration>' * deep}{'</configuration>' * deep}</configuration>"
    yield refused("XML nested 100,000 deep", "core-site.xml", site, "20")

    def claim(name: str, method: str, result: bytes, message: str) -> Shape:
        command = ("audit", "--set", "hive.metastore.failure.retries=0")
        return Shape(f"a Thrift reply that claims {name}", "", ONE_TABLE | {method: result}, command, message, True)

    tables = "get_table_objects_by_name"
    yield claim("a name of 2 GB", "get_all_tables", list_start(STRING, 1) + string_start(2 * 10**9), "max.message.size")
    yield claim("2,000,000,000 names", "get_all_tables", list_start(STRING, 2 * 10**9), "more than 10000000 items")
    yield claim("10,000,000 tables, and sends none", tables, list_start(STRUCT, 10**7), "the connection was cut")
