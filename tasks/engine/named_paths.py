"""Finds the files and folders of the machine that the settings of a build system name."""

import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import machine
from .files import MAX_TEXT_BYTES

SETTING = re.compile(r"(?:-D)?([\w.+-]+)(?::\w+)?=(.*/.*)", re.DOTALL)
# A path starts a word, or follows a separator or a flag such as -I. One that follows a
# placeholder is in the home.
PATH_START = re.compile(r"""(?:^|[\s=,;:@"'<>])(?:-[\w-]+|file://)?(?=/[^/])""")
PATH_END = re.compile(r"""[\s=,;:"'<>]|$""")
# These name what a build writes, or a place on the device, or they only respell paths.
NOT_READ = re.compile(
    r"(?:-rpath|-Map|-dynamic-linker|-prefix-map|-cache-dir|-compilation-dir|-profile-generate"
    r"|-profile-instr-generate|-diagnostics-dir|-time-trace|-why-extract|-dependency-file)"
    r"(?:[=,\s]|-Wl,|-Xlinker)+[^\s,]+"
)
NOT_READ_SETTING = re.compile(r"CMAKE_INSTALL_\w+|\w+_RPATH|\w+_BACKEND_PATHS|\w+_OUTPUT_DIRECTORY")
MACRO = re.compile(r"-D\w+=")


def named_paths(arguments: Iterable[str]) -> list[Path]:
    """The existing files and folders that NAME=VALUE and -DNAME=VALUE name by absolute paths."""
    found: dict[Path, None] = {}
    for setting in filter(None, map(SETTING.fullmatch, arguments)):
        if PATH_START.search(setting[2]) and not NOT_READ_SETTING.fullmatch(setting[1]):
            _collect(setting[2], found)
    return list(found)


def _collect(value: str, found: dict[Path, None]) -> None:
    value = NOT_READ.sub("", value)
    for word in _words(value):
        for before, path in _paths(word):
            # A macro can name a header to include. A folder in one is a place on the device.
            is_read = machine.is_file(path) or (machine.is_dir(path) and not MACRO.search(before))
            if is_read and path not in found:
                found[path] = None
                if before.endswith(("@", "--config=")) and machine.is_file(path):  # More flags.
                    _collect(machine.read_bytes(path, MAX_TEXT_BYTES).decode("latin-1"), found)


def _words(value: str) -> Iterator[str]:
    """The value as CMake takes it, and as SCons and a shell split it."""
    yield value
    try:
        yield from shlex.split(value.replace("$$", "$"))
    except ValueError:  # An apostrophe in a path is no open quote to CMake.
        return


def _paths(word: str) -> Iterator[tuple[str, Path]]:
    """Each longest text that is a path of this machine, and what stands before it in its flag."""
    for start in (found.end() for found in PATH_START.finditer(word)):
        texts = [word[start : end.start()] for end in PATH_END.finditer(word, start)]
        paths = (text for text in reversed(texts) if "\0" not in text and machine.exists(text))
        if path := next(paths, None):
            yield word[:start].rpartition(" ")[2], Path(path)
