"""Finds the Hive and Spark views that reach a table's files around its grants.

warehouse = viewshed.load("warehouse.sql", "mounts.json", dialect="spark")
for finding in warehouse.audit().findings:
    print(finding.rule, finding.object, finding.target)
"""

from . import results, spark
from ._collect import collect
from ._collect.aws import collect_aws
from ._collect.workspace import collect_databricks
from ._engine import Engine
from ._native import ViewshedError, version
from ._record import Rows
from ._warehouse import IncompleteWarning, Source, Warehouse, load, parse, rules
from .catalog import Catalog, Function, Partition, Table, View

__version__ = version()

__all__ = [
    "Catalog",
    "Engine",
    "Function",
    "IncompleteWarning",
    "Partition",
    "Rows",
    "Source",
    "Table",
    "View",
    "ViewshedError",
    "Warehouse",
    "collect",
    "collect_aws",
    "collect_databricks",
    "load",
    "parse",
    "results",
    "rules",
    "spark",
]
