"""Each output format is given to a real reader of it."""

import csv
import io
import json
import re
import subprocess
from urllib.parse import unquote
from xml.etree import ElementTree

import jsonschema
import pytest
from markdown_it import MarkdownIt
from referencing import Registry, Resource

from .conftest import HOSTILE_NAMES, ROOT, SAMPLES, SECRET, program

EVERY_OUTPUT = [
    *[("audit", each) for each in ("text", "json", "sarif", "html", "csv")],
    *[("lineage", each, "--all") for each in ("text", "jsonl", "dot", "mermaid", "openlineage")],
    *[("diff", each) for each in ("text", "json", "markdown")],
    ("audit", "text", "--verbose"),
]
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


def shown(name):
    """A name as one line of a report shows it."""
    return CONTROLS.sub(lambda match: f"\\u{ord(match[0]):04x}", name.lower().replace("\n", "\\n"))


def json_lines(finished):
    assert finished.stdout, finished.stderr
    return [json.loads(line) for line in finished.stdout.splitlines()]


def validate(document, schema, **options):
    kind = jsonschema.validators.validator_for(schema)
    kind(schema, format_checker=kind.FORMAT_CHECKER, **options).validate(document)


@pytest.mark.parametrize("command", EVERY_OUTPUT, ids=" ".join)
def test_no_output_holds_a_secret_or_a_control_character(on_hostile, command):
    finished = on_hostile(*command)
    assert "onerror" in finished.stdout
    output = finished.stdout + finished.stderr
    assert "planted" not in output.lower() and SECRET not in output
    assert not CONTROLS.search(output)


@pytest.mark.parametrize("command", [each for each in EVERY_OUTPUT if each[1] == "text"], ids=" ".join)
def test_a_name_starts_no_line_of_text(on_hostile, command):
    assert not re.search("^(lines|# heading)", on_hostile(*command).stdout, re.MULTILINE)


def test_json_keeps_names_exactly(on_hostile):
    findings = json.loads(on_hostile("audit", "json").stdout)["findings"]
    bypasses = {(each["target"], *each["columns"]) for each in findings if each["rule"] == "uri-bypasses-table-acl"}
    assert bypasses == {(f"{name.lower()}.t", name.lower()) for name in HOSTILE_NAMES}


def test_csv_has_a_row_for_each_finding_and_no_formula(on_hostile):
    findings = json.loads(on_hostile("audit", "json").stdout)["findings"]
    text = on_hostile("audit", "csv").stdout
    rows = list(csv.DictReader(io.StringIO(text), strict=True))
    assert [row["fingerprint"] for row in rows] == [finding["fingerprint"] for finding in findings]
    assert {"'=1+1.v", f"{HOSTILE_NAMES[4]}.v", f"{HOSTILE_NAMES[5]}.v"} <= {row["object"] for row in rows}
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(text), delimiter=separator):
            assert not [cell for cell in row if cell.lstrip().startswith(("=", "+", "-", "@"))]


def test_markdown_renders_names_as_code_and_nothing_else(on_hostile):
    text = on_hostile("diff", "markdown").stdout
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert "html_block" not in {token.type for token in tokens}
    assert "heading" not in [tokens[i + 1].content for i, token in enumerate(tokens) if token.type == "heading_open"]
    assert {shown(name) + ".v" for name in HOSTILE_NAMES} <= {c.content for c in inline if c.type == "code_inline"}
    # Outside code, GitHub would notify @someone, and link an address.
    assert not [child.content for child in inline if child.type == "text" and re.search("@|://", child.content)]


def test_graphviz_draws_each_name_as_text(on_hostile):
    graph = on_hostile("lineage", "dot", "--all").stdout
    drawn = subprocess.run([program("dot"), "-Tsvg"], input=graph, capture_output=True, text=True, check=True)
    svg = ElementTree.fromstring(drawn.stdout)
    assert {shown(name) + ".v" for name in HOSTILE_NAMES} <= {text.text for text in svg.findall(".//{*}text")}
    assert len(svg.findall(".//{*}g[@class='edge']")) == graph.count(" -> ") > 0


def test_mermaid_labels_hold_no_markup(on_hostile):
    lines = on_hostile("lineage", "mermaid", "--all").stdout.splitlines()
    node = re.compile(r'  n\d+[\[({/]+"((?:[\w .,/:=()@-]|#\d+;)+)"[\])}/]+')
    edge = re.compile(r'  n\d+ (-->|-\. "files \(\w+\)" \.->) n\d+')
    labels = [node.fullmatch(line)[1] for line in lines[1:] if not edge.fullmatch(line)]
    decoded = {re.sub(r"#(\d+);", lambda match: chr(int(match[1])), label) for label in labels}
    assert {shown(name) + ".v" for name in HOSTILE_NAMES} <= decoded


def check_sarif(text, shared, root):
    log = json.loads(text)
    validate(log, json.loads((shared / "schemas/sarif-schema-2.1.0.json").read_text()))
    # The rest is what GitHub asks for beyond the schema.
    (run,) = log["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert log["$schema"] and run["results"]
    for rule in rules:
        assert rule["help"]["text"] and rule["properties"]["precision"]
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription"))
    for result in run["results"]:
        rule = rules[result["ruleIndex"]]
        assert (rule["id"], rule["defaultConfiguration"]["level"]) == (result["ruleId"], result["level"])
        assert "security" in rule["properties"]["tags"] and 0 < float(rule["properties"]["security-severity"]) <= 10
        assert result["partialFingerprints"]["primaryLocationLineHash"]
        place = result["locations"][0]["physicalLocation"]
        uri = place["artifactLocation"]["uri"]
        assert not uri.startswith("/") and ((root / unquote(uri)).is_file() or uri.startswith("metastore/")), uri
        assert set(place["region"]) == {"startLine", "startColumn", "endLine", "endColumn"}
    return run["results"]


def test_sarif_of_the_example_is_valid(viewshed, example, shared):
    check_sarif(viewshed("audit", *example, "--format", "sarif", cwd=ROOT).stdout, shared, ROOT)


def test_sarif_follows_the_chain_of_views(viewshed, tmp_path):
    (tmp_path / "ddl.sql").write_text(
        "CREATE TABLE pay (id INT) LOCATION 's3://lake/pay';\n"
        "CREATE VIEW leak AS SELECT id FROM parquet.`s3://lake/pay`;\n"
        "CREATE VIEW report AS SELECT id FROM leak;\n"
    )
    (result,) = json.loads(viewshed("audit", tmp_path, "--format", "sarif").stdout)["runs"][0]["results"]
    steps = [step["location"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    lines = [(step["message"]["text"], step["physicalLocation"]["region"]["startLine"]) for step in steps]
    assert lines == [("default.report", 3), ("default.leak", 2), ("files of default.pay", 1)]


def test_sarif_of_hostile_names_is_valid(on_hostile, hostile, shared):
    results = check_sarif(on_hostile("audit", "sarif").stdout, shared, hostile)
    assert not [each for each in results if re.search(r"(?<!\\)\[a\]\(b\)", each["message"]["text"])]


def test_sarif_of_exports_points_into_their_files(viewshed, shared):
    finished = viewshed("audit", *SAMPLES, "--format", "sarif", cwd=shared / "samples")
    check_sarif(finished.stdout, shared, shared / "samples")


def check_openlineage(events, shared):
    core, facet = (
        json.loads((shared / f"schemas/{name}.json").read_text())
        for name in ("OpenLineage", "ColumnLineageDatasetFacet")
    )
    registry = Registry().with_resources((each["$id"], Resource.from_contents(each)) for each in (core, facet))
    for event in events:
        validate(event, core, registry=registry)
        facets = event["outputs"][-1]["facets"]
        assert "columnLineage" in facets
        validate(facets, facet, registry=registry)


def test_openlineage_is_valid(viewshed, example, on_hostile, shared):
    check_openlineage(json_lines(viewshed("lineage", *example, "--all", "--format", "openlineage")), shared)
    check_openlineage(json_lines(on_hostile("lineage", "openlineage", "--all")), shared)


def test_openlineage_tells_what_each_column_does(viewshed, example):
    query = "INSERT INTO csv.targets SELECT ssn, sum(id) FROM my_view WHERE id > 0 GROUP BY ssn"
    (event,) = json_lines(viewshed("lineage", *example, "--query", query, "--format", "openlineage"))
    (output,) = event["outputs"]
    facet = output["facets"]["columnLineage"]

    def uses(fields):
        return [(f["name"], f["field"], t["type"], t["subtype"]) for f in fields for t in f["transformations"]]

    assert output["name"] == "csv.targets"
    assert uses(facet["fields"]["region"]["inputFields"]) == [("default.my_table", "ssn", "DIRECT", "IDENTITY")]
    assert uses(facet["fields"]["target"]["inputFields"]) == [("default.my_table", "id", "DIRECT", "AGGREGATION")]
    assert uses(facet["dataset"]) == [
        ("default.my_table", "id", "INDIRECT", "FILTER"),
        ("default.my_table", "ssn", "INDIRECT", "GROUP_BY"),
    ]


def closed(schema):
    """The published schema leaves room for later keys. This version may write none that it does not describe."""
    if isinstance(schema, list):
        return [closed(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    copy = {key: closed(value) for key, value in schema.items()}
    return {"additionalProperties": False, **copy} if schema.get("type") == "object" else copy


def check_own_json(kind, documents):
    schema = json.loads((ROOT / "schema/viewshed.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    for document in documents:
        validate(document, schema)
        validate(document, closed({"$schema": schema["$schema"], "$defs": schema["$defs"], "$ref": f"#/$defs/{kind}"}))


def test_the_schema_describes_all_of_our_json(viewshed, example, on_hostile, hostile, tmp_path):
    def whole(*arguments):
        return json.loads(viewshed(*arguments, "--format", "json", cwd=tmp_path).stdout)

    def lines(*arguments):
        return json_lines(viewshed(*arguments, "--format", "jsonl"))

    (tmp_path / "old.json").write_text(on_hostile("audit", "json").stdout)
    (tmp_path / "viewshed.toml").write_text(
        'version = 1\n[[ignore]]\nrule = "tables-share-files"\nreason = "known"\nexpires = 2999-01-01\n'
    )
    reviewed = whole("audit", *example, "--baseline", "old.json", "--min-severity", "medium")
    assert {"fixed", "ignored", "hidden"} <= set(reviewed)
    check_own_json("audit", [reviewed, json.loads(on_hostile("audit", "json").stdout)])
    check_own_json("diff", [whole("diff", "--old", hostile, "--new", *example)])
    check_own_json("diff", [json.loads(on_hostile("diff", "json").stdout)])
    for command in ("lineage", "expand"):
        check_own_json(command, lines(command, *example, "--all") + json_lines(on_hostile(command, "jsonl", "--all")))
    check_own_json("lineage", lines("lineage", "--query", "INSERT INTO a SELECT * FROM b"))
    check_own_json("parse", lines("parse", *(hostile / "views").iterdir()))
    check_own_json("who", [whole("who", *example, "--model", "databricks", "--table", "default.my_table")])
    question = ["--model", "databricks", "--user", "hr", "--query", "SELECT * FROM hr.pay"]
    check_own_json("check", lines("check", *example, *question))
    check_own_json("analyze", lines("analyze", *example, *question))
    for target in ("unity-catalog", "lake-formation", "direct-read", "drill"):
        check_own_json("audit", [whole("lint", *example, "--target", target)])


def test_the_schema_describes_reports_on_exports(viewshed, shared):
    def whole(command, *flags):
        return json.loads(viewshed(command, *SAMPLES, *flags, "--format", "json", cwd=shared / "samples").stdout)

    check_own_json("audit", [whole("audit")])
    check_own_json("who", [whole("who", "--table", table) for table in ("finance.card_txn", "hr.salaries")])
