"""The C interface (docs/c-api.md). ctypes releases the GIL for each call."""

from __future__ import annotations

import ctypes
import json
import os
import weakref
from collections.abc import Callable, Mapping, Sequence
from ctypes import POINTER, byref, c_char_p, c_int, c_void_p
from functools import cache
from pathlib import Path
from typing import Any

# The statuses of a look-up, and the callback that gives one.
FOUND, NOT_FOUND, UNKNOWN, FAILED = 1, 2, 3, 4
_Catalog = ctypes.CFUNCTYPE(None, c_void_p, c_char_p, c_char_p, c_void_p)


class ViewshedError(Exception):
    """A request is wrong, or a source cannot be read at all: what the command exits with 2 for."""


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(str(Path(__file__).with_name("_lib") / "libviewshed.so"))
    signatures: dict[str, tuple[Any, list[Any]]] = {
        "viewshed_version": (c_char_p, []),
        "viewshed_load": (c_int, [c_char_p, POINTER(c_void_p), POINTER(c_void_p)]),
        "viewshed_open": (c_int, [c_char_p, _Catalog, c_void_p, POINTER(c_void_p), POINTER(c_void_p)]),
        "viewshed_answer": (None, [c_void_p, c_int, c_char_p]),
        "viewshed_call": (c_int, [c_void_p, c_char_p, c_char_p, POINTER(c_void_p)]),
        "viewshed_diff": (c_int, [c_void_p, c_void_p, c_char_p, POINTER(c_void_p)]),
        "viewshed_free": (None, [c_void_p]),
        "viewshed_close": (None, [c_void_p]),
        "viewshed_main": (c_int, [c_int, POINTER(c_char_p)]),
    }
    for name, (result, arguments) in signatures.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, arguments
    return library


def _encode(request: Mapping[str, object]) -> bytes:
    given = {key: value for key, value in request.items() if value is not None}
    # Text from a log can hold half a surrogate pair, which is not UTF-8.
    return json.dumps(given, ensure_ascii=False).encode(errors="replace")


def _take(status: int, reply: c_void_p) -> str:
    if not reply:
        raise MemoryError
    try:
        text = ctypes.string_at(reply).decode(errors="replace")
    finally:
        _library().viewshed_free(reply)
    if status != 0:
        raise ViewshedError(text)
    return text


class Handle:
    """Loaded metadata or a live catalog, which is freed with the last reference to it."""

    def __init__(self, request: Mapping[str, object], function: str = "viewshed_load", *arguments: object) -> None:
        # A callback among them lasts only as long as something refers to it.
        self._arguments = arguments
        self.pointer, reply = c_void_p(), c_void_p()
        status = getattr(_library(), function)(_encode(request), *arguments, byref(self.pointer), byref(reply))
        # At exit a daemon thread may still be in a call.
        weakref.finalize(self, _library().viewshed_close, self.pointer).atexit = False  # type: ignore[misc]
        self.problems = json.loads(_take(status, reply))

    @classmethod
    def open(cls, request: Mapping[str, object], ask: Callable[[str, str], tuple[int, str]] | None) -> Handle:
        """`ask` takes a question and its request, and gives a status and its text. A metastore needs none."""
        if ask is None:
            return cls(request, "viewshed_open", _Catalog(), None)

        def answer(_context: int, question: bytes, about: bytes, lookup: int) -> None:
            status, text = ask(question.decode(), about.decode())
            _library().viewshed_answer(lookup, status, text.encode(errors="replace"))

        return cls(request, "viewshed_open", _Catalog(answer), None)


def call(handle: Handle | None, command: str, **request: object) -> str:
    reply = c_void_p()
    status = _library().viewshed_call(handle and handle.pointer, command.encode(), _encode(request), byref(reply))
    return _take(status, reply)


def diff(old: Handle, new: Handle, **request: object) -> str:
    reply = c_void_p()
    return _take(_library().viewshed_diff(old.pointer, new.pointer, _encode(request), byref(reply)), reply)


def version() -> str:
    return str(_library().viewshed_version().decode())


def run_program(arguments: Sequence[str]) -> int:
    words = [os.fsencode(word) for word in ("viewshed", *arguments)]
    return int(_library().viewshed_main(len(words), (c_char_p * (len(words) + 1))(*words, None)))
