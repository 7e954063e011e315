"""Starts the four engines, and gives each the same tables."""

import contextlib
import re

from metastore.server import QUICK_JVM, running_metastore

from .engines import Calcite, Hive, Spark, Table, Trino


class Engines:
    def __init__(self, folder, metastore, hive, trino, calcite, session):
        self.metastore = metastore
        self.folder, self.hive, self.trino, self.calcite = folder, hive, trino, calcite
        self.spark, self.ansi_spark = Spark(session, False), Spark(session, True)
        self.definitions = {}

    def of(self, language):
        """The engines that must all give the right rows for SQL in a language, by name."""
        if language == "spark":
            return {"Spark": self.spark, "Spark in ANSI mode": self.ansi_spark}
        return {"trino": {"Trino": self.trino}, "ansi": {"Calcite": self.calcite}}[language]

    def add(self, *tables):
        """Returns a script that defines them."""
        for table in tables:
            if table.name not in self.definitions:
                self.definitions[table.name] = table.write_text(self.folder / "tables")
                self.hive.rows(self.definitions[table.name])
                self.spark.add(table, self.folder)
                self.calcite.add(table)
        script = self.folder / f"{tables[0].name}.hql"
        script.write_text("".join(self.definitions[table.name] + ";\n" for table in tables))
        return script


def corpus_tables(corpus):
    def typed(text, type):
        if text == "\\N":
            return None
        convert = {"string": str, "timestamp": str, "float": float, "double": float, "boolean": "true".__eq__}
        return convert.get(type, int)(text)

    for name, schema in re.findall(r"EXISTS (\w+) \((.*)\)", (corpus / "schema.sql").read_text()):
        columns = dict(column.split() for column in schema.split(", "))
        lines = (corpus / "data" / name / "rows.txt").read_text().splitlines()
        yield Table(name, columns, [list(map(typed, line.split("\x01"), columns.values())) for line in lines])


@contextlib.contextmanager
def running_engines(folder, session):
    with contextlib.ExitStack() as stack:
        (port,) = stack.enter_context(running_metastore("2.3", folder, {"plain": {}}, {}, QUICK_JVM)).values()
        trino = stack.enter_context(contextlib.closing(Trino(folder, port)))
        hive = stack.enter_context(contextlib.closing(Hive(folder, port)))
        calcite = stack.enter_context(contextlib.closing(Calcite(folder)))
        trino.wait()
        yield Engines(folder, f"thrift://127.0.0.1:{port}", hive, trino, calcite, session)
