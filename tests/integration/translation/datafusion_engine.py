"""DataFusion, which runs plans of Substrait once Substrait's own definitions have read them."""

import datetime
import re
from decimal import Decimal

import pyarrow
from datafusion import SessionConfig, SessionContext
from datafusion.substrait import Consumer, Serde
from google.protobuf import json_format
from substrait.plan_pb2 import Plan

from .engines import EngineError
from .values import parse_type

ARROW_TYPES = {
    "boolean": pyarrow.bool_(),
    "tinyint": pyarrow.int8(),
    "smallint": pyarrow.int16(),
    "int": pyarrow.int32(),
    "bigint": pyarrow.int64(),
    "float": pyarrow.float32(),
    "double": pyarrow.float64(),
    "string": pyarrow.string(),
    "varchar": pyarrow.string(),
    "date": pyarrow.date32(),
}
FROM_TEXT = {"decimal": Decimal, "date": datetime.date.fromisoformat, "timestamp": datetime.datetime.fromisoformat}


def parsed(plan):
    """Fails on any key or value that the definitions lack."""
    return json_format.ParseDict(plan, Plan())


def arrow_type(type, text, zone):
    children = [arrow_type(child, text, zone) for child in type.children]
    if type.name == "array":
        return pyarrow.list_(*children)
    if type.name == "map":
        return pyarrow.map_(*children)
    if type.name == "struct":
        return pyarrow.struct(zip(type.fields, children, strict=True))
    if type.name == "decimal":
        return pyarrow.decimal128(*map(int, re.findall(r"\d+", text)))
    return pyarrow.timestamp("us", zone) if type.name == "timestamp" else ARROW_TYPES[type.name]


class DataFusion:
    def __init__(self, zone=None, database="default"):
        """With a `zone`, timestamps are instants, as Spark's are."""
        self.zone = zone
        config = SessionConfig().with_default_catalog_and_schema("datafusion", database).with_target_partitions(1)
        self.context = SessionContext(config)

    def add(self, table):
        arrays = {}
        for i, (name, text) in enumerate(table.columns.items()):
            type = parse_type(text)
            read = FROM_TEXT.get(type.name, lambda value: value)
            values = [None if row[i] is None else read(row[i]) for row in table.rows]
            arrays[name] = pyarrow.array(values, arrow_type(type, text, self.zone))
        self.context.register_record_batches(table.name, [[pyarrow.record_batch(arrays)]])

    def rows(self, plan):
        encoded = parsed(plan).SerializeToString()
        try:
            logical = Consumer.from_substrait_plan(self.context, Serde.deserialize_bytes(encoded))
            table = self.context.create_dataframe_from_logical_plan(logical).to_arrow_table()
        except Exception as failure:  # It raises nothing narrower.
            raise EngineError(str(failure)) from failure
        columns = [column.to_pylist(maps_as_pydicts="strict") for column in table.columns]
        return [list(map(without_zone, row)) for row in zip(*columns, strict=True)]


def without_zone(value):
    return value.replace(tzinfo=None) if isinstance(value, datetime.datetime) else value
