"""Real Spark, with Hive's catalog and Delta, runs guarded_cases.py with the packaged jar and nothing else of ours."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from metastore.server import download

from . import guarded_cases as cases
from .elsewhere import ROOT

HERE = Path(__file__).parent
DELTA = {
    "3.5": ["io.delta:delta-spark_2.12:3.3.2", "io.delta:delta-storage:3.3.2"],
    "4.0": ["io.delta:delta-spark_2.13:4.0.0", "io.delta:delta-storage:4.0.0"],
}


def python_with_spark(version):
    if version == "3.5":
        return sys.executable
    if not os.environ.get("VIEWSHED_SPARK4"):
        pytest.skip("Spark 4 is a download of over 400 MB; VIEWSHED_SPARK4=1 asks for it")
    folder = ROOT / "build/environments/spark4"
    subprocess.run([ROOT / "tools/python-environment.sh", folder, HERE / "requirements-spark4.txt"], check=True)
    return folder / "bin/python"


@pytest.fixture(scope="module", params=DELTA)
def guarded(request, dist, site, tmp_path_factory):
    python, delta = python_with_spark(request.param), ROOT / "build/delta-jars" / request.param
    download(DELTA[request.param], delta)
    folder = tmp_path_factory.mktemp("guarded")
    # An earlier test's Spark may have left its own home there.
    environment = {key: value for key, value in os.environ.items() if "SPARK" not in key}
    environment |= {"SPARK_LOCAL_IP": "127.0.0.1", "PYTHONPATH": str(site), "PYSPARK_PYTHON": str(python)}
    command = [python, "-B", HERE / "guarded_spark.py", dist("jar"), *delta.glob("*.jar")]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=1200)
    assert done.returncode == 0, done.stderr[-6000:]
    warnings = [line for line in done.stderr.splitlines() if " WARN Extension: " in line]
    return SimpleNamespace(answers=json.loads((folder / "answers.json").read_text()), warnings=warnings)


def test_each_bypass_is_refused_by_name(guarded):
    for step, fault in cases.REFUSED.items():
        first_line = guarded.answers[step].get("error", "").partition("\n")[0]
        assert first_line.startswith("AnalysisException: viewshed: ") and fault in first_line, (step, first_line)


def test_work_by_name_and_on_other_files_passes(guarded):
    for step, rows in cases.PASSED.items():
        assert "error" not in guarded.answers[step], (step, guarded.answers[step])
        assert rows is None or guarded.answers[step]["rows"] == rows, step


def test_by_default_a_bypass_runs_and_is_logged_once(guarded):
    assert [guarded.answers[step] for step in cases.WARNED] == [{"rows": [1]}] * len(cases.WARNED)
    assert [line.partition("viewshed: ")[2].partition(" (")[0] for line in guarded.warnings] == [*cases.WARNED.values()]


def test_a_wrong_setting_stops_every_query(guarded):
    for _, error in cases.WRONG:
        assert guarded.answers[error]["error"].startswith("IllegalArgumentException: viewshed: ")
        assert error in guarded.answers[error]["error"]
