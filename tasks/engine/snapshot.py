"""Copies of a user's tree that hold exactly what its key covers, for builds to read."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from . import machine
from .errors import Failed
from .files import chunks, digest, read_cache, remove, write_cache
from .home import Home
from .locks import claim, try_lock
from .machine import SIZE, Status, signature
from .tree import File, Tree

Copied = dict[str, tuple[File, Status]]
"""By name: what was copied, and the status of the copy."""


@contextmanager
def snapshot(home: Home, name: str, tree: Tree) -> Iterator[Path]:
    """Yield a copy that no other run uses. It is kept, so the next one copies only the changes."""
    for number in count():
        folder = home.work / f"{name}-snapshot-{digest([str(tree.root), number])[:16]}"
        claim(home, folder)
        (copy := folder / "files").mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("ab") as lock:
            if try_lock(lock.fileno()):
                os.utime(folder)
                _update(tree, copy, folder / "copied")
                yield copy
                return


def _update(tree: Tree, copy: Path, record: Path) -> None:
    if digest(tree.files) != tree.digest:  # The digest was remembered, and the files were not.
        raise _changed(tree.root)
    before: Copied = read_cache(record)
    kept: Copied = {}

    def clear(prefix: str) -> bool:
        """Remove from a folder what is not as wanted. Return whether anything is left."""
        files, folders, stale, _ = machine.scan(f"{copy}/{prefix}", follow_links=False)
        total = len(files) + len(folders) + len(stale)
        stale += (name for name in folders if not clear(f"{prefix}{name}/"))
        for name, status in files.items():
            if (known := before.get(prefix + name)) == (tree.files.get(prefix + name), status):
                kept[prefix + name] = known
            else:
                stale.append(name)
        for name in stale:
            remove(copy / prefix / name)
        return len(stale) < total

    clear("")
    absent = tree.files.keys() - kept.keys()
    for folder in {name.rpartition("/")[0] for name in absent}:
        (copy / folder).mkdir(parents=True, exist_ok=True)
    try:
        for name, target in tree.links.items():
            (copy / name).symlink_to(target)
        for name in absent - tree.links.keys():
            kept[name] = tree.files[name], _copy(tree, name, f"{copy}/{name}")
    finally:
        if absent:
            write_cache(record, kept)


def _changed(path: str | Path) -> Failed:
    return Failed(f"{path} changed while ndkiln was reading it. Run the task again.")


def _copy(tree: Tree, name: str, target: str) -> Status:
    """Copy as many bytes as the key covers, so that a log may grow in the meantime."""
    wanted, is_program = tree.files[name]
    source, sha256 = f"{tree.root}/{name}", hashlib.sha256()
    held = tree.held.get(name)
    with open(target, "xb") as file:  # noqa: PTH123 - there are thousands
        os.fchmod(file.fileno(), 0o755 if is_program else 0o644)
        if held is not None or machine.is_file(source):
            for chunk in chunks(source, tree.statuses[name][SIZE]) if held is None else [held]:
                sha256.update(chunk)
                file.write(chunk)
        file.flush()
        if sha256.hexdigest() != wanted:
            raise _changed(source)
        return signature(os.fstat(file.fileno()))
