import importlib
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from metastore.server import QUICK_JVM
from metastore.warehouse import running_warehouse

from .elsewhere import PATH, ROOT, Elsewhere


@pytest.fixture(scope="session")
def dist(tmp_path_factory):
    """Gives the package of a kind, which it makes from the current build on first use."""
    folder = tmp_path_factory.mktemp("dist")
    build = Path(os.environ["VIEWSHED_BINARY"]).parent
    patterns = {"wheel": "*.whl", "jar": "*.jar", "tarball": "*.tar.gz"}

    def package(kind):
        if not any(folder.glob(patterns[kind])):
            subprocess.run(["python", "tools/package/package.py", build, kind, "-o", folder], cwd=ROOT, check=True)
        (file,) = folder.glob(patterns[kind])
        return file

    return package


@pytest.fixture(scope="session")
def elsewhere(tmp_path_factory):
    return Elsewhere(tmp_path_factory.mktemp("elsewhere"))


@pytest.fixture(scope="session")
def site(dist, tmp_path_factory):
    """A folder that holds the wheel's files."""
    folder = tmp_path_factory.mktemp("site")
    with zipfile.ZipFile(dist("wheel")) as wheel:
        wheel.extractall(folder)
    return folder


@pytest.fixture(scope="session")
def package(site):
    """The wheel's module, imported here."""
    sys.path.insert(0, str(site))
    return importlib.import_module("viewshed")


@pytest.fixture(scope="session")
def java(dist, elsewhere):
    """Compiles a program of this folder against the jar, and gives a function that runs it."""
    java = shutil.which("java", path=PATH)
    if not java:
        pytest.skip("there is no java outside the toolchain")
    folder = elsewhere.folder / "planner"
    dependencies = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
    maven = [ROOT / "tools/maven.sh", "--file", ROOT / "bindings/jvm", dependencies, f"-DoutputDirectory={folder}"]
    subprocess.run(maven, check=True)
    class_path = os.pathsep.join(map(str, [dist("jar"), folder, folder / "*"]))
    javac = ["javac", *(f"-J{option}" for option in QUICK_JVM), "--release", "11", "-proc:none", "-cp", class_path]
    unpacked = folder / "unpacked"
    unpacked.mkdir()

    def program(name):
        subprocess.run([*javac, "-d", folder, Path(__file__).with_name(f"{name}.java")], check=True)

        def run(*arguments, **options):
            properties = f"-Dviewshed.tmpdir={unpacked}", "-Dcalcite.default.charset=UTF-8"
            done = elsewhere.run(java, *QUICK_JVM, *properties, "-cp", class_path, name, *arguments, **options)
            assert list(unpacked.iterdir()) == []
            return done

        return run

    return program


@pytest.fixture(scope="package")
def hive(tmp_path_factory):
    with running_warehouse("2.3", tmp_path_factory.mktemp("hive"), {"plain", "tls", "kerberos-encrypted"}) as warehouse:
        yield warehouse
