"""Installs conda-forge packages with py-rattler, for machines that have no conda.

usage: install_packages.py PREFIX LAST PACKAGE...     LAST, if not empty, has headers that overwrite any other's.
"""

import asyncio
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from rattler import MatchSpec, VirtualPackage, install, solve


async def create(prefix: Path, last: str, packages: list[str]) -> None:
    records = await solve(["conda-forge"], packages, virtual_packages=VirtualPackage.detect())
    await install(records, prefix, show_progress=False)
    if not last:
        return
    is_last = MatchSpec(last).matches
    # rattler settles clashes by its own order, whichever package came later.
    with TemporaryDirectory(dir=prefix) as alone:
        await install([record for record in records if is_last(record)], alone, show_progress=False)
        for folder in ("include", "lib/cmake"):
            for file in Path(alone, folder).rglob("*"):
                if file.is_file():
                    file.replace(prefix / file.relative_to(alone))


if __name__ == "__main__":
    asyncio.run(create(Path(sys.argv[1]), sys.argv[2], sys.argv[3:]))
    # rattler's worker threads can crash the interpreter while it shuts down.
    os._exit(0)
