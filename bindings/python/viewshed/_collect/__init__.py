"""Reads a warehouse from inside a Spark session."""

from __future__ import annotations

import json
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .._native import ViewshedError
from .._warehouse import Source, Warehouse, load
from .databricks import read_grants, read_mounts, read_unity_catalog
from .file_systems import read_file_systems
from .hive_client import MetastoreReader, hive_client
from .records import ORIGIN, Records, json_lines, reason
from .statements import Session, StatementReader


def collect(spark: Any, dbutils: Any = None, *, partitions: bool = True, threads: int = 8) -> Warehouse:
    """Reads the metastore's databases, tables, views, partitions, functions and grants, and the mounts of `dbutils`.

    It records the session's file systems. Where there is a Unity Catalog, it reads that too.
    Whatever is refused stays on record in `Warehouse.errors` and in snapshots, and makes an audit incomplete.
    `threads` is the number of statements in flight, where Spark allows nothing but SQL.
    """
    session, records = Session(spark), Records()
    has_unity = "system" in session.catalogs
    unity = read_unity_catalog(session, records) if has_unity else {}
    unity_sources = [Source(f"information_schema/{name}", text=text) for name, text in unity.items()]
    if has_unity and "hive_metastore" not in session.catalogs:
        return load(Source(ORIGIN, text=records.snapshot(databricks=True)), *unity_sources, dialect="spark")
    try:
        databases = session.databases()
    except Exception as failure:
        raise ViewshedError(f"the databases could not be listed: {reason(failure)}") from failure
    if not databases:
        raise ViewshedError("Spark lists no database, not even default. This user probably may see none")

    def read_metastore() -> list[tuple[str, str]] | None:
        with hive_client(spark) as client:
            return MetastoreReader(client, records, partitions=partitions).read(databases) if client else None

    # Hive keeps one client for each thread, and that of the caller's thread may be Spark's own.
    with ThreadPoolExecutor(1) as own_thread:
        tables = own_thread.submit(read_metastore).result()
    has_hive_grants = tables is not None
    pool = ThreadPoolExecutor(threads)
    try:
        if tables is None:
            tables = StatementReader(session, records, pool, partitions=partitions).read(databases)
        grants = read_grants(session, records, pool, databases, tables)
    finally:
        pool.shutdown(cancel_futures=True)
    mounts = None if dbutils is None else read_mounts(dbutils, records)
    databricks = grants is not None or dbutils is not None

    read_file_systems(spark, session, records)
    if grants is None and not has_hive_grants:
        records.warn("this Spark has no SHOW GRANTS and offers no Hive client, so no grant was collected")
    if databricks and dbutils is None:
        records.warn("no mount was collected: pass dbutils")
    if not partitions:
        records.warn("partitions were not collected, so one that lies outside its table goes unseen")
    if not has_unity and (others := sorted(set(session.catalogs) - {"hive_metastore", "spark_catalog"})):
        records.warn(f"only the metastore was collected, not the catalogs {', '.join(others)}")

    sources = [Source(ORIGIN, text=records.snapshot(databricks=databricks)), *unity_sources]
    if grants:
        sources.append(Source("grants", text=json_lines(grants)))
    if mounts is not None:
        sources.append(Source("mounts", text=json.dumps(mounts, indent=0)))
    return load(*sources, dialect="spark")
