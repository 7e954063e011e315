"""Writes a believable estate for each access model. Users, groups, grants and policies grow with the tables."""

import json
import random
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

COLUMNS = ", ".join(f"c{number} STRING" for number in range(10))
ACCOUNT = "arn:aws:iam::111122223333"
SITE = (
    "<configuration><property><name>fs.defaultFS</name><value>hdfs://nn</value></property>"
    "<property><name>xasecure.add-hadoop-authorization</name><value>true</value></property></configuration>"
)


class Writer:
    def __init__(self, folder: Path, tables: int) -> None:
        self.folder, self.tables = folder, tables
        self.schemas, self.groups, self.users = tables // 50, tables // 10, tables // 2
        self.chance = random.Random(1)
        folder.mkdir()

    def lines(self, name: str, lines: Iterable[str]) -> None:
        (self.folder / name).write_text("".join(f"{line}\n" for line in lines))

    def sql(self, *parts: Iterable[str]) -> None:
        self.lines("ddl.sql", (f"{statement};" for part in parts for statement in part))

    def json(self, name: str, value: object) -> None:
        self.lines(name, [json.dumps(value)])

    def schema(self, number: int) -> str:
        return f"d{number % self.schemas}"

    def table(self, number: int) -> str:
        return f"{self.schema(number)}.t{number}"

    def directory(self, number: int) -> str:
        return f"{self.schema(number)}/t{number}"

    def group(self) -> str:
        return f"g{self.chance.randrange(self.groups)}"

    def members(self, domain: str) -> None:
        """Each user is in three groups. With a `domain`, the groups also nest."""
        users = (f"u{user}{domain},{self.group()}" for user in range(self.users) for _ in range(3))
        nested = (f"g{group},g{(group - 1) // 4}" for group in range(1, self.groups if domain else 0))
        self.lines("groups.csv", ["user,group", *users, *nested])

    def spark_tables(self, location: Callable[[int], str], catalog: str = "") -> Iterator[str]:
        yield "SET user.name=etl@example.com"
        if catalog:
            yield f"CREATE CATALOG {catalog}; USE CATALOG {catalog}"
            yield f"GRANT USE CATALOG, USE SCHEMA ON CATALOG {catalog} TO `account users`"
        else:
            yield "GRANT USAGE ON CATALOG TO `users`"
        for number in range(self.schemas):
            yield f"CREATE SCHEMA d{number}"
            yield from (f"GRANT SELECT ON SCHEMA d{number} TO `{self.group()}`" for _ in range(2))
        for number in range(self.tables):
            yield f"CREATE TABLE {self.table(number)} ({COLUMNS}) USING parquet LOCATION '{location(number)}'"

    def hive_tables(self) -> Iterator[str]:
        yield from (f"CREATE DATABASE d{number} LOCATION 'hdfs://nn/wh/d{number}'" for number in range(self.schemas))
        for number in range(self.tables):
            yield f"CREATE EXTERNAL TABLE {self.table(number)} ({COLUMNS}) PARTITIONED BY (dt STRING) STORED AS PARQUET"

    def views(self, path: Callable[[int], str] | None = None) -> Iterator[str]:
        """Half as many as tables, each a join. One in fifty reads a table by `path`."""
        for number in range(self.tables // 2):
            left = f"parquet.`{path(number)}`" if path and number % 50 == 0 else self.table(number)
            right = self.table(self.chance.randrange(self.tables))
            yield (
                f"CREATE VIEW {self.schema(number + 1)}.v{number} AS "
                f"SELECT a.c0, a.c1, b.c2 FROM {left} a JOIN {right} b ON a.c0 = b.c0"
            )

    def listing(self, files: int) -> None:
        """Each file belongs to whoever wrote it."""

        def line(mode: str, owner: str, group: str, path: str) -> str:
            return f"{mode}   {'-' if mode[0] == 'd' else 3} {owner} {group} 1000 2025-01-06 09:30 /wh{path}"

        lines = [line("drwxr-xr-x", "hive", "hive", path) for path in ("", *(f"/d{k}" for k in range(self.schemas)))]
        for number in range(self.tables):
            group, path = self.group(), f"/{self.directory(number)}"
            lines.append(line("drwxr-x---", "hive", group, path))
            for file in range(files):
                owner = f"u{self.chance.randrange(self.users)}"
                lines.append(line("-rw-r-----", owner, group, f"{path}/part-{file}.parquet"))
        self.lines("listing.txt", lines)
        self.lines("core-site.xml", [SITE])


def in_s3(out: Writer) -> Callable[[int], str]:
    return lambda number: f"s3://lake/{out.directory(number)}"


def layers(out: Writer) -> None:
    def views() -> Iterator[str]:
        below = [out.table(n) if n % 20 else f"parquet.`{in_s3(out)(n)}`" for n in range(out.tables)]
        for layer in range(6):
            names = [f"{out.schema(number)}.v{layer}_{number}" for number in range(out.tables // 4)]
            for name in names:
                a, b, c = out.chance.sample(below, 3)
                joins = f"{a} a JOIN {b} b ON a.c0 = b.c0 JOIN {c} c ON a.c0 = c.c0"
                yield f"CREATE VIEW {name} AS SELECT a.c0, b.c1, c.c2 FROM {joins}"
            below = names

    out.sql(out.spark_tables(in_s3(out)), views())
    out.members("@example.com")


def clusters(out: Writer) -> None:
    events = ["CREATE TABLE d0.events (a INT, dt INT) USING parquet PARTITIONED BY (dt) LOCATION 's3://lake/events'"]
    events += (
        f"ALTER TABLE d0.events ADD PARTITION (dt={n}) LOCATION 's3://raw/events/{n}'" for n in range(out.tables)
    )
    events += (f"CREATE VIEW d0.e{n} AS SELECT * FROM parquet.`s3://raw/events`" for n in range(out.tables // 50))
    tables = out.spark_tables(lambda number: f"/mnt/m{number % 10}/t{number}")
    out.sql(tables, out.views(lambda number: f"s3://b{number % 10}/t{number}"), events)
    out.json("mounts.json", [{"mountPoint": f"/mnt/m{n}", "source": f"s3a://b{n}"} for n in range(10)])
    own = {"data_security_mode": "SINGLE_USER"}
    each = [own | {"cluster_name": f"c{n}", "single_user_name": f"u{n}@example.com"} for n in range(out.tables // 10)]
    out.json("clusters.json", {"clusters": [*each, {"cluster_name": "all", "data_security_mode": "USER_ISOLATION"}]})
    out.members("@example.com")


def unity_on_azure(out: Writer) -> None:
    def location(number: int) -> str:
        return f"abfss://{out.schema(number)}@lake.dfs.core.windows.net/t{number}"

    masks = ["CREATE FUNCTION d0.hide(v STRING) RETURN IF(is_account_group_member('g1'), v, '***')"]
    masks += (f"ALTER TABLE {out.table(n)} ALTER COLUMN c1 SET MASK d0.hide" for n in range(0, out.tables, 7))
    out.sql(out.spark_tables(location, "main"), out.views(location), masks)
    account = "/subscriptions/s/resourceGroups/r/providers/Microsoft.Storage/storageAccounts/lake"
    assignments = [
        {"principalName": f"u{user}@example.com", "roleDefinitionName": "Storage Blob Data Reader"}
        | {"scope": f"{account}/blobServices/default/containers/{out.schema(user)}"}
        for user in range(0, out.users, 3)
    ]
    out.json("assignments.json", assignments)
    out.members("@example.com")


def ranger(out: Writer) -> None:
    def policy(number: int, service: str, resources: dict[str, str], accesses: list[str]) -> dict[str, object]:
        return {
            "service": service,
            "serviceType": service,
            "name": f"p{number}",
            "resources": {key: {"values": [value], "isRecursive": key == "path"} for key, value in resources.items()},
            "policyItems": [{"accesses": [{"type": each} for each in accesses], "groups": [out.group()]}],
        }

    def tables(n: int) -> dict[str, str]:
        return {"database": out.schema(n) if n % 4 else "*", "table": f"t{n}*" if n % 2 else f"*t{n}", "column": "*"}

    paths = [f"/wh/{out.directory(n)}" if n % 4 else f"/wh/*/t{n}" for n in range(out.tables // 4)]
    policies = [policy(n, "hive", tables(n), ["select"]) for n in range(out.tables // 2)]
    policies += (policy(n, "hdfs", {"path": path}, ["read", "execute"]) for n, path in enumerate(paths))
    out.json("ranger.json", {"policies": policies})
    out.sql(out.hive_tables(), out.views())
    out.listing(3)
    out.members("")


def hive(out: Writer) -> None:
    roles = (f"CREATE ROLE r{n}; GRANT ROLE r{n} TO USER u{n}" for n in range(out.schemas))
    grants = (f"GRANT SELECT ON TABLE {out.table(n)} TO ROLE r{n % out.schemas}" for n in range(out.tables))
    out.sql(out.hive_tables(), out.views(), roles, grants)
    out.listing(30)
    out.members("")


def lake_formation(out: Writer) -> None:
    def role(number: int) -> dict[str, object]:
        reads = f"arn:aws:s3:::lake/{out.schema(number)}/*"
        statement = {"Effect": "Allow", "Action": "s3:GetObject", "Resource": reads}
        own = {"PolicyName": "own", "PolicyDocument": {"Version": "2012-10-17", "Statement": [statement]}}
        return {"Arn": f"{ACCOUNT}:role/u{number}", "RolePolicyList": [own]}

    columns = [{"Name": f"c{number}", "Type": "string"} for number in range(10)]
    names = [{"DatabaseName": out.schema(number), "Name": f"t{number}"} for number in range(out.tables)]
    tables = [
        name | {"TableType": "EXTERNAL_TABLE", "StorageDescriptor": {"Columns": columns, "Location": in_s3(out)(n)}}
        for n, name in enumerate(names)
    ]
    permissions = [
        {"Principal": {"DataLakePrincipalIdentifier": f"{ACCOUNT}:role/u{out.chance.randrange(out.groups)}"}}
        | {"Resource": {"Table": name}, "Permissions": ["SELECT"]}
        for name in names * 3
    ]
    out.json("tables.json", {"TableList": tables})
    out.json("permissions.json", {"PrincipalResourcePermissions": permissions})
    out.json("iam.json", {"RoleDetailList": [role(number) for number in range(out.groups)]})
    out.sql(out.views())


@dataclass(frozen=True)
class Estate:
    name: str
    write: Callable[[Writer], None]
    model: str
    dialect: str = "spark"
    # Follows `u1` in a user's name, and precedes `d0.t0` in a table's.
    domain: str = ""
    catalog: str = ""
    target: str = "unity-catalog"
    top_view: str = "d2.v1"


ESTATES = (
    Estate("Layers", layers, "databricks", domain="@example.com", top_view="d1.v5_1"),
    Estate("Clusters", clusters, "databricks", domain="@example.com"),
    Estate("Unity", unity_on_azure, "databricks", domain="@example.com", catalog="main.", target="direct-read"),
    Estate("Ranger", ranger, "ranger", "hive"),
    Estate("Hive", hive, "sql-standard", "hive", target="trino"),
    Estate("AWS", lake_formation, "lake-formation", "hive", target="lake-formation"),
)
