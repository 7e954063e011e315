"""The limits of docs/limits.md that no unit test has: what is at one is answered, and one more is not."""

import json
import resource
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench/speed"))
from scripted_metastore import ONE_TABLE, names, scripted_metastore

MIB = 1 << 20
both_sides = pytest.mark.parametrize("excess", [0, 1], ids=["at the limit", "past it"])


@pytest.fixture
def run_on(viewshed, tmp_path):
    """Returns all that a command prints about one file."""

    def run(text, command="audit", *arguments, file="views.sql"):
        (tmp_path / file).write_text(text)
        done = viewshed(command, tmp_path / file, "--dialect", "spark", *arguments)
        assert done.returncode >= 0
        return done.stdout + done.stderr

    return run


def site_file(settings):
    properties = (f"<property><name>{key}</name><value>{value}</value></property>" for key, value in settings.items())
    return f"<configuration>{''.join(properties)}</configuration>"


@both_sides
def test_the_size_of_a_file(viewshed, tmp_path, excess):
    last = b"\nCREATE VIEW last AS SELECT missing;"
    with (tmp_path / "sparse.sql").open("wb") as file:
        file.write(b"CREATE VIEW first AS SELECT 1;\n--" + b" " * MIB)
        file.seek(4000 * MIB + excess - len(last))
        file.write(last)
    done = viewshed("lineage", tmp_path / "sparse.sql", "--view", "last")
    assert ("limit of 4000 MiB" if excess else "sparse.sql:3:28") in done.stdout + done.stderr


@both_sides
def test_ctes_that_read_later_ones(viewshed, excess, tmp_path):
    last = 3998 + excess
    ctes = "".join(f"c{i} AS (SELECT a FROM c{i + 1}), " for i in range(last))
    (tmp_path / "v.hql").write_text(f"CREATE VIEW v AS WITH {ctes} c{last} AS (SELECT 1 AS a) SELECT a FROM c0")
    done = viewshed("lineage", tmp_path / "v.hql", "--view", "v")
    assert (done.returncode, "more than 4000 deep" in done.stdout) == ((3, True) if excess else (0, False))


@both_sides
def test_the_clauses_of_a_definition(run_on, excess):
    clauses = " ".join(f"TBLPROPERTIES ('k{i}' = '')" for i in range(64 + excess))
    assert ("more than 64 clauses" if excess else "1 table") in run_on(f"CREATE TABLE t (a INT) {clauses}")


@both_sides
def test_the_columns_of_a_star(run_on, excess):
    table = f"CREATE TABLE t ({', '.join(f'c{i} INT' for i in range(100_000 + excess))});"
    printed = run_on(f"{table} CREATE VIEW v AS SELECT * FROM t", "lineage", "--view", "v")
    assert ("more than 100000 columns" if excess else "default.t.c99999") in printed


@both_sides
def test_the_columns_of_a_pivot(run_on, excess):
    values = ", ".join(map(str, range(100_000 + excess)))
    view = f"CREATE VIEW v AS SELECT `99999` FROM t PIVOT (sum(a) FOR b IN ({values}))"
    printed = run_on(f"CREATE TABLE t (a INT, b INT); {view}", "lineage", "--view", "v")
    assert ("more than 100000 columns" if excess else "sources: default.t.a") in printed


@both_sides
def test_the_size_of_an_expansion(run_on, excess):
    query = "SELECT '{}' AS a"
    query = query.format(" " * (64 * MIB + excess - len(query.format(""))))
    answer = json.loads(run_on(f"CREATE VIEW v AS {query}", "expand", "--view", "v", "--format", "jsonl", "--quiet"))
    assert len(answer.get("sql", "")) == (0 if excess else 64 * MIB)
    assert ("limit of 64 MiB" in str(answer["errors"])) == bool(excess)


@both_sides
def test_the_forms_of_a_glob(run_on, excess):
    forms = "{" + "{0,1,2,3,4,5,6,7,8,9}" * 4 + ",more" * excess + "}"
    table = "CREATE TABLE t (a INT) LOCATION 's3://lake/9999';"
    printed = run_on(f"{table} CREATE VIEW v AS SELECT * FROM parquet.`s3://lake/{forms}`")
    assert ("more than 10000 paths" if excess else "uri-bypasses-table-acl") in printed


@both_sides
def test_the_text_of_a_glob(run_on, excess):
    # The pattern counts, and so does each of its 31 forms.
    head, choices = "s3://lake/", "{" + ",".join("a" * 31) + "}"
    padding = (32 * MIB - len(choices) - 31) // 32 - len("/") + excess
    printed = run_on(f"CREATE VIEW v AS SELECT * FROM parquet.`{head}{'x' * padding}{choices}`")
    assert ("32 MiB of text" in printed) == bool(excess)


@both_sides
def test_references_within_references(run_on, excess):
    depth = 20 + excess
    settings = {f"k{i}": f"${{k{i + 1}}}" for i in range(depth)} | {f"k{depth}": "end"}
    assert ("more than 20 deep" in run_on(site_file(settings), file="core-site.xml")) == bool(excess)


@both_sides
def test_what_references_add_to_a_setting(run_on, excess):
    settings = {"a": "${b}", "b": "x" * (MIB + excess)}
    assert ("past 1 MiB" in run_on(site_file(settings), file="core-site.xml")) == bool(excess)


@both_sides
def test_a_list_from_a_metastore(viewshed, excess):
    with scripted_metastore(ONE_TABLE | {"get_all_databases": names(b"d", 10_000_000 + excess)}) as uri:
        done = viewshed("audit", uri, "--set", "hive.metastore.failure.retries=0")
    assert ("more than 10000000 items" if excess else "d.t could not be read") in done.stderr


def test_too_little_memory_is_said_and_leaves_no_file(viewshed, tmp_path):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (400 * MIB, 400 * MIB))

    doubling = "".join(f"CREATE VIEW v{i + 1} AS SELECT x.a FROM v{i} x, v{i} y;" for i in range(19))
    (tmp_path / "views.sql").write_text(f"CREATE VIEW v0 AS SELECT 1 AS a; {doubling}")
    done = viewshed("expand", "views.sql", "--view", "v19", "-o", "out.sql", cwd=tmp_path, preexec_fn=cap)
    assert (done.returncode, done.stderr) == (2, "viewshed: there is not enough memory\n")
    assert [file.name for file in tmp_path.iterdir()] == ["views.sql"]
