"""Each rule gives the source engine's values in each target, on nulls, dirty strings, month ends and the like."""

import os
import re
from collections import Counter

import pytest
from conftest import ROOT

from .random_expressions import random_expressions
from .samples import samples
from .trial import faults_in, query_of, share_same

# These give another value each time, or in each engine's session.
UNCOMPARABLE = {"rand", "current_user"}


def for_language(texts, language):
    """Calcite has no `sts`, since it cannot scan an array of structs."""
    return [text for text in texts if language != "ansi" or "sts" not in text]


def check(outcomes, least):
    print(dict(Counter(outcome.kind for outcome in outcomes.values())))
    assert faults_in(outcomes) == {}
    assert share_same(outcomes) >= least


@pytest.mark.parametrize(
    ("language", "title", "least"), [("trino", "Trino", 0.9), ("spark", "Spark", 0.95), ("ansi", "ANSI SQL", 0.6)]
)
def test_every_function_of_hive_that_has_a_rule(trials, language, title, least):
    outcomes = trials["hive"].expressions(for_language(samples("hive_expressions"), language), language)
    outcomes |= trials["hive"].queries(for_language(samples("hive_queries"), language), language)
    check(outcomes, least)

    page = (ROOT / "docs/translated-functions.md").read_text()
    listed = set(re.findall(r"`(\w+)`", page.split(f"## From Hive to {title}")[1].split("##")[0]))
    agreeing = " ".join(text for text, outcome in outcomes.items() if outcome.kind == "same").lower()
    assert listed - set(re.findall(r"\w+", agreeing)) - UNCOMPARABLE == set()
    assert language == "ansi" or len(listed) >= 150


@pytest.mark.parametrize(("language", "least"), [("trino", 0.95), ("spark", 0.95), ("ansi", 0.3)])
def test_random_expressions_of_hive(trials, language, least):
    expressions = random_expressions(int(os.environ.get("VIEWSHED_SEED", "1")), 300)
    # Calcite leaves the spaces on in a TRIM within a CASE, if the query has another outside it.
    taken = [text for text in expressions if language != "ansi" or "trim(" not in text]
    check(trials["hive"].expressions(taken, language), least)


@pytest.mark.parametrize(
    ("dialect", "language"), [("spark", "trino"), ("spark", "ansi"), ("trino", "spark"), ("trino", "ansi")]
)
def test_expressions_of_spark_and_trino(trials, dialect, language):
    check(trials[dialect].expressions(samples(f"{dialect}_expressions"), language), 0.7)


@pytest.mark.parametrize("language", ["trino", "spark"])
def test_a_json_key_that_hive_takes_from_each_item_of_an_array_fails_aloud(trials, language):
    (outcome,) = trials["hive"].queries([query_of(["get_json_object(js, '$.b.c')"])], language).values()
    assert outcome.kind == "failed"
    assert "Hive would take c from each item of an array" in outcome.sql
