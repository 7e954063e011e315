import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("VIEWSHED_BINARY", ROOT / "build/release/viewshed"))


@pytest.fixture(scope="session")
def viewshed():
    """Runs the built program with the given arguments, and returns the finished process."""

    def run(*arguments, **options):
        options.setdefault("timeout", 300)
        return subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True, **options)

    return run


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """The folder that `cmake --install` filled, moved elsewhere."""
    folder = tmp_path_factory.mktemp("installed")
    subprocess.run(["cmake", "--install", BINARY.parent, "--prefix", folder / "first"], check=True)
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="session")
def planner_hook(installed, tmp_path_factory):
    """Runs examples/planner, which is built outside the checkout as a project of its own."""
    project = shutil.copytree(ROOT / "examples/planner", tmp_path_factory.mktemp("planner") / "project")
    options = f"-DCMAKE_PREFIX_PATH={installed}", "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Werror"
    subprocess.run(["cmake", "-G", "Ninja", "-B", "build", *options], cwd=project, check=True)
    subprocess.run(["cmake", "--build", "build"], cwd=project, check=True)
    program = project / "build/planner_hook"
    return lambda *arguments: subprocess.run([program, *arguments], capture_output=True, text=True, timeout=300)


@pytest.fixture(scope="session")
def shared():
    """The folder of public test data."""
    folder = Path(os.environ.get("VIEWSHED_SHARED", ROOT.parent / "shared"))
    if not (folder / "corpus").is_dir():
        pytest.skip("the public test data (../shared) is absent")
    return folder


@pytest.fixture
def spark_settings():
    """A module may override this."""
    return {}


@contextlib.contextmanager
def running_spark(folder, settings):
    """Local Spark with an empty catalog in memory. All tests share one JVM."""
    os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": f"-XX:TieredStopAtLevel=1 -Dderby.stream.error.file={folder}/derby.log",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.warehouse.dir": f"file:{folder}/warehouse",
        "spark.hadoop.javax.jdo.option.ConnectionURL": "jdbc:derby:memory:metastore;create=true",
        # The settings of the first session stay in the JVM, unless a later one states its own.
        "spark.hadoop.hive.metastore.uris": "",
        # The tables have four rows, so planning is all that takes time.
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.adaptive.enabled": "false",
        "spark.sql.autoBroadcastJoinThreshold": "-1",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN",
        **settings,
    }
    spark = SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    yield spark
    spark.stop()


@pytest.fixture
def spark(request, tmp_path, spark_settings):
    """Has Hive's catalog if the test asks."""
    catalog = {"spark.sql.catalogImplementation": getattr(request, "param", "in-memory")}
    with running_spark(tmp_path, {**catalog, **spark_settings}) as session:
        yield session
