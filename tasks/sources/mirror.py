"""Writes to a mirror, which is a folder of the user's."""

import shutil
from pathlib import Path

from ..engine.errors import BadRequest
from ..engine.files import remove, replacing
from .git import BRANCH
from .pins import Pin


def put_in_mirror(pin: Pin, fetched: Path, target: Path) -> None:
    """Copy an archive or repository to its place. Only a damaged copy of it is replaced."""
    if target.parent.is_symlink():
        raise BadRequest(f"{target.parent} is in the way: ndkiln writes through no link.")
    if target.is_symlink() or (target.exists() and not _is_a_copy(pin, target)):
        raise BadRequest(
            f"{target} is in the way, and ndkiln did not write it. Move it, or choose another --to."
        )
    remove(target)
    with replacing(target, locked=True) as draft:
        if pin.git:
            shutil.copytree(fetched, draft)
        else:
            shutil.copyfile(fetched, draft)


def _is_a_copy(pin: Pin, path: Path) -> bool:
    """A repository is known by the branch that ndkiln gives it. A checkout has none there."""
    return (path / BRANCH).is_file() if pin.git else path.is_file()
