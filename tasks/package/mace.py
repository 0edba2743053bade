"""Installs Hexagon NN into a MACE tree."""

import re
import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from ..engine.errors import BadRequest
from ..engine.export import refuse_links
from ..engine.files import file_digest, replacing
from ..engine.locks import locked_folder

NNLIB = "third_party/nnlib"
OPS, HEADER = f"{NNLIB}/ops.h", f"{NNLIB}/hexagon_nn.h"
ADVICE = "The pinned nnlib matches MACE v0.13.0 to v1.0.2. --force installs it all the same."


@dataclass(frozen=True)
class Change:
    file: str
    action: str
    kept: str = ""
    """Where the file that was there is now."""


def check_tree(tree: Path, force: bool) -> None:
    if absent := [name for name in ("mace/mace.bzl", OPS, HEADER) if not (tree / name).is_file()]:
        raise BadRequest(f"{tree} is not a MACE tree: it lacks {', '.join(absent)}.")
    if not force and b"hexagon_nn_get_mem_stats" in (tree / HEADER).read_bytes():
        raise BadRequest(f"{tree} needs hexagon_nn_get_mem_stats, which nnlib lacks. {ADVICE}")


def check_operations(tree: Path, definitions: Path) -> None:
    """An operation's place in the list is its number. nnlib may have more at the end."""
    pairs = zip_longest(_operations(tree / OPS), _operations(definitions))
    for number, (theirs, ours) in enumerate(pairs):
        if theirs and theirs != ours:
            raise BadRequest(
                f"Operation {number} is {theirs} in {tree / OPS}, "
                f"but {ours or 'absent'} in nnlib. {ADVICE}"
            )


def _operations(file: Path) -> Iterator[str]:
    ignored = r"(?s)/\*.*?\*/|//[^\n]*|#\s*if\s+0\b.*?#\s*endif|#(?:\\\n|[^\n])*"
    text = re.sub(ignored, "", file.read_text(errors="replace"))
    for with_reference, name in re.findall(r"\bDEF_OP(_WREF)?\(\s*(\w+)", text):
        yield from (name, f"{name}_ref") if with_reference else (name,)


def install(tree: Path, files: Mapping[str, Path], keep: Path) -> list[Change]:
    """Nothing is replaced until all that will be is kept, each under its digest."""
    for name in files:
        refuse_links(tree / name)
    with locked_folder(tree):
        return _install(tree, files, keep)


def _install(tree: Path, files: Mapping[str, Path], keep: Path) -> list[Change]:
    changes = []
    for name, source in files.items():
        if not (tree / name).exists():
            changes.append(Change(name, "new"))
        elif (before := file_digest(tree / name)) == file_digest(source):
            changes.append(Change(name, "unchanged"))
        else:
            kept = keep / before[:12] / name
            refuse_links(kept)
            with replacing(kept) as draft:
                shutil.copy2(tree / name, draft)
            changes.append(Change(name, "replaced", str(kept)))
    for change in (change for change in changes if change.action != "unchanged"):
        with replacing(tree / change.file) as draft:
            shutil.copyfile(files[change.file], draft)
            shutil.copymode(change.kept or files[change.file], draft)
    return changes
