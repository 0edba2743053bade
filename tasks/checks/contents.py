"""Finds the ELF files in a file, a folder or an archive."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

from ..engine.errors import BadRequest
from ..engine.files import walk
from ..sources.members import DAMAGE, members

ELF, AR, THIN_AR, ZIP = b"\x7fELF", b"!<arch>\n", b"!<thin>\n", b"PK\x03\x04"
TAR_SUFFIXES = (".tar", ".tgz", ".tar.gz", ".tar.xz", ".tar.bz2")
BINARY_SUFFIXES = (".so", ".a", ".o", ".os")
AR_HEADER_BYTES = 60
AR_INDEXES = ("/", "/SYM64/", "__.SYMDEF", "__.SYMDEF SORTED")
MAX_DEPTH = 4
MAX_MEMBER_BYTES = 2**30
MAX_EXPANDED_BYTES = 8 * 2**30
MAX_BYTES_IN_MEMORY = 8 * 2**20
CHUNK_BYTES = 2**18


@dataclass(frozen=True)
class Found:
    path: str
    """With `!` between an archive and its member."""
    stream: IO[bytes] | None = None
    """An ELF file, readable until the next one is asked for."""
    problem: str | None = None
    offset: int | None = None
    """Where it lies uncompressed in an APK, from which Android then maps it."""


class Search:
    """Yields every file, so that libraries can be looked for among them."""

    def __init__(self) -> None:
        self._expanded = 0

    def in_path(self, path: Path) -> Iterator[Found]:
        files = [path] if not path.is_dir() else [Path(entry.path) for _, entry in walk(path)]
        for file in files:
            if file != path and file.is_symlink() and _leads_into(file, path):
                yield Found(str(file))  # What it points to is checked in its own place.
            elif file.is_file():
                with file.open("rb") as stream:
                    yield from self._in_stream(str(file), stream, 0)
            elif file.name.endswith(BINARY_SUFFIXES):
                yield Found(str(file), problem="is a link to nothing")

    def _in_stream(self, path: str, stream: IO[bytes], depth: int) -> Iterator[Found]:
        start = stream.read(len(AR))
        stream.seek(0)
        try:
            if start.startswith(ELF):
                yield Found(path, stream)
            elif start == AR:
                yield from _in_ar(path, stream)
            elif start == THIN_AR:
                yield Found(path, problem="is a thin archive, which only points to its objects")
            elif start.startswith(ZIP) or path.endswith(TAR_SUFFIXES):
                yield from self._in_archive(path, stream, depth + 1)
            else:
                named_so = path.endswith(BINARY_SUFFIXES)
                yield Found(path, problem="is not an ELF file or archive" if named_so else None)
        except (*DAMAGE, ValueError) as error:
            yield Found(path, problem=f"is a damaged archive ({error})")

    def _in_archive(self, path: str, stream: IO[bytes], depth: int) -> Iterator[Found]:
        if depth > MAX_DEPTH:
            raise BadRequest(f"{path} is nested past the limit of {MAX_DEPTH} archives.")
        for member in members(stream):
            self._expanded += member.size
            if member.size > MAX_MEMBER_BYTES or self._expanded > MAX_EXPANDED_BYTES:
                raise BadRequest(f"{path} expands past the limit of 1 GiB a file or 8 GiB in all.")
            name = f"{path}!/{member.name}"
            if member.data:
                offset = member.offset if path.endswith(".apk") else None
                with _seekable(name, member.data) as copy:
                    for found in self._in_stream(name, copy, depth):
                        yield replace(found, offset=offset) if found.path == name else found
            else:
                yield Found(name)


@contextmanager
def _seekable(name: str, data: IO[bytes]) -> Iterator[IO[bytes]]:
    """A copy of a binary or archive, on disk if it is large. Of any other member, its start."""
    start = data.read(len(AR))
    is_wanted = start.startswith((ELF, AR, ZIP)) or name.endswith(TAR_SUFFIXES)
    with SpooledTemporaryFile(MAX_BYTES_IN_MEMORY) as copy:
        copy.write(start)
        while chunk := data.read(CHUNK_BYTES):  # Only reading to the end checks a zip's checksum.
            if is_wanted:
                copy.write(chunk)
        copy.seek(0)
        yield copy


def _leads_into(link: Path, folder: Path) -> bool:
    target = link.resolve() if link.is_file() else Path("/")
    return target.is_relative_to(folder.resolve()) and target.suffix == link.suffix


def _in_ar(path: str, stream: IO[bytes]) -> Iterator[Found]:
    end = stream.seek(0, os.SEEK_END)
    position, long_names = len(AR), b""
    while position < end:
        stream.seek(position)
        header = stream.read(AR_HEADER_BYTES)
        name, size = os.fsdecode(header[:16].rstrip()), int(header[48:58])
        if size < 0 or stream.tell() + size > end:
            raise EOFError("it is cut short")
        position = stream.tell() + size + size % 2
        if name == "//":
            long_names = stream.read(min(size, MAX_BYTES_IN_MEMORY))
            continue
        if name.startswith("#1/"):  # BSD keeps a long name before the data, GNU in a table.
            if not 0 <= (length := int(name[3:])) <= min(size, CHUNK_BYTES):
                raise ValueError("a name has an impossible length")
            name, size = os.fsdecode(stream.read(length).rstrip(b"\0")), size - length
        elif name[1:].isdigit():
            name = os.fsdecode(long_names[int(name[1:]) :].partition(b"\n")[0])
        if name not in AR_INDEXES:
            yield from _ar_member(f"{path}!{name.rstrip('/')}", stream, size)


def _ar_member(path: str, stream: IO[bytes], size: int) -> Iterator[Found]:
    """The object in the next `size` bytes."""
    if stream.read(min(size, len(ELF))) != ELF:
        yield Found(path, problem="is not an ELF object")
        return
    with SpooledTemporaryFile(MAX_BYTES_IN_MEMORY) as copy:
        copy.write(ELF)
        while chunk := stream.read(min(CHUNK_BYTES, size - copy.tell())):
            copy.write(chunk)
        copy.seek(0)
        yield Found(path, copy)
