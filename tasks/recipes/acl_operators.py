"""A reduced ACL: its operators, data types and layouts. ACL itself lets mistakes in them pass."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from ..engine import machine
from ..engine.errors import BadRequest, unknown
from ..engine.files import read_text, user_path
from .flags import split_commas

VALUES = {
    "data_types": ("fp16", "fp32", "integer", "qasymm8", "qasymm8_signed", "qsymm16", "all"),
    "data_layouts": ("nchw", "nhwc", "all"),
}
KEYS = ("operators", *VALUES)
BACKENDS = {"neon": "cpu", "opencl": "gpu"}


@dataclass(frozen=True)
class Selection:
    operators: list[str]
    """Empty for all."""
    data_types: list[str]
    data_layouts: list[str]

    @property
    def as_json(self) -> str:
        return json.dumps(vars(self), separators=(",", ":"))


def select(file: str | None, *flags: Sequence[str]) -> Selection:
    """The selection from a build-config file, or from the flags in the order of KEYS."""
    for key, given in zip(KEYS, flags, strict=True):
        if given and not split_commas(given):
            raise BadRequest(f"The list of {key} is empty. Leave the flag out to have them all.")
    if file is None:
        return _checked({key: split_commas(given) for key, given in zip(KEYS, flags, strict=True)})
    if any(flags):
        raise BadRequest("Give --build-config, or --operators, --data-types and --data-layouts.")
    path = user_path(file)
    text = read_text(path, "build config")
    try:
        config = json.loads(text, object_pairs_hook=_without_repeats)
        if not isinstance(config, dict):
            raise BadRequest(f"Expected an object with the lists {', '.join(KEYS)}.")
        for key in (*config, *KEYS):
            if key not in KEYS:
                raise unknown("key", key, KEYS)
            names = config.get(key)
            if not (isinstance(names, list) and names and all(isinstance(n, str) for n in names)):
                example = '["Conv2d"]' if key == "operators" else '["all"]'
                raise BadRequest(f"{key} must list names, such as {example}: ACL would build none.")
        return _checked(config)
    except RecursionError as error:
        raise BadRequest(f"In {path}: lists are nested past the limit of recursion.") from error
    except (ValueError, BadRequest) as error:
        raise BadRequest(f"In {path}: {error}") from error


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise BadRequest("A key is given twice.")
    return dict(pairs)


def _checked(lists: Mapping[str, list[str]]) -> Selection:
    values = {key: sorted({name.strip().lower() for name in lists[key]}) for key in VALUES}
    for key, other in zip(VALUES, reversed(VALUES), strict=True):
        for name in values[key]:
            if name not in VALUES[key] and name in VALUES[other]:
                raise BadRequest(f"{name} is among the {key}, but is one of the {other}.")
            if name not in VALUES[key]:
                raise unknown(f"value among the {key}:", name, VALUES[key])
    everything = {key: ["all"] for key in VALUES if not values[key] or "all" in values[key]}
    return Selection(sorted({name.strip() for name in lists["operators"]}), **values | everything)


def operators_to_build(asked: Sequence[str], settings: Mapping[str, str], tree: Path) -> list[str]:
    """The asked operators, checked against the source, and those that their code uses.

    ACL's own table of dependencies has gaps, which end a long build in undefined symbols.
    """
    if not machine.is_file(tree / "SConstruct"):
        raise BadRequest(f"{tree} is not Compute Library's source: it has no SConstruct.")
    if not asked:
        return []
    backends = [backend for option, backend in BACKENDS.items() if settings[option] == "1"]
    files: dict[str, list[str]] = defaultdict(list)
    needs: dict[str, set[str]] = defaultdict(set)
    try:
        table = json.loads(machine.read_bytes(tree / "filelist.json"))
        # Each backend's context implements the operators of the C API.
        needs[""] = {
            PurePath(f).stem.removeprefix("Acl")
            for f in table.get("c_api", {}).get("operators", [])
        }
        for backend in backends:
            files[""] += table[backend].get("common", [])
            for name, entry in table[backend]["operators"].items():
                files[name] += _strings(entry["files"])
                needs[name].update(entry.get("deps", []))
    except (KeyError, OSError, TypeError, ValueError) as error:
        raise BadRequest(f"Cannot read the operators in {tree}/filelist.json: {error}") from error
    for name in asked:
        if not name or name not in files:
            raise unknown(
                f"operator for the {' and '.join(backends)} backend:", name, files.keys() - {""}
            )
    owners = {file: name for name in sorted(files, reverse=True) for file in files[name]}
    chosen, queue = set(), ["", *asked]
    while queue:
        if (name := queue.pop()) not in chosen and name in files:
            chosen.add(name)
            used = {source for file in files[name] for source in _sources_used(tree, file)}
            queue += needs.get(name, set()) | {
                owners[s] for s in used - set(files[name]) if s in owners
            }
    return sorted(chosen - {""})


def _strings(value: Any) -> list[str]:
    if isinstance(value, str):
        return [value]
    return [
        s for item in (value.values() if isinstance(value, dict) else value) for s in _strings(item)
    ]


def _sources_used(tree: Path, source: str) -> Iterator[str]:
    """The sources named like the headers that a source includes.

    Its own header is followed, and so are the .hpp files of the assembly kernels. Other headers
    include far more than their users need.
    """
    header = source.removesuffix(".cpp") + ".h"
    queue = [source, header, header.replace("src/", "arm_compute/", 1)]
    for name in queue:
        folder = PurePath(name).parent
        for spelt in re.findall(r'#include "(.*)"', machine.read_text(tree / name)):
            for path in map(str, (PurePath(spelt), folder / spelt, folder.parent / spelt)):
                yield re.sub(r"\.h(?:pp)?$", ".cpp", path.replace("arm_compute/", "src/", 1))
                if path.endswith(".hpp") and ".." not in path and path not in queue:
                    queue.append(path)
