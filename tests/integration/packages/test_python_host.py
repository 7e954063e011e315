"""A Python host serves its own catalog to the wheel's engine."""

import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

THREADS, ROUNDS = 4, 100
# For each callback, a query that needs it and is allowed.
NEEDS = {
    "find": ("SELECT * FROM mart.ids", None),
    "find_function": ("SELECT hr.safe(1)", None),
    "tables_near": ("SELECT 1 FROM parquet.`s3://lake/other`", None),
    "may_read": ("SELECT * FROM mart.ids", "ann"),
}
VERDICTS = [
    ("SELECT * FROM ids", "ann", "allow"),
    ("SELECT * FROM ids", "stranger", "unknown"),
    ("SELECT * FROM hr.pay", "ann", "deny"),
    ("SELECT `né`, day FROM hr.pay", None, "allow"),
    ("SELECT * FROM gone", None, "unknown"),
    ("SELECT * FROM parquet.`s3://lake/pay`", None, "deny"),
    ("SELECT * FROM parquet.`s3://old/pay`", None, "deny"),
    ("SELECT * FROM parquet.`dbfs:/mnt/lake/pay`", None, "deny"),
    ("SELECT * FROM parquet.`dbfs:/mnt/lake/other`", None, "allow"),
    ("SELECT hr.safe(id) FROM ids", None, "allow"),
    ("SELECT hr.other(id) FROM ids", None, "unknown"),
]


@pytest.fixture
def host(package):
    class Host(package.Catalog):
        def __init__(self):
            old = [package.Partition([bucket], f"s3a://{bucket}/pay") for bucket in ("old", "mounted")]
            self.objects = {
                "hr.pay": package.Table({"id": "int", "né": "string"}, "s3a://lake/pay", [("day", "string")], old),
                "mart.ids": package.View("SELECT id FROM pay", database="hr", dialect="spark"),
            }

        def find(self, database, name):
            return self.objects.get(f"{database}.{name}")

        def find_function(self, database, name):
            return {"safe": package.Function(trusted=True), "other": package.Function("com.example.Other")}.get(name)

        def tables_near(self, location):
            return [("hr", "pay")]

        def may_read(self, user, database, name, directly):
            return None if user == "stranger" else not (directly and database == "hr")

    return Host()


@pytest.mark.parametrize(("query", "user", "verdict"), VERDICTS)
def test_the_catalog_decides(package, host, query, user, verdict):
    engine = package.Engine(host, database="mart", mounts={"/mnt/lake": "s3://mounted"})
    assert engine.analyze(query, user=user).verdict == verdict


def test_what_a_catalog_does_not_implement_is_unknown(package, host):
    class Least(package.Catalog):
        find = host.find

    engine = package.Engine(Least())
    verdicts = [engine.analyze(query, user=user).verdict for query, user in NEEDS.values()]
    assert verdicts == ["allow", "unknown", "unknown", "unknown"]


def test_a_change_shows_once_it_is_invalidated(package, host):
    engine = package.Engine(host)
    assert engine.analyze("SELECT * FROM mart.ids").verdict == "allow"
    host.objects["mart.ids"] = package.View("SELECT id FROM parquet.`s3://lake/pay`")
    assert engine.analyze("SELECT * FROM mart.ids").verdict == "allow"
    assert engine.invalidate("mart.ids") == 1
    assert engine.analyze("SELECT * FROM mart.ids").reasons == ["view mart.ids reads the files of hr.pay by URI"]
    del host.objects["mart.ids"]
    assert engine.invalidate_all() == 1
    assert engine.analyze("SELECT * FROM mart.ids").errors[0].code == "unknown-table"


def test_threads_change_views_and_never_see_an_old_one(package, host):
    """Each thread changes one view, and reads all. A view's column is named after its version, and odd ones bypass."""
    engine, published, start = package.Engine(host), [0] * THREADS, threading.Barrier(THREADS)

    def define(view, version):
        source = "parquet.`s3://lake/pay`" if version % 2 else "hr.pay"
        host.objects[f"mart.base{view}"] = package.View(f"SELECT id AS v{version} FROM {source}")

    def work(own):
        start.wait()
        for version in range(1, ROUNDS + 1):
            define(own, version)
            engine.invalidate(f"mart.base{own}")
            published[own] = version
            for view in range(THREADS):
                least = published[view]
                analysis = engine.analyze(f"SELECT * FROM mart.top{view}")
                seen = int(analysis.columns[0].name[1:])
                assert seen >= least and f"AS v{seen} " in analysis.sql
                assert analysis.verdict == ("deny" if seen % 2 else "allow")

    for view in range(THREADS):
        define(view, 0)
        host.objects[f"mart.top{view}"] = package.View(f"SELECT * FROM base{view}")
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(work, range(THREADS)))
    assert published == [ROUNDS] * THREADS


class UnprintableError(Exception):
    def __str__(self):
        raise ValueError


def raising(failure):
    def callback(*_):
        raise failure

    return callback


def bottomless(*arguments):
    return bottomless(*arguments)


@pytest.mark.parametrize("method", NEEDS)
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (raising(OSError("down \ud800")), "raised OSError: down"),
        (raising(UnprintableError()), "raised UnprintableError"),
        (bottomless, "raised RecursionError"),
        (lambda *_: "deny", "not str"),
        (lambda *_: "", "not str"),
        (lambda *_: ["hr"], "TypeError: expected"),
        (lambda *_: 1, "TypeError"),
    ],
)
def test_a_faulty_callback_is_unknown_and_is_asked_again(package, host, capfd, method, fault, reason):
    engine, (query, user) = package.Engine(host), NEEDS[method]
    setattr(host, method, fault)
    analysis = engine.analyze(query, user=user)
    assert analysis.verdict == "unknown" and reason in " ".join(analysis.reasons)
    delattr(host, method)
    assert engine.analyze(query, user=user).verdict == "allow"
    assert capfd.readouterr() == ("", "")


def test_a_wrong_field_is_unknown(package, host):
    wrong = [package.View(None), package.View(""), package.View("SELECT 1", dialect="sql"), package.Table(["id"])]
    for host.objects["mart.ids"] in [*wrong, package.Table(location=b"s3://lake/pay"), package.Table({"id": 1})]:
        assert package.Engine(host).analyze("SELECT 1 FROM mart.ids").verdict == "unknown", host.objects["mart.ids"]
    host.find_function = lambda *_: package.Function(trusted="no")
    assert package.Engine(host).analyze("SELECT hr.safe(1)").verdict == "unknown"


def test_an_interruption_reaches_the_caller(package, host):
    engine = package.Engine(host)
    host.find = raising(KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        engine.analyze("SELECT * FROM mart.ids")
    del host.find
    assert engine.analyze("SELECT * FROM mart.ids").verdict == "allow"


def test_a_catalog_may_hold_its_engine_and_call_it(package, host):
    class Owner(package.Catalog):
        def find(self, database, name):
            self.engine.invalidate(f"{database}.{name}")
            assert self.engine.analyze("SELECT 1").verdict == "allow"
            return host.find(database, name)

    owner = Owner()
    owner.engine = package.Engine(owner)
    gc.collect()
    assert owner.engine.analyze("SELECT * FROM mart.ids").reads == ["hr.pay"]
    alive = weakref.ref(owner)
    del owner
    gc.collect()
    assert alive() is None
