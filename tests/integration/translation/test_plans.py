"""A plan's views are created wave by wave, and their checksums are those that Hive gives."""

import contextlib
import functools
import json
import os
import random

import pytest

from .engines import EngineError
from .samples import as_views, corpus_views, samples
from .trial import query_of

MOST_VIEWS = int(os.environ.get("VIEWSHED_VIEWS", "1000"))
WIDTH = 12


def statements(file):
    lines = [line for line in file.read_text().splitlines() if not line.startswith("--")]
    return [statement for statement in "\n".join([*lines, ""]).split(";\n") if statement.strip()]


def checksum(engine, query):
    _, rows, total = engine.rows(query)[0]
    return int(rows), int(total)


def by_view(file):
    return {query.split("'")[1]: query for query in statements(file)}


@functools.cache
def hives_checksum(hive, view, query):
    """None for a view that Hive creates and then cannot read, or whose window it cannot find by its own name."""
    try:
        return checksum(hive, query)
    except EngineError as failure:
        if "_window_" not in str(failure):
            with pytest.raises(EngineError):
                hive.rows(f"SELECT * FROM {view}")


def own_queries(trial):
    """Those beside this file, with the expressions that both targets take, a few to a view."""
    expressions = samples("hive_expressions")
    for language in ("spark", "trino"):
        translated = trial.translate([query_of([text]) for text in expressions], language)
        expressions = [text for text, sql in zip(expressions, translated, strict=True) if isinstance(sql, str)]
    wide = [query_of(expressions[start : start + WIDTH]) for start in range(0, len(expressions), WIDTH)]
    return {f"q{i}": query for i, query in enumerate([*samples("hive_queries"), *wide])}


@pytest.mark.parametrize("name", ["script", "metastore"])
def test_plans_give_hives_checksums(name, engines, trials, viewshed, tmp_path, request):
    if name == "script":
        # Hive's name for a window with no alias depends on its optimiser, so a script cannot tell it.
        queries = {view: query for view, query in own_queries(trials["hive"]).items() if " OVER " not in query}
        sources = trials["hive"].script, tmp_path / "views.hql", "--dialect", "hive"
    else:
        request.getfixturevalue("corpus_trial")
        queries = {view: each[0] for view, each in corpus_views(request.getfixturevalue("shared")).items()}
        queries |= {f"q{i}": query for i, query in enumerate(samples("hive_queries"))}
        sources = engines.metastore, "--exclude", "script"
    queries = {view: queries[view] for view in random.Random(1).sample(sorted(queries), min(len(queries), MOST_VIEWS))}
    queries["above"] = f"SELECT * FROM {name}.{next(iter(queries))}"
    engines.hive.rows(f"CREATE DATABASE {name}")
    created = []
    for statement in as_views(queries, name):
        with contextlib.suppress(EngineError):
            engines.hive.rows(statement)
            created.append(statement)
    (tmp_path / "views.hql").write_text(";\n".join(created))

    expected = {}
    for target, catalog in (("trino", "hive"), ("unity-catalog", "spark_catalog")):
        done = viewshed("plan", *sources, "--target", target, "--catalog", catalog, "-o", tmp_path / target)
        assert done.returncode == 0, done.stdout + done.stderr
        old = by_view(tmp_path / target / "verify-old.sql")
        objects = json.loads((tmp_path / target / "plan.json").read_text())["objects"]
        assert old.keys() == {row["object"] for row in objects if row["kind"] == "view" and "wave" in row}
        expected[target] = {view: sums for view in old if (sums := hives_checksum(engines.hive, view, old[view]))}
        print(f"{target}: {len(expected[target])} of {len(queries)} views")
        assert len(expected[target]) > 0.8 * len(queries)

    # Trino shares the metastore, where its views take the names of Hive's. Spark has the tables already, and no grants.
    for view in queries:
        engines.hive.rows(f"DROP VIEW IF EXISTS {name}.{view}")
    for target, language in (("trino", "trino"), ("unity-catalog", "spark")):
        for title, engine in engines.of(language).items():
            for wave in sorted((tmp_path / target).glob("wave-*.sql")):
                for statement in [] if wave.stem.endswith(("tables", "grants")) else statements(wave):
                    engine.rows(statement)
            new = by_view(tmp_path / target / "verify-new.sql")
            assert {view: checksum(engine, new[view]) for view in expected[target]} == expected[target], title
