"""Seeded masks and row filters on the tables of view_stacks: as each model states them, and as Python computes them."""

import hashlib
import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass

from view_stacks import DATABASES, TABLES

NAMES = [f"{database}.{table}" for database in DATABASES for table in [*TABLES, "grows"]]
COLUMNS = {"k": "INT", "n": "INT", "s": "STRING"}
ROLE = "arn:aws:iam::1:role/dana"


@dataclass
class Rule:
    """`sql` has {col} for a masked column. A rule with a `kind` is one of Ranger's own."""

    sql: str
    compute: Callable
    kind: str = "CUSTOM"


def crossed_out(text):
    return re.sub("[A-Za-z0-9]", "x", text)


def redacted(text):
    return re.sub("[0-9]", "n", re.sub("[A-Z]", "X", re.sub("[a-z]", "x", text)))


TEXT_MASKS = [
    Rule("concat(substr({col}, 1, 2), '*')", lambda s: s[:2] + "*"),
    Rule("'it\\'s hidden'", lambda s: "it's hidden"),
    Rule("NULL", lambda s: None, "MASK_NULL"),
    Rule("md5({col})", lambda s: hashlib.md5(s.encode()).hexdigest(), "MASK_HASH"),
    Rule("mask({col})", redacted, "MASK"),
    Rule("", lambda s: crossed_out(s[:-4]) + s[-4:], "MASK_SHOW_LAST_4"),
    Rule("", lambda s: s[:4] + crossed_out(s[4:]), "MASK_SHOW_FIRST_4"),
]
NUMBER_MASKS = [
    Rule("{col} % 2", lambda n: None if n is None else n % 2),
    Rule("1", lambda n: 1),
    Rule("NULL", lambda n: None, "MASK_NULL"),
]
# Each sees the stored values, also of a column that is masked.
FILTERS = [
    Rule("k < 3", lambda row: row["k"] < 3),
    Rule("n = 1 OR k = 2", lambda row: row["n"] == 1 or row["k"] == 2),
    Rule("n <> 5", lambda row: row["n"] not in (None, 5)),
    Rule("s LIKE 'Ab%'", lambda row: row["s"].startswith("Ab")),
]


def stored_rows(name):
    rng = random.Random(name)
    return [
        {
            "k": i % 4,
            "n": rng.choice([1, 2, 5, None]),
            "s": f"{rng.choice(['Ab', 'Cd'])}{i}7-{name}-{rng.randrange(99)}",
        }
        for i in range(6)
    ]


class Policies:
    """Those that bind the user dana, under one model."""

    def __init__(self, model, seed):
        rng = random.Random(f"{model} {seed}")
        self.model = model
        self.masks = {name: {} for name in NAMES}
        self.filters = {}
        texts = [mask for mask in TEXT_MASKS if mask.sql or model == "ranger"]
        rng.shuffle(texts)
        for i, name in enumerate(rng.sample(NAMES, len(NAMES) - 1)):
            # Lake Formation has no masks, and gives the rows that pass any of a user's filters.
            if model == "lake-formation":
                self.filters[name] = rng.sample(FILTERS, rng.randint(1, 2))
                continue
            self.filters[name] = rng.sample(FILTERS, int(rng.random() < 0.7))
            self.masks[name] = {"s": texts[i % len(texts)]}
            if rng.random() < 0.5:
                self.masks[name][rng.choice("kn")] = rng.choice(NUMBER_MASKS)

    def visible_rows(self, name):
        filters, masks = self.filters.get(name), self.masks[name]
        rows = [row for row in stored_rows(name) if not filters or any(each.compute(row) for each in filters)]
        return [row | {column: mask.compute(row[column]) for column, mask in masks.items()} for row in rows]

    def write(self, folder, statements):
        """Writes the warehouse's sources, and returns them with the user's name."""
        folder.mkdir()
        groups = {"groups.csv": "user,group\ndana,temps\nhana,hr\n"}
        if self.model == "databricks":
            statements = ["CREATE CATALOG main", "USE CATALOG main", *statements, *self._unity()]
            user, files = "dana@x", {"groups.csv": "user,group\ndana@x,temps\nhana@x,hr\n"}
        elif self.model == "ranger":
            user, files = "dana", groups | {"ranger.json": json.dumps({"policies": list(self._ranger())})}
        else:
            user, files = ROLE, self._lake(statements)
        files["warehouse.sql"] = "".join(f"{statement};\n" for statement in statements)
        for name, text in files.items():
            (folder / name).write_text(text)
        return [folder / name for name in files], user

    def _ranger(self):
        def policy(number, levels, items, **effect):
            item = {"groups": ["temps"], "accesses": [{"type": "select", "isAllowed": True}], **effect}
            resources = {level: {"values": [value]} for level, value in zip(["database", "table", "column"], levels)}
            head = {"name": f"{number} {levels}", "service": "hive", "serviceType": "hive", "policyType": number}
            return head | {"resources": resources, items: [item]}

        yield policy(0, "***", "policyItems")
        for name in NAMES:
            for column, mask in self.masks[name].items():
                info = {"dataMaskType": mask.kind} | ({"valueExpr": mask.sql} if mask.kind == "CUSTOM" else {})
                yield policy(1, [*name.split("."), column], "dataMaskPolicyItems", dataMaskInfo=info)
            for each in self.filters.get(name, []):
                yield policy(2, name.split("."), "rowFilterPolicyItems", rowFilterInfo={"filterExpr": each.sql})

    def _unity(self):
        yield "GRANT USE CATALOG, USE SCHEMA, SELECT ON CATALOG main TO `temps`"
        spared = "is_account_group_member('hr')"
        for name in NAMES:
            for column, mask in self.masks[name].items():
                body = f"CASE WHEN {spared} THEN v ELSE {mask.sql.format(col='v')} END"
                yield f"CREATE FUNCTION {name}_{column}(v {COLUMNS[column]}) RETURN {body}"
                yield f"ALTER TABLE {name} ALTER COLUMN {column} SET MASK {name}_{column}"
            for each in self.filters.get(name, []):
                # The parameters have each other's names, so that one taken for a column would show.
                body = re.sub(r"\b[kn]\b", lambda found: "n" if found[0] == "k" else "k", each.sql)
                yield f"CREATE FUNCTION {name}_rows(n INT, k INT, s STRING) RETURN {spared} OR ({body})"
                yield f"ALTER TABLE {name} SET ROW FILTER {name}_rows ON (k, n, s)"

    def _lake(self, statements):
        views = [found[1] for each in statements if (found := re.match(r"CREATE VIEW ([\w.]+)", each))]
        filters, resources = [], []
        for name in NAMES + views:
            database, table = name.split(".")
            for i, each in enumerate(self.filters.get(name, [])):
                head = {"DatabaseName": database, "TableName": table, "Name": f"rows{i}"}
                filters.append(head | {"RowFilter": {"FilterExpression": each.sql}, "ColumnWildcard": {}})
                resources.append({"DataCellsFilter": head})
            if name not in self.filters:
                resources.append({"Table": {"DatabaseName": database, "Name": table}})
        granted = {"Principal": {"DataLakePrincipalIdentifier": ROLE}, "Permissions": ["SELECT"]}
        permissions = [granted | {"Resource": resource} for resource in resources]
        return {
            "permissions.json": json.dumps({"PrincipalResourcePermissions": permissions}),
            "filters.json": json.dumps({"DataCellsFilters": filters}),
        }
