"""What ndkiln remembers of files between runs, so that it reads each one once.

Planning only reads these caches. A run that is not dry saves them.
"""

from contextlib import suppress
from pathlib import Path

from .files import Digests, digest
from .home import Home

_caches: dict[Path, Digests] = {}


def cache_at(path: Path) -> Digests:
    if path not in _caches:
        _caches[path] = Digests(path)
    return _caches[path]


def cache(subject: str, home: Home | None = None) -> Digests:
    """The home's cache for a subject, such as the path of a tree."""
    state = (home or Home.from_environment()).state
    return cache_at(state / "digests" / f"{digest(subject)[:32]}.cache")


def save() -> None:
    for remembered in list(_caches.values()):
        with suppress(OSError):  # The next run reads the files again.
            remembered.save()
