"""What a home holds, whether it is whole, and how it is made smaller."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from . import ownership
from .files import file_digest, read_record, remove, walk
from .home import Home
from .locks import unclaimed
from .store import FORMAT, RECORD, describe_all
from .tool_caches import ccache_files, maven_files

# The folder and the names of each kind. A name that fits does not yet make a thing ndkiln's.
KINDS = {
    "result": ("store", r".+-[0-9a-f]{32}"),
    "build folder": ("work", r".+-[0-9a-f]{16}"),
    "log": ("logs", r".+-[0-9a-f]{16}\.log"),
    "remembered run": ("state/idle", r"[0-9a-f]{32}"),
    "archive": ("downloads/sha256", r"[0-9a-f]{64}(\.part)?"),
    "repository": ("downloads/git", r"[0-9a-f]{40}"),
    "Maven's plugins": ("downloads", "maven"),
    "ccache": (".", "ccache"),
}
FILE_KINDS = ("log", "remembered run", "archive")


@dataclass(frozen=True)
class Item:
    kind: str
    path: Path
    size: int
    used: float


def items(home: Home) -> list[Item]:
    """All that ndkiln wrote in the home, with the least recently used first."""
    return sorted(_items(home), key=lambda item: (item.used, item.path))


def _items(home: Home) -> Iterator[Item]:
    root = home.root.resolve()
    for kind, (folder, pattern) in KINDS.items():
        for path in (home.root / folder).glob("*"):
            is_linked = Path(os.path.realpath(path)) != root / folder / path.name
            if is_linked or not re.fullmatch(pattern, path.name):
                continue
            with suppress(FileNotFoundError):  # A running build has just removed a part of it.
                if _is_own(home, kind, path):
                    yield Item(kind, path, _size(kind, path), path.lstat().st_mtime)


def _is_own(home: Home, kind: str, path: Path) -> bool:
    if not (path.is_file() if kind in FILE_KINDS else path.is_dir()):
        return False
    if ownership.is_marked(home, path):
        return True
    match kind:
        case "result":
            return _has_own_record(path)
        case "remembered run":
            return ownership.is_remembered_run(path)
        case "ccache":
            return ownership.is_only_a_home(home)
        case _:
            return ownership.was_locked(home, path)


def _has_own_record(entry: Path) -> bool:
    record = read_record(entry / RECORD)
    return isinstance(record, dict) and str(record.get("key"))[:32] == entry.name[-32:]


def _own_parts(kind: str, path: Path) -> list[str] | None:
    """The names that ndkiln wrote in a folder that may hold others, or None if all is its own."""
    match kind:
        case "result" if _has_own_record(path):
            written = {f"files/{name}" for name in read_record(path / RECORD).get("files", ())}
            written.add("digests.cache")
            # The record is last, so that an interrupted removal can be continued.
            return [*(name for name, _ in walk(path) if name in written), RECORD]
        case "ccache":
            return ccache_files(path)
        case "Maven's plugins":
            return maven_files(path)
        case _:
            return None


def _size(kind: str, path: Path) -> int:
    if not path.is_dir():
        return path.lstat().st_size
    names = _own_parts(kind, path)
    if names is None:
        names = [name for name, _ in walk(path)]
    return sum(os.lstat(f"{path}/{name}").st_size for name in names)


def discard(home: Home, item: Item) -> bool:
    """Remove what ndkiln wrote of it, unless a running build uses it."""
    with unclaimed(home, item.path) as free:
        if free and item.path.exists():
            _remove_own(item)
            if item.kind == "result":  # What is left of it, ndkiln did not write.
                ownership.unmark(home, item.path)
        return free


def _remove_own(item: Item) -> None:
    names = _own_parts(item.kind, item.path)
    if names is None:
        remove(item.path)
        return
    for name in names:
        remove(item.path / name)
    for folder, _, _ in os.walk(item.path, topdown=False):
        with suppress(OSError):  # It still holds something.
            Path(folder).rmdir()


def damage(item: Item) -> str | None:
    """What is wrong with it, if that can be told from digests. Every byte is read."""
    if item.kind == "archive" and not item.path.suffix:
        return None if file_digest(item.path) == item.path.name else "its digest is wrong"
    if item.kind != "result":
        return None
    record = read_record(item.path / RECORD)
    if record.get("format", FORMAT) != FORMAT:  # A later release wrote it.
        return None
    if "files" not in record or not (item.path / "files").is_dir():
        return "it is incomplete"
    found = describe_all(item.path / "files")
    for name in sorted(found.keys() | record["files"].keys()):
        now, then = found.get(name), record["files"].get(name)
        if not now or not then:
            return f"{name} was {'added' if now else 'deleted'}"
        if any(now.get(fact) != then.get(fact) for fact in ("sha256", "link")):
            return f"{name} was changed"
    return None
