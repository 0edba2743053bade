"""Completes a result's headers with those that they include."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..engine.files import is_inside
from .install import copy

INCLUDE = re.compile(rb'^[ \t]*#[ \t]*include[ \t]*([<"])([^>"\n]+)', re.MULTILINE)


def install_included(
    headers: Iterable[Path], *, folder: Path, roots: Sequence[Path], beside: Sequence[Path] = ()
) -> None:
    """Copy from `roots` into `folder` all that these installed headers include, and so on.

    A consumer searches `folder` and the folders `beside` it. What no root has is the system's.
    """
    pending = sorted(headers)
    seen = set(pending)
    for header in pending:
        for bracket, written in INCLUDE.findall(header.read_bytes()):
            names = [os.fsdecode(written)]
            if bracket == b'"':
                names.insert(0, str(header.parent.relative_to(folder) / names[0]))
            for name in filter(is_inside, map(os.path.normpath, names)):
                if any((other / name).is_file() for other in beside):
                    break
                if included := _provide(name, folder, roots):
                    if included not in seen:
                        seen.add(included)
                        pending.append(included)
                    break


def _provide(name: str, folder: Path, roots: Sequence[Path]) -> Path | None:
    installed = folder / name
    if installed.is_file():
        return installed
    for root in roots:
        if (root / name).is_file():
            copy(root / name, installed)
            return installed
    return None


def add_missing_includes(folder: Path, missing: Mapping[str, Sequence[str]]) -> None:
    """Make installed headers compile on their own, where upstream's count on earlier includes.

    `missing` has each header's name in `folder`, and what must follow `#include`.
    """
    for name, includes in missing.items():
        if (header := folder / name).is_file():
            text = header.read_bytes()
            lines = (f"#include {include}\n".encode() for include in includes)
            header.write_bytes(b"".join(line for line in lines if line not in text) + text)
