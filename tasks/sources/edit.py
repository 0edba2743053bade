"""Changes a pins file, and keeps its comments and layout."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit

from ..engine.errors import BadRequest
from ..engine.files import replacing
from ..engine.locks import locked_folder
from .pins_file import read_pins, shipped_pins


def set_pin(
    file: Path, profile: str, name: str, version: str, new_table: Mapping[str, Any] | None
) -> None:
    """Make a profile pin a version. `new_table` is that of a version which is not known yet.

    The file is read and replaced under a lock, so that edits at the same time all stay.
    """
    with locked_folder(file.parent):
        _edit(file, profile, name, version, new_table)


def _edit(
    file: Path, profile: str, name: str, version: str, new_table: Mapping[str, Any] | None
) -> None:
    before = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
    document = tomlkit.parse(before)

    def table(*path: str) -> Any:
        found: Any = document
        for depth, key in enumerate(path, 1):
            if key not in found:
                is_inline = isinstance(found, tomlkit.items.InlineTable)
                found[key] = (
                    tomlkit.inline_table() if is_inline else tomlkit.table(depth < len(path))
                )
            found = found[key]
        return found

    table("profiles", profile)[name] = version
    if new_table:
        source = table("sources", name, version)
        if source and source.unwrap() != new_table:
            raise BadRequest(
                f'{file} has just got another [sources.{name}."{version}"]. Run the task again.'
            )
        source.update(new_table)
    text = tomlkit.dumps(document).replace("\r\n", "\n")
    with replacing(file) as draft:
        draft.write_text(text, encoding="utf-8", newline="\r\n" if "\r\n" in before else "\n")
        read_pins(draft, shipped_pins())  # Never leave a file that does not load.
        if file.exists():
            shutil.copymode(file, draft)
