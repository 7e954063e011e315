"""Reads the lists of expressions and queries that lie beside this file, and the public views."""

import json
import re
from itertools import product
from pathlib import Path

from .values import hive_row, parse_type


def choices_in(line):
    """`f({a,b})` stands for `f(a)` and `f(b)`. A comma within a choice is written `\\,`."""
    parts = re.split(r"\{([^{}]*)\}", line)
    options = [re.split(r"(?<!\\),", part) if i % 2 else [part] for i, part in enumerate(parts)]
    return ["".join(chosen).replace("\\,", ",") for chosen in product(*options)]


def samples(name):
    lines = Path(__file__).with_name(f"{name}.txt").read_text(encoding="utf-8").splitlines()
    return list(dict.fromkeys(text for line in lines if line and line[0] != "#" for text in choices_in(line)))


def corpus_views(shared):
    """Each view's query, with the rows and types that Hive gave."""
    views = {}
    for view in map(json.loads, (shared / "corpus/translate/views.jsonl").read_text().splitlines()):
        types = [parse_type(type) for _, type in view["columns"]]
        views[view["view"]] = view["sql"], [hive_row(row, types) for row in view["rows"]], types
    return views


def as_views(queries, database):
    return [f"CREATE VIEW {database}.{name} AS\n{query}\n" for name, query in queries.items()]
