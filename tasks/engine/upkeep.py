"""What a home holds, whether it is whole, and how it is made smaller."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from .files import file_digest, read_record, remove, walk
from .home import Home
from .locks import unclaimed
from .store import FORMAT, RECORD, describe_all

# Only these names are ours, should the home be a folder that also has the user's own files.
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


@dataclass(frozen=True)
class Item:
    kind: str
    path: Path
    size: int
    used: float


def items(home: Home) -> list[Item]:
    """The least recently used is first."""
    return sorted(_items(home), key=lambda item: (item.used, item.path))


def _items(home: Home) -> Iterator[Item]:
    for kind, (folder, pattern) in KINDS.items():
        for path in (home.root / folder).glob("*"):
            with suppress(FileNotFoundError):  # A running build has just removed a part of it.
                if re.fullmatch(pattern, path.name):
                    yield Item(kind, path, _size(path), path.lstat().st_mtime)


def _size(path: Path) -> int:
    if path.is_symlink() or not path.is_dir():
        return path.lstat().st_size
    return sum(entry.stat(follow_symlinks=False).st_size for _, entry in walk(path))


def discard(home: Home, item: Item) -> bool:
    """Remove it, unless a running build uses it."""
    with unclaimed(home, item.path) as free:
        if free:
            if item.kind == "result":  # Without this, what an interruption leaves is no entry.
                remove(item.path / RECORD)
            for part in list(item.path.iterdir()) if item.kind == "ccache" else [item.path]:
                if part.name != "ccache.conf":  # The user wrote it.
                    remove(part)
        return free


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
