"""Each generated file, as text."""

import io
from collections.abc import Mapping
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap
from ruamel.yaml.scalarstring import LiteralScalarString

from ..sources.pins import Pins
from . import action, checks, matrix, release

HEAD = "# Made by `invoke ci.generate` from tasks/workflows/ and versions.toml. Edit those.\n"


def generated(pins: Pins) -> dict[str, str]:
    workflows = {
        "tests": checks.tests(),
        "android": matrix.android(pins),
        "devices": checks.devices(),
        "hexagon": checks.hexagon(),
        "pins": checks.pins(pins),
        "release": release.release(pins),
    }
    files = {f".github/workflows/{name}.yml": content for name, content in workflows.items()}
    return {
        name: _text(data, pins) for name, data in {**files, "action.yml": action.action()}.items()
    }


def _text(data: Mapping[str, Any], pins: Pins) -> str:
    yaml, text = YAML(), io.StringIO()
    yaml.width = 1000
    yaml.indent(sequence=4, offset=2)
    yaml.dump(_styled(data, pins.actions), text)
    return HEAD + text.getvalue()


def _styled(value: Any, actions: Mapping[str, str]) -> Any:
    """A copy in which nothing is shared, since YAML would write that as an alias."""
    if isinstance(value, str):
        return LiteralScalarString(value + "\n") if "\n" in value else value
    if isinstance(value, list | tuple):
        return [_styled(item, actions) for item in value]
    if not isinstance(value, Mapping):
        return value
    styled = CommentedMap((key, _styled(item, actions)) for key, item in value.items())
    if "uses" in value:
        name, slash, folder = value["uses"].partition("/")
        pinned, _, tag = actions[name].partition(" ")
        styled["uses"] = pinned.replace("@", f"{slash}{folder}@")
        styled.yaml_add_eol_comment(tag, "uses", column=0)
    return styled
