"""Writes archives whose bytes follow from their members alone."""

import gzip
import os
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from ..engine.errors import Failed

Members = Mapping[str, Path | bytes]
# The earliest that a zip can hold in every time zone. Android's own tools use it too.
ZIP_TIME = (1980, 2, 1, 0, 0, 0)
TAR_TIME = 318211200


def write_zip(path: Path, members: Members) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for name in sorted(members):
            if os.fsencode(name).decode(errors="replace") != name:
                raise Failed(f"A zip archive holds only UTF-8 names. Rename {name}.")
            info = zipfile.ZipInfo(name, ZIP_TIME)
            info.external_attr = (stat.S_IFDIR | 0o755 if info.is_dir() else 0o100644) << 16
            info.compress_type = zipfile.ZIP_DEFLATED
            if isinstance(content := members[name], bytes):
                archive.writestr(info, content)
                continue
            info.file_size = content.stat().st_size
            with content.open("rb") as source, archive.open(info, "w") as target:
                shutil.copyfileobj(source, target, 2**20)


def write_tar_gz(path: Path, members: Mapping[str, Path]) -> None:
    """Links stay links."""

    def anonymous(info: tarfile.TarInfo) -> tarfile.TarInfo:
        info.mode = 0o755 if info.mode & stat.S_IXUSR else 0o644
        info.mtime, info.uid, info.gid, info.uname, info.gname = TAR_TIME, 0, 0, "", ""
        return info

    with (
        path.open("wb") as file,
        gzip.GzipFile("", "wb", 6, file, mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        for name in sorted(members):
            archive.add(os.fspath(members[name]), name, recursive=False, filter=anonymous)
