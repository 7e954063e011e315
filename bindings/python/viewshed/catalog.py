"""How an `Engine` asks its host what exists."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Union

from ._warehouse import Dialect

# Names and types, in order. A type is as Hive spells it, such as "decimal(10,2)", or is "unknown".
Columns = Union[Mapping[str, str], Sequence[tuple[str, str]]]


@dataclass(frozen=True)
class Partition:
    values: Sequence[str]
    location: str


@dataclass(frozen=True)
class Table:
    """Much as a metastore holds it. Leave out what you do not have."""

    columns: Columns = ()
    location: str | None = None
    partition_columns: Columns = ()
    partitions: Sequence[Partition] = ()
    """Only those that lie outside `location` matter."""
    parameters: Mapping[str, str] = field(default_factory=dict)
    """Spark and Trino keep a table's true schema and path in these, and the engine reads them there."""
    serde: str | None = None
    serde_parameters: Mapping[str, str] = field(default_factory=dict)
    input_format: str | None = None


@dataclass(frozen=True)
class View:
    text: str
    """Of Hive's two texts, the expanded one; for a Trino view, the original."""
    columns: Columns = ()
    """With none, they are those of its query."""
    dialect: Dialect | None = None
    """With none, it is told from `parameters`, and is otherwise Hive's."""
    database: str | None = None
    """Where the text's bare names are looked up. With none, it is told from `parameters`, or is the view's own."""
    parameters: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Function:
    """One that is not built in: its class, and the jars that hold it."""

    implementation: str | None = None
    resources: Sequence[str] = ()
    trusted: bool = False
    """You vouch that it reads nothing but its arguments. Otherwise the verdict on a query that calls it is unknown."""


class Catalog(ABC):
    """Implement `find`, and whichever of the others you can answer.

    Methods are called on the thread of `Engine.analyze`, so from many at once, with names in lower case. An exception,
    or an answer of another type, is a failed look-up: the verdict is not "allow", and the next call asks again.
    """

    @abstractmethod
    def find(self, database: str, name: str) -> Table | View | None:
        """None if it does not exist. The answer is remembered until it is invalidated."""

    def find_function(self, database: str, name: str) -> Function | None:
        """Likewise. Also asked about the names of built-in functions."""
        return None

    def tables_near(self, location: str) -> Iterable[tuple[str, str]] | None:
        """The database and name of each table that may have files in, at or above `location`, which may be a glob.

        The engine compares the locations itself, so too many is harmless, and one too few hides a bypass.
        None if you cannot tell.
        """
        return None

    def may_read(self, user: str, database: str, name: str, directly: bool) -> bool | None:
        """Asked of each table and view that a user's query reaches, and never remembered. None if you cannot tell.

        `directly` says that the query names it itself, not only through a view.
        """
        return None
