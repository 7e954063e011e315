"""Reads the metastore's own rows through the Hive client in Spark's driver, in batches, losing nothing."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from .records import Json, Records, reason

_TABLES_PER_CALL = 300
_PARTITIONS_PER_CALL = 1000
_NO_LIMIT = -1
_SECURABLES = {"GLOBAL": "catalog", "DATABASE": "database", "TABLE": "table", "PARTITION": "table", "COLUMN": "table"}


class HiveClient:
    """A connection of our own, with Spark's settings and Hive classes. It belongs to the thread that opened it."""

    def __init__(self, spark: Any) -> None:
        self._jvm = spark._jvm
        self._gateway = spark.sparkContext._gateway
        own = spark._jsparkSession.sharedState().externalCatalog().unwrapped().client()
        conf = own.conf()
        self._loader = conf.getClass().getClassLoader()
        self._jvm.Thread.currentThread().setContextClassLoader(self._loader)

        # Jackson turns a whole batch into JSON in one trip through Py4J.
        jackson = self._jvm.com.fasterxml.jackson
        accessor, visibility = jackson.annotation.PropertyAccessor, jackson.annotation.JsonAutoDetect.Visibility
        self._mapper = jackson.databind.ObjectMapper()
        self._mapper.setVisibility(accessor.ALL, visibility.NONE).setVisibility(accessor.FIELD, visibility.ANY)

        # Hive.get honours a replaced client, such as Glue's. What it returns needs a session on this thread.
        self._call_static("session.SessionState", "setCurrentSessionState", own.state())
        hive = self._loader.loadClass("org.apache.hadoop.hive.ql.metadata.Hive")
        # Under Spark 4, `get` fails to register Hive's functions, and the next call waits for that for ever.
        is_recent = any(method.getName() == "getWithoutRegisterFns" for method in hive.getMethods())
        self._client = self._call_static(
            "metadata.Hive", "getWithoutRegisterFns" if is_recent else "get", conf
        ).getMSC()

    def _call_static(self, class_name: str, method: str, argument: Any) -> Any:
        """Spark may keep Hive in a class loader of its own, where Py4J does not look."""
        types, arguments = (self._gateway.new_array(kind, 1) for kind in (self._jvm.Class, self._jvm.Object))
        types[0], arguments[0] = argument.getClass(), argument
        owner = self._loader.loadClass(f"org.apache.hadoop.hive.ql.{class_name}")
        return owner.getMethod(method, types).invoke(None, arguments)

    def call(self, method: str, *arguments: Any) -> Any:
        return json.loads(self._mapper.writeValueAsString(getattr(self._client, method)(*arguments)))

    def new(self, struct: str) -> Any:
        return self._loader.loadClass(f"org.apache.hadoop.hive.metastore.api.{struct}").newInstance()

    def names(self, names: Sequence[str]) -> Any:
        # Py4J would otherwise send one name at a time.
        return self._mapper.readValue(json.dumps(list(names)), self._jvm.java.util.ArrayList().getClass())

    def close(self) -> None:
        self._client.close()


@contextmanager
def hive_client(spark: Any) -> Iterator[HiveClient | None]:
    """None if Spark has no Hive catalog, or keeps its JVM from notebooks."""
    client = None
    with suppress(Exception):
        client = HiveClient(spark)
    try:
        yield client
    finally:
        if client:
            client.close()


def _principal(name: str | None, kind: str | None) -> Json:
    return {"name": name, "kind": kind and kind.lower()} if name else {}


def _columns(fields: list[Json] | None) -> list[Json]:
    return [
        {"name": field["name"], "type": field["type"], "comment": field.get("comment") or ""} for field in fields or []
    ]


class MetastoreReader:
    def __init__(self, client: HiveClient, records: Records, *, partitions: bool) -> None:
        self._client = client
        self._records = records
        self._reads_partitions = partitions
        self._partition_keys: dict[tuple[str, str], list[str]] = {}

    def read(self, databases: list[str]) -> list[tuple[str, str]]:
        """Returns the tables and views that were listed."""
        listed = []
        for database in databases:
            with self._records.reading(f"database {database}"):
                self._add_database(self._client.call("getDatabase", database))
            with self._records.reading(f"the tables of {database}"):
                names = sorted(self._client.call("getAllTables", database))
                listed += [(database, name) for name in names]
                self._read_tables(database, names)
        with self._records.reading("the functions"):
            for function in self._client.call("getAllFunctions")["functions"] or []:
                self._add_function(function)
        with self._records.reading("the roles"):
            for role in sorted(self._client.call("listRoleNames")):
                self._read_role(role)
        with self._records.reading("the grants"):
            for grant in self._client.call("list_privileges", None, None, self._client.new("HiveObjectRef")):
                self._add_grant(grant)
        return listed

    def _fetch(self, call: Callable[[Any], list[Json]], names: Sequence[str], size: int) -> tuple[list[Json], str]:
        """The rows of `names`, and why some may be missing. One refusal fails its batch, which is then halved."""
        rows: list[Json] = []
        why = "the metastore listed it, but did not return it"
        batches = [names[start : start + size] for start in range(0, len(names), size)]
        while batches:
            batch = batches.pop()
            try:
                rows += call(self._client.names(batch))
            except Exception as failure:
                why = reason(failure)
                if len(batch) > 1:
                    batches += [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
        return rows, why

    def _add_database(self, database: Json) -> None:
        self._records.add(
            "stored-database",
            name=database["name"],
            location=database["locationUri"],
            managed_location=database.get("managedLocationUri"),
            owner=_principal(database["ownerName"], database["ownerType"]),
            parameters=database["parameters"],
        )

    def _read_tables(self, database: str, names: list[str]) -> None:
        tables, why = self._fetch(
            lambda batch: self._client.call("getTableObjectsByName", database, batch), names, _TABLES_PER_CALL
        )
        for missing in {name.lower() for name in names} - {table["tableName"].lower() for table in tables}:
            self._records.lose(f"table {database}.{missing}", why)
        for table in tables:
            self._add_table(database, table)

    def _add_table(self, database: str, table: Json) -> None:
        name, storage = table["tableName"], table["sd"] or {}
        serde = storage.get("serdeInfo") or {}
        columns = storage.get("cols")
        stated = {**(table["parameters"] or {}), **(serde.get("parameters") or {})}
        if serde.get("serializationLib") and (not columns or "avro.schema.url" in stated):
            # Only the SerDe knows them. Unknown columns hide no read.
            with suppress(Exception):
                columns = self._client.call("getFields", database, name)
        self._records.add(
            "stored-table",
            database=database,
            name=name,
            type=table["tableType"],
            owner=_principal(table["owner"], table.get("ownerType", "USER")),
            parameters=table["parameters"],
            columns=_columns(columns),
            partition_keys=_columns(table["partitionKeys"]),
            location=storage.get("location"),
            input_format=storage.get("inputFormat"),
            output_format=storage.get("outputFormat"),
            serde=serde.get("serializationLib"),
            serde_parameters=serde.get("parameters"),
            buckets=storage.get("numBuckets"),
            view_original_text=table["viewOriginalText"],
            view_expanded_text=table["viewExpandedText"],
        )
        keys = self._partition_keys[database, name] = [key["name"].lower() for key in table["partitionKeys"] or []]
        is_view = (table["tableType"] or "").endswith("VIEW") or not storage.get("location")
        if keys and self._reads_partitions and not is_view:
            with self._records.reading(f"the partitions of {database}.{name}"):
                self._read_partitions(database, name)

    def _read_partitions(self, database: str, table: str) -> None:
        names = self._client.call("listPartitionNames", database, table, _NO_LIMIT)
        partitions, why = self._fetch(
            lambda batch: self._client.call("getPartitionsByNames", database, table, batch), names, _PARTITIONS_PER_CALL
        )
        for partition in sorted(partitions, key=lambda partition: partition["values"]):
            location = {"uri": (partition["sd"] or {}).get("location")}
            self._records.add("partition", database=database, name=table, values=partition["values"], location=location)
        if len(partitions) < len(names):
            lost = len(names) - len(partitions)
            self._records.lose(f"{lost} of the {len(names)} partitions of {database}.{table}", why)

    def _add_function(self, function: Json) -> None:
        self._records.add(
            "function",
            database=function["dbName"],
            name=function["functionName"],
            implementation=function["className"],
            resources=[{"uri": resource["uri"]} for resource in function["resourceUris"] or []],
            owner=_principal(function["ownerName"], function["ownerType"]),
        )

    def _read_role(self, role: str) -> None:
        self._records.add("role", name=role)
        with self._records.reading(f"the members of role {role}"):
            request = self._client.new("GetPrincipalsInRoleRequest")
            request.setRoleName(role)
            for member in self._client.call("get_principals_in_role", request)["principalGrants"]:
                principal = _principal(member["principalName"], member["principalType"])
                self._records.add("role-member", role=role, member=principal, admin_option=member["grantOption"])

    def _add_grant(self, grant: Json) -> None:
        on, details = grant["hiveObject"], grant["grantInfo"]
        if on["objectType"] not in _SECURABLES:
            return
        database, name = (on["dbName"] or "").lower(), (on["objectName"] or "").lower()
        values, keys = on["partValues"] or [], self._partition_keys.get((database, name), [])
        if len(keys) == len(values):
            values = [f"{key}={value}" for key, value in zip(keys, values)]
        self._records.add(
            "grant",
            on={
                "kind": _SECURABLES[on["objectType"]],
                "database": database,
                "name": name,
                "column": (on["columnName"] or "").lower(),
                "partition": "/".join(values),
            },
            principal=_principal(grant["principalName"], grant["principalType"]),
            privilege=details["privilege"].upper(),
            grant_option=details["grantOption"],
            grantor=details["grantor"],
        )
