"""The table on which expressions are tried: nulls, empty and dirty strings, negatives, month ends, ragged arrays."""

from itertools import cycle, islice

from .engines import Table

ROWS = 41

COLUMNS = {
    "i int": [0, 1, -1, 2, 3, -2, 7, 12, -13, 100, 255, None, 31],
    "j int": [2, 0, -3, 1, None, 5, -1],
    "t tinyint": [0, 1, -1, 127, -128, 100, None, -7],
    "h smallint": [0, 300, -300, 32767, -32768, None, 5, -1, 20],
    "l bigint": [0, 1, -5, 1709164800, -86401, 4000000000, None, -4000000001, 86399, 1719792000],
    "f float": [0.0, 1.25, -1.25, 0.1, None, 98.5, 16777216.0, 2.5, -0.5, 1e-4, 3.0],
    "d double": [
        0.0,
        0.5,
        -0.5,
        1.5,
        2.5,
        -2.5,
        1.005,
        123456.789,
        1e7,
        1e-4,
        None,
        -7.0,
        3e10,
        0.3,
        100.0,
        2.675,
        1.0,
    ],
    "m decimal(12,2)": [
        "120.50",
        "-80.25",
        "0.00",
        "999.99",
        None,
        "0.05",
        "-0.50",
        "2.50",
        "100.00",
        "3.33",
        "1.00",
        "7.10",
    ],
    "n decimal(5,3)": ["1.500", "0.000", "-2.125", None, "0.007", "99.999", "3.000"],
    "b boolean": [True, False, None],
    "s string": [
        *("abc", "", None, " padded ", "Hello World", "a,b,,c,", "Zoë 日本", "it's", "a.b|c", "x", "A1-b2_c3"),
        *("back\\slash", "100%", "ABC def", "k1:v1,k2:v2", "aaa", "Straße", "k:1,k:2,j", "o'neil mc-x"),
    ],
    "r string": ["a", "b", "", None, ",", "abc", "l", "aa"],
    "v varchar(5)": ["ab", "", None, "12", "abcde", " a"],
    "num string": [
        *(
            "1",
            "-7",
            "0",
            "",
            None,
            " 1",
            "2 ",
            "1.5",
            "-1.9",
            "+3",
            "1e3",
            "x",
            "12abc",
            "007",
            "1.",
            ".5",
            "-",
            "1,000",
        ),
        *("300", "3000000000", "99999999999999999999", "1d", "nan", "inf", "true", "0.0", "-0", "1.005", "1.5x", "."),
        *("9.5", "86", "1E-2", "-.5", "1f", "false", "2147483647", "1_0", "0x1F", "1 2", "--1"),
    ],
    "day date": [
        *("2024-01-31", "2024-02-29", "2023-02-28", "2023-12-31", None, "2021-01-03", "1969-12-31", "2024-03-30"),
        *("2020-12-28", "2024-04-30", "2000-06-15"),
    ],
    "ts timestamp": [
        *("2024-01-31 23:59:59", "2024-02-29 00:00:00", "2023-11-05 08:30:00.125", None, "1969-12-31 12:00:00"),
        *("2024-03-10 10:15:07.5", "2021-01-03 00:07:09", "2024-06-30 12:00:00", "2023-12-31 13:05:00"),
        "1970-01-01 00:00:00",
    ],
    "ds string": [
        *("2024-01-31", "2024-02-29 13:14:15", "2023-02-28", "", None, "x", "2024-02-30", "2023-13-01", "2024-1-5"),
        *("2024-03-10 08:09:10.123", "2024-03-10T08:09:10", " 2024-03-10", "2024-03-10 ", "20240310", "10/03/2024"),
        *(
            "2024",
            "2024-03",
            "13:14:15",
            "2024-03-10 25:00:00",
            "2024-03-10 8:9:1",
            "2024-03-10x",
            "1969-12-31 23:59:59",
        ),
        *("2024-03-10 08:09", "2024-00-10", "2024-03-32", "2024/03/10", "2023-12-31 00:00:00", "2024-04-30"),
        *("2024-03-10T08:09:10Z", "2023-02-29 10:00:00", "2024-03-10 08:09:10 UTC", "1950-01-01", "2024-03-00"),
    ],
    "js string": [
        *('{"a":1,"b":"x"}', '{"a":"text","b":{"c":[1,2,3]}}', '{"a":null}', "{}", "", None, "not json", '{"a":1.50}'),
        *('{"a":true,"b":[{"c":1},{"c":2}]}', '{"a": {"z": 1, "y": "two"}}', '{"a":[1, "x", null]}', '[1,{"a":2}]'),
        *(
            '{"a":1,',
            '{"A":5}',
            '{"a":"q\\"x\\u00e9"}',
            '{"a":12345678901234}',
            '{"a":1e3}',
            '{"a":""}',
            '{"a":"null"}',
        ),
        *('{"a":[]}', '{"a":-0.25,"b":{"c":"deep"}}', ' {"a": 7} ', '{"a":"1.50"}'),
    ],
    "url string": [
        *("https://example.org/a/b?x=1&y=2#top", "http://user:pw@example.org:8080/", "http://example.org", "", None),
        *(
            "example.org/a",
            "https://example.org/a%20b?x=a%20b+c&z=",
            "ftp://h/p?y=1&x=2&x=3",
            "http://example.org/a b?x=1",
        ),
        *("android-app://com.app/x?x=1", "HTTP://Example.ORG/?", "https://my_host/p#", "/only/path?x=1"),
    ],
    "ints array<int>": [[1, 2, 3], [], None, [5], [3, None, 1], [2, 2, -1, 0]],
    "strs array<string>": [["a", "b"], None, ["b", None, "a"], [], ["abc"], ["x", "", "x"], ["Z", "é", "a"]],
    "kv map<string,int>": [{"a": 1, "b": 2}, None, {}, {"abc": None}, {"b": -1}],
    "st struct<x:int,y:string>": [(1, "a"), None, (None, "b"), (-2, None)],
    "sts array<struct<x:int,y:string>>": [[(1, "a"), (2, "b")], None, [], [(None, "c")], [(5, None)]],
}


class Probes(Table):
    def records(self):
        def named(value):
            if isinstance(value, list):
                return list(map(named, value))
            return dict(zip("xy", value, strict=True)) if isinstance(value, tuple) else value

        return [{name: named(value) for name, value in record.items()} for record in super().records()]


PROBES = Probes(
    "probes",
    {"id": "int", **dict(column.split() for column in COLUMNS)},
    [list(row) for row in islice(zip(range(ROWS), *map(cycle, COLUMNS.values()), strict=False), ROWS)],
)
