"""Hive 2.3, 3.1 and 4.0 give the same answers, over every transport."""

import json
import re

import pytest
from pymetastore.hive_metastore import ttypes

from .seed import CAPTURED, captured, external_table, hive_client, storage
from .server import site_xml
from .warehouse import TRANSPORTS, json_lines, running_warehouse

# Hive 2.3 ignores its TLS setting beside Kerberos.
LACKING = {"2.3": {"http", "https", "jwt", "kerberos-tls"}, "3.1": {"http", "https", "jwt"}, "4.0": set()}


@pytest.fixture(scope="module", params=LACKING)
def hive(request, tmp_path_factory):
    version = request.param
    with running_warehouse(version, tmp_path_factory.mktemp("hive"), TRANSPORTS.keys() - LACKING[version]) as warehouse:
        yield warehouse


def column_names(viewshed, hive, table):
    result = viewshed("lineage", hive.uri(), "--query", f"SELECT * FROM {table}", "--format", "jsonl")
    assert result.returncode == 0, result.stderr
    return [column["name"] for column in json.loads(result.stdout)["columns"]]


def test_views_resolve_as_in_their_own_engines(hive, viewshed):
    result = viewshed("lineage", hive.uri(), "--all", "--format", "jsonl")
    answers = {answer["id"]: answer for answer in json_lines(result.stdout)}
    expected = json_lines((CAPTURED / "expected.jsonl").read_text())
    assert answers.keys() == {view["view"] for view in expected}, result.stderr
    for view in expected:
        answer = answers[view["view"]]
        if "error" in view:
            continue
        # A metastore has no mount table.
        assert answer["complete"] or {error["code"] for error in answer["errors"]} == {"unknown-location"}, answer
        assert (answer.get("reads", []), answer.get("views", [])) == (view["reads"], view["through"]), view["view"]
        columns = [{"name": column["name"], "type": column["type"]} for column in answer["columns"]]
        assert columns == view["columns"], view["view"]
        assert answer.get("paths") or not view["paths"], view["view"]


def test_the_lazy_catalog_gives_what_the_crawl_gives(hive, viewshed, planner_hook):
    answers = json_lines(viewshed("lineage", hive.uri(), "--all", "--format", "jsonl").stdout)
    whole = [answer for answer in answers if answer["complete"]]
    assert len(whole) > 20
    queries = [f"SELECT * FROM {answer['id']}" for answer in whole]
    missing = ["SELECT * FROM sales.gone", "SELECT * FROM gone.orders", "SELECT sales.gone(1)"]
    result = planner_hook(hive.uri(), *queries, *missing)
    assert result.stderr == ""
    *plans, table, database, function = re.split(r"^(?=plan:|refused:|cannot plan:)", result.stdout, flags=re.M)[1:]
    assert (table, database) == tuple(
        f"refused: table or view {name} does not exist\n" for name in ("sales.gone", "gone.orders")
    )
    assert function.startswith("refused: nothing defines the function sales.gone")
    findings = json.loads(viewshed("audit", hive.uri(), "--format", "json").stdout)["findings"]
    bypassing = {finding["object"] for finding in findings if finding["rule"] == "uri-bypasses-table-acl"}
    assert bypassing & {answer["id"] for answer in whole}
    for answer, plan in zip(whole, plans, strict=True):
        if bypassing & {answer["id"], *answer["views"]}:
            assert plan.startswith("refused: ") and "files of" in plan, plan
        elif plan.startswith("plan: "):
            row = " ".join(f"{column['name']}:{column['type']}" for column in answer["columns"])
            # The hook asks in Hive's dialect, which gives names in lower case.
            assert plan.lower().endswith(f"\nrow: {row}\n".lower()), answer["id"]
        else:
            assert answer["paths"] or plan.startswith("cannot plan: ") or "what that code reads" in plan, plan
    assert sum(plan.startswith("plan: ") for plan in plans) > len(plans) / 2


def test_every_transport_gives_the_same_snapshot(hive, snapshot):
    plain = snapshot(hive.uri())
    user = hive.realm.log_in("valid") | {"HMS_JWT": hive.token(3600)}
    for transport in sorted(hive.ports.keys() & TRANSPORTS.keys()):
        assert snapshot(hive.uri(transport), hive.settings(transport), env=user) == plain, transport


def test_the_snapshot_holds_partitions_functions_roles_and_grants_but_no_password(hive, snapshot):
    text = snapshot(hive.uri())
    for partition in captured("Partition"):
        assert "sd" not in partition or partition["sd"]["location"] in text
    for grant in captured("HiveObjectPrivilege") + captured("RolePrincipalGrant"):
        assert json.dumps(grant["principalName"]) in text
    assert "dt=2024-01-01/region=eu" in text
    assert "GenericUDFUpper" in text
    assert "example-password" not in text


def test_the_audit_finds_reads_by_path_and_the_masked_password(hive, viewshed):
    report = json.loads(viewshed("audit", hive.uri(), "--format", "json").stdout)
    found = {(finding["rule"], finding.get("object"), finding.get("target")) for finding in report["findings"]}
    assert found >= {
        ("uri-bypasses-table-acl", "analytics.payroll_raw", "finance.payroll"),
        ("uri-bypasses-table-acl", "analytics.fx_raw", "finance.fx_rates"),
        ("uri-bypasses-table-acl", "analytics.old_buyers", "sales.orders"),
        ("secret-in-metadata", "analytics.crm_accounts", None),
    }


@pytest.mark.parametrize("command", ["audit", "audit --format json", "lineage --all", "expand --all"])
def test_a_snapshot_answers_as_its_metastore_does(hive, viewshed, tmp_path, command):
    file = tmp_path / "snapshot.jsonl"
    assert viewshed("snapshot", hive.uri(), "-o", file).returncode == 0
    live, stored = (viewshed(*command.split(), source) for source in (hive.uri(), file))
    assert "analytics.payroll_raw" in live.stdout
    assert (stored.returncode, stored.stdout, stored.stderr) == (live.returncode, live.stdout, live.stderr)


def test_a_site_file_supplies_the_settings(hive, viewshed, tmp_path):
    site = tmp_path / "hive-site.xml"
    site.write_text(site_xml(hive.settings("framed-compact")))
    result = viewshed("lineage", hive.uri("framed-compact"), site, "--view", "hr.directory", "--format", "jsonl")
    assert json.loads(result.stdout)["reads"] == ["hr.employees"], result.stderr


def test_mistakes_over_http_are_named(hive, failure):
    if "http" not in hive.ports:
        assert "transport differs" in failure(hive.uri(), hive.settings("http"))
        return
    assert "it speaks HTTP" in failure(hive.uri("http"))
    wrong_path = hive.settings("http") | {"metastore.client.thrift.http.path": "other"}
    assert "set metastore.client.thrift.http.path" in failure(hive.uri("http"), wrong_path)
    expired = hive.token(-3600)
    message = failure(hive.uri("jwt"), hive.settings("jwt"), env={"HMS_JWT": expired})
    assert "a fresh token" in message and expired not in message
    plain = {"hive.metastore.use.SSL": "false"}
    assert "only over TLS" in failure(hive.uri("http"), hive.settings("jwt") | plain, env={"HMS_JWT": expired})


def test_an_insert_only_table_is_returned(hive, viewshed):
    acid = {"transactional": "true", "transactional_properties": "insert_only"}
    if hive.version == "2.3":
        pytest.skip("insert-only tables came with Hive 3")
    with hive_client(hive.ports["writer"]) as client:
        client.create_table(external_table("default", "appended", tableType="MANAGED_TABLE", parameters=acid))
    assert column_names(viewshed, hive, "appended") == ["id"]


def test_the_server_is_asked_for_an_avro_schema_that_lies_in_storage(hive, viewshed):
    schema = hive.folder / "storage/s3a/schemas/event.avsc"
    schema.parent.mkdir(parents=True)
    schema.write_text(json.dumps({"type": "record", "name": "event", "fields": [{"name": "fresh", "type": "int"}]}))
    table = external_table("default", "events", [("stale", "int")])
    table.parameters["avro.schema.url"] = "s3a://schemas/event.avsc"
    table.sd.serdeInfo.serializationLib = "org.apache.hadoop.hive.serde2.avro.AvroSerDe"
    with hive_client(hive.ports["writer"]) as client:
        client.create_table(table)
    # From Hive 3 on, a metastore runs no SerDe unless it is configured to.
    assert column_names(viewshed, hive, "events") == ["fresh" if hive.version == "2.3" else "stale"]


def test_catalogs_are_read_apart(hive, viewshed, snapshot, failure):
    if hive.version == "2.3":
        assert "has no catalogs" in failure(hive.uri() + "/spark")
        return
    before = snapshot(hive.uri())
    with hive_client(hive.ports["writer"]) as client:
        client.create_catalog(ttypes.CreateCatalogRequest(ttypes.Catalog("spark", "", "s3a://lake/spark")))
        client.create_database(ttypes.Database("sales", "", "s3a://lake/spark/sales", {}, catalogName="spark"))
        day = [ttypes.FieldSchema("day", "string")]
        client.create_table(external_table("sales", "elsewhere", catName="spark", partitionKeys=day))
        sd = storage("s3a://archive/monday")
        monday = ttypes.Partition(["mon"], "sales", "elsewhere", 0, 0, sd, {}, catName="spark")
        client.add_partitions_req(ttypes.AddPartitionsRequest("sales", "elsewhere", [monday], False, catName="spark"))
        client.create_function(ttypes.Function("f", "sales", "org.example.F", "dana", 1, 0, 1, [], catName="spark"))
        table = ttypes.HiveObjectRef(ttypes.HiveObjectType.TABLE, "sales", "elsewhere", catName="spark")
        grant = ttypes.HiveObjectPrivilege(table, "zoe", 1, ttypes.PrivilegeGrantInfo("SELECT", 0, "dana", 1, False))
        client.grant_privileges(ttypes.PrivilegeBag([grant]))

    other, default = snapshot(hive.uri() + "/spark"), snapshot(hive.uri())
    for fact in ("elsewhere", "s3a://archive/monday", "org.example.F", "zoe"):
        assert fact in other and fact not in default
    assert "customers" in before and "customers" not in other
    assert "also has spark" in viewshed("audit", hive.uri()).stderr
    assert "there are: hive, spark" in failure(hive.uri() + "/missing")
