"""Calcite plans and runs queries over Hive views, from the packaged jar. Planner.java holds the tables' rows."""

import json

import pytest

from .elsewhere import ticket

WAREHOUSE = r"""
CREATE DATABASE hr; CREATE DATABASE mart;
CREATE TABLE hr.pay (id INT, name STRING, dept INT, salary DECIMAL(10,2), hired DATE) LOCATION 's3a://lake/hr/pay';
CREATE TABLE hr.dept (id INT, title VARCHAR(20), tags ARRAY<STRING>);
GRANT SELECT ON TABLE hr.pay TO USER dana;
USE hr;
CREATE VIEW mart.staff AS SELECT * FROM pay WHERE name <> "nobody";
USE mart;
CREATE VIEW placed (who, `the dept`, salary, half) AS
  SELECT s.name, nvl(d.title, 'none'), s.salary, s.id / 2 FROM staff s LEFT JOIN hr.dept d ON s.dept == d.id;
CREATE VIEW totals AS
  SELECT `the dept`, count(*) AS people, sum(salary) AS total, max(half) AS most FROM placed GROUP BY `the dept`;
CREATE VIEW sized AS SELECT *, CASE WHEN total > 100 THEN 'big' ELSE 'smaller' END AS size FROM totals;
CREATE VIEW escaped AS SELECT id, CAST(id AS STRING) AS text, year(hired) AS since, hired
  FROM staff WHERE name IN ('O\'Neil', "a\\b", 'Zoë');
CREATE VIEW tagged AS SELECT id, tags, tags[0] AS lead_tag FROM hr.dept;
CREATE VIEW richest AS SELECT name FROM staff ORDER BY salary DESC LIMIT 1;
CREATE VIEW leading AS SELECT name FROM staff s WHERE salary = (SELECT max(salary) FROM staff o WHERE o.dept = s.dept);
CREATE VIEW rounded AS
  SELECT CAST(salary * 3 AS INT) AS cut, CAST(-id / 3 AS BIGINT) AS cut_up, CAST(salary AS DECIMAL(4,1)) AS near,
    salary / 6 AS sixth, CAST('2020-01-02 03:04:05.678' AS TIMESTAMP) AS moment, '日本' AS word
  FROM staff WHERE id = 2;
CREATE VIEW raw AS SELECT * FROM parquet.`s3://lake/hr/pay`;
CREATE VIEW innocent AS SELECT id FROM raw;
CREATE VIEW scripted AS SELECT reflect('java.lang.String', 'valueOf', id) AS id FROM staff;
CREATE VIEW exploded AS SELECT tag FROM hr.dept LATERAL VIEW explode(tags) t AS tag;
"""

RESULTS = {
    "SELECT * FROM mart.sized ORDER BY 1": (
        ["the dept VARCHAR", "people BIGINT", "total DECIMAL(20,2)", "most DOUBLE", "size VARCHAR"],
        [
            ["none", "1", "50.00", "2.0", "smaller"],
            ["ops", "2", "300.75", "1.0", "big"],
            ["research", "1", None, "1.5", "smaller"],
        ],
    ),
    "SELECT * FROM mart.escaped ORDER BY id": (
        ["id INTEGER", "text VARCHAR", "since INTEGER", "hired DATE"],
        [["2", "2", "2021", "2021-06-01"], ["3", "3", "2022", "2022-12-31"], ["4", "4", "2023", "2023-03-01"]],
    ),
    "SELECT t.lead_tag, t.tags, p.name FROM mart.tagged t JOIN hr.pay p ON p.dept = t.id WHERE p.id = 1": (
        ["lead_tag VARCHAR", "tags VARCHAR ARRAY", "name VARCHAR"],
        [["x", "[x, y]", "Ada"]],
    ),
    "SELECT * FROM mart.rounded": (
        [
            "cut INTEGER",
            "cut_up BIGINT",
            "near DECIMAL(4,1)",
            "sixth DECIMAL(14,6)",
            "moment TIMESTAMP",
            "word VARCHAR",
        ],
        [["600", "0", "200.3", "33.375000", "2020-01-02 03:04:05.678", "日本"]],
    ),
    "SELECT * FROM mart.richest": (["name VARCHAR"], [["O'Neil"]]),
    "SELECT * FROM mart.`leading`": (["name VARCHAR"], [["O'Neil"]]),
}
REFUSALS = {
    "run\tSELECT * FROM mart.raw": "view mart.raw is refused: view mart.raw reads the files of hr.pay by URI",
    "run\tSELECT 1 FROM hr.dept WHERE id IN (SELECT id FROM mart.innocent)": "mart.innocent is refused: view mart.raw",
    "run\tSELECT * FROM mart.scripted": "view mart.scripted is refused",
    "run\tSELECT * FROM mart.exploded": "LATERAL VIEW",
    "run with Calcite's types\tSELECT * FROM mart.sized": "use HiveTypes.TYPE_SYSTEM",
    "run with Calcite's types\tSELECT * FROM mart.staff": "use HiveTypes.TYPE_SYSTEM",
    "nonsense": "there is no command nonsense",
}
OTHERS = ["analyze\tSELECT id FROM pay\tdana", "analyze\tSELECT id FROM pay\teve", "close", "close", "audit"]


@pytest.fixture(scope="module")
def planner(java):
    """Runs Planner.java, and gives its answer to each request."""
    run = java("Planner")

    def ask(arguments, requests, **options):
        return list(map(json.loads, run(*arguments, input="\n".join(requests), **options).stdout.splitlines()))

    return ask


@pytest.fixture(scope="module")
def answers(planner, elsewhere):
    (elsewhere.folder / "views.hql").write_text(WAREHOUSE, encoding="utf-8")
    requests = [*(f"run\t{query}" for query in RESULTS), *REFUSALS, *OTHERS]
    return dict(zip(requests, planner(["views.hql"], requests), strict=True))


@pytest.mark.parametrize("query", RESULTS)
def test_views_give_the_right_rows_and_types(answers, query):
    columns, rows = RESULTS[query]
    assert answers[f"run\t{query}"] == {"columns": columns, "rows": rows}


@pytest.mark.parametrize("asked", REFUSALS)
def test_what_cannot_be_vouched_for_is_refused_by_name(answers, asked):
    error = answers[asked]["error"]
    assert error.startswith("viewshed.ViewshedException") and REFUSALS[asked] in error


def test_one_call_checks_a_user(answers):
    assert answers["analyze\tSELECT id FROM pay\tdana"][:2] == ["ALLOW", ["hr.pay"]]
    assert answers["analyze\tSELECT id FROM pay\teve"][0] == "DENY"


def test_the_jar_gives_the_commands_plan_of_substrait(planner, elsewhere, viewshed):
    script = elsewhere.folder / "planned.hql"
    script.write_text(WAREHOUSE, encoding="utf-8")
    plans, refusal = planner([script.name], ["substrait\ttotals", "substrait\texploded"])
    printed = json.loads(viewshed("expand", script, "--view", "mart.totals", "--to", "substrait").stdout)
    assert list(map(json.loads, plans)) == [printed, printed]
    assert "LATERAL VIEW, which has no equal in Substrait" in refusal["error"]


def ranger_policies():
    def policy(number, levels, items, users, **effect):
        item = {"users": users, "accesses": [{"type": "select", "isAllowed": True}], **effect}
        resources = {level: {"values": [value]} for level, value in zip(["database", "table", "column"], levels)}
        head = {"name": " ".join(levels), "service": "hive", "serviceType": "hive", "policyType": number}
        return head | {"resources": resources, items: [item]}

    def mask(column, user, **info):
        return policy(1, ["hr", "pay", column], "dataMaskPolicyItems", [user], dataMaskInfo=info)

    return [
        policy(0, "***", "policyItems", ["dana", "hana", "otto"]),
        mask("name", "dana", dataMaskType="CUSTOM", valueExpr="concat(substr({col}, 1, 1), '*')"),
        mask("salary", "dana", dataMaskType="MASK_NULL"),
        mask("hired", "otto", dataMaskType="MASK_SHUFFLE"),
        policy(2, ["hr", "pay"], "rowFilterPolicyItems", ["dana"], rowFilterInfo={"filterExpr": "dept = 10"}),
    ]


def test_a_schema_for_a_user_has_their_policies_on_tables_and_beneath_views(planner, elsewhere):
    (elsewhere.folder / "ranged.hql").write_text(WAREHOUSE, encoding="utf-8")
    (elsewhere.folder / "ranger.json").write_text(json.dumps({"policies": ranger_policies()}))
    rows = {
        "SELECT name, salary FROM hr.pay ORDER BY id\tdana": [["A*", None], ["O*", None]],
        "SELECT `the dept`, people, total FROM mart.totals\tdana": [["ops", "2", None]],
        "SELECT id FROM hr.pay WHERE name = 'Ada' OR salary > 0 OR dept = 20\tdana": [],
        "SELECT name, salary FROM hr.pay WHERE id = 1\thana": [["Ada", "100.50"]],
        "SELECT count(*) FROM hr.pay p JOIN mart.staff s ON p.id = s.id\thana": [["4"]],
    }
    refusals = {
        "SELECT id FROM hr.pay\teve": "no Ranger policy allows",
        "SELECT id FROM mart.staff\totto": "MASK_SHUFFLE",
    }
    requests = [*(f"run\t{asked}" for asked in [*rows, *refusals]), "obligations\tSELECT salary FROM pay\tdana"]
    *found, obligations = planner(["ranged.hql", "ranger.json"], requests)
    assert [each.get("rows", each) for each in found[: len(rows)]] == list(rows.values())
    for answer, cause in zip(found[len(rows) :], refusals.values(), strict=True):
        assert "is refused" in answer["error"] and cause in answer["error"]
    assert obligations == [
        ["ROW_FILTER", "hr.pay", "", "dept = 10"],
        ["MASK", "hr.pay", "salary", "CAST(NULL AS decimal(10,2))"],
    ]


def test_a_closed_warehouse_says_so(answers):
    assert answers["close"] == "closed" and "is closed" in answers["audit"]["error"]


@pytest.mark.parametrize("transport", ["kerberos-encrypted", "tls"])
def test_kerberos_and_tls_work_from_the_jar(planner, hive, viewshed, transport):
    uri, settings = hive.uri(transport), [f"{key}={value}" for key, value in hive.settings(transport).items()]
    (snapshot,) = planner([uri, *settings], ["snapshot"], env=ticket(hive))
    assert snapshot.replace(uri, hive.uri()) == viewshed("snapshot", hive.uri()).stdout
