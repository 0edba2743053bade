"""A reduced ACL: its operators, data types and layouts. ACL itself lets mistakes in them pass."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..engine.errors import BadRequest, unknown
from ..engine.files import user_path
from ..sources.pins import read_text
from .request import split_commas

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
    except (ValueError, RecursionError, BadRequest) as error:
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


def check_against_source(operators: Sequence[str], settings: Mapping[str, str], tree: Path) -> None:
    if not (tree / "SConstruct").is_file():
        raise BadRequest(f"{tree} is not Compute Library's source: it has no SConstruct.")
    if not operators:
        return
    if not (tree / "filelist.json").is_file():
        raise BadRequest("This version of ACL cannot select operators: it has no filelist.json.")
    backends = [backend for option, backend in BACKENDS.items() if settings[option] == "1"]
    try:
        files = json.loads((tree / "filelist.json").read_bytes())
        known = {name for backend in backends for name in files[backend]["operators"]}
    except (KeyError, TypeError, ValueError) as error:
        raise BadRequest(f"Cannot read the operators in {tree}/filelist.json: {error}") from error
    for name in operators:
        if name not in known:
            raise unknown(f"operator for the {' and '.join(backends)} backend:", name, known)
