"""Records the settings that decide where a path points."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from .records import Records
from .statements import Session

_DEFAULT = "fs.defaultFS"
# Other settings can hold credentials, and are not read.
_PLACING = (
    r"^(fs\.defaultFS|fs\.viewfs\.mounttable\..*|fs\.\w+\.impl"
    r"|dfs\.(nameservices|ha\.namenodes\..*|namenode\.\w+-address\..*))$"
)
_FOLLOWS_MOUNT_TABLE = (".ViewFileSystemOverloadScheme", ".ViewDistributedFileSystem")
_OF_A_CLUSTER = ("hdfs:", "webhdfs:", "swebhdfs:", "viewfs:", "dbfs:")


def _settings(spark: Any, session: Session) -> dict[str, str]:
    with suppress(Exception):
        return dict(spark._jsparkSession.sessionState().newHadoopConf().getValByRegex(_PLACING))
    # With no JVM at hand, Hadoop's settings can be asked for only by name.
    with suppress(Exception):
        ((_, value),) = session.rows(f"SET {_DEFAULT}")
        if ":" in value:
            return {_DEFAULT: value}
    return {}


def read_file_systems(spark: Any, session: Session, records: Records) -> None:
    """Call it once the tables are read. With no default, a path is tried against every file system."""
    settings = _settings(spark, session)
    # A client on its local disk says nothing of the cluster whose tables it sees, where the same paths mean others.
    if settings.get(_DEFAULT, "").startswith("file:") and any(
        location.lower().startswith(_OF_A_CLUSTER) for location in records.locations()
    ):
        del settings[_DEFAULT]
    for key, value in sorted(settings.items()):
        if not key.endswith(".impl") or value.endswith(_FOLLOWS_MOUNT_TABLE):
            records.add("setting", key=key, value=value)
