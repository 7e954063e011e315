"""Seeded random expressions in HiveQL over the table of tables.py."""

import random
import re

# In a form, a capital in angle brackets is a smaller expression of that sort.
FORMS = {
    "I": (
        *("length(<S>)", "instr(<S>, <S>)", "size(<A>)", "year(<D>)", "month(<D>)", "dayofweek(<D>)", "hour(<T>)"),
        *("datediff(<D>, <D>) % 99", "(<I> + <I>)", "(<I> - <I>)", "(<I> % <I>)", "pmod(<I>, 7)", "abs(<I>)"),
        *("CAST(<S> AS int) % 999", "CAST(<N> AS int) % 999", "coalesce(<I>, <I>)", "if(<B>, <I>, <I>)"),
        *(
            "greatest(<I>, <I>)",
            "weekofyear(<D>)",
            "ints[<I>]",
            "map('a', i, '', j)[<S>]",
            "find_in_set(<S>, <S>)",
            "nullif(<I> + 0, <I> + 0)",
        ),
    ),
    "N": (
        *(
            "<I>",
            "(<N> + <N>)",
            "(<N> - <N>)",
            "(<N> * <I>)",
            "(<N> / <N>)",
            "round(<N>, 2)",
            "round(<N>)",
            "floor(<N>)",
        ),
        *("ceil(<N>)", "abs(<N>)", "(<S> + <N>)", "nvl(<N>, <N>)", "CASE WHEN <B> THEN <N> ELSE <N> END", "sqrt(<N>)"),
        *("CAST(<N> AS decimal(10,2))", "CAST(<S> AS double)", "least(<N>, <N>)", "months_between(<D>, <D>)", "(-<N>)"),
    ),
    "S": (
        *(
            "concat(<S>, <S>)",
            "concat(<S>, <I>)",
            "concat_ws('-', <S>, <S>)",
            "substr(<S>, <I>)",
            "substr(<S>, <I>, <I>)",
        ),
        *("upper(<S>)", "lower(<S>)", "trim(<S>)", "reverse(<S>)", "lpad(<S>, 6, '0')", "replace(<S>, 'a', <S>)"),
        *("regexp_replace(<S>, '[^0-9]', '')", "regexp_extract(<S>, '(\\\\d+)', 1)", "<A>[<I>]", "CAST(<I> AS string)"),
        *("CAST(<D> AS string)", "date_format(<T>, 'yyyy-MM-dd HH:mm')", "coalesce(<S>, <S>)", "if(<B>, <S>, <I>)"),
        *("CASE <I> WHEN 1 THEN <S> WHEN 2 THEN 'two' END", "substring_index(<S>, '-', 2)", "md5(<S>)", "initcap(<S>)"),
        *(
            "concat_ws('|', <A>)",
            "from_unixtime(<I> * 3600)",
            "last_day(<D>)",
            "trunc(<D>, 'MM')",
            "add_months(<D>, <I>)",
        ),
    ),
    "B": (
        *(
            "(<N> < <N>)",
            "(<I> = <S>)",
            "(<S> <= <S>)",
            "(<D> > <D>)",
            "(<T> >= <D>)",
            "(<S> IS NULL)",
            "(<B> AND <B>)",
        ),
        *(
            "(<B> OR <B>)",
            "(NOT <B>)",
            "(<S> LIKE '%1%')",
            "(<S> RLIKE '^[a-z]')",
            "(<I> IN (1, 2, 3))",
            "(<I> <=> <I>)",
        ),
        *("(<N> BETWEEN 0 AND <N>)", "array_contains(<A>, 'a')", "(<S> NOT IN ('a', ''))"),
    ),
    "D": (
        "to_date(<T>)",
        "to_date(ds)",
        "date_add(<D>, <I>)",
        "date_sub(ds, <I>)",
        "CAST(ds AS date)",
        "if(<B>, <D>, <D>)",
    ),
    "T": ("CAST(<D> AS timestamp)", "CAST(ds AS timestamp)", "(<T> + INTERVAL '5' HOUR)", "coalesce(<T>, <T>)"),
    "A": ("split(<S>, ',')", "split(<S>, '-')", "array(<S>, <S>)", "sort_array(array(<S>, <S>))"),
}
LEAVES = {
    "I": ("i", "j", "2", "0", "(-1)"),
    "N": ("d", "m", "n", "i", "1.5", "100"),
    "S": ("s", "r", "num", "'a'", "''"),
    "B": ("b",),
    "D": ("day", "DATE '2024-02-29'"),
    "T": ("ts",),
    "A": ("strs",),
}


def random_expressions(seed, count, depth=3):
    chance = random.Random(seed)

    def make(sort, left):
        if left == 0 or (left < depth and chance.random() < 0.25):
            return chance.choice(LEAVES[sort])
        return re.sub(r"<([A-Z])>", lambda hole: make(hole[1], left - 1), chance.choice(FORMS[sort]))

    return list(dict.fromkeys(make(chance.choice("INNSSSBD"), depth) for _ in range(count)))
