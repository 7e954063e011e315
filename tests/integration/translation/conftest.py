import os
import time

import pytest
from conftest import BINARY, running_spark

from .tables import PROBES
from .trial import Trial
from .warehouse import corpus_tables, running_engines


@pytest.fixture(scope="package")
def engines(tmp_path_factory):
    folder = tmp_path_factory.mktemp("engines")
    # PySpark gives timestamps in the zone of this process.
    os.environ["TZ"] = "UTC"
    time.tzset()
    with (
        running_spark(folder, {"spark.sql.session.timeZone": "UTC"}) as session,
        running_engines(folder, session) as running,
    ):
        yield running


@pytest.fixture(scope="package")
def trials(engines):
    """Over the table of tables.py, by the dialect that is translated from."""
    script = engines.add(PROBES)
    return {dialect: Trial(engines, BINARY, script, dialect) for dialect in ("hive", "spark", "trino")}


@pytest.fixture(scope="package")
def corpus_trial(engines, shared):
    return Trial(engines, BINARY, engines.add(*corpus_tables(shared / "corpus/translate")))
