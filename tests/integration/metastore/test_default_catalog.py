"""A server reads a name that states no catalog in its own `metastore.catalog.default`, which need not be `hive`."""

import contextlib
import socketserver
import threading

import pytest
from pymetastore.hive_metastore import ThriftHiveMetastore, ttypes
from thrift.protocol import TBinaryProtocol
from thrift.transport import TSocket, TTransport

from .seed import external_table

DATABASES = {"hive": "hr", "spark": "scratch"}


def catalog_of(name):
    return name[1:].split("#")[0] if name.startswith("@") else "spark"


class DefaultsToSpark:
    """Has one table in each catalog, and no functions, roles or grants."""

    def get_catalogs(self):
        return ttypes.GetCatalogsResponse(list(DATABASES))

    def get_all_databases(self):
        return self.get_databases("")

    def get_databases(self, pattern):
        return [DATABASES[catalog_of(pattern)]]

    def get_database(self, name):
        return ttypes.Database(name)

    def get_all_tables(self, database):
        return [f"in_{catalog_of(database)}"]

    def get_table_objects_by_name_req(self, request):
        return ttypes.GetTablesResult([external_table(request.dbName, f"in_{request.catName or 'spark'}")])

    def get_all_functions(self):
        return ttypes.GetAllFunctionsResponse([])

    def __getattr__(self, method):
        return lambda *arguments: []


class Connection(socketserver.BaseRequestHandler):
    def handle(self):
        transport = TSocket.TSocket()
        transport.setHandle(self.request)
        protocol = TBinaryProtocol.TBinaryProtocol(TTransport.TBufferedTransport(transport))
        processor = ThriftHiveMetastore.Processor(DefaultsToSpark())
        with contextlib.suppress(TTransport.TTransportException):
            while True:
                processor.process(protocol, protocol)


@pytest.mark.parametrize(("path", "catalog"), [("", "hive"), ("/hive", "hive"), ("/spark", "spark")])
def test_the_catalog_that_was_asked_for_is_read(snapshot, path, catalog):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Connection) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            text = snapshot(f"thrift://127.0.0.1:{server.server_address[1]}{path}")
        finally:
            server.shutdown()
    for name, database in DATABASES.items():
        assert (f"in_{name}" in text) == (f'"{database}"' in text) == (name == catalog)
