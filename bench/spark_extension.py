"""Times the part that the extension has in Spark's analysis of the TPC-DS queries. ./dev bench spark calls it.

usage: spark_extension.py JAR SHARED
"""

import os
import re
import statistics
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pyspark

OTHER_TABLES = 10_000


def main() -> None:
    jar, tpcds = Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve() / "corpus/tpcds"
    if not tpcds.is_dir():
        raise SystemExit("the public test data (../shared) is absent")
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        schema = re.sub(r"--.*", "", (tpcds / "schema.sql").read_text())
        tables = [
            f"CREATE TABLE tpcds.{name} ({columns}) USING parquet LOCATION 'file:{folder}/{name}'"
            for name, columns in re.findall(r"CREATE TABLE tpcds\.(\w+) \((.*?)\) USING parquet;", schema, re.DOTALL)
        ]
        others = [
            f"CREATE TABLE t{n} (id INT) USING parquet LOCATION 'file:{folder}/t{n}'" for n in range(OTHER_TABLES)
        ]
        setup = ["CREATE DATABASE tpcds", *tables]
        (folder / "known.sql").write_text(";\n".join([*setup, *others]))
        (folder / "setup.txt").write_text("\0".join(setup))
        queries = re.findall(r"CREATE VIEW [^\n]*? AS\s(.*?);\s*$", (tpcds / "views.sql").read_text(), re.S | re.M)
        (folder / "queries.txt").write_text("\0".join(queries))

        class_path = os.pathsep.join(map(str, [jar, Path(pyspark.__file__).parent / "jars/*"]))
        opens = [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("sun.nio.ch", "java.nio", "java.net")]
        program = Path(__file__).with_name("SparkAnalysis.java").resolve()
        command = ["java", *opens, "-cp", class_path, str(program)]
        done = subprocess.run(
            command, cwd=folder, env={**os.environ, "SPARK_LOCAL_IP": "127.0.0.1"}, text=True, capture_output=True
        )
    if done.returncode != 0:
        raise SystemExit(done.stderr[-4000:])
    rows = [[float(field) / 1e6 for field in line.split()] for line in done.stdout.splitlines()]
    print(f"Spark {pyspark.__version__}, {len(rows)} queries, {len(tables) + OTHER_TABLES} known tables; ms of CPU")
    print(f"{'':28}{'median query':>14}{'worst query':>14}")
    for title, times in zip(("The whole analysis", "Of that, in the extension"), zip(*rows), strict=True):
        print(f"{title:28}{statistics.median(times):14.3f}{max(times):14.3f}")


if __name__ == "__main__":
    main()
