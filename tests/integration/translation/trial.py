"""Translates queries, runs them in the source engine and in a target, and says where the rows differ."""

import json
import subprocess
from typing import NamedTuple

from .engines import EngineError
from .values import difference, plain_rows

BATCH = 40


class Outcome(NamedTuple):
    """`kind` is same, declined, failed, wrong, or invalid if the source engine refuses the query."""

    kind: str
    detail: str = ""
    sql: str = ""


def faults_in(outcomes):
    return {query: outcome for query, outcome in outcomes.items() if outcome.kind in ("failed", "wrong")}


def share_same(outcomes):
    return sum(outcome.kind == "same" for outcome in outcomes.values()) / len(outcomes)


def difference_in(columns, actual, expected, types):
    def picked(row):
        return row if columns is None else [row[i] for i in columns]

    try:
        return difference(*(plain_rows(map(picked, rows), picked(types)) for rows in (expected, actual)), picked(types))
    except (ValueError, TypeError, ArithmeticError, AttributeError) as failure:
        return f"a value of another type: {failure!r}"


def query_of(expressions):
    return f"SELECT id, {', '.join(f'{text} AS e{i}' for i, text in enumerate(expressions))} FROM probes"


class Trial:
    """From one dialect, over the tables that `script` defines."""

    def __init__(self, engines, binary, script, dialect="hive"):
        self.engines, self.binary, self.script, self.dialect = engines, binary, script, dialect
        self.source = {"hive": engines.hive, "spark": engines.spark, "trino": engines.trino}[dialect]
        self.answers = {}

    def expand(self, language, *arguments):
        """For each subject, its SQL or plan, or why it was declined."""
        command = self.binary, "expand", "--dialect", "hive", self.script, *arguments, "--to", language
        done = subprocess.run([*command, "--format", "jsonl"], capture_output=True)
        assert done.returncode in (0, 3), done.stderr
        answers = map(json.loads, done.stdout.splitlines())
        key = "plan" if language == "substrait" else "sql"
        return {each["id"]: each.get(key) or Outcome("declined", each["errors"][0]["message"]) for each in answers}

    def targets(self, language):
        return self.engines.of(language)

    def translate(self, queries, language):
        file = self.engines.folder / "queries.jsonl"
        file.write_text("".join(json.dumps({"id": i, "sql": query}) + "\n" for i, query in enumerate(queries)))
        return list(self.expand(language, "--dialect", self.dialect, "--queries", file).values())

    def expected(self, query):
        if query not in self.answers:
            try:
                self.answers[query] = self.source.typed_rows(query)
            except EngineError as failure:
                self.answers[query] = Outcome("invalid", str(failure))
        return self.answers[query]

    def compare(self, sql, language, expected, parts=(None,)):
        """An outcome for each of `parts`, which are lists of columns, or None for all. One alone if nothing ran."""
        if isinstance(expected, Outcome):
            return [expected]
        outcomes = [Outcome("same")] * len(parts)
        for name, engine in self.targets(language).items():
            try:
                rows = engine.rows(sql)
            except EngineError as failure:
                return [Outcome("failed", f"{name}: {failure}", sql)]
            for i, columns in enumerate(parts):
                if differs := difference_in(columns, rows, *expected):
                    outcomes[i] = Outcome("wrong", f"{name}: {differs}", sql)
        return outcomes

    def queries(self, queries, language):
        return {
            query: sql if isinstance(sql, Outcome) else self.compare(sql, language, self.expected(query))[0]
            for query, sql in zip(queries, self.translate(queries, language), strict=True)
        }

    def expressions(self, expressions, language):
        """They are run many at a time, and those of a batch that fails in halves."""
        alone = dict(
            zip(expressions, self.translate([query_of([text]) for text in expressions], language), strict=True)
        )
        outcomes = {text: sql for text, sql in alone.items() if isinstance(sql, Outcome)}
        taken = [text for text in alone if text not in outcomes]
        batches = [taken[start : start + BATCH] for start in range(0, len(taken), BATCH)]
        while batches:
            halves = []
            for batch, sql in zip(batches, self.translate(list(map(query_of, batches)), language), strict=True):
                parts = [(0, i + 1) for i in range(len(batch))]
                results = self.compare(sql, language, self.expected(query_of(batch)), parts)
                if len(results) == len(batch):
                    outcomes.update(
                        {text: each._replace(sql=alone[text]) for text, each in zip(batch, results, strict=True)}
                    )
                else:
                    halves += batch[: len(batch) // 2], batch[len(batch) // 2 :]
            batches = halves
        return outcomes
