"""A server on loopback that answers a metastore's calls with given bytes, in Thrift's binary protocol."""

import socketserver
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager

STRING, STRUCT, LIST = 11, 12, 15
REPLY, EXCEPTION = 2, 3
END = b"\0"
UNKNOWN_METHOD = struct.pack(">bhi", 8, 2, 1) + END


def list_start(kind: int, count: int) -> bytes:
    """The start of a result that is a list."""
    return struct.pack(">bhbi", LIST, 0, kind, count)


def string_start(length: int) -> bytes:
    return struct.pack(">i", length)


class Whole(bytes):
    """A result that lacks nothing. After any other the server hangs up."""


def names(name: bytes, count: int = 1) -> Whole:
    return Whole(list_start(STRING, count) + (string_start(len(name)) + name) * count + END)


ONE_TABLE: dict[str, bytes] = {
    "get_all_databases": names(b"d"),
    "get_database": Whole(struct.pack(">bh", STRUCT, 0) + END + END),
    "get_all_tables": names(b"t"),
}


@contextmanager
def scripted_metastore(results: dict[str, bytes]) -> Iterator[str]:
    """Yields its URI. A method that is not among `results` is unknown to it."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            # Each call is small, and is sent at once.
            while call := self.request.recv(1 << 16):
                (length,) = struct.unpack_from(">i", call, 4)
                result = results.get(call[8 : 8 + length].decode())
                header = call[:3] + bytes([EXCEPTION if result is None else REPLY]) + call[4 : 12 + length]
                self.request.sendall(header + (UNKNOWN_METHOD if result is None else result))
                if result is not None and not isinstance(result, Whole):
                    return

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"thrift://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()
