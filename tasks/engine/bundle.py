"""A store entry as one compressed stream: its record, then each file's bytes in that order."""

import json
import os
from collections.abc import Sequence
from compression import zstd
from io import Reader, Writer
from pathlib import Path
from typing import IO, Any

from .files import is_inside
from .reads import Reads
from .store import Entry

FORMAT = 1
MAX_RECORD_BYTES = 2**26
MAX_BYTES = 16 * 2**30
CHUNK_BYTES = 2**20
DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    RecursionError,
    EOFError,
    zstd.ZstdError,
)


def pack(entry: Entry, folder: Path, target: IO[bytes], keys: Sequence[str] = ()) -> None:
    """`keys` are all under which the entry may be asked for."""
    record = json.dumps({"format": FORMAT, "keys": keys, **vars(entry)}).encode()
    with zstd.ZstdFile(target, "w", level=6) as stream:
        stream.write(len(record).to_bytes(8) + record)
        for name, file in entry.files.items():
            if "size" in file:
                with (folder / name).open("rb") as source:
                    _copy(source, stream, file["size"])


def unpack(source: IO[bytes], key: str, folder: Path) -> tuple[list[str], Reads]:
    """Write the files of that key's entry. Return its notes, and what its build read."""
    stream = zstd.ZstdFile(source)
    record = json.loads(stream.read(min(int.from_bytes(stream.read(8)), MAX_RECORD_BYTES)))
    files: dict[str, dict[str, Any]] = record["files"]
    if record["format"] != FORMAT or key not in (record["key"], *record.get("keys", ())):
        raise ValueError("it is the entry of another step")
    if not all(map(is_inside, files)) or sum(f.get("size", 0) for f in files.values()) > MAX_BYTES:
        raise ValueError("it leads outside its folder, or is past the limit of 16 GiB")
    for parent in {name if "folder" in f else name.rpartition("/")[0] for name, f in files.items()}:
        (folder / parent).mkdir(parents=True, exist_ok=True)
    for name, file in files.items():
        if "size" in file:
            with open(f"{folder}/{name}", "xb") as target:  # noqa: PTH123 - there are thousands
                os.fchmod(target.fileno(), file["mode"] & 0o755 | 0o600)
                _copy(stream, target, file["size"])
    for name, file in files.items():  # Links come last, so that nothing is written through one.
        if "link" in file:
            (folder / name).symlink_to(file["link"])
    reads = {path: str(seen) for path, seen in record.get("reads", {}).items()}
    return [str(note) for note in record["notes"]], reads


def _copy(source: Reader[bytes], target: Writer[bytes], size: int) -> None:
    while size > 0:
        if not (chunk := source.read(min(size, CHUNK_BYTES))):
            raise ValueError("it is cut short")
        target.write(chunk)
        size -= len(chunk)
