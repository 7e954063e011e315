"""Brings the values of each engine to one form, by their type as Hive spells it, and compares rows."""

import base64
import datetime
import json
import math
import re
from decimal import Decimal
from typing import NamedTuple

INTEGERS = {"tinyint", "smallint", "int", "bigint"}


class Type(NamedTuple):
    name: str
    children: tuple = ()
    fields: tuple = ()


def parse_type(text):
    def read(at):
        found = re.compile(r"(\w+)(\([\d, ]*\))?").match(text, at)
        at, children, fields = found.end(), [], []
        while text[at : at + 1] == ("," if children else "<"):
            at += 1
            if found[1] == "struct":
                fields.append(text[at : text.index(":", at)])
                at += len(fields[-1]) + 1
            child, at = read(at)
            children.append(child)
        return Type(found[1], tuple(children), tuple(fields)), at + bool(children)

    return read(0)[0]


def trino_type(signature):
    names = {"integer": "int", "real": "float", "row": "struct"}
    inner = [
        each["value"].get("typeSignature", each["value"]) for each in signature["arguments"] if each["kind"] != "LONG"
    ]
    return Type(names.get(signature["rawType"], signature["rawType"]), tuple(map(trino_type, inner)))


def plain(value, type):
    if value is None:
        return None
    if type.name == "array":
        return tuple(plain(item, type.children[0]) for item in value)
    if type.name == "map":
        key, item = type.children
        return tuple(sorted(((plain(k, key), plain(v, item)) for k, v in value.items()), key=repr))
    if type.name == "struct":
        return tuple(map(plain, value.values() if isinstance(value, dict) else value, type.children))
    if type.name == "boolean":
        return str(value).lower()
    if type.name in INTEGERS or type.name == "decimal":
        return Decimal(str(value))
    if type.name in ("float", "double"):
        return float(value)
    if type.name == "timestamp":
        return datetime.datetime.fromisoformat(re.sub(r"(\.\d{6})\d+", r"\1", str(value)))
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    return str(value)


def hive_row(line, types):
    """Hive prints tabs between values, NULL, and nested values as JSON whose keys may lack their quotes."""

    def read(text, type):
        if text == "NULL" or not type.children:
            return None if text == "NULL" else text
        quoted = re.sub(r'("(?:[^"\\]|\\.)*")|([-\w.]+)(?=:)', lambda m: m[1] or f'"{m[2]}"', text)
        return json.loads(quoted, parse_float=Decimal)

    return [read(text, type) for text, type in zip(line.split("\t"), types, strict=True)]


def trino_value(value, type):
    return base64.b64decode(value) if type == "varbinary" and value is not None else value


def plain_rows(rows, types):
    return [tuple(plain(value, type) for value, type in zip(row, types, strict=True)) for row in rows]


def is_same(a, b, type):
    """Sums of floating-point numbers depend on their order, so the last digits may differ."""
    if isinstance(a, tuple) and isinstance(b, tuple):
        parts = {"array": type.children * len(a), "map": [Type("struct", type.children)] * len(a)}
        return len(a) == len(b) and all(map(is_same, a, b, parts.get(type.name, type.children)))
    if isinstance(a, float) and isinstance(b, float):
        tolerance = 1e-6 if type.name == "float" else 1e-11
        return (math.isnan(a) and math.isnan(b)) or math.isclose(a, b, rel_tol=tolerance, abs_tol=1e-12)
    return a == b


def difference(expected, actual, types):
    """Says how two lists of plain rows differ, in any order. Empty if they do not."""
    if len(expected) != len(actual):
        return f"{len(actual)} rows, not {len(expected)}"
    row_type = Type("struct", tuple(types))
    left = {}
    for row in actual:
        left[row] = left.get(row, 0) + 1
    for row in expected:
        match = row if row in left else next((other for other in left if is_same(row, other, row_type)), None)
        if match is None:
            nearest = max(left, key=lambda other: list(map(is_same, row, other, types)))
            return f"{nearest} in the place of {row}"
        left[match] -= 1
        if not left[match]:
            del left[match]
    return ""
