"""The engine over a real metastore knows which tables lie at a path, and keeps up as they change."""

import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from metastore.proxy import Hangup, proxy
from metastore.seed import external_table, hive_client, storage
from pymetastore.hive_metastore import ttypes

# Without them, the captured tables on these mounts might lie at any path.
MOUNTS = {f"/mnt/{name}": f"s3a://mounted/{name}" for name in ("finance", "landing", "restricted")}
WRAPPER = r"""
#include <viewshed/engine.h>
#include <iostream>
using namespace viewshed;
struct Wrapper : Catalog {
  std::shared_ptr<Catalog> inner;
  Lookup<CatalogObject> find(const Name& name) override { return inner->find(name); }
  Lookup<std::vector<Name>> tables_near(std::string_view location) override { return inner->tables_near(location); }
};
int main(int, char** argv) {
  const auto wrapper = std::make_shared<Wrapper>();
  wrapper->inner = connect_to_metastore(argv[1]).value.value();
  Engine engine(wrapper);
  for (Question question; std::getline(std::cin, question.query.sql); std::cout.flush()) {
    engine.invalidate_all();
    write_json(std::cout, engine.analyze(question));
  }
}
"""


@pytest.fixture
def client(hive):
    """Of a metastore that has a database `live`, with a table `pay`, until the test ends."""
    with hive_client(hive.ports["writer"]) as client:
        client.create_database(ttypes.Database("live", locationUri="s3a://lake/live", parameters={}))
        client.create_table(external_table("live", "pay", partitionKeys=[ttypes.FieldSchema("day", "int")]))
        yield client
        client.drop_database("live", False, True)


def reading(path):
    return f"SELECT 1 FROM parquet.`{path}`"


def owners(engine, path):
    """The verdict on a read by path, then the tables that it bypasses."""
    analysis = engine.analyze(reading(path))
    bypasses = [finding for finding in analysis.findings if finding.rule == "uri-bypasses-table-acl"]
    return [analysis.verdict, *(finding.target for finding in bypasses)]


def add_partition(client, day, location):
    client.add_partition(ttypes.Partition([day], "live", "pay", 0, 0, storage(location), {}))


def test_the_index_gives_what_a_loaded_warehouse_gives(package, hive):
    table = json.dumps([{"mountPoint": point, "source": source} for point, source in MOUNTS.items()])
    loaded = package.load(hive.uri(), package.Source("mounts.json", text=table))
    expected = {
        "s3://acme-sales/orders/dt=2024-01-01": ["deny", "sales.orders"],
        "s3n://acme-s*les/orders": None,
        "s3n://acme-sales/ord*": ["deny", "sales.orders"],
        "gs://acme-archive/orders/2019-06-30": ["deny", "sales.orders"],
        "s3://mounted/finance/ledger": ["deny", "finance.ledger"],
        "dbfs:/mnt/finance/ledger": ["deny", "finance.ledger"],
        "s3://acme-finance/fx": ["deny", "finance.fx_rates"],
        "s3://acme-landing": None,
        "/user/hive/warehouse/sales.db/regions": None,
        "s3://acme-sales/orders2": ["allow"],
    }
    engine = package.Engine(hive.uri(), mounts=MOUNTS)
    for path, answer in expected.items():
        assert owners(engine, path) == owners(loaded, path) == (answer or owners(loaded, path)), path
    assert owners(package.Engine(hive.uri()), "s3://mounted/finance/ledger") == ["unknown"]


def test_invalidating_a_table_reads_only_that_again(package, hive, client):
    sent = []
    with proxy(hive.ports["plain"], requests=lambda data: sent.append(data) or data) as port:
        engine = package.Engine(f"thrift://localhost:{port}", mounts=MOUNTS)
        assert engine.analyze("SELECT * FROM live.pay").verdict == "allow"
        assert b"get_all_databases" not in b"".join(sent)
        assert owners(engine, "s3://lake/live/new") == owners(engine, "s3://lake/stray") == ["allow"]

        sent.clear()
        client.create_table(external_table("live", "new"))
        add_partition(client, "1", "s3a://lake/stray")
        engine.invalidate("live.new")
        engine.invalidate("LIVE.`Pay`")
        assert owners(engine, "s3://lake/live/new") == ["deny", "live.new"]
        assert owners(engine, "s3://lake/stray") == ["deny", "live.pay"]
        client.drop_table("live", "new", False)
        engine.invalidate("live.new")
        assert owners(engine, "s3://lake/live/new") == ["allow"]
        assert b"get_all_databases" not in b"".join(sent)

        client.create_table(external_table("live", "new"))
        engine.invalidate("live")
        assert owners(engine, "s3://lake/live/new") == ["deny", "live.new"]
        del engine


def test_the_index_refreshes_by_itself_beneath_cached_views(package, hive, client):
    text = reading("s3://lake/live/new").replace("1", "1 AS one")
    view = {"tableType": "VIRTUAL_VIEW", "viewOriginalText": text, "viewExpandedText": text, "parameters": {}}
    stored = external_table("live", "raw", [("one", "int")], **view)
    stored.sd.location = None
    client.create_table(stored)
    engine = package.Engine(hive.uri(), mounts=MOUNTS, settings={"viewshed.metastore.index.refresh": "500ms"})
    assert engine.analyze("SELECT * FROM live.raw").verdict == "allow"
    client.create_table(external_table("live", "new"))
    time.sleep(0.5)
    assert engine.analyze("SELECT * FROM live.raw").reasons == ["view live.raw reads the files of live.new by URI"]


def test_threads_each_see_the_table_that_they_made(package, hive, client):
    engine = package.Engine(hive.uri(), mounts=MOUNTS)

    def work(thread):
        with hive_client(hive.ports["writer"]) as own:
            for name in (f"t{thread}_{number}" for number in range(3)):
                assert owners(engine, f"s3://lake/live/{name}") == ["allow"]
                own.create_table(external_table("live", name))
                engine.invalidate(f"live.{name}")
                assert owners(engine, f"s3://lake/live/{name}") == ["deny", f"live.{name}"]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_an_outage_is_unknown_and_loses_no_invalidation(package, hive, client):
    down = False

    def unless_down(data):
        if down:
            raise Hangup
        return data

    with proxy(hive.ports["plain"], requests=unless_down) as port:
        settings = {"hive.metastore.failure.retries": "0"}
        engine = package.Engine(f"thrift://localhost:{port}", mounts=MOUNTS, settings=settings)
        assert owners(engine, "s3://lake/live/new") == ["allow"]
        client.create_table(external_table("live", "new"))
        engine.invalidate("live.new")
        down = True
        assert owners(engine, "s3://lake/live/new") == ["unknown"]
        down = False
        assert owners(engine, "s3://lake/live/new") == ["deny", "live.new"]
        del engine


def test_what_the_server_withholds_may_lie_anywhere(package, hive, client):
    def misname(data):
        return data.replace(b"day=1", b"day=_") if b"get_partitions_by_names" in data else data

    add_partition(client, "1", "s3a://lake/stray")
    with proxy(hive.ports["plain"], requests=misname) as port:
        engine = package.Engine(f"thrift://localhost:{port}", mounts=MOUNTS)
        analysis = engine.analyze(reading("s3://lake/stray"))
        assert analysis.verdict == "unknown" and "partitions of live.pay" in " ".join(analysis.reasons)
        assert owners(engine, "s3://acme-sales/orders") == ["deny", "sales.orders"]
        del engine


def test_the_settings(package, hive, client):
    client.create_function(ttypes.Function("f", "live", "com.example.F", "dana", 1, 0, 1, []))
    assert package.Engine(hive.uri()).analyze("SELECT live.f(1)").verdict == "unknown"
    settings = {"viewshed.metastore.index": "false", "viewshed.metastore.trusted.functions": "live.gone, Live.F"}
    engine = package.Engine(hive.uri(), settings=settings)
    assert [engine.analyze(f"SELECT live.{name}(1)").verdict for name in ("f", "gone")] == ["allow", "unknown"]
    assert owners(engine, "s3://lake/live/pay") == ["unknown"]
    for key in ("index", "index.refresh", "trusted.functions"):
        with pytest.raises(package.ViewshedError, match=f"{key} must be"):
            package.Engine(hive.uri(), settings={f"viewshed.metastore.{key}": "often"})


def test_a_catalog_that_wraps_it_never_allows_by_an_old_index(hive, client, installed, tmp_path):
    (tmp_path / "wrapper.cpp").write_text(WRAPPER)
    paths = f"-I{installed}/include", f"-L{installed}/lib", f"-Wl,-rpath,{installed}/lib"
    subprocess.run(["g++", "-std=c++20", "-fno-rtti", "wrapper.cpp", *paths, "-lviewshed"], cwd=tmp_path, check=True)
    client.create_table(external_table("live", "old"))
    add_partition(client, "1", "s3a://lake/stray")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([tmp_path / "a.out", hive.uri()], **pipes) as program:

        def verdict(path):
            print(reading(path), file=program.stdin, flush=True)
            return json.loads(program.stdout.readline())["verdict"]

        assert (verdict("s3://lake/live/old"), verdict("s3://lake/stray")) == ("deny", "unknown")
        renamed = client.get_table("live", "old")
        renamed.tableName = "renamed"
        client.alter_table("live", "old", renamed)
        client.create_table(external_table("live", "new"))
        assert (verdict("s3://lake/live/old"), verdict("s3://lake/live/new")) == ("unknown", "unknown")
    assert program.returncode == 0
