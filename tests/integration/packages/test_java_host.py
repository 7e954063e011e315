"""A Java host serves its own catalog to the jar's engine. Host.java holds the catalog and the threads."""

import json

import pytest

from .test_python_host import NEEDS, VERDICTS


@pytest.fixture(scope="module")
def said(java, hive):
    questions = "\n".join(f"{query}\t{user or ''}" for query, user, _ in VERDICTS)
    done = java("Host")(hive.uri(), "SELECT * FROM parquet.`s3://acme-sales/orders`", input=questions)
    assert done.stderr == ""
    return json.loads(done.stdout)


def verdicts(answers):
    return [answer.split()[0].lower() for answer in answers]


def test_the_catalog_decides(said):
    assert verdicts(said["asked"]) == [verdict for _, _, verdict in VERDICTS]


def test_what_a_catalog_does_not_implement_is_unknown(said):
    assert verdicts(said["least"]) == ["allow", "unknown", "unknown", "unknown"]


def test_threads_change_views_and_never_see_an_old_one(said):
    assert len(said["race"]) == 1600
    for least, column, verdict, sql in said["race"]:
        seen = int(column[1:])
        assert seen >= least and f"AS v{seen} " in sql
        assert verdict == ("DENY" if seen % 2 else "ALLOW")


@pytest.mark.parametrize("method", NEEDS)
@pytest.mark.parametrize("reason", ["IOException: down", "InterruptedException", "StackOverflowError", "returned null"])
def test_a_faulty_callback_is_unknown_and_is_asked_again(said, method, reason):
    during, interrupted, after = said[f"{method}\t{reason}"]
    assert verdicts([during, after]) == ["unknown", "allow"] and reason in during
    assert interrupted == (reason == "InterruptedException")


def test_closing_lets_the_calls_under_way_end(said):
    assert said["closed within"].startswith("UNKNOWN") and said["closed"] == "the engine is closed"


def test_a_live_metastore_names_the_table_at_a_path(said):
    assert said["metastore"].startswith("DENY") and "files of sales.orders" in said["metastore"]
