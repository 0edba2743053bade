"""Reads the members of zip and tar archives in one way."""

import lzma
import os
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any, Literal

MAX_LINK_BYTES = 4096
MAX_HEADER_BYTES = 2**20
DAMAGE = (zipfile.BadZipFile, tarfile.TarError, EOFError, zlib.error, lzma.LZMAError)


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


def members(archive: IO[bytes], wanted: Callable[[str], bool] = bool) -> Iterator[Member]:
    """Of a zip, only those whose names are wanted."""
    return _zip_members(archive, wanted) if is_zip(archive) else _tar_members(archive)


def is_zip(archive: IO[bytes]) -> bool:
    start = archive.read(4)
    archive.seek(0)
    return start in (b"PK\3\4", b"PK\5\6")


def _zip_members(archive: IO[bytes], wanted: Callable[[str], bool]) -> Iterator[Member]:
    with zipfile.ZipFile(archive) as zip_file:
        for info in (info for info in zip_file.infolist() if wanted(info.filename)):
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


class _Header(tarfile.TarInfo):
    def _proc_member(self, archive: tarfile.TarFile) -> Any:
        """tarfile's hook for subclasses. It reads a long name or a pax header whole."""
        if self.type in b"xXgLK" and self.size > MAX_HEADER_BYTES:
            raise tarfile.TarError("a header is past the limit of 1 MiB")
        return super()._proc_member(archive)  # type: ignore[misc]


def _tar_members(archive: IO[bytes]) -> Iterator[Member]:
    with tarfile.open(fileobj=archive, tarinfo=_Header) as tar_file:
        while info := tar_file.next():
            vars(tar_file)["members"].clear()  # It would keep every one in memory.
            if info.isfile():
                data = tar_file.extractfile(info)
                yield Member(info.name, "file", info.mode, info.size, data=data)
            elif info.issym() or info.islnk():
                kind: Literal["symlink", "hardlink"] = "symlink" if info.issym() else "hardlink"
                yield Member(info.name, kind, info.mode, link=info.linkname)
            else:
                yield Member(info.name, "folder" if info.isdir() else "special", info.mode)
