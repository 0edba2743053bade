"""out/ as a view of the store: copies, so that editing one cannot spoil the store."""

import shutil
from contextlib import suppress
from pathlib import Path

from .errors import BadRequest
from .files import is_inside, read_record, replacing, write_json
from .store import Listing, matches

RECORD = ".ndkiln.json"


def export(source: Path, files: Listing, folder: Path) -> None:
    """Make `folder` show `files`. Files that ndkiln did not put there are never touched.

    The caller holds the folder's lock.
    """
    ours: Listing = read_record(folder / RECORD)
    stale = [name for name, file in files.items() if not matches(f"{folder}/{name}", file)]
    if not stale and ours == files:
        return
    for name in stale:
        path = folder / name
        if (name not in ours and (path.is_symlink() or path.exists())) or _is_folder(path):
            raise BadRequest(
                f"{path} is in the way, and ndkiln did not write it. "
                "Move it, or choose another --out."
            )
    # Claim the new names first, so that an interrupted export can be continued.
    write_json(folder / RECORD, claimed := files | ours, locked=True)
    for name in stale:
        if "folder" in files[name]:
            (folder / name).mkdir(parents=True)
            continue
        with replacing(folder / name, locked=True) as draft:
            shutil.copy2(source / name, draft, follow_symlinks=False)
    for name in ours.keys() - files.keys():
        if is_inside(name) and matches(f"{folder}/{name}", ours[name]):
            if "folder" not in ours[name]:
                (folder / name).unlink()
            for parent in (Path(name), *Path(name).parents[:-1]):
                with suppress(OSError):  # It is gone, or still holds something.
                    (folder / parent).rmdir()
    if claimed != files:
        write_json(folder / RECORD, files, locked=True)


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()
