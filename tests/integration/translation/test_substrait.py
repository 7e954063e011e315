"""Plans follow the definitions of Substrait, and give in DataFusion the rows of the engine that they came from."""

import json
import os
import re
from collections import Counter
from functools import cache
from importlib import resources

import yaml
from conftest import BINARY, ROOT

from .datafusion_engine import DataFusion, parsed
from .engines import EngineError, Table
from .random_expressions import random_expressions
from .samples import as_views, corpus_views, samples
from .tables import PROBES
from .trial import Outcome, Trial, difference_in, faults_in, share_same
from .warehouse import corpus_tables

# What DataFusion says of the standard's functions that it lacks.
LACKING = re.compile(r"(std_dev|variance)\b.* not supported")
SHORT_NAMES = {
    "boolean": "bool",
    "string": "str",
    "decimal": "dec",
    "precision_timestamp": "pts",
    "precision_timestamp_tz": "ptstz",
    "interval_day": "iday",
    "any1": "any",
}


@cache
def standard_signatures(urn):
    def short(argument):
        name = re.match(r"\w+", argument.get("value", "req"))[0].lower()
        return SHORT_NAMES.get(name, name)

    file = resources.files("substrait_extensions") / f"extensions/{urn.rsplit(':')[-1]}.yaml"
    extension = yaml.safe_load(file.read_text())
    assert extension["urn"] == urn
    return {
        f"{function['name']}:{'_'.join(map(short, each.get('args', [])))}"
        for kind in ("scalar", "aggregate", "window")
        for function in extension.get(f"{kind}_functions", [])
        for each in function["impls"]
    }


def check_is_standard(plan):
    message = parsed(plan)
    urns = {each.extension_urn_anchor: each.urn for each in message.extension_urns}
    for function in (each.extension_function for each in message.extensions):
        assert function.name in standard_signatures(urns[function.extension_urn_reference])
    return message


class Checked(DataFusion):
    def rows(self, plan):
        check_is_standard(plan)
        return super().rows(plan)


class PlanTrial(Trial):
    """Has the same source as `trial`, and the answers that it has given."""

    def __init__(self, trial):
        super().__init__(trial.engines, BINARY, trial.script, trial.dialect)
        self.answers = trial.answers
        self.target = Checked("UTC" if trial.dialect == "spark" else None)
        self.target.add(PROBES)

    def targets(self, language):
        return {"DataFusion": self.target}


def expansions(viewshed, *arguments):
    done = viewshed("expand", *arguments, "--all", "--to", "substrait", "--format", "jsonl")
    assert done.returncode in (0, 3), done.stderr
    return {answer["id"]: answer for answer in map(json.loads, done.stdout.splitlines())}


def check(outcomes, least):
    print(dict(Counter(outcome.kind for outcome in outcomes.values())))
    faults = {text: fault.detail for text, fault in faults_in(outcomes).items() if not LACKING.search(fault.detail)}
    assert faults == {}
    assert share_same(outcomes) >= least


def test_public_views_give_hives_rows_or_are_declined(viewshed, shared, tmp_path):
    engine = Checked()
    tables = list(corpus_tables(shared / "corpus/translate"))
    for table in tables:
        engine.add(table)
    views = corpus_views(shared)
    script = tmp_path / "views.hql"
    statements = [f"CREATE TABLE {table.name} ({table.schema()})" for table in tables]
    script.write_text(";\n".join(statements + as_views({name: view[0] for name, view in views.items()}, "default")))

    def outcome_of(name, answer):
        if "plan" not in answer:
            assert "which has no equal in Substrait" in answer["errors"][0]["message"]
            return Outcome("declined", answer["errors"][0]["message"])
        try:
            differs = difference_in(None, engine.rows(answer["plan"]), *views[name.removeprefix("default.")][1:])
        except EngineError as failure:
            return Outcome("failed", str(failure))
        return Outcome("wrong" if differs else "same", differs)

    outcomes = {name: outcome_of(name, answer) for name, answer in expansions(viewshed, script).items()}
    assert len(outcomes) == len(views)
    check(outcomes, 0.6)


def test_every_view_of_tpcds_gives_a_standard_plan(viewshed, shared):
    corpus = shared / "corpus/tpcds"
    answers = expansions(viewshed, "--dialect", "spark", corpus / "schema.sql", corpus / "views.sql")
    assert {name: answer["errors"] for name, answer in answers.items() if "plan" not in answer} == {}
    assert len(answers) == 103
    for expected in map(json.loads, (corpus / "expected.jsonl").read_text().splitlines()):
        plan = answers[expected["id"]]["plan"]
        (relation,) = check_is_standard(plan).relations
        assert list(relation.root.names) == [column["name"] for column in expected["columns"]]
        tables = re.findall(r'"namedTable": \{"names": \["(\w+)", "(\w+)"\]', json.dumps(plan))
        assert sorted({".".join(name) for name in tables}) == expected["reads"]


def test_a_stack_of_views_keeps_its_order_and_its_names(viewshed, tmp_path):
    pay = Table("pay", {"id": "int", "amount": "decimal(6,2)"}, [[1, "10.00"], [2, None], [3, "20.00"], [4, "0.50"]])
    script = tmp_path / "views.hql"
    script.write_text(f"""
        CREATE TABLE pay ({pay.schema()});
        CREATE VIEW thirds (who, third) AS SELECT id, round(amount / 3, 2) FROM pay;
        CREATE VIEW top AS SELECT Third, who FROM thirds WHERE who < 4 ORDER BY third DESC""")
    engine = Checked()
    engine.add(pay)
    plan = expansions(viewshed, script)["default.top"]["plan"]
    assert plan["relations"][0]["root"]["names"] == ["third", "who"]
    assert [(str(third), who) for third, who in engine.rows(plan)] == [("6.67", 3), ("3.33", 1), ("None", 2)]


def test_hives_functions_and_queries(trials):
    trial = PlanTrial(trials["hive"])
    expressions = samples("hive_expressions") + random_expressions(int(os.environ.get("VIEWSHED_SEED", "1")), 300)
    outcomes = trial.expressions(expressions + samples("substrait_expressions"), "substrait")
    outcomes |= trial.queries(samples("hive_queries") + samples("substrait_queries"), "substrait")
    check(outcomes, 0.3)

    page = (ROOT / "docs/substrait.md").read_text()
    listed = set(re.findall(r"`(\w+)`", page.split("## Functions")[1].split("##")[0]))
    printed = " ".join(text for text, outcome in outcomes.items() if outcome.kind != "declined").lower()
    assert listed - set(re.findall(r"\w+", printed)) == {"ifnull"}


def test_sparks_functions_and_queries(trials):
    trial = PlanTrial(trials["spark"])
    outcomes = trial.expressions(samples("spark_expressions") + samples("substrait_expressions"), "substrait")
    check(outcomes | trial.queries(samples("substrait_queries"), "substrait"), 0.4)
