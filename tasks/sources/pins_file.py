"""Reads versions.toml, and the user's file that is laid over it."""

import os
import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from ..engine.credentials import remember_urls_in
from ..engine.errors import BadRequest, unknown
from ..engine.files import read_text, user_path
from .pins import Pin, Pins

SHIPPED = Path(__file__).parent.parent / "versions.toml"
# Not planning: only `pins.set` and `ci.generate` use it.
CHECKOUT = SHIPPED.parent.parent if SHIPPED.is_symlink() else None
"""The repository, unless this is an installed copy."""
NAME = r"\w[\w.+~-]*"
WORD_TABLES = ("actions", "licences", "maven")
HOSTS = ("linux", "darwin")
ORIGINS = {"url": "sha256", "git": "commit", "debian": "sha256", "wheel": "sha256"}
TYPES = {
    **dict.fromkeys([*ORIGINS, "sha256", "commit", "tag", "suite", "revision"], str),
    **dict.fromkeys(["patches", "api"], list),
    **dict.fromkeys(HOSTS, dict),
    "unity": bool,
}
FORMS = {
    "sha256": ("[0-9a-fA-F]{64}", "64 hexadecimal digits"),
    "commit": ("[0-9a-fA-F]{40}", "40 hexadecimal digits"),
    "debian": ("[a-z0-9][a-z0-9+.-]+", "the name of a Debian source package"),
    "wheel": (r"\w+(?:-[\w.]+){4}\.whl", "the file name of a wheel"),
    "suite": ("[a-z][a-z-]*", "the name of a Debian suite"),
    "url": ("(?:https?|file)://.+", "an http, https or file URL"),
}
TYPE_NAMES: dict[type, str] = {
    str: "a string in quotes",
    list: "a list",
    dict: "a table",
    bool: "true or false",
}


@cache
def shipped_pins() -> Pins:
    return read_pins(SHIPPED, Pins(SHIPPED))


def load_pins() -> Pins:
    overlay = os.environ.get("NDKILN_VERSIONS")
    pins = shipped_pins()
    return read_pins(user_path(overlay).absolute(), pins) if overlay else pins


def read_pins(path: Path, base: Pins) -> Pins:
    """Profiles are laid over `base` key by key. A source's version replaces the one there."""
    text = read_text(path, "pins file")
    try:
        data = tomllib.loads(text)
        remember_urls_in(data.get("sources"))
        tables = dict.fromkeys((*WORD_TABLES, "matrices", "profiles", "sdks", "sources"), dict)
        _check_keys(data, {"default": str, "default_aar": str, **tables}, "the top level")
        sdks = dict(base.sdks)
        for name, table in _entries(data.get("sdks", {}), dict, "sdks"):
            _check_keys(table, {"version": str, "tools": str}, f"sdks.{name}")
            if not all(re.fullmatch(r"\d+(\.\d+)+", value) for value in table.values()):
                raise BadRequest(f"sdks.{name} takes versions such as 3.4.3.")
            sdks[name] = {**sdks.get(name, {}), **table}
        profiles, sources = dict(base.profiles), dict(base.sources)
        for name, versions in _entries(data.get("sources", {}), dict, "sources"):
            sources[name] = dict(sources.get(name, {})) | {
                version: _by_host(name, version, table, path.parent)
                for version, table in _entries(versions, dict, f"sources.{name}")
            }
        for name, table in _entries(data.get("profiles", {}), dict, "profiles"):
            for source, version in _entries(table, str, f'profiles."{name}"'):
                if source not in sources:
                    raise unknown(f"source in profile {name}:", source, sources)
                if version not in sources[source]:
                    raise unknown(f"{source} version in profile {name}:", version, sources[source])
            profiles[name] = {**profiles.get(name, {}), **table}
        words = {
            name: {**getattr(base, name), **dict(_entries(data.get(name, {}), str, name))}
            for name in WORD_TABLES
        }
        pins = Pins(
            path,
            data.get("default", base.default),
            data.get("default_aar", base.default_aar),
            profiles,
            sources,
            sdks,
            matrices={**base.matrices, **_matrices(data.get("matrices", {}), base)},
            **words,
        )
        pins.profile(pins.default)
        pins.profile(pins.default_aar)
    except (tomllib.TOMLDecodeError, BadRequest, RecursionError) as error:
        raise BadRequest(f"In {path}: {error}") from error
    return pins


def _matrices(table: Mapping[str, Any], base: Pins) -> Mapping[str, Any]:
    """Their cells are checked by what knows the recipes."""
    _check_keys(table, dict.fromkeys(base.matrices or table, list), "matrices")
    for name, groups in table.items():
        if not groups or not all(isinstance(group, dict) for group in groups):
            raise BadRequest(f"matrices.{name} must be tables, each headed [[matrices.{name}]].")
    return table


def _entries(table: Mapping[str, Any], kind: type, where: str) -> list[tuple[str, Any]]:
    _check_keys(table, dict.fromkeys(table, kind), where)
    for key in table:
        if not re.fullmatch(NAME, key):
            raise BadRequest(f"{key!r} in {where} may hold only letters, digits and . + ~ - _")
    return list(table.items())


def _check_keys(table: Mapping[str, Any], types: Mapping[str, type], where: str) -> None:
    for key, value in table.items():
        if key[:1].isdigit() and isinstance(value, dict) and types.get(key) is not dict:
            raise BadRequest(f'Put a name with dots in quotes ("24.02"): see {where}.{key}')
        if key not in types:
            raise unknown(f"key in {where}:", key, types)
        if not isinstance(value, types[key]):
            raise BadRequest(f"{key} in {where} must be {TYPE_NAMES[types[key]]}, not {value!r}.")


def _by_host(name: str, version: str, table: Mapping[str, Any], folder: Path) -> dict[str, Pin]:
    where = f'sources.{name}."{version}"'
    _check_keys(table, TYPES, where)
    common = {key: value for key, value in table.items() if key not in HOSTS}
    for host in table.keys() & HOSTS:
        _check_keys(table[host], {"url": str, "sha256": str}, f"{where}.{host}")
    hosts = HOSTS if common.keys() & ORIGINS or common == table else table.keys() & HOSTS
    return {h: _pin(name, version, common | table.get(h, {}), folder, where) for h in hosts}


def _pin(name: str, version: str, table: dict[str, Any], folder: Path, where: str) -> Pin:
    origins = table.keys() & ORIGINS
    if len(origins) != 1 or table.keys() & ORIGINS.values() != {ORIGINS[origins.pop()]}:
        raise BadRequest(
            f"{where} needs url and sha256, git and commit, or debian or wheel and sha256."
        )
    for key, (pattern, meaning) in FORMS.items():
        if key in table and not re.fullmatch(pattern, table[key]):
            raise BadRequest(f"{key} in {where} must be {meaning}, not {table[key]!r}.")
    if not all(isinstance(patch, str) for patch in table.get("patches", [])):
        raise BadRequest(f"patches in {where} must be a list of file names.")
    if [type(level) for level in table.get("api", [0, 0])] != [int, int]:
        raise BadRequest(f"api in {where} must be two numbers: the lowest and highest level.")
    table |= {key: table[key].lower() for key in table.keys() & ORIGINS.values()}
    table["patches"] = tuple(folder / patch for patch in table.get("patches", []))
    table["api"] = tuple(table.get("api", []))
    return Pin(name, version, **table)
