"""Unpacks zip and tar archives, with links and modes, and never outside the target folder."""

import lzma
import os
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from ..engine.errors import Failed
from ..engine.files import is_inside

MAX_BYTES = 16 * 2**30
MAX_ENTRIES = 500_000
MAX_LINK_BYTES = 4096
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError)
CLASHES = (FileExistsError, FileNotFoundError, IsADirectoryError, NotADirectoryError)


@dataclass(frozen=True)
class Member:
    name: str
    kind: Literal["file", "folder", "symlink", "hardlink", "special"]
    mode: int
    size: int = 0
    link: str = ""
    data: IO[bytes] | None = None
    """Readable until the next member is asked for."""
    offset: int | None = None
    """Where its data begins, if a zip holds it uncompressed."""


def members(archive: IO[bytes]) -> Iterator[Member]:
    is_zip = archive.read(2) == b"PK"
    archive.seek(0)
    return _zip_members(archive) if is_zip else _tar_members(archive)


def _zip_members(archive: IO[bytes]) -> Iterator[Member]:
    with zipfile.ZipFile(archive) as zip_file:
        for info in zip_file.infolist():
            mode = info.external_attr >> 16
            if info.is_dir():
                yield Member(info.filename, "folder", mode)
                continue
            try:
                data = zip_file.open(info)
            except RuntimeError as error:  # Encrypted, or compressed in a way that Python lacks.
                raise zipfile.BadZipFile(str(error)) from error
            with data:
                if stat.S_ISLNK(mode):
                    link = os.fsdecode(data.read(MAX_LINK_BYTES))
                    yield Member(info.filename, "symlink", mode, link=link)
                else:
                    # Opening a member leaves the archive just past that member's header.
                    offset = archive.tell() if info.compress_type == zipfile.ZIP_STORED else None
                    yield Member(info.filename, "file", mode, info.file_size, "", data, offset)


def _tar_members(archive: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=archive) as tar_file:
        for info in tar_file:
            if info.isfile():
                data = tar_file.extractfile(info)
                yield Member(info.name, "file", info.mode, info.size, data=data)
            elif info.issym() or info.islnk():
                kind: Literal["symlink", "hardlink"] = "symlink" if info.issym() else "hardlink"
                yield Member(info.name, kind, info.mode, link=info.linkname)
            else:
                yield Member(info.name, "folder" if info.isdir() else "special", info.mode)


def unpack(archive: Path, folder: Path, progress: Callable[[int, int], None]) -> Path:
    """Unpack into the new `folder`. Return the archive's single top folder, or else `folder`."""
    folder.mkdir()
    links: list[tuple[Path, str]] = []
    size, archive_size = 0, archive.stat().st_size
    try:
        with archive.open("rb") as file:
            for count, member in enumerate(members(file), 1):
                size += member.size
                if size > MAX_BYTES or count > MAX_ENTRIES:
                    raise Failed(f"it is past the limit of 16 GiB or {MAX_ENTRIES:,} entries")
                path = _inside(folder, member.name)
                if member.kind == "symlink":
                    links.append((path, member.link))
                else:
                    _write(member, path, folder)
                progress(file.tell(), archive_size)
        _link(links, folder)
        match list(folder.iterdir()):
            case [top] if top.is_dir() and not top.is_symlink():
                folder = top
        _check_links(links, folder)
    except (*DAMAGE, *CLASHES, Failed) as error:
        raise Failed(f"Cannot unpack {archive}: {error}.") from error
    return folder


def _inside(folder: Path, name: str) -> Path:
    if not is_inside(name):
        raise Failed(f"{name!r} leads outside the archive's folder")
    return folder / name


def _write(member: Member, path: Path, folder: Path) -> None:
    (path if member.kind == "folder" else path.parent).mkdir(parents=True, exist_ok=True)
    if member.data:
        with path.open("wb") as file:
            shutil.copyfileobj(member.data, file, 2**20)
        # The owner can always read and write. Nobody else can write, and set-id bits are dropped.
        path.chmod((member.mode & 0o755 or 0o644) | 0o600)
    elif member.kind == "hardlink":
        shutil.copy(_inside(folder, member.link), path)
    elif member.kind == "special":
        raise Failed(f"{member.name!r} is a device or a pipe")


def _link(links: list[tuple[Path, str]], folder: Path) -> None:
    """Links come last, and after all of their folders, so nothing is written through one."""
    for path, _ in links:
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, target in links:
        if path.is_symlink() or path.exists():
            raise Failed(f"{str(path.relative_to(folder))!r} is both a link and something else")
        path.symlink_to(target)


def _check_links(links: list[tuple[Path, str]], folder: Path) -> None:
    root = folder.resolve()
    for path, target in links:
        if not Path(os.path.realpath(path)).is_relative_to(root):
            raise Failed(f"the link {path.name!r} to {target!r} leads outside the archive's folder")
