"""Tells what ndkiln made in a home from what only has a name that fits.

A run marks each place that it finds vacant, before it writes there. Release 0.1.0 left no marks,
so its work is known by other traces.
"""

import re
from pathlib import Path

from .files import digest
from .home import Home


def item_name(path: Path) -> str:
    """The name that a build folder shares with its log, and an archive with its partial file."""
    return path.name.removesuffix(".log").removesuffix(".part")


def _mark(home: Home, path: Path) -> Path:
    return home.state / "own" / item_name(path)


def mark_as_own(home: Home, path: Path) -> None:
    mark = _mark(home, path)
    mark.parent.mkdir(parents=True, exist_ok=True)
    mark.open("ab").close()


def is_marked(home: Home, path: Path) -> bool:
    return _mark(home, path).is_file()


def unmark(home: Home, path: Path) -> None:
    _mark(home, path).unlink(missing_ok=True)


def was_locked(home: Home, path: Path) -> bool:
    """Whether the lock file is there that release 0.1.0 made before it wrote this."""
    name = item_name(path)
    if path.parent == home.downloads:
        locks = ["Maven's repository"]
    elif path.is_relative_to(home.downloads):
        locks = [f"the download {path.parent.name}/{name}"]
    else:
        stem, _, lineage = name.rpartition("-")
        dashes = (dash.start() for dash in re.finditer("-", stem))  # Any may come before an ABI.
        labels = [stem, *(f"{stem[:at]} ({stem[at + 1 :]})" for at in dashes)]
        locks = [f"{label} {lineage}" for label in labels]
    return any((home.state / "locks" / digest(lock)[:32]).is_file() for lock in locks)


def is_only_a_home(home: Home) -> bool:
    """Whether ndkiln has built here, and the folder has no other use, as ~/.cache has."""
    folders = (home.ccache, home.downloads, home.logs, home.state, home.store, home.work)
    has_built = (home.state / "latest").is_dir()
    return has_built and set(home.root.iterdir()) <= set(folders)


def is_remembered_run(path: Path) -> bool:
    """Whether the file is a marshalled tuple or mapping that begins with a digest."""
    with path.open("rb") as file:
        return bool(re.match(rb"(?s)[)\xa9{\xfb].{1,24}@[0-9a-f]{64}", file.read(100)))
